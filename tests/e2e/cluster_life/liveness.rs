//! A registered cluster dies.

use super::*;

both_scopes!(a_cluster_that_must_be_reachable_is_ready_only_while_it_answers_its_login);

async fn a_cluster_that_must_be_reachable_is_ready_only_while_it_answers_its_login(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let cluster = scene.register("cluster", json!({"readiness": "Reachable"})).await?;
    cluster.ready().await?;
    scene.cluster.cut_off().await;
    scene.passes(2).await?;
    let status = cluster.get().await?["status"].take();
    assert!(status["conditions"].to_string().contains("the provider cannot reach the cluster"), "{status:#}");
    cluster.not_ready("refused").await?;
    cluster.synced().await?;

    scene.cluster.restore().await?;
    cluster.ready().await?;
    scene.cluster.revoke().await?;
    cluster.not_ready("the cluster refuses the login").await?;
    cluster.remove().await
}

/// Argo CD's state of the cluster stays good, and only the Application's sync shows the death.
#[tokio::test]
async fn by_default_a_cluster_is_not_ready_once_an_application_fails_to_reach_it() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (cluster, addon) = (scene.register("cluster", json!({})).await?, scene.expand("$name-addon"));
    cluster.ready().await?;
    scene.deploy_addon(json!({})).await?;
    scene.deployed(&scene.plane, "addon").await?;

    scene.cluster.cut_off().await;
    scene.git.commit_config_map("addon", "addon", "second").await?;
    eventually("the Cluster to turn unready", || async {
        scene.argocd.refresh_application(&addon).await?;
        ensure!(cluster.get().await?["status"]["conditions"].to_string().contains("the connection failed"));
        Ok(())
    })
    .await?;
    cluster.not_ready("connection refused").await?;
    scene.cluster.restore().await?;
    cluster.ready().await
}
