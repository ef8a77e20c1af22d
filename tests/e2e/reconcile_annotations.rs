//! The annotations that say when a resource is reconciled.

use std::time::Duration;

use crate::support::*;

async fn annotate(resource: &Object, name: &str, value: Option<&str>) -> Result<()> {
    resource.patch(json!({"metadata": {"annotations": {format!("crossplane.io/{name}"): value}}})).await
}

async fn edit_by_hand(scene: &Scene) -> Result<()> {
    scene
        .argocd
        .edit_project(&scene.name, |it| it.spec.get_or_insert_default().description = Some("theirs".into()))
        .await
}

async fn repaired(scene: &Scene) -> Result<()> {
    eventually("the repair", || async {
        ensure!(scene.description_of("$name").await?.as_deref() == Some("ours"), "the edit stands");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn annotations_request_a_pass_set_the_interval_and_pause() -> Result<()> {
    let setup = Setup { scope: Scope::Namespaced, poll: Duration::from_secs(3600), ..Setup::default() };
    let scene = Scene::with(setup).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: ours}}}").await?;
    project.ready().await?;

    for token in ["now", "again"] {
        edit_by_hand(&scene).await?;
        annotate(&project, "reconcile-requested-at", Some(token)).await?;
        project.until("the request handled", |it| it["status"]["lastHandledReconcileAt"] == token).await?;
        assert_eq!(scene.description_of("$name").await?.as_deref(), Some("ours"));
        assert_eq!(project.event(&format!("{token:?}")).await?.reason, "ReconcileRequestHandled");
    }

    annotate(&project, "poll-interval", Some("1d")).await?;
    let warning = project.event("InvalidPollInterval").await?;
    assert!(warning.warning && warning.message.starts_with(r#"crossplane.io/poll-interval is "1d""#), "{warning:?}");
    project.ready().await?;

    annotate(&project, "poll-interval", Some("0m0.3s")).await?;
    scene.proxy.await_calls("ProjectService/Get", 3).await?;
    edit_by_hand(&scene).await?;
    repaired(&scene).await?;

    annotate(&project, "paused", Some("true")).await?;
    project.not_synced("ReconcilePaused").await?;
    project.patch(json!({"spec": {"forProvider": {"description": "later"}}})).await?;
    project.not_synced("ReconcilePaused").await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some("ours"));
    annotate(&project, "paused", None).await?;
    project.ready().await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some("later"));
    Ok(())
}
