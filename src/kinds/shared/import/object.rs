//! What is common to the kinds that Argo CD keeps as Kubernetes objects, and shows whole.

use std::collections::BTreeMap;

use argocd_client::{
    Server,
    mirror::{self, Shape},
    wire::kubernetes::ObjectMeta,
};
use bytes::Bytes;
use crossplane_runtime::api::{Failure, Result, merge};
use prost::Message;
use serde_json::{Value, json};

use super::{Found, names};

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
pub struct Form {
    pub spec: &'static str,
    pub labels: &'static str,
    pub namespace: &'static str,
}

impl Form {
    pub fn read(&self, item: Bytes, server: &Server) -> Result<Found> {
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

pub fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}
