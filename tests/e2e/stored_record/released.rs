//! Puts back what release 0.1 left in Argo CD and in Kubernetes, from the files beside this one.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use testbed::{keys::claims, kubernetes::parse_manifests, wire::account::CreateTokenResponse};

use super::{cast, digest, secret_version};
use crate::support::*;

/// Replaces the scene's config too. The provider must not be running.
pub async fn plant(scene: &Scene) -> Result<()> {
    let config = scene.config().await?;
    config.patch(json!({"metadata": {"finalizers": null}})).await?;
    config.remove().await?;
    if scene.scope == Scope::Namespaced {
        let held = json!({"metadata": {"finalizers": ["argocd.crossplane.io/in-use"]}});
        scene.object("Secret", "$name").await?.patch(held).await?;
    }
    scene.define("argocd", &scene.proxy.address().to_string());
    scene.define("normal_git", scene.git.url().to_lowercase().trim_end_matches(".git"));
    scene.define("password", &scene.token);
    scene.define("password_version", &secret_version(scene, "$name").await?);
    scene.define("cluster_token", &scene.cluster.access().token);
    scene.define("cluster_ca", &BASE64_STANDARD.encode(&scene.cluster.access().ca_pem));
    scene.define("cluster_version", &secret_version(scene, "$name-cluster").await?);

    let file = match scene.scope {
        Scope::Cluster => include_str!("released_cluster_scoped.yaml"),
        Scope::Namespaced => include_str!("released_namespaced.yaml"),
    };
    for entry in parse_manifests(file)? {
        if entry["resource"]["kind"].as_str().and_then(Kind::named).is_some_and(|kind| !cast::can_hold(scene, kind)) {
            continue;
        }
        // Each step defines variables for the next.
        let part = |name: &str| {
            let with_numbers = entry[name].to_string().replace(r#""$iat""#, "$iat").replace(r#""$exp""#, "$exp");
            serde_json::from_str::<Value>(&scene.expand(&with_numbers))
        };
        if let Some(method) = entry["method"].as_str() {
            let sent = part("sent")?;
            // Argo CD validates against caches, which may lack what was just created.
            eventually(method, || send(scene, method, &sent)).await?;
        }
        if let Some(text) = entry["digested"].as_str() {
            scene.define("digest", &digest(&scene.expand(text)));
        }
        let resource = store(scene, part("resource")?).await?.get().await?;
        scene.define("uid", resource["metadata"]["uid"].as_str().context("no UID")?);
        for dependant in part("dependants")?.as_array().into_iter().flatten() {
            store(scene, dependant.clone()).await?;
        }
    }
    Ok(())
}

async fn store(scene: &Scene, mut manifest: Value) -> Result<Object> {
    let status = manifest.as_object_mut().and_then(|manifest| manifest.remove("status"));
    let object = scene.plane.objects().apply(&manifest).await?;
    if let Some(status) = status {
        object.patch_status(json!({"status": status})).await?;
    }
    Ok(object)
}

/// Makes a call as the release made it.
async fn send(scene: &Scene, method: &str, sent: &Value) -> Result<()> {
    if !method.ends_with("/CreateToken") {
        return scene.argocd.create(method, sent.clone()).await;
    }
    // A project's token comes in a reply of the same form.
    let CreateTokenResponse { token: jwt } = scene.argocd.call(method, sent.clone()).await?;
    let claims = claims(&jwt)?;
    for claim in ["iat", "exp"] {
        let seconds = claims[claim].as_i64().context(claim)?;
        scene.define(claim, &seconds.to_string());
        scene.define(&format!("{claim}_time"), &Timestamp::from_second(seconds)?.to_string());
    }
    scene.define("jwt", &BASE64_STANDARD.encode(jwt));
    Ok(())
}
