//! A Project and the Applications in it.

use testbed::repositories::GitRepository;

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
    edit(&project, json!({"sourceRepos": [new.url()]})).await?;
    edit(&application, json!({"source": {"repoURL": new.url()}})).await?;

    await_workload(&scene, "moved").await?;
    project.ready().await?;
    application.ready().await?;
    assert_eq!(project_spec(&scene, "$name").await?.source_repos, [new.url()]);
    assert_eq!(application_spec(&scene, "$name").await?.source.unwrap().repo_url(), new.url());
    scene.assert_quiet().await
}

#[tokio::test]
async fn an_application_whose_project_is_gone_is_stranded_until_that_is_back() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (project, application) = deploy_from_own_namespace(&scene).await?;

    annotate(&project, "crossplane.io/paused", "true").await?;
    project.not_synced("ReconcilePaused").await?;
    Sample::Project.remove_by_hand(&scene).await?;
    application.not_synced("recreate the project").await?;
    application.delete().await?;
    let message = application.not_synced("To orphan").await?;
    assert!(message.contains("recreate the project"), "{message}");
    live_application(&scene, "apps-$name/$name").await?;

    annotate(&project, "crossplane.io/paused", Value::Null).await?;
    application.gone().await?;
    assert_eq!(scene.argocd.application(&scene.expand("apps-$name/$name")).await?, None);
    assert_eq!(scene.workload().await?.find().await?, None);
    Ok(())
}
