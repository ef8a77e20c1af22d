//! ApplicationSet: its life, its generators and its readiness.

use std::collections::BTreeMap;

use argocd_client::mirror::{self, Shape};
use prost::Message;
use testbed::{
    net::Port,
    wire::{application::ApplicationQuery, applicationset::ApplicationSetCreateRequest, v1alpha1::ApplicationSet},
};

use crate::support::*;

both_scopes!(a_set_generates_follows_edits_is_repaired_and_takes_its_applications_along);

async fn a_set_generates_follows_edits_is_repaired_and_takes_its_applications_along(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let resource = apply(&scene, "labels: {team: a, old: b}, generators: [{list: {elements: [{stage: dev}]}}]").await?;
    resource.ready().await?;
    generated(&scene, &[("dev", "HEAD")]).await?;

    let generators = json!([{"list": {"elements": [{"stage": "prod"}]}}]);
    resource.edit(json!({"generators": generators})).await?;
    generated(&scene, &[("prod", "HEAD")]).await?;
    // Not before now: Argo CD 2.14 lists a set's first Applications only once something has it look at the set again.
    let member = scene.expand("$name-prod");
    resource.until("its Application", |it| it["status"]["atProvider"]["resources"][0]["name"] == member).await?;

    let mut edited = live(&scene).await?;
    let metadata = edited.metadata.get_or_insert_default();
    metadata.resource_version = None;
    metadata.labels.extend([("team".into(), "z".into()), ("theirs".into(), "c".into())]);
    edited.spec.get_or_insert_default().go_template = Some(true);
    let request = ApplicationSetCreateRequest { applicationset: Some(edited), upsert: true, dry_run: false };
    scene.argocd.admin().application_sets().create(request).await?;
    resource.event("Updated labels.team, goTemplate").await?;

    resource.edit(json!({"labels": {"old": null}})).await?;
    resource.ready().await?;
    scene.assert_quiet().await?;
    let set = live(&scene).await?;
    assert!(!set.spec.unwrap_or_default().go_template());
    assert_eq!(json!(set.metadata.unwrap_or_default().labels), json!({"team": "a", "old": "b", "theirs": "c"}));
    assert_eq!(scene.proxy.writes().len(), 3);

    resource.remove().await?;
    assert_eq!(scene.argocd.application_set(&scene.name).await?, None);
    generated(&scene, &[]).await
}

#[tokio::test]
async fn nested_generators_and_partial_templates_generate_what_they_say() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let resource = apply(
        &scene,
        "generators: [
           {list: {elements: [{stage: plain}]}},
           {list: {elements: [{stage: pinned}], template: {spec: {source: {targetRevision: v1}}}}},
           {matrix: {
             template: {metadata: {name: '$name-{{stage}}-{{zone}}'}, spec: {source: {targetRevision: '{{tag}}'}}},
             generators: [
               {list: {elements: [{zone: eu}]}},
               {merge: {mergeKeys: [stage], generators: [
                 {list: {elements: [{stage: dev, tag: v2}, {stage: prod, tag: v2}]}},
                 {list: {elements: [{tag: v3, stage: prod}]}}]}}]}},
           {merge: {
             mergeKeys: [stage],
             template: {spec: {source: {targetRevision: '{{tag}}'}}},
             generators: [
               {matrix: {generators: [{list: {elements: [{stage: qa}]}}, {list: {elements: [{tag: v4}]}}]}},
               {list: {elements: [{stage: qa, tag: v5}]}}]}}]",
    )
    .await?;
    resource.ready().await?;
    generated(&scene, &[("plain", "HEAD"), ("pinned", "v1"), ("dev-eu", "v2"), ("prod-eu", "v3"), ("qa", "v5")])
        .await?;
    scene.assert_quiet().await
}

/// The testbed's set controller calls no code host, and the other generators lead to loopback or to nothing.
#[tokio::test]
async fn every_generator_arrives_as_written_and_one_that_fails_makes_the_set_not_ready() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let nobody = Port::reserve()?;
    scene.define("api", &format!("http://{nobody}"));
    let resource = apply(
        &scene,
        "generators: [
           {clusters: {selector: {matchLabels: {scene: $name}}, values: {stage: a}}},
           {git: {repoURL: '$git', revision: HEAD, requeueAfterSeconds: 0, directories: [{path: b, exclude: true}]}},
           {scmProvider: {github: {organization: c, api: '$api'}, filters: [{repositoryMatch: ''}]}},
           {pullRequest: {gitea: {owner: d, repo: e, api: '$api'}}, selector: {}},
           {clusterDecisionResource: {configMapRef: $name, name: f}},
           {plugin: {configMapRef: {name: $name}, input: {parameters: {z: [1, {b: true, a: '<&>'}], a: 1.5}}}},
           {list: {elements: [], elementsYaml: '[]'}}]",
    )
    .await?;
    let cause = resource.not_ready("ApplicationGenerationFromParamsError").await?;
    resource.synced().await?;
    scene.assert_quiet().await?;
    let set = live(&scene).await?;
    assert!(set.status.iter().flat_map(|it| &it.conditions).any(|it| cause.ends_with(it.message())), "{cause}");

    let spec = Shape::named("v1alpha1.ApplicationSetSpec").decode(&set.spec.unwrap_or_default().encode_to_vec())?;
    let mut declared = resource.get().await?["spec"]["forProvider"]["generators"].take();
    declared[6]["list"] = json!({"elementsYaml": "[]"});
    assert_eq!(mirror::to_json(&spec)["generators"], declared);

    resource.edit(json!({"readiness": "Exists"})).await?;
    resource.ready().await?;
    scene.argocd.delete_application_set(&scene.name).await?;
    eventually("the set to be put back", || live(&scene)).await?;

    let generators = json!([{"list": {"elements": [{"stage": "dev"}]}}]);
    resource.edit(json!({"readiness": null, "generators": generators})).await?;
    generated(&scene, &[("dev", "HEAD")]).await?;
    resource.ready().await
}

/// Applies a set with these fields, whose template makes the Application `$name-{{stage}}`.
async fn apply(scene: &Scene, fields: &str) -> Result<Object> {
    let template = "{metadata: {name: '$name-{{stage}}'}, spec: {
        project: default,
        source: {repoURL: '$git', path: app, targetRevision: HEAD},
        destination: {server: '$in_cluster', namespace: $name}}}";
    scene.apply(&format!("{{kind: ApplicationSet, spec: {{forProvider: {{template: {template}, {fields}}}}}}}")).await
}

async fn live(scene: &Scene) -> Result<ApplicationSet> {
    scene.argocd.application_set(&scene.name).await?.context("the set is absent")
}

/// Waits until the scene's Applications are exactly these, by the ends of their names and their revisions.
async fn generated(scene: &Scene, expected: &[(&str, &str)]) -> Result<()> {
    let (prefix, expected) = (scene.expand("$name-"), BTreeMap::from_iter(expected.iter().copied()));
    eventually("the generated Applications", || async {
        let all = scene.argocd.admin().applications().list(ApplicationQuery::default()).await?.into_inner().items;
        let found = BTreeMap::from_iter(all.iter().filter_map(|application| {
            let revision = application.spec.as_ref()?.source.as_ref()?.target_revision();
            Some((application.metadata.as_ref()?.name().strip_prefix(&prefix)?, revision))
        }));
        ensure!(found == expected, "they are {found:?}");
        Ok(())
    })
    .await
}
