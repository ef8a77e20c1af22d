//! Edits that move an object, and edits that name another.

use super::samples::*;
use crate::support::*;

const EXTERNAL_NAME: &str = "crossplane.io/external-name";

#[tokio::test]
async fn a_cluster_is_known_by_its_server_whatever_its_name() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (twin, moved) = (scene.another_cluster("twin").await?, scene.another_cluster("moved").await?);
    let name_at = async |url: String| Ok(scene.argocd.cluster(&url).await?.and_then(|cluster| cluster.name));
    let first = Sample::Cluster.apply(&scene, json!({"name": scene.name})).await?;
    let second = json!({
        "metadata": {"name": scene.expand("$name-twin")},
        "spec": {"forProvider": {"name": scene.name, "server": twin.url()}},
    });
    let second = Sample::Cluster.apply_with(&scene, second).await?;
    first.ready().await?;
    second.ready().await?;

    first.edit(json!({"server": moved.url()})).await?;
    first.ready().await?;
    becomes("the new entry", text(&scene.name), || name_at(moved.url())).await?;
    Sample::Cluster.await_absence(&scene).await?;
    scene.assert_quiet().await?;

    first.remove().await?;
    becomes("the deleted entry", None, || name_at(moved.url())).await?;
    assert_eq!(name_at(twin.url()).await?, text(&scene.name));
    assert_eq!(scene.proxy.calls_to("ClusterService/Create").len(), 3, "the twin was never put back");
    Ok(())
}

#[tokio::test]
async fn an_application_moves_to_another_project_without_being_recreated() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let project = Sample::Project.apply(&scene, permissive(&scene)).await?;
    let application = Sample::Application.apply(&scene, json!({})).await?;
    project.ready().await?;
    application.ready().await?;
    let uid = live_application(&scene, "$name").await?.metadata.and_then(|it| it.uid);

    application.edit(json!({"project": scene.name})).await?;
    application.event("Updated project").await?;
    application.ready().await?;
    let moved = live_application(&scene, "$name").await?;
    assert_eq!((moved.spec.and_then(|it| it.project), moved.metadata.and_then(|it| it.uid)), (text(&scene.name), uid));

    scene.argocd.edit_application(&scene.name, |it| it.spec.as_mut().unwrap().project = text("default")).await?;
    becomes("the project", text(&scene.name), || async { Ok(application_spec(&scene, "$name").await?.project) })
        .await?;
    scene.assert_quiet().await?;

    application.remove().await?;
    Sample::Application.await_absence(&scene).await
}

#[tokio::test]
async fn a_new_external_name_leaves_the_old_object_and_warns() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let renamed = scene.expand("$name-renamed");
    let mut samples = Vec::new();
    for (sample, patch) in
        [(Sample::Project, json!({})), (Sample::Application, json!({"syncPolicy": null, "readiness": "Exists"}))]
    {
        let resource = sample.apply(&scene, patch).await?;
        resource.ready().await?;
        resource.annotate(EXTERNAL_NAME, renamed.as_str()).await?;
        let event = resource.event("LeftExternalResource").await?;
        assert!(event.warning && event.message.contains(&format!("{} is left", scene.name)), "{event:?}");
        samples.push((sample, resource));
    }
    eventually("the new project", || live_project(&scene, &renamed)).await?;
    eventually("the new Application", || live_application(&scene, &renamed)).await?;

    remove_all(&samples).await?;
    assert_eq!((scene.argocd.project(&renamed).await?, scene.argocd.application(&renamed).await?), (None, None));
    for (sample, _) in samples {
        assert_eq!(sample.revision(&scene).await?, Some(1));
    }
    Ok(())
}

#[tokio::test]
async fn app_namespace_places_an_application_and_a_new_one_leaves_the_old() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let (project, application) = deploy_from_own_namespace(&scene).await?;
    assert_eq!(application_spec(&scene, "apps-$name/$name").await?.project(), scene.name);
    assert_eq!(Sample::Application.revision(&scene).await?, None);
    scene.assert_quiet().await?;

    application.edit(json!({"appNamespace": null, "syncPolicy": null, "deleteCascade": false})).await?;
    assert!(application.event(&scene.expand("apps-$name/$name is left")).await?.warning);
    Sample::Application.await_revision(&scene, 1).await?;
    application.remove().await?;

    // Argo CD itself would let the project go, and strand the Application that was left.
    project.delete().await?;
    project.not_ready(&scene.expand("Applications to go: apps-$name/$name")).await?;
    scene.argocd.delete_application(&scene.expand("apps-$name/$name")).await?;
    project.gone().await?;
    Sample::Project.await_absence(&scene).await
}
