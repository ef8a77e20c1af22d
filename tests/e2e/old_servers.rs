//! A field that the server is too old for.

use testbed::{
    net::http::{Front, serve},
    runtime,
    simulator::{Options, Simulator},
};
use tower::ServiceExt;

use crate::support::*;

/// Runs against the shared server if that is old enough, and else against a simulator that poses as 2.14.
#[tokio::test]
async fn switching_auto_sync_off_in_a_way_that_the_server_would_drop_is_refused() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let mut _listener = None;
    let mut stand_in = None;
    if scene.argocd.at_least(3, 1) {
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
        scene.apply_config(ConfigKind::ClusterScoped, "$name", spec).await?;
        (_listener, stand_in) = (Some(listener), Some(simulator));
    }
    let stored = async || match &stand_in {
        Some(simulator) => Ok(simulator.stored_applications().pop().map(|it| (*it).clone())),
        None => scene.argocd.application(&scene.name).await,
    };

    let resource = scene
        .apply(
            "{kind: Application, spec: {forProvider: {project: default, source: {repoURL: '$git', path: app},
               destination: {server: '$in_cluster', namespace: $name}, syncPolicy: {automated: {enabled: false}}}}}",
        )
        .await?;
    let reason = "syncPolicy.automated.enabled needs Argo CD 3.1, but the server is v";
    resource.not_synced(reason).await?;
    assert_eq!(stored().await?, None);

    resource.patch(json!({"spec": {"forProvider": {"syncPolicy": null}}})).await?;
    resource.synced().await?;
    resource.patch(json!({"spec": {"forProvider": {"syncPolicy": {"automated": {"enabled": false}}}}})).await?;
    resource.not_synced(reason).await?;
    assert_eq!(stored().await?.and_then(|application| application.spec).context("absent")?.sync_policy, None);
    Ok(())
}
