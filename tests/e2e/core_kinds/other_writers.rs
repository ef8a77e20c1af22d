//! Objects that people and other controllers write to as well.

use testbed::wire::{
    application::ApplicationCreateRequest, cluster::ClusterCreateRequest, kubernetes::ObjectMeta,
    project::ProjectCreateRequest, v1alpha1::*,
};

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
    edit_cluster(&scene, "annotations", |it| it.annotations = pairs([(THEIRS, "kept")])).await?;
    scene.assert_quiet().await?;
    assert!(scene.proxy.calls_to("/Update").is_empty());

    for (sample, resource) in &samples {
        let mut patch = sample.with_note("second");
        patch["annotations"] = json!({"ours": "added"});
        edit(resource, patch).await?;
        sample.await_note(&scene, "second").await?;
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
    for (sample, resource) in &samples[1..] {
        resource.gone().await?;
        sample.await_absence(&scene).await?;
    }
    Ok(())
}

#[tokio::test]
async fn adopted_objects_keep_the_settings_and_credentials_that_the_manifest_leaves_out() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (name, url) = (&scene.name, scene.cluster.url());
    create_by_hand(&scene).await?;
    let spec_before = project_spec(&scene, name).await?;
    let config_before = scene.argocd.stored_cluster(&url).await?.context("not stored")?.config;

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
    assert_eq!(scene.argocd.stored_cluster(&url).await?.context("not stored")?.config, config_before);
    assert_eq!(cluster.get().await?["spec"]["forProvider"]["server"], url);
    assert_eq!(live_project(&scene, name).await?.metadata.unwrap().labels, both);
    assert_eq!(project_spec(&scene, name).await?, spec_before);
    assert_eq!(live_application(&scene, name).await?.metadata.unwrap().labels, both);
    assert_eq!(application_spec(&scene, name).await?.revision_history_limit, None, "its spec is ours whole");
    scene.assert_quiet().await
}

/// One object of each kind under the scene's name, each with the label `theirs` and settings of its own.
async fn create_by_hand(scene: &Scene) -> Result<()> {
    let (admin, access, labels) = (scene.argocd.admin(), scene.cluster.access(), pairs([("theirs", "kept")]));
    let metadata = Some(ObjectMeta { name: text(&scene.name), labels: labels.clone(), ..Default::default() });

    let tls = TlsClientConfig { ca_data: Some(access.ca_pem.clone().into()), ..Default::default() };
    let config =
        ClusterConfig { bearer_token: text(&access.token), tls_client_config: Some(tls), ..Default::default() };
    let cluster = Cluster {
        server: Some(access.url()),
        name: text(&scene.name),
        namespaces: vec![scene.name.clone()],
        shard: Some(0),
        config: Some(config),
        labels,
        ..Default::default()
    };
    admin.clusters().create(ClusterCreateRequest { cluster: Some(cluster), upsert: false }).await?;

    let spec = AppProjectSpec {
        description: text("theirs"),
        source_repos: vec!["*".into()],
        roles: vec![ProjectRole { name: text("ci"), groups: vec!["builders".into()], ..Default::default() }],
        ..Default::default()
    };
    let project = AppProject { metadata: metadata.clone(), spec: Some(spec), status: None };
    admin.projects().create(ProjectCreateRequest { project: Some(project), upsert: false }).await?;

    let spec = ApplicationSpec {
        source: Some(ApplicationSource { repo_url: Some(scene.git.url()), path: text("app"), ..Default::default() }),
        destination: Some(ApplicationDestination {
            server: text(IN_CLUSTER),
            namespace: text(&scene.name),
            name: None,
        }),
        revision_history_limit: Some(3),
        ..Default::default()
    };
    let application = Some(Application { metadata, spec: Some(spec), ..Default::default() });
    admin.applications().create(ApplicationCreateRequest { application, ..Default::default() }).await?;
    Ok(())
}

#[tokio::test]
async fn a_fight_over_one_field_is_slowed_down_and_reported() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let samples = ready_samples(&scene).await?;
    let fights = samples.iter().map(async |(sample, resource)| {
        let complaint = format!("another writer keeps changing {}", sample.note_path());
        eventually("the fight to be reported", || async {
            if sample.note(&scene).await? == text("first") {
                sample.set_note_by_hand(&scene, "theirs").await?;
            }
            ensure!(warnings(resource).await?.iter().any(|warning| warning.contains(&complaint)), "it is not");
            Ok(())
        })
        .await?;
        resource.not_synced(&complaint).await?;

        // Once the other writer has stopped, the manifest wins after all.
        sample.await_note(&scene, "first").await?;
        resource.ready().await
    });
    futures::future::try_join_all(fights).await.map(drop)
}

#[tokio::test]
async fn an_application_that_a_set_generated_is_only_observed() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let mut template = Sample::Application.parameters(&scene);
    merge(&mut template, Sample::Application.with_note("{{note}}"));
    let parameters = json!({
        "generators": [{"list": {"elements": [{"note": "generated"}]}}],
        "template": {"metadata": {"name": scene.name}, "spec": template},
    });
    scene.apply_json(json!({"kind": "ApplicationSet", "spec": {"forProvider": parameters}})).await?;
    Sample::Application.await_note(&scene, "generated").await?;

    let application = Sample::Application.apply(&scene, json!({})).await?;
    let message = application.condition("UpToDate", "False", "UpdateRestricted").await?;
    let expected = "would update info[0].value, but ApplicationSet $name generates this Application";
    assert_eq!(message, scene.expand(expected));
    application.not_ready(&message).await?;
    edit(&application, Sample::Application.with_note("generated")).await?;
    application.ready().await?;

    application.remove().await?;
    assert_eq!(Sample::Application.note(&scene).await?, text("generated"));
    assert!(!scene.proxy.writes().iter().any(|call| call.method.contains("ApplicationService")));
    Ok(())
}
