//! The life of a warning, and the warning about a value that overrides its reference.

use super::case::warning_of;
use crate::support::*;

both_scopes!(a_value_that_overrides_its_reference_is_used_and_named);

async fn application(scene: &Scene, patch: Value) -> Result<Object> {
    scene.application(merged(json!({"readiness": "Exists"}), patch)).await
}

async fn warnings_filed(resource: &Object) -> Result<usize> {
    Ok(resource.events().await?.iter().filter(|event| event.reason == "LikelyMistake").count())
}

#[tokio::test]
async fn a_warning_is_filed_once_for_each_generation_and_goes_when_the_manifest_is_mended() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let options = |option: &str| json!({"syncPolicy": {"syncOptions": [option]}});
    let app = application(&scene, options("CreateNamspace=true")).await?;
    app.event("write CreateNamespace=true").await?;
    app.ready().await?;
    let stored = scene.argocd.application(&scene.name).await?.and_then(|it| it.spec?.sync_policy);
    assert_eq!(stored.context("no sync policy")?.sync_options, ["CreateNamspace=true"]);

    scene.provider.restart().await?;
    scene.assert_quiet().await?;
    assert_eq!(warnings_filed(&app).await?, 1);

    app.edit(json!({"revisionHistoryLimit": 3})).await?;
    app.condition("Valid", "False", "CreateNamspace").await?;
    becomes("the number of warnings", 2, || warnings_filed(&app)).await?;

    app.patch(json!({"spec": {"forProvider": options("CreateNamespace=true")}})).await?;
    app.synced().await?;
    assert_eq!((warning_of(&app).await?, warnings_filed(&app).await?), (None, 2));
    Ok(())
}

/// Without polls, so that the warning must follow from the Project's coming into being.
async fn a_value_that_overrides_its_reference_is_used_and_named(scope: Scope) -> Result<()> {
    let poll = std::time::Duration::from_secs(3600);
    let scene = Scene::with(Setup { scope, poll, ..Setup::default() }).await?;
    let app = application(&scene, json!({"projectRef": {"name": scene.name}})).await?;
    app.ready().await?;
    assert_eq!(warning_of(&app).await?, None);

    let open = "{sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}";
    scene.apply(&format!("{{kind: Project, spec: {{forProvider: {open}}}}}")).await?.ready().await?;
    let warning = scene.expand(r#"project is "default", which is used, though projectRef resolves to "$name""#);
    app.condition("Valid", "False", &warning).await?;
    assert!(app.event(&warning).await?.warning);
    let project = async || Ok(scene.argocd.application(&scene.name).await?.and_then(|it| it.spec?.project));
    assert_eq!(project().await?.as_deref(), Some("default"));

    app.edit(json!({"projectRef": {"policy": {"resolve": "Always"}}})).await?;
    becomes("the Application's project", Some(scene.name.clone()), project).await?;
    becomes("the warning", None, || warning_of(&app)).await
}

#[tokio::test]
async fn a_warning_about_a_url_never_shows_its_password() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (nobody, password) = (testbed::net::Port::reserve()?, random_secret());
    scene.apply("{kind: Repository, spec: {forProvider: {repo: '$git'}}}").await?.ready().await?;
    let source = json!({"repoURL": format!("http://ada:{password}@{nobody}/r"), "repoURLRef": {"name": scene.name}});
    let app = application(&scene, json!({"source": source, "validate": false})).await?;

    let warning = app.condition("Valid", "False", "source.repoURL holds a password").await?;
    assert!(warning.contains(&format!("source.repoURL is \"http://{nobody}/r\", which is used")), "{warning}");
    for told in [warning, app.event("LikelyMistake").await?.message, scene.provider.log()] {
        assert!(!told.contains(&password), "{told}");
    }
    Ok(())
}
