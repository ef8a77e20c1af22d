//! The kinds that hold credentials, which Argo CD never shows.

use bytes::Bytes;
use futures::FutureExt;
use serde_json::{Value, json};

use super::{
    Membership, Source,
    objects::{TOOL_ANNOTATIONS, second_owner},
};
use crate::{
    argocd::{
        Object, Server, clusters, repositories,
        wire::{cluster::cluster_service, repository::repository_service, v1alpha1 as wire},
    },
    crossplane::{Result, kubernetes::merge},
    import::manifest::Found,
    kinds::{inheritable_fields, may_inherit_insecure},
    mirror::{self, Shape},
};

pub const CLUSTERS: Source = Source {
    kind: "Cluster",
    resource: "clusters",
    membership: Membership::Optional,
    has_labels: true,
    since: (0, 0),
    caveat: None,
    list: |session, _, sink| {
        async { session.client.list_each(cluster_service::LIST, &Default::default(), sink).await }.boxed()
    },
    describe: cluster,
};

pub const REPOSITORIES: Source = Source {
    kind: "Repository",
    resource: "repositories",
    membership: Membership::Optional,
    has_labels: false,
    since: (0, 0),
    caveat: None,
    list: |session, _, sink| {
        async { session.client.list_each(repository_service::LIST_REPOSITORIES, &Default::default(), sink).await }
            .boxed()
    },
    describe: repository,
};

pub const WRITE_REPOSITORIES: Source = Source {
    kind: "WriteRepository",
    resource: "write-repositories",
    list: |session, _, sink| {
        async { session.client.list_each(repository_service::LIST_WRITE_REPOSITORIES, &Default::default(), sink).await }
            .boxed()
    },
    ..REPOSITORIES
};

const CLUSTER_FIELDS: &[&str] = &[
    "server",
    "name",
    "project",
    "namespaces",
    "clusterResources",
    "shard",
    "labels",
    "annotations",
    "config/proxyUrl",
    "config/disableCompression",
    "config/tlsClientConfig/insecure",
    "config/tlsClientConfig/serverName",
];

/// What is the entry's own even where it inherits from a template. Not `username`, which only older servers show, and
/// which is often a token.
const REPOSITORY_FIELDS: &[&str] = &["repo", "project", "name", "type", "enableLfs", "depth", "insecure"];

const HIDDEN_IN_CLUSTER: &str =
    "cannot read its bearer token, password, certificates or exec provider; they stay in Argo CD";
const HIDDEN_IN_REPOSITORY: &str = "cannot read its password, token or keys, if it has any; they stay in Argo CD";

fn cluster(item: Bytes, _: &Server) -> Result<Found> {
    let cluster = Object::<wire::Cluster>::decode(item)?.view;
    let mut shown = shown("v1alpha1.Cluster", &cluster)?;
    if let Some(annotations) = shown.get_mut("annotations").and_then(Value::as_object_mut) {
        annotations.retain(|key, _| !TOOL_ANNOTATIONS.contains(&key.as_str()));
    }
    let for_provider = pick(&shown, CLUSTER_FIELDS);
    let url = clusters::normalize(cluster.server());
    let aws = "awsAuthConfig is left undeclared; declare it together with the cluster's CA";
    let notes = [
        (url != "https://kubernetes.default.svc").then_some(HIDDEN_IN_CLUSTER),
        shown.pointer("/config/awsAuthConfig").map(|_| aws),
        second_owner(&cluster.labels, &cluster.annotations),
    ];
    let name = if cluster.name().is_empty() { url } else { cluster.name() };
    Ok(Found {
        project: cluster.project().to_owned(),
        labels: cluster.labels.clone(),
        notes: notes.into_iter().flatten().collect(),
        ..Found::identified_by(&[url], name, name, for_provider)
    })
}

fn repository(item: Bytes, _: &Server) -> Result<Found> {
    let mut entry = Object::<wire::Repository>::decode(item)?.view;
    if may_inherit_insecure(&entry) {
        entry.insecure = None;
    }
    entry.r#type.take_if(|r#type| r#type == "git");
    let mut fields = REPOSITORY_FIELDS.to_vec();
    if !entry.inherited_creds() {
        fields.extend(inheritable_fields().filter(|field| *field != "useAzureWorkloadIdentity"));
    }
    let for_provider = pick(&shown("v1alpha1.Repository", &entry)?, &fields);
    let identity = [entry.project(), &repositories::normalize(entry.repo())];
    let azure = "useAzureWorkloadIdentity is left undeclared, since declaring it replaces the credentials";
    let notes = [Some(HIDDEN_IN_REPOSITORY), entry.use_azure_workload_identity().then_some(azure)];
    Ok(Found {
        project: entry.project().to_owned(),
        notes: notes.into_iter().flatten().filter(|_| !entry.inherited_creds()).collect(),
        ..Found::identified_by(&identity, entry.repo(), entry.repo(), for_provider)
    })
}

fn shown(shape: &'static str, object: &impl prost::Message) -> Result<Value> {
    Ok(mirror::to_json(&Shape::named(shape).decode(&object.encode_to_vec())?))
}

/// Only the values at these paths. Naming what to keep means that no credential which a server shows gets out.
fn pick(object: &Value, paths: &[&str]) -> Value {
    let mut picked = json!({});
    for path in paths {
        if let Some(value) = object.pointer(&format!("/{path}")).filter(|value| **value != json!({})) {
            merge(&mut picked, path.rsplit('/').fold(value.clone(), |inner, key| json!({key: inner})));
        }
    }
    picked
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    fn describe(source: &Source, shape: &'static str, object: Value) -> Value {
        find(source, shape, object).for_provider
    }

    fn find(source: &Source, shape: &'static str, object: Value) -> Found {
        let item = Shape::named(shape).from_json(&object).unwrap().encode_to_vec();
        let server = Server { version: "v3.5.1".into(), namespace: "argocd".into() };
        (source.describe)(item.into(), &server).unwrap()
    }

    #[test]
    fn nothing_is_declared_that_is_a_credential_or_would_replace_one() {
        let config = json!({
            "bearerToken": "t", "awsAuthConfig": {"clusterName": "c"}, "execProviderConfig": {"command": "x"},
            "tlsClientConfig": {"serverName": "n", "keyData": "QQ=="},
        });
        let cluster = json!({"server": "s", "config": config, "annotations": {"argocd.argoproj.io/refresh": "now"}});
        let expected = json!({"server": "s", "config": {"tlsClientConfig": {"serverName": "n"}}});
        assert_eq!(describe(&CLUSTERS, "v1alpha1.Cluster", cluster), expected);

        let entry = json!({"repo": "r", "type": "git", "username": "t", "password": "p", "useAzureWorkloadIdentity": true, "proxy": "x"});
        assert_eq!(describe(&REPOSITORIES, "v1alpha1.Repository", entry), json!({"repo": "r", "proxy": "x"}));
    }

    #[test]
    fn what_a_template_lends_is_not_declared_as_the_repositorys_own() {
        let entry = json!({"repo": "r", "name": "n", "inheritedCreds": true, "proxy": "x", "enableOCI": true});
        assert_eq!(describe(&REPOSITORIES, "v1alpha1.Repository", entry), json!({"repo": "r", "name": "n"}));

        let insecure = |kind: &str, inherits: bool| {
            let entry = json!({"repo": "r", "type": kind, "inheritedCreds": inherits, "insecure": true});
            describe(&REPOSITORIES, "v1alpha1.Repository", entry).get("insecure").is_some()
        };
        assert_eq!([insecure("oci", true), insecure("oci", false), insecure("git", true)], [false, true, true]);
    }

    #[test]
    fn an_object_that_an_application_tracks_by_annotation_or_by_label_is_pointed_out() {
        let is_noted = |(field, key): (&str, &str)| {
            let notes = find(&CLUSTERS, "v1alpha1.Cluster", json!({"server": "s", field: {key: "app"}})).notes;
            notes.iter().any(|note| note.contains("undo each other's changes"))
        };
        let marks = [
            ("annotations", "argocd.argoproj.io/tracking-id"),
            ("labels", "app.kubernetes.io/instance"),
            ("labels", "argocd.argoproj.io/instance"),
            ("labels", "tier"),
        ];
        assert_eq!(marks.map(is_noted), [true, true, true, false]);
    }
}
