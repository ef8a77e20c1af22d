//! Usages, and the finalizer that keeps a config while resources name it.

use crate::support::*;

#[tokio::test]
async fn each_kind_of_config_counts_its_users_and_outlasts_them() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    // All three share a name, and must not share a count.
    tokio::try_join!(
        outlasts_its_users(&scene, ConfigKind::ClusterScoped),
        outlasts_its_users(&scene, ConfigKind::Namespaced),
        outlasts_its_users(&scene, ConfigKind::ClusterWide),
    )?;
    Ok(())
}

async fn outlasts_its_users(scene: &Scene, kind: ConfigKind) -> Result<()> {
    let (scope, config_kind) = match kind {
        ConfigKind::ClusterScoped => (Scope::Cluster, None),
        ConfigKind::Namespaced => (Scope::Namespaced, Some("ProviderConfig")),
        ConfigKind::ClusterWide => (Scope::Namespaced, Some("ClusterProviderConfig")),
    };
    let reference = |suffix: &str| {
        let name = format!("{}-{suffix}", scene.name);
        config_kind.map_or(json!({"name": name}), |kind| json!({"kind": kind, "name": name}))
    };
    let has_users = async |config: &Object, users: Option<u64>| {
        config.until(&format!("{users:?} users"), |it| it["status"]["users"].as_u64() == users).await
    };
    let user = async |number: u8, config: &str| {
        let metadata = json!({"name": format!("{}-{kind:?}-{number}", scene.name).to_lowercase()});
        let spec = json!({"providerConfigRef": reference(config), "forProvider": {}});
        let api_version = scope.api_version("Project")?;
        let manifest = json!({"apiVersion": api_version, "kind": "Project", "metadata": metadata, "spec": spec});
        let project = scene.apply_json(manifest).await?;
        project.ready().await?;
        anyhow::Ok(project)
    };
    let old = scene.apply_config(kind, "$name-old", json!({})).await?;
    let new = scene.apply_config(kind, "$name-new", json!({})).await?;
    old.condition("Ready", "True", "Available").await?;
    assert_eq!(has_users(&old, None).await?["metadata"]["finalizers"], json!(["in-use.crossplane.io"]));

    let (staying, moving) = (user(1, "old").await?, user(2, "old").await?);
    has_users(&old, Some(2)).await?;
    let resource = moving.get().await?;
    let (uid, api_version) = (&resource["metadata"]["uid"], scope.api_version("ProviderConfigUsage")?);
    let objects = scene.plane.objects();
    let usage =
        objects.object(&api_version, "ProviderConfigUsage", &scene.name, uid.as_str().context("no UID")?).await?;
    let found = usage.get().await?;
    assert_eq!(found["providerConfigRef"], reference("old"));
    let named = json!({"apiVersion": resource["apiVersion"], "kind": "Project", "name": moving.name()});
    assert_eq!(found["resourceRef"], named);
    assert_eq!(found["metadata"]["ownerReferences"][0]["uid"], *uid);
    assert_eq!(found["metadata"]["labels"]["crossplane.io/provider-config"], old.name());
    assert_eq!(found["metadata"]["labels"]["crossplane.io/provider-config-kind"].as_str(), config_kind);

    user(2, "new").await?;
    assert_eq!(usage.get().await?["providerConfigRef"], reference("new"));
    has_users(&old, Some(1)).await?;
    has_users(&new, Some(1)).await?;

    old.delete().await?;
    old.condition("Terminating", "True", "InUse").await?;
    assert!(old.event("UsageAccounting").await?.warning);
    staying.remove().await?;
    assert_eq!(scene.description_of(staying.name()).await?, None);
    old.gone().await?;

    moving.remove().await?;
    usage.gone().await?;
    has_users(&new, None).await?;
    new.remove().await
}
