//! The Kubernetes objects without which Argo CD does not start.

use anyhow::Result;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::accounts::{ADMIN_TOKEN_ACCOUNT, Accounts};
use crate::{ArgoCd, ControlPlane, net::tls::Identity};

/// What the application controller watches in each target cluster. Watching every kind costs seconds of CPU a cluster.
const WATCHED_KINDS: &str = r#"
- {apiGroups: [""], kinds: [ConfigMap, Namespace], clusters: ["*"]}
- {apiGroups: [apps], kinds: [Deployment], clusters: ["*"]}
- {apiGroups: ["*.test"], kinds: ["*"], clusters: ["*"]}
"#;

pub async fn install(plane: &ControlPlane, identity: &Identity, signing_key: &str) -> Result<()> {
    let crds = [
        crd("Application", "applications", json!({})),
        crd("AppProject", "appprojects", json!({})),
        crd("ApplicationSet", "applicationsets", json!({"status": {}})),
    ];
    try_join_all(crds.iter().map(|crd| plane.install_crd(crd))).await?;
    plane.create_namespace(ArgoCd::NAMESPACE).await?;

    let mut settings = Accounts::own_settings();
    settings["resource.inclusions"] = WATCHED_KINDS.into();
    let policy = json!({"policy.csv": format!("g, {ADMIN_TOKEN_ACCOUNT}, role:admin")});
    let secrets = json!({"server.secretkey": signing_key, "tls.crt": identity.certificate, "tls.key": identity.key});
    for (kind, name, field, data) in [
        ("ConfigMap", "argocd-cm", "data", settings),
        ("ConfigMap", "argocd-rbac-cm", "data", policy),
        ("ConfigMap", "argocd-ssh-known-hosts-cm", "data", json!({})),
        ("ConfigMap", "argocd-tls-certs-cm", "data", json!({})),
        ("ConfigMap", "argocd-gpg-keys-cm", "data", json!({})),
        ("Secret", "argocd-secret", "stringData", secrets),
    ] {
        let labels = json!({"app.kubernetes.io/part-of": "argocd"});
        let metadata = json!({"name": name, "namespace": ArgoCd::NAMESPACE, "labels": labels});
        plane.objects().apply(&json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, field: data})).await?;
    }
    Ok(())
}

/// A CRD with no schema, which serves every release of Argo CD.
fn crd(kind: &str, plural: &str, subresources: Value) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.argoproj.io")},
        "spec": {
            "group": "argoproj.io",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": "v1alpha1",
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
                "subresources": subresources,
            }],
        },
    })
}
