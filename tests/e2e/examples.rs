//! The manifests of `examples/cluster-scoped` and `examples/namespaced` work as they are written.

use testbed::examples::Examples;

use crate::support::*;

/// Alone, because the examples have fixed names, the config `default` among them.
#[tokio::test]
async fn every_example_turns_ready_and_leaves_nothing_behind() -> Result<()> {
    let scene = Scene::exclusive(Scope::Cluster).await?;
    let examples = Examples::prepare(&scene.plane, &scene.argocd).await?;
    let applied = examples.apply(&[(SCENE_LABEL, &scene.name)]).await?;
    let kinds = Kind::ALL.into_iter().filter(|kind| scene.argocd.serves(*kind)).count();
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
        let jwt = scene.plane.objects().object("v1", "Secret", namespace, name).await?.secret_value("token").await?;
        assert!(scene.argocd.accepts(&jwt).await?, "the token in {name} is refused");
    }

    each(applied.in_deletion_order(), Object::remove).await?;
    examples.nothing_left().await
}
