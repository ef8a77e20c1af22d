//! A Project and the Applications in it.

use testbed::{
    repositories::GitRepository,
    simulator::permits_destination,
    wire::{
        project::ProjectUpdateRequest,
        v1alpha1::{AppProject, Cluster},
    },
};

use super::samples::*;
use crate::support::*;

#[tokio::test]
async fn a_project_and_its_application_change_repository_together() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let project = Sample::Project.apply(&scene, permissive(&scene)).await?;
    project.ready().await?;
    let application = Sample::Application.apply(&scene, json!({"project": scene.name})).await?;
    await_workload(&scene, "first").await?;

    let new = GitRepository::new().await?;
    new.commit_config_map("app", "workload", "moved").await?;
    project.edit(json!({"sourceRepos": [new.url()]})).await?;
    application.edit(json!({"source": {"repoURL": new.url()}})).await?;

    await_workload(&scene, "moved").await?;
    project.ready().await?;
    application.ready().await?;
    assert_eq!(project_spec(&scene, "$name").await?.source_repos, [new.url()]);
    assert_eq!(application_spec(&scene, "$name").await?.source.unwrap().repo_url(), new.url());
    scene.assert_quiet().await
}

both_scopes!(a_project_never_allows_what_its_old_and_its_new_spec_forbid);

fn destinations(namespaces: &[&str]) -> Value {
    namespaces.iter().map(|namespace| json!({"server": "*", "namespace": namespace})).collect()
}

/// A ready Project with these destinations, and its Application in the scene's namespace.
async fn project_in_use(scene: &Scene, namespaces: &[&str]) -> Result<(Object, Object)> {
    let project = json!({"sourceRepos": [scene.git.url()], "destinations": destinations(namespaces)});
    let project = Sample::Project.apply(scene, project).await?;
    project.ready().await?;
    let application = json!({"project": scene.name, "syncPolicy": null, "readiness": "Exists"});
    let application = Sample::Application.apply(scene, application).await?;
    application.ready().await?;
    Ok((project, application))
}

/// Every Project that the provider has sent in an update, and whether Argo CD took it.
fn updates(scene: &Scene) -> Result<Vec<(AppProject, bool)>> {
    let calls = scene.proxy.calls_to("ProjectService/Update").into_iter();
    calls
        .map(|call| Ok((call.request::<ProjectUpdateRequest>()?.project.context("no Project")?, call.succeeded())))
        .collect()
}

async fn a_project_never_allows_what_its_old_and_its_new_spec_forbid(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let (project, application) = project_in_use(&scene, &["*", "!kube-system"]).await?;
    let cluster = Cluster { server: text(IN_CLUSTER), name: text("in-cluster"), ..Cluster::default() };
    let permits = |project: &AppProject, namespace: &str| permits_destination(project, &cluster, namespace);

    let any_kind = json!([{"group": "*", "kind": "*"}]);
    let team = destinations(&["team-a"]);
    project.edit(json!({"destinations": team, "clusterResourceWhitelist": any_kind, "description": "moving"})).await?;
    let message = project.not_synced("allows its old and new sources and destinations").await?;
    assert!(message.ends_with("until those Applications have moved"), "{message}");
    assert_eq!(project_spec(&scene, "$name").await?.description(), "moving");

    application.edit(json!({"destination": {"namespace": "team-a"}})).await?;
    application.ready().await?;
    project.ready().await?;
    assert!(!permits(&live_project(&scene, "$name").await?, &scene.name));
    for (sent, _) in updates(&scene)? {
        assert!(permits(&sent, "team-a") && !permits(&sent, "kube-system"), "{sent:?}");
        let has_new_rights = sent.spec.as_ref().is_some_and(|spec| !spec.cluster_resource_whitelist.is_empty());
        assert!(!(has_new_rights && permits(&sent, &scene.name)), "{sent:?}");
    }
    scene.assert_quiet().await
}

#[tokio::test]
async fn a_project_and_its_application_swap_a_denied_namespace_for_the_one_in_use() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (project, application) = project_in_use(&scene, &["!team-a", "!kube-system"]).await?;

    project.edit(json!({"destinations": destinations(&[&scene.expand("!$name"), "!kube-system"])})).await?;
    application.edit(json!({"destination": {"namespace": "team-a"}})).await?;
    application.ready().await?;
    project.ready().await?;
    let cluster = Cluster { server: text(IN_CLUSTER), ..Cluster::default() };
    let updates = updates(&scene)?;
    assert!(updates.iter().all(|(sent, _)| !permits_destination(sent, &cluster, "kube-system")), "{updates:?}");
    assert_eq!(updates.iter().filter(|(_, was_taken)| *was_taken).count(), 2, "one interim, and the new spec");
    Ok(())
}

#[tokio::test]
async fn a_project_with_no_safe_interim_stays_as_it_is_and_says_why() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (project, application) = project_in_use(&scene, &[&scene.name]).await?;
    let before = project_spec(&scene, "$name").await?;

    project.edit(json!({"destinations": destinations(&["!scene-*"])})).await?;
    project.not_synced("stays as it is until those Applications have moved, since Argo CD also refuses").await?;
    let window = json!({"kind": "allow", "schedule": "0 0 * * *", "duration": "1h", "applications": ["*"]});
    project.edit(json!({"destinations": destinations(&["team-a"]), "syncWindows": [window]})).await?;
    project.not_synced("change syncWindows in a separate step").await?;
    assert_eq!(project_spec(&scene, "$name").await?, before);

    project.edit(json!({"syncWindows": null})).await?;
    application.edit(json!({"destination": {"namespace": "team-a"}})).await?;
    application.ready().await?;
    project.ready().await
}

#[tokio::test]
async fn an_application_whose_project_is_gone_is_stranded_until_that_is_back() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (project, application) = deploy_from_own_namespace(&scene).await?;

    project.annotate("crossplane.io/paused", "true").await?;
    project.not_synced("ReconcilePaused").await?;
    Sample::Project.remove_by_hand(&scene).await?;
    application.not_synced("recreate the project").await?;
    application.delete().await?;
    let message = application.not_synced("To orphan").await?;
    assert!(message.contains("recreate the project"), "{message}");
    live_application(&scene, "apps-$name/$name").await?;

    project.annotate("crossplane.io/paused", Value::Null).await?;
    application.gone().await?;
    assert_eq!(scene.argocd.application(&scene.expand("apps-$name/$name")).await?, None);
    assert_eq!(scene.workload().await?.find().await?, None);
    Ok(())
}
