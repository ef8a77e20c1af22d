//! A fleet that is too large for one message, and a status that is too large for Kubernetes.

use testbed::{
    argocd::ReplicaSetup,
    wire::v1alpha1::{Info, ResourceStatus},
};

use crate::support::*;

both_scopes!(
    a_cluster_and_a_project_go_though_no_list_of_applications_fits_in_a_message,
    a_huge_status_is_cut_and_says_so
);

/// Alone, because every watch would carry these Applications.
async fn a_cluster_and_a_project_go_though_no_list_of_applications_fits_in_a_message(scope: Scope) -> Result<()> {
    let scene = Scene::exclusive(scope).await?;
    let server = scene.argocd.replica(ReplicaSetup { message_limit_mib: Some(1), ..Default::default() }).await?;
    let spec = json!({"serverAddr": server.address().to_string(), "plainText": true, "insecure": false});
    scene.apply_config(scope.config_kind(), "$name", spec).await?;
    let anywhere = json!({"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]});
    let project = scene.apply_json(json!({"kind": "Project", "spec": {"forProvider": anywhere}})).await?;
    let cluster = Specimen::new(Kind::Cluster, &scene.name, "$server");
    let registration = cluster.apply(&scene).await?;
    cluster.arrived(&scene).await?;
    project.ready().await?;
    let on_cluster = json!({"destination": {"server": scene.cluster.url()}, "readiness": "Exists"});
    let app = scene.declare(Kind::Application, "last", scene.app_parameters(on_cluster)).await?;
    app.ready().await?;

    let bulk = [0, 1, 2].map(|number| scene.instance(&format!("$name-bulk-{number}"), "$name", 1));
    for instance in &bulk {
        Kind::Application.put(instance).await?;
        let info = vec![Info { name: Some("ballast".into()), value: Some("x".repeat(400_000)) }];
        scene.argocd.edit_application(&instance.name, |it| it.spec.get_or_insert_default().info = info).await?;
    }
    registration.delete().await?;
    project.delete().await?;
    registration.not_ready(&format!("target the cluster to go: {}", app.name())).await?;
    project.not_ready(&format!("the project's Applications to go: {}", bulk[0].name)).await?;
    let refused = [("method", "application.ApplicationService/List"), ("code", "ResourceExhausted")];
    assert!(scene.provider.metric("provider_argocd_calls_total", &refused).await? > 0.0);

    app.remove().await?;
    cluster.departed(&scene).await?;
    for instance in &bulk {
        Kind::Application.remove(instance).await?;
    }
    project.gone().await
}

/// Alone, because the controller would put the status right.
async fn a_huge_status_is_cut_and_says_so(scope: Scope) -> Result<()> {
    let scene = Scene::exclusive(scope).await?;
    scene.argocd.stop(Role::Controller).await;
    let app = scene.application(json!({"readiness": "Exists"})).await?;
    app.ready().await?;
    // Argo CD keeps its own copy in the same etcd, so the resource has to be the larger of the two.
    app.annotate("ballast", "x".repeat(200_000)).await?;
    list_resources(&scene, 5000).await?;
    app.condition("StatusComplete", "False", "only the start of atProvider.resources").await?;
    let kept = app.get().await?["status"]["atProvider"]["resources"].as_array().map_or(0, Vec::len);
    assert!((100..5000).contains(&kept), "{kept}");
    scene.assert_quiet().await?;
    app.edit(json!({"revisionHistoryLimit": 3})).await?;
    app.ready().await?;

    list_resources(&scene, 2).await?;
    let whole = app.until("the short list", |it| it["status"]["atProvider"]["resources"][2].is_null()).await?;
    assert!(!whole["status"]["conditions"].to_string().contains("StatusComplete"));
    scene.argocd.start(Role::Controller).await?;
    app.remove().await
}

async fn list_resources(scene: &Scene, count: usize) -> Result<()> {
    let names = (0..count).map(|number| format!("{number:0250}"));
    if let Some(simulator) = scene.argocd.simulator() {
        let resource = |name| ResourceStatus { kind: Some("ConfigMap".into()), name: Some(name), ..Default::default() };
        let resources = names.map(resource).collect();
        simulator.amend_application(&scene.name, |it| it.status.get_or_insert_default().resources = resources);
        return Ok(());
    }
    let resources = Value::from_iter(names.map(|name| json!({"kind": "ConfigMap", "name": name})));
    let stored =
        scene.plane.objects().object("argoproj.io/v1alpha1", "Application", ArgoCd::NAMESPACE, &scene.name).await?;
    stored.patch(json!({"status": {"resources": resources}})).await
}
