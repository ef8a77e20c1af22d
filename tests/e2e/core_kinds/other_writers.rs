//! Objects that people and other controllers write to as well.

use base64::{Engine, prelude::BASE64_STANDARD};
use testbed::wire::kubernetes::ObjectMeta;

use super::samples::*;
use crate::support::*;

const THEIRS: &str = "example.com/theirs";

#[tokio::test]
async fn the_annotations_and_finalizers_of_others_stay_through_our_updates() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let (argocd, name) = (&scene.argocd, &scene.name);
    let samples = ready_samples(&scene).await?;
    let mark = |metadata: &mut Option<ObjectMeta>| {
        let metadata = metadata.get_or_insert_default();
        metadata.annotations.insert(THEIRS.into(), "kept".into());
        metadata.finalizers.push(THEIRS.into());
    };
    argocd.edit_application(name, |it| mark(&mut it.metadata)).await?;
    argocd.edit_project(name, |it| mark(&mut it.metadata)).await?;
    argocd.edit_cluster(&scene.cluster.url(), "annotations", |it| it.annotations = pairs([(THEIRS, "kept")])).await?;
    scene.assert_quiet().await?;
    assert!(scene.proxy.calls_to("/Update").is_empty());

    for (sample, resource) in &samples {
        let mut patch = sample.parameters(&scene, 2);
        patch["annotations"] = json!({"ours": "added"});
        resource.edit(patch).await?;
        sample.await_revision(&scene, 2).await?;
    }
    let both = pairs([(THEIRS, "kept"), ("ours", "added")]);
    assert_eq!(live_cluster(&scene).await?.annotations, both);
    for metadata in [live_application(&scene, name).await?.metadata, live_project(&scene, name).await?.metadata] {
        let metadata = metadata.context("no metadata")?;
        assert_eq!((&metadata.annotations, &metadata.finalizers[..]), (&both, &[THEIRS.to_owned()][..]));
    }

    // Their finalizers hold up the objects, and so the resources.
    for (_, resource) in &samples[1..] {
        resource.delete().await?;
        resource.not_ready("waiting for").await?;
    }
    scene.workload().await?.gone().await?;
    let unmark = |metadata: &mut Option<ObjectMeta>| metadata.get_or_insert_default().finalizers.clear();
    argocd.edit_application(name, |it| unmark(&mut it.metadata)).await?;
    argocd.edit_project(name, |it| unmark(&mut it.metadata)).await?;
    departed(&scene, &samples[1..]).await
}

#[tokio::test]
async fn adopted_objects_keep_the_settings_and_credentials_that_the_manifest_leaves_out() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (name, url) = (&scene.name, scene.cluster.url());
    create_by_hand(&scene).await?;
    let spec_before = project_spec(&scene, name).await?;
    let config_before = scene.argocd.stored.cluster(&url).await?.context("not stored")?.config;

    let cluster = scene.apply("{kind: Cluster, spec: {forProvider: {labels: {ours: added}}}}").await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {projectLabels: {ours: added}}}}").await?;
    let application = Sample::Application.apply(&scene, json!({"labels": {"ours": "added"}})).await?;
    for resource in [&cluster, &project, &application] {
        resource.event("abels.ours").await?;
        resource.ready().await?;
    }

    let both = pairs([("theirs", "kept"), ("ours", "added")]);
    becomes("the cluster's labels", both.clone(), || async { Ok(live_cluster(&scene).await?.labels) }).await?;
    let adopted = live_cluster(&scene).await?;
    assert_eq!((adopted.name(), &adopted.namespaces[..], adopted.shard), (&**name, &[name.clone()][..], Some(0)));
    assert_eq!(scene.argocd.stored.cluster(&url).await?.context("not stored")?.config, config_before);
    assert_eq!(cluster.get().await?["spec"]["forProvider"]["server"], url);
    assert_eq!(live_project(&scene, name).await?.metadata.unwrap().labels, both);
    assert_eq!(project_spec(&scene, name).await?, spec_before);
    assert_eq!(live_application(&scene, name).await?.metadata.unwrap().labels, both);
    assert_eq!(application_spec(&scene, name).await?.revision_history_limit, None, "its spec is ours whole");
    scene.assert_quiet().await
}

/// One object of each kind under the scene's name, each with the label `theirs` and settings of its own.
async fn create_by_hand(scene: &Scene) -> Result<()> {
    let (argocd, name, access) = (&scene.argocd, &scene.name, scene.cluster.access());
    let metadata = json!({"name": name, "labels": {"theirs": "kept"}});

    let tls = json!({"caData": BASE64_STANDARD.encode(&access.ca_pem)});
    let config = json!({"bearerToken": access.token, "tlsClientConfig": tls});
    let cluster = json!({"server": access.url(), "namespaces": [name], "shard": 0, "config": config});
    argocd.create("ClusterService/Create", merged(cluster, metadata.clone())).await?;

    let spec =
        json!({"description": "theirs", "sourceRepos": ["*"], "roles": [{"name": "ci", "groups": ["builders"]}]});
    argocd.create("ProjectService/Create", json!({"metadata": metadata, "spec": spec})).await?;

    let spec = scene.app_parameters(json!({"project": null, "revisionHistoryLimit": 3}));
    argocd.create("ApplicationService/Create", json!({"metadata": metadata, "spec": spec})).await
}

#[tokio::test]
async fn a_fight_over_one_field_is_slowed_down_and_reported() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let samples = ready_samples(&scene).await?;
    let fights = samples.iter().map(async |(sample, resource)| {
        let complaint = format!("another writer keeps changing {}", sample.revision_path());
        eventually("the fight to be reported", || async {
            if sample.revision(&scene).await? == Some(1) {
                sample.tamper(&scene).await?;
            }
            ensure!(warnings(resource).await?.iter().any(|warning| warning.contains(&complaint)), "it is not");
            Ok(())
        })
        .await?;
        resource.not_synced(&complaint).await?;

        // Once the other writer has stopped, the manifest wins after all.
        sample.await_revision(&scene, 1).await?;
        resource.ready().await
    });
    futures::future::try_join_all(fights).await.map(drop)
}

#[tokio::test]
async fn an_application_that_a_set_generated_is_only_observed() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let parameters = json!({
        "generators": [{"list": {"elements": [{"only": "one"}]}}],
        "template": {"metadata": {"name": scene.name}, "spec": Sample::Application.parameters(&scene, 2)},
    });
    scene.apply_json(json!({"kind": "ApplicationSet", "spec": {"forProvider": parameters}})).await?;
    Sample::Application.await_revision(&scene, 2).await?;

    let application = Sample::Application.apply(&scene, json!({})).await?;
    let message = application.condition("UpToDate", "False", "UpdateRestricted").await?;
    let expected = "would update info[0].value, but ApplicationSet $name generates this Application";
    assert_eq!(message, scene.expand(expected));
    application.not_ready(&message).await?;
    application.patch(json!({"spec": {"forProvider": Sample::Application.parameters(&scene, 2)}})).await?;
    application.ready().await?;

    application.remove().await?;
    assert_eq!(Sample::Application.revision(&scene).await?, Some(2));
    assert!(!scene.proxy.writes().iter().any(|call| call.method.contains("ApplicationService")));
    Ok(())
}
