//! The manifests of `examples/cluster-scoped` and `examples/namespaced` work as they are written.

use testbed::{Kind, examples::Examples};

use crate::support::*;

/// Alone, because the examples have fixed names, the config `default` among them.
#[tokio::test]
async fn every_example_turns_ready_and_leaves_nothing_behind() -> Result<()> {
    let scene = Scene::exclusive(Scope::Cluster).await?;
    let examples = Examples::prepare(&scene.plane, &scene.argocd).await?;
    let applied = examples.apply(&[(SCENE_LABEL, &scene.name)]).await?;
    let kinds = Kind::ALL.len() - usize::from(!scene.argocd.at_least(3, 2));
    assert_eq!((applied.configs.len(), applied.resources.len()), (5, 2 * kinds));
    for resource in &applied.resources {
        resource.ready().await?;
        let conditions = resource.get().await?["status"]["conditions"].take();
        assert!(!conditions.to_string().contains("LikelyMistake"), "{resource} has a warning: {conditions:#}");
    }
    for config in &applied.configs {
        config.condition("Ready", "True", "").await?;
    }
    examples.deployed().await?;
    for (namespace, name) in
        [(testbed::provider::NAMESPACE, "platform-ci"), ("shop", "shop-ci"), ("shop", "shop-deployer")]
    {
        let secret = scene.plane.objects().object("v1", "Secret", namespace, name).await?.get().await?;
        let secret: k8s_openapi::api::core::v1::Secret = serde_json::from_value(secret)?;
        let jwt = String::from_utf8(secret.data.unwrap_or_default()["token"].0.clone())?;
        assert!(scene.argocd.accepts(&jwt).await?, "the token in {name} is refused");
    }

    for object in applied.in_deletion_order() {
        object.remove().await?;
    }
    examples.nothing_left().await
}
