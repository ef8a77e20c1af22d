//! An edit of a config's spec reaches its resources without waiting for a poll.

use testbed::proxy::ArgoCdProxy;

use crate::support::*;

both_scopes!(every_resource_has_a_pass_at_the_new_address_while_the_old_one_hangs);

async fn every_resource_has_a_pass_at_the_new_address_while_the_old_one_hangs(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    let mut projects = Vec::new();
    for number in 0..3 {
        projects.push(scene.declare(Kind::Project, &number.to_string(), json!({})).await?);
    }
    each(&projects, Object::ready).await?;
    // A new token starts a health check, which then holds up the config's own passes.
    let hanging = scene.proxy.on("GetUserInfo").once().hold();
    scene.secret("$name", &[("token", &scene.argocd.token(&scene.name, 7200))]).await?;
    hanging.hit().await?;

    let other = ArgoCdProxy::open(&scene.argocd, Ingress::default(), &scene.writes).await?;
    let address = other.address().to_string();
    scene.apply_config(scope.config_kind(), "$name", json!({"serverAddr": address})).await?;
    for project in &projects {
        project.until("the new address", |it| it["metadata"]["annotations"].to_string().contains(&address)).await?;
    }
    let config = scene.config().await?;
    assert_eq!(config.get().await?["status"]["conditions"][0]["observedGeneration"], 1, "the check has ended");
    hanging.lift();
    config.condition("Ready", "True", "").await?;
    assert_eq!(other.writes().len(), 0);
    Ok(())
}

#[tokio::test]
async fn each_kind_of_config_can_forbid_adoption_and_allow_it_again() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    for (kind, scope, reference) in [
        (ConfigKind::ClusterScoped, Scope::Cluster, json!({})),
        (ConfigKind::Namespaced, Scope::Namespaced, json!({"kind": "ProviderConfig"})),
        (ConfigKind::ClusterWide, Scope::Namespaced, json!({"kind": "ClusterProviderConfig"})),
    ] {
        let name = format!("{}-{kind:?}", scene.name).to_lowercase();
        let project = async |name: &str, description: &str| {
            let parameters = json!({"description": description, "adoption": "Always"});
            let spec = json!({"providerConfigRef": reference, "forProvider": parameters});
            let (api_version, metadata) = (scope.api_version("Project")?, json!({"name": name}));
            scene
                .apply_json(json!({"apiVersion": api_version, "kind": "Project", "metadata": metadata, "spec": spec}))
                .await
        };
        let forbid = async || scene.apply_config(kind, "$name", json!({"adoption": "Never"})).await;
        forbid().await?;
        project(&format!("{name}-new"), "ours").await?.ready().await?;
        scene.plant_project(&name, json!({"description": "theirs"})).await?;
        let taker = project(&name, "ours").await?;
        taker.not_synced("adoption").await?;
        assert_eq!(scene.description_of(&name).await?.as_deref(), Some("theirs"));

        scene.apply_config(kind, "$name", json!({})).await?;
        taker.ready().await?;
        forbid().await?;
        project(&name, "still ours").await?.ready().await?;
        assert_eq!(scene.description_of(&name).await?.as_deref(), Some("still ours"));
    }
    Ok(())
}
