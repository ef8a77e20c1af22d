//! A field or a kind that the server is too old for.

use testbed::{
    argocd::Admin,
    net::{
        Listener,
        http::{Front, serve},
    },
    runtime,
    simulator::{Options, Simulator},
};
use tower::ServiceExt;

use crate::support::*;

/// Unless the shared server is older than 3.0, points the scene's config at a simulator that poses as 2.14.
///
/// Returns the administrator of whichever it is.
async fn stand_in(scene: &Scene) -> Result<(Admin, Option<Listener>)> {
    if !scene.argocd.at_least(3, 0) {
        return Ok((Admin::clone(&scene.argocd), None));
    }
    let options = Options { version: "2.14.21".into(), ..Options::default() };
    let simulator = runtime::run(async { Simulator::new(options) }).await;
    let service = simulator.service();
    let listener = serve(Front::default(), move |request| {
        let service = service.clone();
        async move { Ok(service.oneshot(request).await?) }
    })
    .await?;
    scene.secret("old", &[("token", &simulator.mint_token("admin", 3600))]).await?;
    let spec = json!({
        "serverAddr": listener.address().to_string(), "plainText": true, "insecure": false,
        "credentials": {"secretRef": {"name": "old"}},
    });
    scene
        .apply_config(ConfigKind::ClusterScoped, "$name", spec)
        .await?
        .until("old", |config| {
            config["status"]["serverVersion"].as_str().is_some_and(|version| version.starts_with("v2.14"))
        })
        .await?;
    Ok((Admin::in_process(&simulator), Some(listener)))
}

#[tokio::test]
async fn a_write_template_that_the_server_would_store_for_reading_is_refused_as_is_a_newer_field() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let ((old, _listener), url) = (stand_in(&scene).await?, scene.expand("https://$name.test/team"));
    let parameters = json!({"url": url, "bearerTokenRef": scene.secret_ref("$name", "token")});
    for (kind, reason) in [
        (Kind::WriteRepositoryCredentials, "WriteRepositoryCredentials needs Argo CD 3.2, but the server is v2."),
        (Kind::RepositoryCredentials, "bearerToken needs Argo CD 3.0, but the server is v2."),
    ] {
        let resource = scene.declare(kind, "it", parameters.clone()).await?;
        resource.not_synced(reason).await?;
        assert_eq!(old.stored.template(false, &url).await?, None);
        resource.remove().await?;
    }
    Ok(())
}

#[tokio::test]
async fn switching_auto_sync_off_in_a_way_that_the_server_would_drop_is_refused() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (old, _listener) = stand_in(&scene).await?;
    let stored = || old.application(&scene.name);

    let resource = scene.application(json!({"syncPolicy": {"automated": {"enabled": false}}})).await?;
    let reason = "syncPolicy.automated.enabled needs Argo CD 3.1, but the server is v";
    resource.not_synced(reason).await?;
    assert_eq!(stored().await?, None);

    resource.edit(json!({"syncPolicy": null})).await?;
    resource.synced().await?;
    resource.edit(json!({"syncPolicy": {"automated": {"enabled": false}}})).await?;
    resource.not_synced(reason).await?;
    assert_eq!(stored().await?.and_then(|application| application.spec).context("absent")?.sync_policy, None);
    Ok(())
}
