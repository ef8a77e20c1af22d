//! Slips of the hand that must cost no object, no credential and no other resource.

use crate::support::*;

const PROJECT: &str = "{kind: Project, spec: {forProvider: {description: ours}}}";

#[tokio::test]
async fn the_owner_stays_the_owner_when_the_address_is_respelt() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    scene.apply(PROJECT).await?.ready().await?;
    let rival = "{kind: Project, metadata: {name: $name-rival, annotations: {crossplane.io/external-name: $name}}, \
                 spec: {forProvider: {description: theirs}}}";
    let rival = scene.apply(rival).await?;
    rival.not_synced("already belongs to").await?;

    let address = format!("localhost:{}", scene.proxy.address().port());
    let config = scene.apply_config(ConfigKind::ClusterScoped, "$name", json!({"serverAddr": address})).await?;
    config.until("the new address", |it| it["status"]["conditions"][0]["observedGeneration"] == 2).await?;
    rival.annotate("crossplane.io/reconcile-requested-at", "now").await?;
    rival.until("another pass", |it| it["status"]["lastHandledReconcileAt"] == "now").await?;
    rival.not_synced("already belongs to").await?;
    rival.remove().await?;
    let project = scene.argocd.project(&scene.name).await?.context("the project has gone")?;
    assert_eq!(project.spec.unwrap_or_default().description(), "ours");
    Ok(())
}

#[tokio::test]
async fn an_impossible_secret_name_or_poll_interval_stops_nothing_else() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let slip = json!({"credentials": {"secretRef": {"name": "argocd/token"}}});
    scene.apply_config(ConfigKind::Namespaced, "$name-slip", slip).await?.not_ready("argocd/token").await?;

    let project = scene.apply(PROJECT).await?;
    project.annotate("crossplane.io/poll-interval", "3000000000000000h").await?;
    project.event("InvalidPollInterval").await?;
    scene.config().await?.until("its user", |it| it["status"]["users"] == 1).await?;
    project.remove().await
}

#[tokio::test]
async fn a_resource_that_is_pointed_away_and_deleted_at_once_deletes_nothing() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let project = scene.apply(PROJECT).await?;
    project.ready().await?;
    scene.provider.kill();
    project.annotate("crossplane.io/external-name", "elsewhere").await?;
    project.delete().await?;
    scene.provider.start().await?;
    project.gone().await?;
    project.event("LeftExternalResource").await?;
    assert!(scene.argocd.project(&scene.name).await?.is_some());
    Ok(())
}

#[tokio::test]
async fn a_copied_manifest_does_not_pass_for_the_maker_of_a_repository() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let original = "{kind: Repository, spec: {deletionPolicy: Orphan, forProvider: {repo: '$git', username: u, \
                    passwordRef: {namespace: $name, name: $name-cluster, key: token}}}}";
    let original = scene.apply(original).await?;
    original.ready().await?;
    original.remove().await?;

    let copy = "{kind: Repository, spec: {forProvider: {repo: '$git', name: copy}}, metadata: {name: $name-copy, \
                annotations: {crossplane.io/external-create-succeeded: '2020-01-01T00:00:00Z'}}}";
    scene.apply(copy).await?.not_synced("dropCredentials").await?;
    Ok(())
}

#[tokio::test]
async fn a_mistyped_server_costs_an_adopted_cluster_nothing() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (url, maker) = (scene.cluster.url(), Specimen::new(Kind::Cluster, &scene.name, &scene.cluster.url()));
    let resource = maker.apply(&scene).await?;
    resource.ready().await?;
    resource.patch(json!({"spec": {"deletionPolicy": "Orphan"}})).await?;
    resource.remove().await?;

    // It never existed, so nothing is lost when the manifest is corrected.
    let nobody = testbed::net::Port::reserve()?;
    let mistyped = format!("https://{nobody}");
    let adopter = scene.declare(Kind::Cluster, "it", json!({"server": mistyped, "config": {}})).await?;
    adopter.not_synced("create failed").await?;
    adopter.edit(json!({"server": url})).await?;
    adopter.ready().await?;

    adopter.edit(json!({"server": mistyped})).await?;
    adopter.not_synced(&format!("moving away from {url} would erase")).await?;
    assert!(maker.stored(&scene).await?.is_some());
    adopter.remove().await
}

#[tokio::test]
async fn a_repository_stays_our_own_when_a_typo_is_taken_back() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let resource = scene.apply("{kind: Repository, spec: {forProvider: {repo: '$git'}}}").await?;
    resource.ready().await?;
    resource.edit(json!({"repo": scene.expand("$git/typo")})).await?;
    resource.not_synced("create failed").await?;
    resource.edit(json!({"repo": scene.git.url(), "name": "renamed"})).await?;
    resource.event("Updated name").await?;
    resource.remove().await
}

#[tokio::test]
async fn an_application_goes_though_it_was_refused_a_move_to_another_project() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let app = scene.application(json!({"readiness": "Exists"})).await?;
    app.ready().await?;
    scene.set_policy(&["p, $name, applications, *, default/*, allow"]).await?;
    app.edit(json!({"project": "forbidden"})).await?;
    app.not_synced("forbidden").await?;
    app.remove().await?;
    assert!(scene.argocd.application(&scene.name).await?.is_none());
    Ok(())
}
