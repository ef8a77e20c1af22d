//! Completes the short manifests that tests write.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use testbed::Kind;

/// The label by which each scene's provider finds its own resources.
pub const SCENE_LABEL: &str = "testbed/scene";

const CLUSTER_DOMAIN: &str = "argocd.crossplane.io";
const NAMESPACED_DOMAIN: &str = "m.argocd.crossplane.io";

/// Which of the provider's two sets of API groups a test uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scope {
    #[default]
    Cluster,
    Namespaced,
}

impl Scope {
    /// The `apiVersion` of one of the provider's kinds in this scope, or of a common kind of Kubernetes.
    pub fn api_version(self, kind: &str) -> Result<String> {
        let domain = if self == Self::Cluster { CLUSTER_DOMAIN } else { NAMESPACED_DOMAIN };
        match kind {
            "ConfigMap" | "Namespace" | "Secret" => Ok("v1".into()),
            "ClusterProviderConfig" => Ok(format!("{NAMESPACED_DOMAIN}/v1alpha1")),
            "ProviderConfig" | "ProviderConfigUsage" => Ok(format!("{domain}/v1alpha1")),
            _ => Ok(format!("{}.{domain}/v1alpha1", Kind::named(kind).context(kind.to_owned())?.traits().group)),
        }
    }

    /// The kind of config that this scope's resources use unless they name one.
    pub fn config_kind(self) -> ConfigKind {
        match self {
            Self::Cluster => ConfigKind::ClusterScoped,
            Self::Namespaced => ConfigKind::Namespaced,
        }
    }
}

/// The three kinds of config.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConfigKind {
    /// The ProviderConfig of cluster-scoped resources.
    ClusterScoped,
    /// The ProviderConfig of namespaced resources.
    Namespaced,
    /// The ClusterProviderConfig, which namespaced resources may use too.
    ClusterWide,
}

impl ConfigKind {
    pub(super) fn manifest(self, name: &str, spec: Value) -> Result<Value> {
        let (scope, kind) = match self {
            Self::ClusterScoped => (Scope::Cluster, "ProviderConfig"),
            Self::Namespaced => (Scope::Namespaced, "ProviderConfig"),
            Self::ClusterWide => (Scope::Namespaced, "ClusterProviderConfig"),
        };
        Ok(json!({"apiVersion": scope.api_version(kind)?, "kind": kind, "metadata": {"name": name}, "spec": spec}))
    }
}

/// Fills in what a manifest leaves out, and marks it as the scene's.
pub fn complete(mut manifest: Value, scene: &str, scope: Scope) -> Result<Value> {
    if manifest["apiVersion"].is_null() {
        manifest["apiVersion"] = scope.api_version(manifest["kind"].as_str().context("no kind")?)?.into();
    }
    let namespaced = manifest["apiVersion"].as_str().is_some_and(|it| it.contains(&format!(".{NAMESPACED_DOMAIN}/")));
    // The API server drops the namespace of a cluster-scoped object.
    default(&mut manifest["metadata"]["namespace"], scene);
    default(&mut manifest["metadata"]["name"], scene);
    default(&mut manifest["metadata"]["labels"][SCENE_LABEL], scene);
    if manifest.pointer("/spec/forProvider").is_some() {
        let reference = &mut manifest["spec"]["providerConfigRef"];
        default(&mut reference["name"], scene);
        if namespaced {
            default(&mut reference["kind"], "ProviderConfig");
        }
    }
    Ok(manifest)
}

fn default(field: &mut Value, value: &str) {
    if field.is_null() {
        *field = value.into();
    }
}

/// The `ownerReferences` of what a resource controls.
pub fn controlled_by(resource: &Value) -> Value {
    json!([{
        "apiVersion": resource["apiVersion"], "kind": resource["kind"],
        "name": resource["metadata"]["name"], "uid": resource["metadata"]["uid"],
        "controller": true, "blockOwnerDeletion": true,
    }])
}

/// Removes the indentation that all lines share, since YAML takes `---` only in the first column.
pub fn unindent(text: &str) -> String {
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let margin = filled.map(|line| line.len() - line.trim_start().len()).min().unwrap_or_default();
    text.lines().flat_map(|line| [line.get(margin..).unwrap_or_default(), "\n"]).collect()
}
