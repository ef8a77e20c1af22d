//! Clusters, whose credentials Argo CD never shows, as manifests.

use argocd_client::{
    Object, Server, clusters,
    wire::{cluster::cluster_service, v1alpha1 as wire},
};
use bytes::Bytes;
use crossplane_runtime::api::Result;
use serde_json::Value;

use crate::kinds::shared::import::{
    Found, Importer, Membership, each,
    object::{TOOL_ANNOTATIONS, second_owner},
    pick, shown,
};

pub const IMPORTER: Importer = Importer {
    membership: Membership::Optional,
    has_labels: true,
    ..Importer::new("clusters", |session, _, sink| each(session, cluster_service::LIST, sink), cluster)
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

const HIDDEN_IN_CLUSTER: &str =
    "cannot read its bearer token, password, certificates or exec provider; they stay in Argo CD";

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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kinds::shared::import::describe;

    #[test]
    fn nothing_is_declared_that_is_a_credential_or_would_replace_one() {
        let config = json!({
            "bearerToken": "t", "awsAuthConfig": {"clusterName": "c"}, "execProviderConfig": {"command": "x"},
            "tlsClientConfig": {"serverName": "n", "keyData": "QQ=="},
        });
        let cluster = json!({"server": "s", "config": config, "annotations": {"argocd.argoproj.io/refresh": "now"}});
        let expected = json!({"server": "s", "config": {"tlsClientConfig": {"serverName": "n"}}});
        assert_eq!(describe(&IMPORTER, "v1alpha1.Cluster", cluster).for_provider, expected);
    }

    #[test]
    fn an_object_that_an_application_tracks_by_annotation_or_by_label_is_pointed_out() {
        let is_noted = |(field, key): (&str, &str)| {
            let notes = describe(&IMPORTER, "v1alpha1.Cluster", json!({"server": "s", field: {key: "app"}})).notes;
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
