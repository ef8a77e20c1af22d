//! The kinds that Argo CD keeps as Kubernetes objects, and shows whole.

use std::collections::{BTreeMap, HashSet};

use bytes::Bytes;
use futures::FutureExt;
use prost::Message;
use serde_json::{Value, json};

use super::{Membership, Source};
use crate::{
    argocd::{
        Server,
        applications::project_or_default,
        wire::{
            application::{ApplicationQuery, application_service},
            applicationset::applicationset_service,
            kubernetes::ObjectMeta,
            project::project_service,
        },
    },
    crossplane::{Failure, Result, kubernetes::merge},
    import::{manifest::Found, names},
    mirror::{self, Shape},
};

pub const PROJECTS: Source = Source {
    kind: "Project",
    resource: "projects",
    membership: Membership::IsOne,
    has_labels: true,
    since: (0, 0),
    caveat: None,
    list: |session, _, sink| {
        async { session.client.list_each(project_service::LIST, &Default::default(), sink).await }.boxed()
    },
    describe: project,
};

pub const SETS: Source = Source {
    kind: "ApplicationSet",
    resource: "applicationsets",
    membership: Membership::Always,
    has_labels: true,
    since: (0, 0),
    caveat: None,
    list: |session, _, sink| {
        async { session.client.list_each(applicationset_service::LIST, &Default::default(), sink).await }.boxed()
    },
    describe: |item, server| {
        let mut found = Form { spec: "v1alpha1.ApplicationSetSpec", labels: "labels", namespace: "appsetNamespace" }
            .read(item, server)?;
        let project = text(&found.for_provider, "/template/spec/project").to_owned();
        if project.contains("{{") {
            found.only_observes = true;
            found.notes.push("it only observes, since Argo CD's API refuses to write a set whose project is templated");
        }
        Ok(Found { project, ..found })
    },
};

pub const APPLICATIONS: Source = Source {
    kind: "Application",
    resource: "applications",
    membership: Membership::Always,
    has_labels: true,
    since: (0, 0),
    caveat: None,
    list: |session, projects, sink| {
        let query = ApplicationQuery { projects: projects.to_vec(), ..Default::default() };
        async move { session.client.list_each(application_service::LIST, &query, sink).await }.boxed()
    },
    describe: |item, server| {
        let found = Form { spec: "v1alpha1.ApplicationSpec", labels: "labels", namespace: "appNamespace" }
            .read(item, server)?;
        Ok(Found { project: project_or_default(text(&found.for_provider, "/project")).to_owned(), ..found })
    },
};

fn project(item: Bytes, server: &Server) -> Result<Found> {
    let mut found =
        Form { spec: "v1alpha1.AppProjectSpec", labels: "projectLabels", namespace: "" }.read(item, server)?;
    let roles = found.for_provider.get_mut("roles").and_then(Value::as_array_mut).into_iter().flatten();
    if roles.filter_map(|role| role.as_object_mut()?.remove("jwtTokens")).count() > 0 {
        found.notes.push("cannot read the tokens of its roles; they stay valid, and get no Token resources");
    }
    if is_refused_by_api(&found.for_provider) {
        found.only_observes = true;
        found.notes.push("it only observes, since Argo CD's API refuses a repeated source or a window for nothing");
    }
    Ok(Found { project: found.external_name.clone(), ..found })
}

/// Argo CD works with such a project if it was made with kubectl.
fn is_refused_by_api(project: &Value) -> bool {
    let items = |list| project.get(list).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let (sources, targets) = (items("sourceRepos"), ["applications", "namespaces", "clusters"]);
    sources.iter().collect::<HashSet<_>>().len() < sources.len()
        || items("syncWindows").iter().any(|window| targets.iter().all(|list| window.get(list).is_none()))
}

const TRACKING: &str = "argocd.argoproj.io/tracking-id";
/// Argo CD 2 tracks by the first unless told otherwise, and its Helm chart by the second.
const TRACKING_LABELS: [&str; 2] = ["app.kubernetes.io/instance", "argocd.argoproj.io/instance"];

/// The note for an object that bears the mark of an Application.
pub fn second_owner(labels: &BTreeMap<String, String>, annotations: &BTreeMap<String, String>) -> Option<&'static str> {
    let is_tracked = annotations.contains_key(TRACKING) || TRACKING_LABELS.iter().any(|key| labels.contains_key(*key));
    is_tracked.then_some("an Application seems to deploy it; under --manage, the two would undo each other's changes")
}

/// Annotations that a tool keeps for itself. Declared, they would be put back each time that it changes them.
pub const TOOL_ANNOTATIONS: [&str; 8] = [
    TRACKING,
    "argocd.argoproj.io/application-set-refresh",
    "argocd.argoproj.io/deletion-approved",
    "argocd.argoproj.io/hydrate",
    "argocd.argoproj.io/installation-id",
    "argocd.argoproj.io/refresh",
    "kubectl.kubernetes.io/last-applied-configuration",
    "notified.notifications.argoproj.io",
];

/// Argo CD adds and removes these as an Application's hooks come and go.
const HOOK_FINALIZERS: [&str; 2] =
    ["pre-delete-finalizer.argocd.argoproj.io", "post-delete-finalizer.argocd.argoproj.io"];

/// An object without its status, which is most of it and is never decoded.
#[derive(Message)]
struct Declared {
    #[prost(message, optional, tag = "1")]
    metadata: Option<ObjectMeta>,
    #[prost(bytes = "bytes", tag = "2")]
    spec: Bytes,
}

/// The message of a kind's spec, and the fields of `forProvider` that take its labels and its namespace, if any does.
struct Form {
    spec: &'static str,
    labels: &'static str,
    namespace: &'static str,
}

impl Form {
    fn read(&self, item: Bytes, server: &Server) -> Result<Found> {
        let Declared { metadata, spec } = Declared::decode(item).map_err(Failure::new)?;
        let mut metadata = metadata.unwrap_or_default();
        let name = metadata.name().to_owned();
        let namespace =
            if self.namespace.is_empty() { "" } else { server.short_namespace(metadata.namespace()) }.to_owned();
        let spec = Shape::named(self.spec).decode(&spec).map_err(|error| Failure::new(format!("{name}: {error}")))?;

        let notes = Vec::from_iter(second_owner(&metadata.labels, &metadata.annotations));
        metadata.annotations.retain(|key, _| !TOOL_ANNOTATIONS.contains(&key.as_str()));
        metadata.finalizers.retain(|name| !HOOK_FINALIZERS.iter().any(|prefix| name.starts_with(prefix)));
        let mut for_provider = mirror::to_json(&spec);
        for (field, value) in [
            (self.labels, json!(metadata.labels)),
            ("annotations", json!(metadata.annotations)),
            ("finalizers", json!(metadata.finalizers)),
            (self.namespace, json!(namespace)),
        ] {
            if ![json!({}), json!([]), json!("")].contains(&value) {
                merge(&mut for_provider, json!({field: value}));
            }
        }

        let is_generated = metadata.owner_references.iter().any(|owner| owner.kind() == "ApplicationSet");
        let is_terminating = metadata.deletion_timestamp.is_some_and(|time| time.seconds() > 0);
        let own_name = names::object(&name).ok().filter(|_| namespace.is_empty());
        Ok(Found {
            name: own_name.unwrap_or_else(|| names::derive(&format!("{namespace}-{name}"), &[&namespace, &name])),
            identity: vec![namespace, name.clone()],
            external_name: name,
            for_provider,
            project: String::new(),
            labels: metadata.labels,
            notes,
            only_observes: false,
            skip: (is_generated.then_some("that an ApplicationSet owns"))
                .or(is_terminating.then_some("that Argo CD is deleting")),
        })
    }
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_that_only_kubectl_could_make_is_known() {
        let window = |lists| json!({"syncWindows": [lists]});
        let refused = [json!({"sourceRepos": ["a", "b", "a"]}), window(json!({"kind": "deny"}))];
        let taken = [json!({"sourceRepos": ["a", "b"]}), window(json!({"clusters": ["*"]}))];
        assert!(refused.iter().all(is_refused_by_api) && !taken.iter().any(is_refused_by_api));
    }

    #[test]
    fn a_set_whose_project_is_templated_only_observes() {
        let only_observes = |project: &str| {
            let set = json!({"metadata": {"name": "set"}, "spec": {"template": {"spec": {"project": project}}}});
            let item = Shape::named("v1alpha1.ApplicationSet").from_json(&set).unwrap().encode_to_vec();
            let server = Server { version: "v3.5.1".into(), namespace: String::new() };
            (SETS.describe)(item.into(), &server).unwrap().only_observes
        };
        assert_eq!(["{{.team}}", "shop"].map(only_observes), [true, false]);
    }
}
