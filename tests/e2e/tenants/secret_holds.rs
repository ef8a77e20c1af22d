//! The finalizer on a namespaced config's Secret does not outlive the config.

use crate::support::*;

#[tokio::test]
async fn a_secret_is_let_go_when_the_last_config_that_names_it_is_deleted_by_force() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let own = scene.secret("$name-own", &[("ca.crt", &scene.argocd.ca_pem())]).await?;
    let patch = json!({"caSecretRef": {"name": own.name(), "key": "ca.crt"}});
    let second = scene.apply_config(ConfigKind::Namespaced, "$name-second", patch).await?;
    let user = "{kind: Project, metadata: {name: $name-second}, \
                spec: {providerConfigRef: {name: $name-second}, forProvider: {}}}";
    let user = scene.apply(user).await?;
    user.ready().await?;
    let shared = held_secret(&scene).await?;
    own.until("our hold", is_held).await?;

    delete_by_force(&second).await?;
    own.until("no hold", |it| !is_held(it)).await?;
    user.not_synced("it does not exist").await?;
    assert!(is_held(&shared.get().await?));

    delete_by_force(&scene.config().await?).await?;
    shared.remove().await
}

/// Alone, because the provider of any other test would let go of the Secret too.
#[tokio::test]
async fn a_secret_can_be_deleted_though_its_config_went_while_the_provider_was_down() -> Result<()> {
    let scene = Scene::exclusive(Scope::Namespaced).await?;
    for is_deleted_meanwhile in [true, false] {
        scene.secret("$name", &[("token", &scene.token)]).await?;
        let config = scene.apply_config(ConfigKind::Namespaced, "$name", json!({})).await?;
        let secret = held_secret(&scene).await?;
        scene.provider.kill();
        delete_by_force(&config).await?;
        // With its user goes the last mention of the config.
        delete_by_force(&scene.object("Project", "$name").await?).await?;
        scene.argocd.delete_project(&scene.name).await?;

        if is_deleted_meanwhile {
            secret.delete().await?;
            assert!(is_held(&secret.get().await?));
        }
        scene.provider.start().await?;
        if !is_deleted_meanwhile {
            eventually("the provider to be ready", || scene.provider.get("/readyz")).await?;
            secret.delete().await?;
        }
        secret.gone().await?;
    }
    Ok(())
}

/// Puts the scene's config to use, and returns its Secret once that is held.
async fn held_secret(scene: &Scene) -> Result<Object> {
    scene.apply("{kind: Project, spec: {forProvider: {}}}").await?.ready().await?;
    let secret = scene.object("Secret", "$name").await?;
    secret.until("our hold", is_held).await?;
    scene.config().await?.until("its finalizer", |it| it["metadata"]["finalizers"].is_array()).await?;
    Ok(secret)
}

fn is_held(secret: &Value) -> bool {
    secret["metadata"]["finalizers"] == json!(["argocd.crossplane.io/in-use"])
}

async fn delete_by_force(object: &Object) -> Result<()> {
    object.delete().await?;
    object.patch(json!({"metadata": {"finalizers": null}})).await?;
    object.gone().await
}
