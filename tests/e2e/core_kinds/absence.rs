//! Argo CD denies access both to what is gone and to what is hidden. Only the first releases a resource.

use testbed::net::Port;

use super::samples::*;
use crate::support::*;

#[tokio::test]
async fn an_object_removed_by_hand_is_put_back_unless_its_resource_is_deleted_too() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let samples = ready_samples(&scene).await?;
    for sample in Sample::ALL {
        sample.remove_by_hand(&scene).await?;
    }
    for (sample, resource) in &samples {
        becomes("the creations", 2, || async {
            Ok(resource.events().await?.iter().filter(|event| event.reason == "CreatedExternalResource").count())
        })
        .await?;
        sample.await_revision(&scene, 1).await?;
        resource.ready().await?;
    }

    scene.provider.kill();
    let written = scene.proxy.writes().len();
    for (sample, resource) in &samples {
        sample.remove_by_hand(&scene).await?;
        sample.await_absence(&scene).await?;
        resource.delete().await?;
    }
    scene.provider.start().await?;
    for (_, resource) in &samples {
        resource.gone().await?;
        assert_eq!(warnings(resource).await?, [""; 0]);
    }
    assert_eq!(scene.proxy.writes().len(), written);
    Ok(())
}

#[tokio::test]
async fn without_rights_a_deleted_resource_stays_and_names_the_missing_policy_line() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let samples = ready_samples(&scene).await?;
    let all_stay_for_want_of = async |action| {
        for (sample, resource) in &samples {
            let message = resource.not_synced(&sample.policy_line(&scene, action)).await?;
            assert!(message.contains("To orphan the external object instead"), "{message}");
            assert_eq!(sample.revision(&scene).await?, Some(1));
        }
        anyhow::Ok(())
    };

    scene.set_policy(&[]).await?;
    each(objects(&samples), Object::delete).await?;
    all_stay_for_want_of("get").await?;

    scene.set_policy(&["g, $name, role:readonly"]).await?;
    all_stay_for_want_of("delete").await?;

    scene.restore_policy().await?;
    departed(&scene, &samples).await
}

#[tokio::test]
async fn a_new_application_is_not_made_by_an_account_that_could_not_see_it() -> Result<()> {
    let (scene, sample) = (Scene::new(Scope::Cluster).await?, Sample::Application);
    scene.set_policy(&[&sample.policy_line(&scene, "create")]).await?;
    let application = sample.apply(&scene, json!({})).await?;
    application.not_synced(&sample.policy_line(&scene, "get")).await?;
    assert_eq!(scene.proxy.writes().len(), 0);

    scene.restore_policy().await?;
    application.ready().await
}

#[tokio::test]
async fn an_application_that_a_lagging_cache_lacks_is_adopted_all_the_same() -> Result<()> {
    let (scene, sample) = (Scene::new(Scope::Cluster).await?, Sample::Application);
    let earlier = sample.apply_with(&scene, json!({"spec": {"deletionPolicy": "Orphan"}})).await?;
    earlier.ready().await?;
    earlier.remove().await?;
    let uid = async || anyhow::Ok(live_application(&scene, "$name").await?.metadata.and_then(|it| it.uid));
    let before = uid().await?;

    let absent = scene.expand(r#"applications.argoproj.io "$name" not found"#);
    let lag = scene.proxy.on("ApplicationService/RevisionChartDetails").fail(Code::NotFound, &absent);
    let application = sample.apply(&scene, sample.parameters(&scene, 2)).await?;
    sample.await_revision(&scene, 2).await?;
    application.ready().await?;
    assert_ne!(lag.hits(), 0);
    assert_eq!(uid().await?, before);
    assert_eq!(warnings(&application).await?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn with_anonymous_access_an_expired_token_is_not_taken_for_absence() -> Result<()> {
    let scene = Scene::exclusive(Scope::Cluster).await?;
    let samples = ready_samples(&scene).await?;
    scene.argocd.set_anonymous(true).await?;
    scene.secret("$name", &[("token", &scene.argocd.token(&scene.name, -60))]).await?;
    for (_, resource) in &samples {
        resource.not_synced("the token is not accepted").await?;
        resource.delete().await?;
    }
    for (sample, resource) in &samples {
        let message = resource.not_synced("To orphan").await?;
        assert!(message.contains("the token is not accepted"), "{message}");
        assert_eq!(sample.revision(&scene).await?, Some(1));
    }

    scene.secret("$name", &[("token", &scene.token)]).await?;
    departed(&scene, &samples).await
}

/// Alone, because every other test uses these two.
#[tokio::test]
async fn the_built_in_cluster_and_project_are_managed_and_then_released() -> Result<()> {
    let scene = Scene::exclusive(Scope::Namespaced).await?;
    let in_cluster = async || scene.argocd.cluster(IN_CLUSTER).await?.context("the built-in entry is gone");
    let cluster = Sample::Cluster.apply(&scene, json!({"server": IN_CLUSTER, "config": null})).await?;
    let default = json!({"metadata": {"annotations": {"crossplane.io/external-name": "default"}}});
    let project = Sample::Project.apply_with(&scene, default).await?;
    cluster.ready().await?;
    project.ready().await?;
    becomes("the labels", pairs([("revision", "1h")]), || async { Ok(in_cluster().await?.labels) }).await?;
    let spec = project_spec(&scene, "default").await?;
    assert_eq!((spec.description(), &spec.source_repos[..]), ("1h", &["*".to_owned()][..]));
    scene.assert_quiet().await?;

    for resource in [cluster, project] {
        resource.remove().await?;
        assert_eq!(warnings(&resource).await?, [""; 0]);
    }
    becomes("the labels", pairs([]), || async { Ok(in_cluster().await?.labels) }).await?;
    assert_eq!(in_cluster().await?.name(), "in-cluster");
    assert_eq!(project_spec(&scene, "default").await?, spec);
    scene.argocd.edit_project("default", |it| it.spec.as_mut().unwrap().description = None).await
}

#[tokio::test]
async fn a_resource_that_never_reached_argo_cd_goes_at_once() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let closed = Port::reserve()?;
    for (name, address) in [("$name-closed", closed.to_string()), ("$name-garbled", "no such:address".to_owned())] {
        scene.apply_config(ConfigKind::ClusterScoped, name, json!({"serverAddr": address})).await?;
    }
    let missing = scene.expand("$name-missing");
    for (config, cause) in
        [("$name-closed", closed.to_string()), ("$name-garbled", "serverAddr".to_owned()), (&missing, missing.clone())]
    {
        let samples =
            apply_samples(&scene, json!({"spec": {"providerConfigRef": {"name": scene.expand(config)}}})).await?;
        for (_, resource) in &samples {
            resource.not_synced(&cause).await?;
            resource.delete().await?;
            assert_eq!(resource.find().await?, None);
        }
    }

    let misplaced = Sample::Application.apply(&scene, json!({"appNamespace": scene.name})).await?;
    misplaced.not_synced("the namespace may not be enabled").await?;
    misplaced.delete().await?;
    assert_eq!(misplaced.find().await?, None);
    Ok(())
}
