//! Objects that another writer also edits, or that another resource also names.

use testbed::wire::v1alpha1::HelmParameter;

use crate::support::*;

#[tokio::test]
async fn an_ignored_field_is_left_to_its_other_writer_through_our_updates() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.git.commit(&[("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n")]).await?;
    let helm = json!({"releaseName": "first", "parameters": [{"name": "tag", "value": "v1"}]});
    let source = json!({"path": "chart", "helm": helm});
    let app = scene.application(json!({"source": source, "ignoreChanges": ["source.helm.parameters"]})).await?;
    let helm = async || -> Result<(String, Vec<String>)> {
        let helm =
            scene.argocd.application(&scene.name).await?.and_then(|it| it.spec?.source?.helm).context("no helm")?;
        Ok((helm.release_name().into(), helm.parameters.iter().map(|it| it.value().into()).collect()))
    };
    app.ready().await?;
    assert_eq!(helm().await?, ("first".into(), vec!["v1".into()]));

    let added = HelmParameter { name: Some("digest".into()), value: Some("abc".into()), force_string: None };
    let add = |it: &mut testbed::wire::v1alpha1::Application| {
        it.spec.as_mut().and_then(|spec| spec.source.as_mut()?.helm.as_mut()).unwrap().parameters.push(added);
    };
    scene.argocd.edit_application(&scene.name, add).await?;
    scene.assert_quiet().await?;
    app.edit(json!({"source": {"helm": {"releaseName": "second"}}})).await?;
    app.ready().await?;
    assert_eq!(helm().await?, ("second".into(), vec!["v1".into(), "abc".into()]));

    app.edit(json!({"ignoreChanges": ["source.helm.parameter"]})).await?;
    app.not_synced("\"source.helm.parameter\" is no field of the spec").await?;
    assert_eq!(helm().await?.1, ["v1", "abc"]);

    app.edit(json!({"ignoreChanges": null})).await?;
    app.ready().await?;
    assert_eq!(helm().await?.1, ["v1"]);
    Ok(())
}

#[tokio::test]
async fn the_first_resource_to_name_an_object_owns_it_in_every_scope_config_and_shard() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let respelt = json!({"serverAddr": format!("HTTPS://{}/", scene.proxy.address())});
    scene.apply_config(ConfigKind::ClusterScoped, "$name-respelt", respelt).await?;
    scene.apply_config(ConfigKind::Namespaced, "$name", json!({})).await?;
    let other_shard = format!("{}-other", scene.name);
    let replica = scene.replica(|it| it.flags.push(format!("--shard-selector=testbed/scene={other_shard}"))).await?;
    replica.start().await?;

    let project = async |name: &str, scope: Scope, config: &str, shard: &str| {
        let manifest = json!({
            "apiVersion": scope.api_version("Project")?, "kind": "Project",
            "metadata": {
                "name": format!("{}-{name}", scene.name),
                "labels": {"testbed/scene": shard},
                "annotations": {"crossplane.io/external-name": scene.name},
            },
            "spec": {"forProvider": {"description": name}, "providerConfigRef": {"name": scene.expand(config)}},
        });
        scene.apply_json(manifest).await
    };
    let description = async || anyhow::Ok(scene.argocd.project(&scene.name).await?.and_then(|it| it.spec?.description));
    let first = project("first", Scope::Cluster, "$name", &scene.name).await?;
    first.ready().await?;

    for (name, scope, config, shard) in [
        ("namespaced", Scope::Namespaced, "$name", &scene.name),
        ("respelt", Scope::Cluster, "$name-respelt", &scene.name),
        ("sharded", Scope::Cluster, "$name", &other_shard),
    ] {
        let later = project(name, scope, config, shard).await?;
        let refusal = later.not_synced("already belongs to").await?;
        assert!(refusal.contains(first.name()), "{refusal}");
        later.remove().await?;
        assert_eq!(description().await?.as_deref(), Some("first"));
    }
    assert_eq!(scene.proxy.writes().len(), 1);

    let uid = async || anyhow::Ok(scene.argocd.project(&scene.name).await?.and_then(|it| it.metadata?.uid));
    let (heir, first_uid) = (project("heir", Scope::Namespaced, "$name", &other_shard).await?, uid().await?);
    heir.not_synced("already belongs to").await?;
    first.patch(json!({"spec": {"deletionPolicy": "Orphan"}})).await?;
    first.remove().await?;
    heir.ready().await?;
    assert_eq!((description().await?.as_deref(), uid().await?), (Some("heir"), first_uid));
    heir.remove().await?;
    assert_eq!(description().await?, None);
    Ok(())
}

#[tokio::test]
async fn another_spelling_of_a_url_names_the_same_object() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.define("bare", scene.git.url().trim_end_matches(".git"));
    let config = "config: {kubeconfigSecretRef: {name: $name-cluster, key: kubeconfig}}";
    for (kind, first, second) in
        [("Repository", "repo: $git", "repo: $bare"), ("Cluster", config, "server: $server/, config: {}")]
    {
        let resource = async |name: &str, fields: &str| {
            scene
                .apply(&format!("{{kind: {kind}, metadata: {{name: {name}}}, spec: {{forProvider: {{{fields}}}}}}}"))
                .await
        };
        resource("owner", first).await?.ready().await?;
        let later = resource("later", second).await?;
        assert!(later.not_synced("already belongs to").await?.contains("/owner"));
        later.remove().await?;
    }
    assert!(scene.argocd.repository(&scene.git.url(), "").await?.is_some());
    assert!(scene.argocd.cluster(&scene.cluster.url()).await?.is_some());
    assert_eq!(scene.proxy.calls_to("/Delete").len(), 0);
    Ok(())
}
