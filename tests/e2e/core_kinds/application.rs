//! What only an Application has: validation, syncs and workloads.

use testbed::wire::application::{ApplicationCreateRequest, ApplicationSyncRequest, ApplicationUpdateRequest};

use super::samples::*;
use crate::support::*;

const APPLICATION: Sample = Sample::Application;

/// How often the provider has had Argo CD render manifests.
fn validations(scene: &Scene) -> Result<usize> {
    let mut count = 0;
    for call in scene.proxy.calls_to("ApplicationService/Create") {
        count += usize::from(call.request::<ApplicationCreateRequest>()?.validate != Some(false));
    }
    for call in scene.proxy.calls_to("ApplicationService/Update") {
        count += usize::from(call.request::<ApplicationUpdateRequest>()?.validate != Some(false));
    }
    Ok(count)
}

#[tokio::test]
async fn a_changed_manifest_is_validated_and_a_repair_is_not() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let path = async || Ok(application_spec(&scene, "$name").await?.source.and_then(|source| source.path));
    let application = APPLICATION.apply(&scene, json!({"source": {"path": "unpushed"}})).await?;
    application.not_synced("unpushed: app path does not exist").await?;
    assert!(application.get().await?["metadata"]["annotations"]["crossplane.io/external-create-failed"].is_string());
    assert_eq!(APPLICATION.revision(&scene).await?, None);

    application.edit(json!({"source": {"path": "app"}})).await?;
    application.ready().await?;
    let so_far = validations(&scene)?;
    APPLICATION.tamper(&scene).await?;
    APPLICATION.await_revision(&scene, 1).await?;
    assert_eq!(validations(&scene)?, so_far);

    application.edit(json!({"source": {"path": "misspelt"}})).await?;
    application.not_synced("misspelt: app path does not exist").await?;
    assert_eq!(path().await?, text("app"));

    application.edit(json!({"validate": false})).await?;
    becomes("the path", text("misspelt"), path).await?;
    application.synced().await?;
    let message = application.not_ready("ComparisonError").await?;
    assert!(message.contains("misspelt: app path does not exist"), "{message}");
    Ok(())
}

#[tokio::test]
async fn readiness_asks_for_existence_then_health_then_being_in_sync() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let unrenderable =
        json!({"readiness": "Exists", "validate": false, "syncPolicy": null, "source": {"path": "none"}});
    let application = APPLICATION.apply(&scene, unrenderable).await?;
    application.ready().await?;
    application.edit(json!({"readiness": null})).await?;
    application.not_ready("ComparisonError").await?;

    let sync = async || {
        let request = ApplicationSyncRequest { name: text(&scene.name), ..Default::default() };
        Ok(scene.argocd.admin().applications().sync(request).await?)
    };
    let sync_status = async |wanted: &str| {
        application.until(wanted, |it| it["status"]["atProvider"]["sync"]["status"] == wanted).await.map(drop)
    };
    application.edit(json!({"source": {"path": "app"}})).await?;
    application.synced().await?;
    eventually("a sync to start", &sync).await?;
    await_workload(&scene, "first").await?;
    application.ready().await?;

    scene.git.commit_config_map("app", "workload", "second").await?;
    scene.argocd.refresh_application(&scene.name).await?;
    sync_status("OutOfSync").await?;
    application.ready().await?;
    application.edit(json!({"readiness": "Synced"})).await?;
    application.not_ready("sync status is OutOfSync").await?;

    eventually("a sync to start", sync).await?;
    await_workload(&scene, "second").await?;
    application.ready().await
}

#[tokio::test]
async fn a_sync_that_is_retried_for_ever_is_reported_and_does_not_block_deletion() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.git.commit_config_map("next", "workload", "second").await?;
    let retry = json!({"limit": -1, "backoff": {"duration": "2s", "factor": 1, "maxDuration": "2s"}});
    let application = APPLICATION.apply(&scene, json!({"syncPolicy": {"retry": retry}})).await?;
    await_workload(&scene, "first").await?;
    application.ready().await?;

    // Argo CD syncs again only for a new source or commit.
    application.edit(json!({"source": {"path": "next"}, "destination": {"namespace": "absent"}})).await?;
    application.not_ready(r#"namespaces "absent" not found"#).await?;
    application.synced().await?;

    application.remove().await?;
    assert_eq!(APPLICATION.revision(&scene).await?, None);
    assert!(scene.proxy.calls_to("TerminateOperation").iter().any(|call| call.succeeded()));
    Ok(())
}

#[tokio::test]
async fn without_cascade_the_workloads_stay_even_if_a_finalizer_asks_for_their_deletion() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    for finalizers in [json!([]), json!(["resources-finalizer.argocd.argoproj.io"])] {
        let application = APPLICATION.apply(&scene, json!({"deleteCascade": false, "finalizers": finalizers})).await?;
        await_workload(&scene, "first").await?;
        application.ready().await?;
        application.remove().await?;
        assert_eq!(APPLICATION.revision(&scene).await?, None);
        assert_eq!(scene.workload().await?.get().await?["data"]["value"], "first");
    }
    Ok(())
}
