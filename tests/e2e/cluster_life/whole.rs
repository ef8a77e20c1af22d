//! One cluster from its first kubeconfig to its retirement.

use testbed::keys::claims;

use super::*;

const PROJECT: &str = "
    kind: Project
    spec: {forProvider: {sourceRepos: ['*'], clusterResourceWhitelist: [{group: '', kind: Namespace}],
                         destinations: [{serverRef: {name: $name}, namespace: $name}]}}";

#[tokio::test]
async fn a_cluster_is_onboarded_outlives_its_kubeconfig_moves_and_is_drained() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let (first, second) = (scene.remote_cluster("first").await?, scene.remote_cluster("second").await?);
    let (remote, workloads) = (&first.plane, scene.argocd.plane_of(&first));

    let cluster = scene.register("first", json!({"drain": true, "config": {"serviceAccount": {}}})).await?;
    cluster.ready().await?;
    has_made(remote, "argocd-manager", &[], &CLUSTER_WIDE).await?;
    let claims = claims(&scene.token_for(&first.url()).await?)?;
    assert_eq!(claims["sub"], "system:serviceaccount:kube-system:argocd-manager");
    // A week was asked for, but this cluster grants a day.
    let shown = cluster.get().await?["status"]["atProvider"]["expiresAt"].take();
    let shown: jiff::Timestamp = serde_json::from_value(shown)?;
    assert!((shown.as_second() - claims["exp"].as_i64().context("no end")?).abs() < 60, "{shown} for {claims}");

    let project = scene.apply(PROJECT).await?;
    project.ready().await?;
    let set = scene.deploy_addon(json!({"template": {"spec": {"project": scene.name}}})).await?;
    let destination = json!({"server": null, "serverRef": {"name": scene.name}});
    let sync = json!({"automated": {}, "syncOptions": ["CreateNamespace=true"]});
    let app = scene.application(json!({"project": scene.name, "destination": destination, "syncPolicy": sync})).await?;
    let deployed = [scene.deployed(workloads, "addon").await?, scene.deployed(workloads, "workload").await?];

    first.revoke().await?;
    cluster.edit(json!({"config": {"serviceAccount": {"renewAfter": "3s"}}})).await?;
    for _ in 0..2 {
        scene.provider.restart().await?;
        assert!(remote.accepts(&scene.next_token(&first.url()).await?).await?);
    }
    cluster.edit(json!({"config": {"serviceAccount": {"renewAfter": null}}})).await?;
    cluster.ready().await?;

    let removal = scene.proxy.on("ClusterService/Delete").hold();
    scene.readdress("first", &first.url(), &second.url()).await?;
    removal.hit().await?;
    assert_eq!([scene.server_of("$name").await?, scene.server_of("$name-addon").await?], [second.url(), second.url()]);
    removal.lift();
    becomes("the old entry", None, || async { scene.argocd.cluster(&first.url()).await }).await?;
    first.cut_off().await;
    each([&cluster, &project, &set, &app], Object::ready).await?;
    scene.git.commit_config_map("addon", "addon", "second").await?;
    eventually("the add-on's new value", || async {
        scene.argocd.refresh_application(&scene.expand("$name-addon")).await?;
        ensure!(deployed[0].0.get().await?["data"]["value"] == "second");
        Ok(())
    })
    .await?;
    for (workload, uid) in &deployed {
        assert_eq!(workload.get().await?["metadata"]["uid"], *uid);
    }
    has_made(remote, "argocd-manager", &[], &CLUSTER_WIDE).await?;

    let ledger = scene.ledger_of(&cluster).await?;
    assert!(ledger.find().await?.is_some());
    app.delete().await?;
    cluster.remove().await?;
    for (workload, _) in &deployed {
        assert_eq!(workload.find().await?, None);
    }
    assert_eq!((scene.argocd.cluster(&second.url()).await?, ledger.find().await?), (None, None));
    has_made(remote, "argocd-manager", &[], &[]).await?;
    has_no_warning(&cluster, "Abandoned").await?;
    assert!(!scene.provider.log().contains(&first.access().token) && !scene.provider.log().contains("eyJ"));
    Ok(())
}
