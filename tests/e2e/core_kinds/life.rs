//! From creation to deletion, with pauses and restarts on the way.

use super::samples::*;
use crate::support::*;

both_scopes!(each_kind_is_created_edited_repaired_and_deleted, an_orphaned_object_stays_in_argo_cd);

async fn each_kind_is_created_edited_repaired_and_deleted(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let samples = ready_samples(&scene).await?;
    for (sample, resource) in &samples {
        sample.await_revision(&scene, 1).await?;
        let metadata = &resource.get().await?["metadata"];
        let annotation = |name: &str| metadata["annotations"][format!("crossplane.io/{name}")].as_str();
        // Argo CD names a cluster after its URL unless it is given a name.
        let name = if *sample == Sample::Cluster { scene.cluster.url() } else { scene.name.clone() };
        assert_eq!(annotation("external-name"), Some(name.as_str()));
        assert_eq!(metadata["finalizers"], json!([FINALIZER]));
        let time = |name| annotation(name).context(name)?.parse::<jiff::Timestamp>().context(name);
        assert!(time("external-create-pending")? <= time("external-create-succeeded")?);
        assert_eq!(annotation("external-create-failed"), None);
        assert!(!resource.event("CreatedExternalResource").await?.warning);
    }
    let stored = scene.argocd.stored.cluster(&scene.cluster.url()).await?.and_then(|it| it.config?.bearer_token);
    assert_eq!(stored.as_ref(), Some(&scene.cluster.access().token));
    let application = scene.object("Application", "$name").await?;
    let seen = application.until("in sync", |it| it["status"]["atProvider"]["sync"]["status"] == "Synced").await?;
    assert_eq!(seen["status"]["atProvider"]["health"]["status"], "Healthy");

    for (sample, resource) in &samples {
        resource.edit(sample.parameters(&scene, 2)).await?;
        sample.await_revision(&scene, 2).await?;
        resource.synced().await?;
        sample.tamper(&scene).await?;
    }
    for (sample, resource) in &samples {
        sample.await_revision(&scene, 2).await?;
        let update = format!("Updated {}", sample.revision_path());
        becomes("the update events", vec![update; 2], || async {
            let events = resource.events().await?.into_iter();
            Ok(events.filter(|it| it.reason == "UpdatedExternalResource").map(|it| it.message).collect())
        })
        .await?;
        resource.ready().await?;
    }
    scene.assert_quiet().await?;

    remove_all(&samples).await?;
    for (sample, resource) in &samples {
        sample.await_absence(&scene).await?;
        resource.event("DeletedExternalResource").await?;
        assert_eq!(warnings(resource).await?, [""; 0]);
    }
    assert_eq!(scene.workload().await?.find().await?, None);
    let usages = scope.api_version("ProviderConfigUsage")?;
    let of_config = format!("crossplane.io/provider-config={}", scene.name);
    becomes("the usages", Vec::new(), || {
        scene.plane.objects().list(&usages, "ProviderConfigUsage", &scene.name, &of_config)
    })
    .await?;
    scene.config().await?.remove().await
}

async fn an_orphaned_object_stays_in_argo_cd(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let orphan = match scope {
        Scope::Cluster => json!({"deletionPolicy": "Orphan"}),
        Scope::Namespaced => json!({"managementPolicies": ["Observe", "Create", "Update", "LateInitialize"]}),
    };
    let samples = apply_samples(&scene, json!({"spec": orphan})).await?;
    each(objects(&samples), Object::ready).await?;
    await_workload(&scene, "first").await?;

    remove_all(&samples).await?;
    for sample in Sample::ALL {
        assert_eq!(sample.revision(&scene).await?, Some(1));
    }
    assert!(scene.proxy.calls_to("/Delete").is_empty());
    await_workload(&scene, "first").await
}

#[tokio::test]
async fn a_paused_resource_is_neither_updated_nor_deleted_until_it_is_resumed() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let samples = ready_samples(&scene).await?;
    let running = scene.apply("{kind: Project, metadata: {name: $name-running}, spec: {forProvider: {}}}").await?;
    running.ready().await?;
    let pause = async |paused: Value| {
        for (_, resource) in &samples {
            resource.annotate("crossplane.io/paused", paused.clone()).await?;
            if !paused.is_null() {
                resource.not_synced("ReconcilePaused").await?;
            }
        }
        anyhow::Ok(())
    };

    pause("true".into()).await?;
    for (sample, resource) in &samples {
        resource.event("ReconciliationPaused").await?;
        resource.edit(sample.parameters(&scene, 2)).await?;
    }
    scene.assert_quiet().await?;
    for sample in Sample::ALL {
        assert_eq!(sample.revision(&scene).await?, Some(1));
    }
    pause(Value::Null).await?;
    for (sample, resource) in &samples {
        sample.await_revision(&scene, 2).await?;
        resource.synced().await?;
    }

    pause("true".into()).await?;
    each(objects(&samples), Object::delete).await?;
    scene.passes(2).await?;
    assert!(scene.proxy.calls_to("/Delete").is_empty());
    pause(Value::Null).await?;
    departed(&scene, &samples).await
}

#[tokio::test]
async fn sigterm_ends_the_provider_cleanly_and_a_restart_writes_nothing() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    ready_samples(&scene).await?;
    let written = scene.proxy.writes().len();

    assert_eq!(scene.provider.terminate().await?.code(), Some(0));
    scene.provider.start().await?;
    scene.assert_quiet().await?;
    assert_eq!(scene.proxy.writes().len(), written);

    scene.proxy.on("ProjectService/Get").hold().hit().await?;
    assert_eq!(scene.provider.terminate().await?.code(), Some(0), "while a call hangs");
    Ok(())
}

#[tokio::test]
async fn an_application_is_repaired_through_the_watch_long_before_its_next_poll() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let sample = Sample::Application;
    let application = sample.apply(&scene, json!({})).await?;
    application.until("in sync", |it| it["status"]["atProvider"]["sync"]["status"] == "Synced").await?;
    application.ready().await?;

    sample.tamper(&scene).await?;
    sample.await_revision(&scene, 1).await?;
    application.event("Updated info[0].value").await?;

    sample.remove_by_hand(&scene).await?;
    sample.await_revision(&scene, 1).await?;
    application.ready().await
}

#[tokio::test]
async fn the_watch_finds_an_application_though_argo_cd_withholds_its_namespace() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    // As for an anonymous caller, whose rights a header stands in for.
    scene.proxy.on("SettingsService/Get").answer("");
    scene.secret("gate", &[("headers", &format!("Authorization: Bearer {}", scene.token))]).await?;
    let credentials = json!({"source": "None", "secretRef": null});
    let spec = json!({"credentials": credentials, "headersSecretRef": scene.secret_ref("gate", "headers")});
    let config = scene.config().await?;
    config.patch(json!({"spec": spec})).await?;
    config.condition("Ready", "True", "").await?;

    let sample = Sample::Application;
    let application = sample.apply(&scene, json!({})).await?;
    application.until("in sync", |it| it["status"]["atProvider"]["sync"]["status"] == "Synced").await?;
    sample.tamper(&scene).await?;
    sample.await_revision(&scene, 1).await
}
