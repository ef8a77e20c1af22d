//! A resource that cannot be read or applied says why, and stops no other.

use http::{Method, Request, header::CONTENT_TYPE};

use super::samples::*;
use crate::support::*;

#[tokio::test]
async fn a_misspelt_secret_key_is_named_beside_the_keys_that_exist() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let misspelt = json!({"credentials": {"secretRef": {"key": "tokn"}}});
    scene.apply_config(ConfigKind::ClusterScoped, "$name", misspelt).await?;
    let samples = apply_samples(&scene, json!({})).await?;
    for (_, resource) in &samples {
        resource.not_synced(&scene.expand(r#"Secret $name/$name has no key "tokn"; its keys are ["token"]"#)).await?;
    }
    scene.apply_config(ConfigKind::ClusterScoped, "$name", json!({})).await?;
    each(objects(&samples), Object::ready).await?;

    let cluster = scene.object("Cluster", "$name").await?;
    cluster.edit(json!({"config": {"bearerTokenSecretRef": {"key": "Token"}}})).await?;
    let expected = r#"config.bearerTokenSecretRef: Secret $name/$name-cluster has no key "Token"; its keys are ["ca.crt", "kubeconfig", "token"]"#;
    cluster.not_synced(&scene.expand(expected)).await?;
    cluster.remove().await?;
    Sample::Cluster.await_absence(&scene).await
}

#[tokio::test]
async fn a_resource_nested_too_deeply_to_read_stops_no_other_and_can_be_deleted() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let application = Sample::Application.apply(&scene, json!({})).await?;
    await_workload(&scene, "first").await?;
    application.ready().await?;

    // As text throughout, since this test could not parse the resource either.
    let path = format!("/apis/{}/applications/{}", Scope::Cluster.api_version("Application")?, scene.name);
    let send = async |method: Method, body: String| {
        let request = Request::builder().method(method).uri(&path).header(CONTENT_TYPE, "application/merge-patch+json");
        anyhow::Ok(scene.plane.client().request_text(request.body(body.into_bytes())?).await?)
    };
    let nested = format!("{}1{}", r#"{"a":"#.repeat(200), "}".repeat(200));
    let patch = json!({"spec": {"forProvider": {"source": {"helm": {"valuesObject": "NESTED"}}}}});
    send(Method::PATCH, patch.to_string().replace(r#""NESTED""#, &nested)).await?;
    eventually("Synced=False", || async {
        let resource = send(Method::GET, String::new()).await?;
        ensure!(resource.contains("cannot read forProvider: source.helm.valuesObject."), "it is {resource}");
        Ok(())
    })
    .await?;

    // After a restart it is in the first listing of its kind, too.
    scene.provider.restart().await?;
    let other = json!({"metadata": {"name": scene.expand("$name-other")}, "spec": {"forProvider": {"readiness": "Exists", "syncPolicy": null}}});
    Sample::Application.apply_with(&scene, other).await?.ready().await?;

    send(Method::DELETE, String::new()).await?;
    application.gone().await?;
    assert_eq!(Sample::Application.revision(&scene).await?, None);
    Ok(())
}

#[tokio::test]
async fn what_argo_cd_cannot_take_is_named_and_the_resource_can_still_be_deleted() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let parameters = |patch: Value| json!({"spec": {"forProvider": patch}});
    let named = |name: &str| json!({"metadata": {"annotations": {"crossplane.io/external-name": name}}});
    let cases = [
        (Sample::Project, named("Not A Name"), "crossplane.io/external-name"),
        (Sample::Project, parameters(json!({"roles": [{"name": "ci", "groups": ["non,sense"]}]})), "non,sense"),
        (Sample::Application, parameters(json!({"appNamespace": "apps-"})), "appNamespace"),
        (Sample::Application, parameters(json!({"ignoreChanges": ["source.hlem"]})), "source.hlem"),
        (Sample::Application, parameters(json!({"project": "no-such-project"})), "no-such-project"),
        (
            Sample::Cluster,
            parameters(json!({"server": null, "config": null})),
            "set server or config.kubeconfigSecretRef",
        ),
    ];
    let refusals = cases.into_iter().enumerate().map(async |(number, (sample, mut patch, cause))| {
        patch["metadata"]["name"] = format!("{}-{number}", scene.name).into();
        let resource = sample.apply_with(&scene, patch).await?;
        resource.not_synced(cause).await?;
        resource.remove().await
    });
    futures::future::try_join_all(refusals).await.map(drop)
}
