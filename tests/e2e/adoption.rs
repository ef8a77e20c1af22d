//! Objects that are there already: which a resource takes, and that it leaves the others as they are.

use std::time::Instant;

use crate::support::*;

both_scopes!(
    a_namesake_in_another_project_is_refused_unless_it_is_asked_for,
    an_app_that_replaced_ours_in_another_project_is_left_alone,
    with_adoption_never_every_kind_takes_only_what_it_created,
    a_denied_create_claims_nothing,
    ownership_ends_with_the_object,
    a_name_that_the_go_provider_wrote_asks_for_no_adoption,
    an_object_stays_ours_through_a_spell_of_observing_and_a_refused_rename,
);

/// Leaves the specimen's object in Argo CD, with no resource.
async fn plant(scene: &Scene, specimen: &Specimen) -> Result<()> {
    let resource = specimen.apply(scene).await?;
    specimen.arrived(scene).await?;
    resource.patch(json!({"spec": {"managementPolicies": ["Observe"]}})).await?;
    resource.remove().await?;
    specimen.unpublished(scene).await
}

async fn a_namesake_in_another_project_is_refused_unless_it_is_asked_for(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    scene.open_project("$name", &[]).await?;
    let name = json!({"metadata": {"annotations": {"crossplane.io/external-name": scene.name}}});
    for (kind, request) in
        [(Kind::Application, name), (Kind::ApplicationSet, json!({"spec": {"forProvider": {"adoption": "Always"}}}))]
    {
        let theirs = Specimen::new(kind, &scene.name, "default");
        plant(&scene, &theirs).await?;
        let before = theirs.stored(&scene).await?.context("absent")?;
        let ours = Specimen { place: scene.name.clone(), revision: 2, ..theirs.clone() };

        let resource = ours.apply(&scene).await?;
        resource.not_ready("exists already in project default").await?;
        assert!(resource.event("CannotAdoptExternalResource").await?.message.contains("adoption to Always"));
        assert_eq!(resource.get().await?["status"]["atProvider"], Value::Null);
        resource.remove().await?;
        assert_eq!(theirs.stored(&scene).await?.as_ref(), Some(&before));

        let resource = ours.apply(&scene).await?;
        resource.not_synced("exists already in project default").await?;
        resource.patch(request).await?;
        assert_eq!(ours.arrived(&scene).await?.uid, before.uid);
        resource.event("AdoptedExternalResource").await?;
        resource.delete().await?;
        ours.departed(&scene).await?;
    }
    Ok(())
}

async fn an_app_that_replaced_ours_in_another_project_is_left_alone(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    scene.open_project("$name", &[]).await?;
    let ours = Specimen::new(Kind::Application, &scene.name, &scene.name);
    let resource = ours.apply(&scene).await?;
    ours.arrived(&scene).await?;
    scene.provider.kill();

    scene.argocd.delete_application(&scene.name).await?;
    let theirs = scene.instance("$name", "default", 1);
    eventually("their app", || Kind::Application.put(&theirs)).await?;

    let start = Instant::now();
    // One scope meets it in a deletion, and the other in an ordinary pass first.
    if scope == Scope::Namespaced {
        scene.provider.start().await?;
        resource.not_ready("exists already in project default").await?;
    }
    resource.delete().await?;
    scene.provider.start().await?;
    resource.gone().await?;
    assert_eq!(scene.methods_written_since(start), [""; 0]);
    assert!(Specimen { place: "default".into(), ..ours }.stored(&scene).await?.is_some());
    Ok(())
}

async fn with_adoption_never_every_kind_takes_only_what_it_created(scope: Scope) -> Result<()> {
    // Calls about GPG keys must not overlap those of other tests.
    let scene = Scene::exclusive(scope).await?;
    let config = scene.apply_config(scope.config_kind(), "$name", json!({"adoption": "Never"})).await?;
    config.condition("Ready", "True", "").await?;
    for first in scene.one_of_each_kind().await? {
        let kind = first.kind;
        // The provider dies just after its create, and still knows the object for its own.
        // A write template is looked for by creates, so the simulation sweeps its crash points instead.
        let held = scene.proxy.on("/Create").times(usize::from(kind != Kind::WriteRepositoryCredentials)).hold_reply();
        let resource = first.apply(&scene).await?;
        eventually("the object", || async { first.stored(&scene).await?.context("it is absent") }).await?;
        scene.provider.kill();
        held.lift();
        scene.provider.start().await?;
        let created = first.arrived(&scene).await?;

        // To a new resource it is someone else's.
        resource.patch(json!({"spec": {"managementPolicies": ["Observe"]}})).await?;
        resource.remove().await?;
        scene.object("Secret", &first.name).await?.gone().await?;
        let second = Specimen { revision: 2, ..first.clone() };
        let resource = second.apply(&scene).await?;
        resource.not_ready("has adoption: Never").await?;
        resource.remove().await?;
        assert_eq!(first.stored(&scene).await?, Some(created), "{kind:?}");

        config.patch(json!({"spec": {"adoption": null}})).await?;
        let resource = second.apply(&scene).await?;
        second.arrived(&scene).await?;
        config.patch(json!({"spec": {"adoption": "Never"}})).await?;
        config.condition("Ready", "True", "").await?;
        resource.delete().await?;
        second.departed(&scene).await?;
    }
    Ok(())
}

async fn a_denied_create_claims_nothing(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let reader = scene.expand("$name-reader");
    let token = scene.argocd.account(&reader, &[&format!("p, {reader}, projects, get, *, allow")]).await?;
    scene.secret(&reader, &[("token", &token)]).await?;
    let credentials = json!({"credentials": {"secretRef": scene.secret_ref(&reader, "token")}});
    scene.apply_config(scope.config_kind(), &reader, credentials).await?;
    let project = async |name: &str| {
        let metadata = format!("{{name: {name}, annotations: {{crossplane.io/external-name: $name}}}}");
        let spec = format!("{{forProvider: {{description: {name}}}, providerConfigRef: {{name: {name}}}}}");
        scene.apply(&format!("{{kind: Project, metadata: {metadata}, spec: {spec}}}")).await
    };

    let denied = project("$name-reader").await?;
    denied.not_ready("projects, create").await?;
    let allowed = project("$name").await?;
    allowed.ready().await?;
    denied.not_synced("already belongs to").await?;
    denied.remove().await?;
    assert_eq!(scene.description_of("$name").await?, Some(scene.name.clone()));
    allowed.remove().await?;
    assert_eq!(scene.description_of("$name").await?, None);
    Ok(())
}

async fn an_object_stays_ours_through_a_spell_of_observing_and_a_refused_rename(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    scene.plant_project("$name-theirs", json!({"description": "theirs"})).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: ours, adoption: Never}}}").await?;
    project.ready().await?;
    for policies in [["Observe"], ["*"]] {
        project.patch(json!({"spec": {"managementPolicies": policies}})).await?;
        project.ready().await?;
    }

    let rename = |name| json!({"metadata": {"annotations": {"crossplane.io/external-name": scene.expand(name)}}});
    project.patch(rename("$name-theirs")).await?;
    project.not_ready("adoption is Never").await?;
    project.patch(rename("$name")).await?;
    project.ready().await?;
    project.remove().await?;
    assert_eq!(scene.description_of("$name").await?, None);
    assert_eq!(scene.description_of("$name-theirs").await?.as_deref(), Some("theirs"));
    Ok(())
}

async fn ownership_ends_with_the_object(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: ours, adoption: Never}}}").await?;
    project.ready().await?;
    project.patch(json!({"spec": {"managementPolicies": ["Observe", "Update"]}})).await?;
    project.ready().await?;

    scene.argocd.delete_project(&scene.name).await?;
    project.until("no claim", |it| !it["metadata"]["annotations"].to_string().contains("ownedSince")).await?;
    scene.plant_project("$name", json!({"description": "theirs"})).await?;
    project.not_ready("adoption is Never").await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some("theirs"));
    Ok(())
}

async fn a_name_that_the_go_provider_wrote_asks_for_no_adoption(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    scene.open_project("$name", &[]).await?;
    // As the Go provider leaves a resource whose create it never got through.
    let never_created = "
        kind: Application
        metadata:
          annotations: {crossplane.io/external-name: $name}
          finalizers: [finalizer.managedresource.crossplane.io]
        spec:
          forProvider: {project: $name, source: {repoURL: $git, path: missing}, destination: {server: $in_cluster}}";
    let resource = scene.apply(never_created).await?;
    resource.not_synced("create failed").await?;

    Kind::Application.put(&scene.instance("$name", "default", 1)).await?;
    resource.not_ready("exists already in project default").await?;
    resource.remove().await?;
    assert!(scene.argocd.application(&scene.name).await?.is_some());
    Ok(())
}
