//! `drain: true`.

use super::*;

both_scopes!(a_drain_removes_the_workloads_of_sets_and_lets_no_other_set_in);

async fn a_drain_removes_the_workloads_of_sets_and_lets_no_other_set_in(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let shield = scene.expand("$name-stage");
    let cluster = scene.register("cluster", json!({"drain": true, "labels": {&shield: "production"}})).await?;
    cluster.ready().await?;
    let set = scene.deploy_addon(json!({})).await?;
    let (addon, _) = scene.deployed(&scene.plane, "addon").await?;
    // It would select every cluster but this one, so a second expression keeps it from those of other tests.
    let expressions = json!([
        {"key": shield, "operator": "NotIn", "values": ["production"]}, {"key": "none-has-this", "operator": "Exists"},
    ]);
    let mut other = set.get().await?["spec"]["forProvider"].take();
    other["generators"] = json!([{"clusters": {"selector": {"matchExpressions": expressions}}}]);
    let other = json!({"kind": "ApplicationSet", "metadata": {"name": shield}, "spec": {"forProvider": other}});
    scene.apply_json(other).await?.ready().await?;

    let removal = scene.proxy.on("ClusterService/Delete").hold();
    cluster.delete().await?;
    removal.hit().await?;
    assert_eq!(addon.find().await?, None);
    let labels = scene.argocd.cluster(&scene.cluster.url()).await?.context("it has gone")?.labels;
    assert_eq!(Vec::from_iter(labels.into_keys()), [shield]);
    removal.lift();
    cluster.gone().await?;
    has_no_warning(&cluster, "Abandoned").await
}

#[tokio::test]
async fn a_dead_cluster_cannot_be_drained_and_is_given_up_with_a_warning() -> Result<()> {
    let scene = Scene::with(Setup { flags: vec!["--dead-cluster-timeout=5s".into()], ..Setup::default() }).await?;
    let cluster = scene.register("cluster", json!({"drain": true})).await?;
    cluster.ready().await?;
    scene.deploy_addon(json!({})).await?;
    let (addon, _) = scene.deployed(&scene.plane, "addon").await?;

    scene.cluster.cut_off().await;
    cluster.remove().await?;
    cluster.event(&scene.expand("The workloads of Applications $name-addon are left on the cluster")).await?;
    assert!(addon.find().await?.is_some());
    Ok(())
}
