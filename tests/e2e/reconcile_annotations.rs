//! The annotations that say when a resource is reconciled.

use crate::support::*;

async fn edit_by_hand(scene: &Scene) -> Result<()> {
    Kind::Project.tamper(&scene.instance("$name", "", testbed::fixtures::TAMPERED)).await
}

#[tokio::test]
async fn annotations_request_a_pass_set_the_interval_and_pause() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: ours}}}").await?;
    project.ready().await?;

    for token in ["now", "again"] {
        edit_by_hand(&scene).await?;
        project.annotate("crossplane.io/reconcile-requested-at", token).await?;
        project.until("the request handled", |it| it["status"]["lastHandledReconcileAt"] == token).await?;
        assert_eq!(scene.description_of("$name").await?.as_deref(), Some("ours"));
        assert_eq!(project.event(&format!("{token:?}")).await?.reason, "ReconcileRequestHandled");
    }

    project.annotate("crossplane.io/poll-interval", "1d").await?;
    let warning = project.event("InvalidPollInterval").await?;
    assert!(warning.warning && warning.message.starts_with(r#"crossplane.io/poll-interval is "1d""#), "{warning:?}");
    project.ready().await?;

    project.annotate("crossplane.io/poll-interval", "0m0.3s").await?;
    scene.proxy.await_calls("ProjectService/Get", 3).await?;
    edit_by_hand(&scene).await?;
    becomes("the description", Some("ours".into()), || scene.description_of("$name")).await?;

    project.annotate("crossplane.io/paused", "true").await?;
    project.not_synced("ReconcilePaused").await?;
    project.edit(json!({"description": "later"})).await?;
    project.not_synced("ReconcilePaused").await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some("ours"));
    project.annotate("crossplane.io/paused", Value::Null).await?;
    project.ready().await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some("later"));
    Ok(())
}
