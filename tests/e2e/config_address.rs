//! A config that takes Argo CD's address from a Secret. No poll comes within these tests.

use testbed::proxy::ArgoCdProxy;

use crate::support::*;

both_scopes!(the_address_comes_from_a_secret_and_follows_it);

async fn the_address_comes_from_a_secret_and_follows_it(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    let from_secret = json!({"serverAddr": null, "serverAddrSecretRef": scene.secret_ref("where", "endpoint")});
    let config = scene.apply_config(scope.config_kind(), "$name", from_secret).await?;
    config.not_ready(&scene.expand("serverAddrSecretRef: Secret $name/where does not exist")).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: first}}}").await?;

    scene.secret("where", &[("endpoint", "https://admin:marked@argocd.test")]).await?;
    assert!(!config.not_ready("holds a user name or password").await?.contains("marked"));
    scene.secret("where", &[("endpoint", &format!("HTTPS://{}/\r\n", scene.proxy.address()))]).await?;
    project.ready().await?;

    let other = ArgoCdProxy::open(&scene.argocd, Ingress::default(), &scene.writes).await?;
    let address = other.address().to_string();
    scene.secret("where", &[("endpoint", &address)]).await?;
    project.until("the new address", |it| it["metadata"]["annotations"].to_string().contains(&address)).await?;
    project.remove().await?;
    assert_eq!(scene.argocd.project(&scene.name).await?, None);
    Ok(())
}
