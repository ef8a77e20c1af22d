//! `dependsOn`. No poll comes within these tests, so every wait ends by a change.

use super::{SYNC, after, app, commit_chart, synced_on_request, values_of};
use crate::support::*;

both_scopes!(
    each_write_waits_for_the_dependency_and_deletion_goes_in_reverse,
    a_circle_and_a_missing_name_are_told_and_hold_up_no_deletion
);

async fn awaits(app: &Object, text: &str) -> Result<()> {
    app.condition("DependenciesReady", "False", text).await.map(drop)
}

async fn note_of(scene: &Scene, app: &Object) -> Result<String> {
    let spec = scene.argocd.application(app.name()).await?.and_then(|app| app.spec).context("no Application")?;
    Ok(spec.info.first().map_or("", |info| info.value()).to_owned())
}

async fn each_write_waits_for_the_dependency_and_deletion_goes_in_reverse(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    let note = |text: &str| json!({"info": [{"name": "note", "value": text}]});
    let second = app(&scene, "second", merged(after(&scene, "first"), json!({"readiness": "Exists"}))).await?;
    // It has no automated sync, so the test decides when it is Ready.
    let first = app(&scene, "first", json!({"readiness": "Synced"})).await?;
    first.synced().await?;
    awaits(&second, &format!("{} is not Ready", first.name())).await?;
    second.not_ready(first.name()).await?;
    assert_eq!(scene.verbs_naming("$name-second"), [""; 0]);
    first.annotate(SYNC, "one").await?;
    second.ready().await?;
    assert!(!second.get().await?["status"]["conditions"].to_string().contains("DependenciesReady"));

    // The dependent's edit arrives first, while the dependency is still Ready at its old generation.
    scene.git.commit_config_map("next", "first", "next").await?;
    let slow_to_see = scene.provider.kubernetes.on(&format!("/{}", second.name())).hold();
    second.edit(note("edited")).await?;
    first.edit(json!({"source": {"path": "next"}})).await?;
    slow_to_see.lift();
    first.not_ready("OutOfSync").await?;
    awaits(&second, "DependencyNotReady").await?;
    second.not_ready("would update info").await?;
    assert_eq!(note_of(&scene, &second).await?, "");
    first.annotate(SYNC, "two").await?;
    second.ready().await?;
    assert_eq!(note_of(&scene, &second).await?, "edited");

    // A dependency that is not Ready holds back a requested sync, but no repair.
    first.edit(json!({"source": {"path": "first"}})).await?;
    first.not_ready("OutOfSync").await?;
    second.annotate(SYNC, "one").await?;
    awaits(&second, first.name()).await?;
    scene.argocd.edit_application(second.name(), |app| app.spec.get_or_insert_default().info.clear()).await?;
    becomes("the repaired note", "edited".to_owned(), || note_of(&scene, &second)).await?;
    scene.argocd.delete_application(second.name()).await?;
    let creates =
        || async { Ok(second.events().await?.iter().filter(|it| it.reason == "CreatedExternalResource").count()) };
    becomes("the number of creates", 2, creates).await?;
    assert!(!scene.verbs_naming("$name-second").contains(&"Sync".to_owned()));
    first.annotate(SYNC, "three").await?;
    synced_on_request(&second, "one").await?;

    first.delete().await?;
    first.not_ready(&format!("{}, which depends on this one", second.name())).await?;
    assert!(!scene.verbs_naming("$name-first").contains(&"Delete".to_owned()));
    second.remove().await?;
    first.gone().await
}

async fn a_circle_and_a_missing_name_are_told_and_hold_up_no_deletion(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    let exists = json!({"readiness": "Exists"});
    let lost = app(&scene, "lost", merged(after(&scene, "typo"), exists.clone())).await?;
    awaits(&lost, "-typo does not exist; create it, or correct dependsOn").await?;
    lost.remove().await?;

    let mut ring = Vec::new();
    for (name, next) in [("a", "b"), ("b", "c"), ("c", "a")] {
        ring.push(app(&scene, name, merged(after(&scene, next), exists.clone())).await?);
    }
    each(&ring, |app| awaits(app, "DependencyCycle")).await?;
    assert!(ring[0].event(&scene.expand("$name-a -> $name-b -> $name-c -> $name-a")).await?.warning);
    assert_eq!(scene.verbs_naming(""), [""; 0]);

    ring[2].edit(json!({"dependsOn": null})).await?;
    each(&ring, Object::ready).await?;
    ring[2].edit(after(&scene, "a")).await?;
    // With nothing to write, the circle is told and holds nothing back.
    awaits(&ring[2], "DependencyCycle").await?;
    ring[2].ready().await?;
    each(&ring, Object::delete).await?;
    each(&ring, Object::gone).await
}

#[tokio::test]
async fn with_same_revision_a_version_waits_however_long_the_dependency_takes_to_get_it() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    let staging = app(&scene, "staging", json!({"readiness": "Exists"})).await?;
    let dependency = json!({"dependsOn": [{"name": staging.name(), "sameRevision": true}], "readiness": "Exists"});
    let production = app(&scene, "production", dependency).await?;
    production.ready().await?;

    let version = json!({"source": {"targetRevision": "main"}});
    production.edit(version.clone()).await?;
    awaits(&production, "has another targetRevision").await?;
    staging.edit(version).await?;
    production.ready().await
}

#[tokio::test]
async fn a_dependent_in_another_namespace_waits_but_holds_up_no_deletion() -> Result<()> {
    let (platform, tenant) = (Scene::new(Scope::Namespaced).await?, Scene::unpolled(Scope::Namespaced, &[]).await?);
    let dependency = json!([{"namespace": platform.name, "name": platform.expand("$name-base")}]);
    let dependent = app(&tenant, "web", json!({"dependsOn": dependency, "readiness": "Exists"})).await?;
    awaits(&dependent, "DependencyMissing").await?;
    let base = app(&platform, "base", json!({"readiness": "Exists"})).await?;
    dependent.ready().await?;
    base.remove().await?;
    dependent.ready().await
}

#[tokio::test]
async fn a_dependency_that_is_ready_but_has_failed_its_requested_sync_holds_its_dependents() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let doomed = json!({"readiness": "Exists", "destination": {"namespace": scene.expand("$name-late")}});
    let first = app(&scene, "first", doomed).await?;
    first.annotate(SYNC, "one").await?;
    let second = app(&scene, "second", merged(after(&scene, "first"), json!({"readiness": "Exists"}))).await?;
    awaits(&second, "has failed its requested sync").await?;
    scene.plane.create_namespace(&scene.expand("$name-late")).await?;
    first.annotate(SYNC, "two").await?;
    second.ready().await
}

#[tokio::test]
async fn new_values_that_a_chain_shares_go_out_in_its_order() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    commit_chart(&scene).await?;
    scene.secret("shared", &[("host", "old")]).await?;
    let values = json!([{"secretKeyRef": {"name": "shared", "key": "host"}, "targetPath": "database.host"}]);
    let own = json!({"source": {"path": "chart"}, "valuesFrom": values, "readiness": "Exists"});
    let mut chain = Vec::new();
    for (name, order) in [("a", json!({})), ("b", after(&scene, "a")), ("c", after(&scene, "b"))] {
        chain.push(app(&scene, name, merged(own.clone(), order)).await?);
    }
    each(&chain, Object::ready).await?;

    let slow_validation = scene.proxy.on("ApplicationService/Create").hold();
    scene.secret("shared", &[("host", "new")]).await?;
    slow_validation.hit().await?;
    each(&chain[1..], |app| awaits(app, "DependencyNotReady")).await?;
    slow_validation.lift();
    becomes("the values", json!({"database": {"host": "new"}}), || values_of(&scene, &chain[2], 0)).await?;
    let updates = scene.proxy.calls_to("ApplicationService/Update");
    let updated = updates.iter().map(|call| String::from_utf8_lossy(&call.body).into_owned());
    assert_eq!(Vec::from_iter(updated.zip(&chain).map(|(body, app)| body.contains(app.name()))), [true; 3]);
    Ok(())
}
