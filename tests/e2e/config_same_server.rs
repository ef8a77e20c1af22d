//! Two configs that reach one Argo CD under two host names.

use std::time::{Duration, Instant};

use futures::future::try_join_all;
use testbed::keys::host_parameters;

use crate::support::*;

/// Applies `$name-alias`, which says `localhost` where the scene's own config says `127.0.0.1`.
async fn alias(scene: &Scene, kind: ConfigKind, is_declared: bool) -> Result<Object> {
    let address = scene.proxy.address();
    let same = is_declared.then(|| format!("HTTPS://{address}/"));
    let patch = json!({"serverAddr": format!("localhost:{}", address.port()), "sameServerAs": same});
    scene.apply_config(kind, "$name-alias", patch).await
}

/// A resource for the Project `$name`, which it gives its own name as the description.
async fn project(scene: &Scene, name: &str, config: &str) -> Result<Object> {
    let metadata = format!("{{name: $name-{name}, annotations: {{crossplane.io/external-name: $name}}}}");
    let spec = format!("{{providerConfigRef: {config}, forProvider: {{description: {name}}}}}");
    scene.apply(&format!("{{kind: Project, metadata: {metadata}, spec: {spec}}}")).await
}

#[tokio::test]
async fn a_fight_is_reported_and_ends_when_the_configs_are_declared_one_server() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    alias(&scene, ConfigKind::ClusterScoped, false).await?;
    let first = project(&scene, "first", "{name: $name}").await?;
    first.ready().await?;
    let second = project(&scene, "second", "{name: $name-alias}").await?;
    let complaint = "another writer keeps changing description";
    let report = tokio::select! { event = first.event(complaint) => event?, event = second.event(complaint) => event? };
    assert!(report.warning && report.message.contains("sameServerAs"), "{report:?}");

    alias(&scene, ConfigKind::ClusterScoped, true).await?;
    assert!(second.not_synced("already belongs to").await?.contains(first.name()));
    becomes("the description", Some("first".to_owned()), || scene.description_of("$name")).await?;
    second.remove().await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some("first"));
    Ok(())
}

#[tokio::test]
async fn declaring_it_on_a_config_in_use_keeps_every_owner_and_writes_nothing() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    alias(&scene, ConfigKind::ClusterWide, false).await?;
    let config = "{kind: ClusterProviderConfig, name: $name-alias}";
    let owner = project(&scene, "owner", config).await?;
    let parameters = "{repo: '$git', username: robot, passwordRef: {name: $name-cluster, key: token}}";
    let repository = format!("{{kind: Repository, spec: {{providerConfigRef: {config}, forProvider: {parameters}}}}}");
    let repository = scene.apply(&repository).await?;
    let record = |resource: &Value| {
        let text = resource["metadata"]["annotations"]["argocd.crossplane.io/applied"].as_str();
        serde_json::from_str::<Value>(text.unwrap_or_default()).unwrap_or_default()
    };
    let mut owned_since = Vec::new();
    for resource in [&owner, &repository] {
        resource.ready().await?;
        owned_since.push(record(&resource.get().await?)["ownedSince"].clone());
    }

    let (start, shared_name) = (Instant::now(), scene.proxy.address().to_string());
    alias(&scene, ConfigKind::ClusterWide, true).await?;
    for (resource, since) in [&owner, &repository].into_iter().zip(owned_since) {
        let stored = resource.until("the shared name", |it| record(it)["server"] == shared_name).await?;
        assert!(since.is_string() && record(&stored)["ownedSince"] == since, "{stored:#}");
    }
    let later = project(&scene, "later", "{name: $name}").await?;
    assert!(later.not_synced("already belongs to").await?.contains(owner.name()));
    later.remove().await?;
    owner.ready().await?;
    repository.ready().await?;
    assert_eq!(scene.methods_written_since(start), [""; 0]);

    owner.remove().await?;
    assert_eq!(scene.description_of("$name").await?, None);
    Ok(())
}

#[tokio::test]
async fn writes_that_a_server_takes_one_at_a_time_take_turns_over_both_configs() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    alias(&scene, ConfigKind::ClusterScoped, true).await?;
    scene.proxy.on("CreateCertificate").delay(Duration::from_secs(1));
    try_join_all(["$name", "$name-alias"].map(async |config| {
        let name = scene.expand(config);
        let spec =
            json!({"providerConfigRef": {"name": name}, "forProvider": host_parameters(&format!("{name}.test"), 1)});
        let manifest = json!({"kind": "RepositoryCertificate", "metadata": {"name": name}, "spec": spec});
        scene.apply_json(manifest).await?.ready().await
    }))
    .await?;
    scene.assert_one_at_a_time("CreateCertificate");
    Ok(())
}
