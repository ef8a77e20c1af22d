//! What Crossplane's Helm chart and its init container would put into the cluster.

use std::{fs, net::SocketAddr, path::Path};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::{Installation, PACKAGES};
use crate::{
    ControlPlane, eventually,
    kubernetes::{Component, Objects},
    process::Program,
    provider::NAMESPACE,
};

/// Each names a ServiceAccount and its ClusterRole.
pub const CORE: &str = "crossplane";
pub const RBAC_MANAGER: &str = "crossplane-rbac-manager";

/// Each names a Secret.
pub const SERVER_TLS: &str = "crossplane-tls-server";
pub const CLIENT_TLS: &str = "crossplane-tls-client";

const ROLE_TEMPLATES: [&str; 3] =
    ["clusterrole.yaml", "rbac-manager-clusterrole.yaml", "rbac-manager-managed-clusterroles.yaml"];

/// Creates the two accounts with the chart's roles, and writes a kubeconfig of each one's name into `folder`.
pub async fn accounts(plane: &ControlPlane, source: &Path, folder: &Path) -> Result<()> {
    // It fills in the core's role, which is an aggregate.
    plane.start(Component::ControllerManager).await?;
    plane.create_namespace(NAMESPACE).await?;
    for template in ROLE_TEMPLATES {
        let file = source.join("cluster/charts/crossplane/templates").join(template);
        let text = fs::read_to_string(&file).with_context(|| format!("CROSSPLANE_SOURCE: {}", file.display()))?;
        plane.objects().apply_yaml(&render(&text)).await?;
    }
    for name in [CORE, RBAC_MANAGER] {
        let access = plane.service_account(NAMESPACE, name).await?;
        plane.bind(NAMESPACE, name, name).await?;
        fs::write(folder.join(name), access.kubeconfig())?;
        let objects = Objects::new(access.client().await?);
        eventually("the role to be in force", || objects.list("v1", "ConfigMap", NAMESPACE, "")).await?;
    }
    Ok(())
}

/// In these templates every condition holds by default, and the only value is the chart's name.
fn render(template: &str) -> String {
    let lines = template.lines().filter(|line| !line.contains("{{-"));
    lines.map(|line| line.replace(r#"{{ template "crossplane.name" . }}"#, CORE) + "\n").collect()
}

pub fn init(core: Program, source: &Path) -> Program {
    core.args(["core", "init", "--activation=*"])
        .env("CRDS_PATH", source.join("cluster/crds"))
        .env("WEBHOOK_CONFIGS_PATH", source.join("cluster/webhookconfigurations"))
}

/// Crossplane 1 reads its manifests from fixed paths, so `folder` becomes its root.
pub fn init_of_v1(Installation { binary, source, .. }: &Installation, folder: &Path) -> Result<Program> {
    for name in ["crds", "webhookconfigurations"] {
        fs::create_dir(folder.join(name))?;
        for file in fs::read_dir(source.join("cluster").join(name))? {
            let file = file?;
            fs::copy(file.path(), folder.join(name).join(file.file_name()))?;
        }
    }
    fs::copy(binary, folder.join("program"))?;
    let confined = Program::new(CORE, "unshare").flag("--root", folder).env("KUBECONFIG", format!("/{CORE}"));
    Ok(confined.args(["/program", "core", "init"]))
}

/// Has Crossplane install its CRDs and certificates, and writes each TLS Secret into a folder of its name.
pub async fn initialize(plane: &ControlPlane, init: Program, webhook: SocketAddr, folder: &Path) -> Result<()> {
    // The certificate is issued for the Service's name, and this one leads the API server to loopback.
    let service = json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"namespace": NAMESPACE, "name": "localhost"},
        "spec": {"type": "ExternalName", "externalName": "localhost"},
    });
    plane.objects().apply(&service).await?;
    let init = init
        .args(["--webhook-service-name=localhost"])
        .flag("--webhook-service-namespace", NAMESPACE)
        .flag("--webhook-service-port", webhook.port().to_string())
        .env("TLS_CA_SECRET_NAME", "crossplane-root-ca")
        .env("TLS_SERVER_SECRET_NAME", SERVER_TLS)
        .env("TLS_CLIENT_SECRET_NAME", CLIENT_TLS);
    // It may use its CRDs before they are served. In a cluster, the kubelet runs it again too.
    eventually("crossplane core init", || init.clone().output()).await?;

    for name in [SERVER_TLS, CLIENT_TLS] {
        let secret = plane.objects().object("v1", "Secret", NAMESPACE, name).await?.get().await?;
        fs::create_dir(folder.join(name))?;
        for (key, value) in secret["data"].as_object().context("the Secret is empty")? {
            fs::write(folder.join(name).join(key), BASE64_STANDARD.decode(value.as_str().unwrap_or_default())?)?;
        }
    }
    Ok(())
}

/// Tells Crossplane of a function that is running already. The revision is paused, so no image is pulled for it.
pub async fn function(plane: &ControlPlane, name: &str, port: u16) -> Result<()> {
    let revision = json!({
        "apiVersion": PACKAGES,
        "kind": "FunctionRevision",
        "metadata": {
            "name": name,
            "labels": {"pkg.crossplane.io/package": name},
            "annotations": {"crossplane.io/paused": "true"},
        },
        "spec": {"desiredState": "Active", "revision": 1, "image": format!("registry.invalid/{name}:v0")},
    });
    let status = json!({"status": {"endpoint": format!("localhost:{port}"), "capabilities": ["composition"]}});
    plane.objects().apply(&revision).await?.patch_status(status).await
}
