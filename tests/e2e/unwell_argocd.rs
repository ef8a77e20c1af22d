//! Argo CD's own failures are reported with their cause, and never amplified.

use std::time::Duration;

use testbed::{
    net::Port,
    proxy::{ArgoCdProxy, WriteCounter},
    wire::application::ApplicationQuery,
};

use crate::support::*;

const CREATE: &str = "ApplicationService/Create";

/// An Application's patch that has it sync the folder `path`.
fn syncing(path: &str) -> Value {
    json!({"source": {"path": path}, "syncPolicy": {"automated": {}}})
}

/// Waits until tries to create are several polls apart, which must take only the few tries that doubling does.
async fn assert_backs_off(scene: &Scene) -> Result<()> {
    let tries = eventually("the tries to thin out", || async {
        let tries = scene.proxy.calls_to(CREATE);
        let [.., before, last] = &tries[..] else { bail!("there were {}", tries.len()) };
        ensure!(tries.len() >= 4 && last.at - before.at >= Duration::from_secs(4), "there were {}", tries.len());
        Ok(tries.len())
    })
    .await?;
    ensure!(tries <= 6, "it took {tries} tries");
    Ok(())
}

#[tokio::test]
async fn a_dead_conversion_webhook_makes_applications_unready_and_nothing_worse() -> Result<()> {
    let scene = Scene::exclusive(Scope::Namespaced).await?;
    let version = |name, storage| json!({"name": name, "served": true, "storage": storage, "schema": {"openAPIV3Schema": {"type": "object"}}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.conversion.test"},
        "spec": {
            "group": "conversion.test", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [version("v1", true), version("v2", false)],
        },
    });
    scene.plane.install_crd(&definition).await?;
    let crd = scene.plane.objects().apply(&definition).await?;
    let outcome = ride_out_a_dead_webhook(&scene, &crd).await;
    // Left broken, it would fail every test that follows.
    mend_conversion(&crd).await?;
    crd.remove().await?;
    outcome
}

async fn mend_conversion(crd: &Object) -> Result<()> {
    crd.patch(json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}})).await
}

async fn ride_out_a_dead_webhook(scene: &Scene, crd: &Object) -> Result<()> {
    scene.git.commit_config_map("other", "other", "first").await?;
    let kept = scene.application(syncing("app")).await?;
    let deleted = scene.declare(Kind::Application, "deleted", scene.app_parameters(syncing("other"))).await?;
    for (app, workload) in [(&kept, "workload"), (&deleted, "other")] {
        scene.object("ConfigMap", workload).await?.until("its creation", |_| true).await?;
        app.ready().await?;
    }
    let uid = async || anyhow::Ok(scene.argocd.application(&scene.name).await?.and_then(|app| app.metadata?.uid));
    let (first_uid, writes) = (uid().await?, scene.proxy.writes().len());

    scene.apply("{apiVersion: conversion.test/v1, kind: Widget}").await?;
    let nobody = Port::reserve()?;
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"url": format!("https://{nobody}")}});
    crd.patch(json!({"spec": {"conversion": {"strategy": "Webhook", "webhook": webhook}}})).await?;
    eventually("the new version to be unlistable", || async {
        let listed = scene.plane.objects().list("conversion.test/v2", "Widget", &scene.name, "").await;
        listed.err().filter(|error| error.to_string().contains("conversion webhook")).context("it is listed")
    })
    .await?;
    scene.argocd.stop(Role::Controller).await;
    scene.argocd.start(Role::Controller).await?;

    // A refresh stands in for Argo CD's own, which comes only after minutes.
    for app in [&kept, &deleted] {
        scene.argocd.refresh_application(app.name()).await?;
        assert!(app.not_ready("conversion webhook").await?.starts_with("ComparisonError"));
        app.synced().await?;
    }
    scene.passes(3).await?;
    assert_eq!(scene.proxy.writes().len(), writes);
    scene.apply("{kind: Project, spec: {forProvider: {description: unharmed}}}").await?.ready().await?;
    deleted.delete().await?;
    deleted.not_ready("waiting for Argo CD to delete the Application's workloads: ").await?;
    assert!(scene.object("ConfigMap", "other").await?.find().await?.is_some());

    mend_conversion(crd).await?;
    eventually("Argo CD to recover", || async {
        let status = scene.argocd.refresh_application(kept.name()).await?.status.unwrap_or_default();
        ensure!(status.conditions.is_empty(), "{:?}", status.conditions);
        Ok(())
    })
    .await?;
    kept.ready().await?;
    // Argo CD 2.14 tries a failed deletion again only at a refresh.
    let _gone_already = scene.argocd.refresh_application(deleted.name()).await;
    deleted.gone().await?;
    scene.object("ConfigMap", "other").await?.gone().await?;
    assert_eq!(uid().await?, first_uid);
    assert_eq!(scene.proxy.calls_to("ApplicationService/Update").len(), 0);
    Ok(())
}

#[tokio::test]
async fn a_healthy_application_whose_diff_fails_is_not_ready() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.apply("{kind: ConfigMap, metadata: {name: workload}, immutable: true, data: {value: frozen}}").await?;
    let options = json!({"annotations": {"argocd.argoproj.io/compare-options": "ServerSideDiff=true"}});
    let app = scene.application(options).await?;

    assert!(app.not_ready("immutable").await?.starts_with("ComparisonError"));
    app.synced().await?;
    let seen = &app.get().await?["status"]["atProvider"];
    assert_eq!((&seen["health"]["status"], &seen["sync"]["status"]), (&json!("Healthy"), &json!("Unknown")));
    Ok(())
}

#[tokio::test]
async fn a_stopped_controller_or_repo_server_is_named_and_blocks_nothing_else() -> Result<()> {
    let scene = Scene::exclusive(Scope::Cluster).await?;
    scene.config().await?.condition("Ready", "True", "").await?;
    scene.argocd.stop(Role::RepoServer).await;
    let app = scene.application(syncing("app")).await?;
    assert!(app.not_synced("connection refused").await?.starts_with("create failed"));
    assert_backs_off(&scene).await?;
    assert_eq!(scene.argocd.application(&scene.name).await?, None);

    app.edit(json!({"validate": false})).await?;
    app.synced().await?;
    assert!(scene.argocd.application(&scene.name).await?.is_some());
    scene.argocd.start(Role::RepoServer).await?;
    eventually("the first sync", || async {
        scene.argocd.refresh_application(&scene.name).await?;
        scene.workload().await?.get().await
    })
    .await?;
    app.ready().await?;

    scene.argocd.stop(Role::Controller).await;
    scene.git.commit_config_map("next", "workload", "second").await?;
    app.edit(json!({"source": {"path": "next"}})).await?;
    app.not_ready("waiting for Argo CD to compare").await?;
    app.synced().await?;
    scene.assert_quiet().await?;
    for call in scene.proxy.calls_to("ApplicationService/Get") {
        assert_eq!(call.request::<ApplicationQuery>()?.refresh, None);
    }

    scene.argocd.start(Role::Controller).await?;
    app.ready().await?;
    let compared = &app.get().await?["status"]["atProvider"]["sync"]["comparedTo"];
    assert_eq!(compared["source"]["path"], "next");
    Ok(())
}

#[tokio::test]
async fn a_broken_server_is_explained_and_holds_up_only_its_own_resources() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let proxy = async |ingress| ArgoCdProxy::open(&scene.argocd, ingress, &WriteCounter::default()).await;
    let (hanging, plain) =
        (proxy(Ingress::default()).await?, proxy(Ingress { plain_text: true, ..Ingress::default() }).await?);
    let hang = hanging.on("ProjectService/Get").hold();
    // DNS cannot carry a label this long, so the resolver gives up without asking anyone. TLS would refuse it sooner.
    let nowhere = format!("{}.invalid", "x".repeat(64));
    let project = async |name: &str, config: &str| {
        let spec = format!("{{forProvider: {{}}, providerConfigRef: {{name: {config}}}}}");
        scene.apply(&format!("{{kind: Project, metadata: {{name: $name-{name}}}, spec: {spec}}}")).await
    };
    for (name, address) in
        [("hanging", hanging.address().to_string()), ("plain", plain.address().to_string()), ("nowhere", nowhere)]
    {
        scene
            .apply_config(ConfigKind::Namespaced, name, json!({"serverAddr": address, "plainText": name == "nowhere"}))
            .await?;
    }

    // More than may run at once.
    let first_stuck = project("stuck", "hanging").await?;
    for number in 0..11 {
        project(&format!("stuck-{number}"), "hanging").await?;
    }
    becomes("every pass of the config hanging", true, || async { Ok(hang.hits() >= 10) }).await?;
    project("well", "$name").await?.ready().await?;
    assert_eq!(hang.hits(), 10, "the healthy config had to wait for a hanging call to end");

    project("plain", "plain").await?.not_synced("may speak plain HTTP; set plainText: true").await?;
    project("nowhere", "nowhere").await?.not_synced("does not resolve; check serverAddr").await?;
    first_stuck.not_synced("Argo CD gave no answer within 30s").await?;
    hang.lift();
    first_stuck.ready().await
}

#[tokio::test]
async fn a_create_that_takes_seventy_seconds_succeeds_once() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.proxy.on(CREATE).delay(Duration::from_secs(70));
    let app = scene.application(json!({"readiness": "Exists"})).await?;

    app.ready().await?;
    let outcomes = Vec::from_iter(scene.proxy.calls_to(CREATE).iter().map(|call| call.code));
    assert_eq!(outcomes, [Some(Code::Ok)]);
    assert!(app.events().await?.iter().all(|event| !event.warning));
    Ok(())
}

#[tokio::test]
async fn a_path_that_is_not_pushed_yet_is_tried_ever_more_rarely_until_it_is() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.config().await?.condition("Ready", "True", "").await?;
    let app = scene.application(syncing("later")).await?;
    app.not_synced("later: app path does not exist").await?;
    assert_backs_off(&scene).await?;

    scene.git.commit_config_map("later", "workload", "pushed").await?;
    scene.workload().await?.until("the push", |it| it["data"]["value"] == "pushed").await?;
    app.ready().await
}
