//! `valuesFrom`.

use testbed::wire::v1alpha1::Application;

use super::{commit_chart, values_of};
use crate::support::*;

both_scopes!(values_merge_in_order_follow_their_sources_and_stay_secret);

async fn config_map(scene: &Scene, values: &str) -> Result<Object> {
    scene.apply_json(json!({"kind": "ConfigMap", "data": {"values.yaml": values}})).await
}

async fn values_merge_in_order_follow_their_sources_and_stay_secret(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &["--debug"]).await?;
    let [host, next_host, password] = [(); 3].map(|()| random_secret());
    commit_chart(&scene).await?;
    config_map(&scene, "\u{feff}replicas: 1\r\ntier: base\r\ndatabase: {port: 5432, user: base}\r\n").await?;
    let file = format!("database: {{user: app, password: {password}}}\n");
    let database =
        async |host: &str| scene.secret("$name-db", &[("host", &format!("{host}\n")), ("values.yaml", &file)]).await;
    database(&host).await?;
    let values_from = json!([
        {"configMapKeyRef": scene.secret_ref("$name", "values.yaml")},
        {"secretKeyRef": scene.secret_ref("$name-db", "values.yaml")},
        {"secretKeyRef": scene.secret_ref("$name-db", "host"), "targetPath": "database.host"},
        {"configMapKeyRef": scene.secret_ref("$name-late", "values.yaml"), "optional": true},
    ]);
    let source = json!({"path": "chart", "helm": {"values": "tier: own"}});
    let app =
        json!({"source": source, "valuesFrom": values_from, "syncPolicy": {"automated": {}}, "readiness": "Synced"});
    let app = scene.application(app).await?;
    app.ready().await?;
    let expected = |replicas: u32, host: &str| {
        let database = json!({"host": host, "port": 5432, "user": "app", "password": password});
        json!({"replicas": replicas, "tier": "own", "database": database})
    };
    assert_eq!(values_of(&scene, &app, 0).await?, expected(1, &host));

    database(&next_host).await?;
    becomes("the values", expected(1, &next_host), || values_of(&scene, &app, 0)).await?;
    if scene.argocd.is_real() {
        scene
            .object("ConfigMap", "charted")
            .await?
            .until("the new host", |it| it["data"]["host"] == *next_host)
            .await?;
    }
    let late = json!({"kind": "ConfigMap", "metadata": {"name": scene.expand("$name-late")}, "data": {"values.yaml": "replicas: 3"}});
    let late = scene.apply_json(late).await?;
    becomes("the values", expected(3, &next_host), || values_of(&scene, &app, 0)).await?;
    late.remove().await?;
    becomes("the values", expected(1, &next_host), || values_of(&scene, &app, 0)).await?;
    app.ready().await?;

    scene.proxy.on("ApplicationService/Update").once().fail(Code::InvalidArgument, &format!("bad {password}"));
    config_map(&scene, "replicas: 2").await?;
    app.event("bad [redacted]").await?;
    app.ready().await?;

    // Argo CD's history still has the values, and its messages may quote them.
    app.edit(json!({"valuesFrom": null})).await?;
    becomes("the values", Value::Null, || values_of(&scene, &app, 0)).await?;
    app.ready().await?;
    scene.proxy.on("ApplicationService/Update").once().fail(Code::InvalidArgument, &format!("was {password}"));
    app.edit(json!({"revisionHistoryLimit": 9})).await?;
    app.event("was [redacted]").await?;
    let writes =
        scene.provider.kubernetes.writes().into_iter().map(|it| String::from_utf8_lossy(&it.body).into_owned());
    let all = String::from_iter(writes) + &scene.provider.log();
    assert!(all.contains("history") && [&host, &next_host, &password].iter().all(|secret| !all.contains(*secret)));
    Ok(())
}

#[tokio::test]
async fn a_value_that_changes_again_and_again_is_not_blamed_on_another_writer() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    commit_chart(&scene).await?;
    config_map(&scene, "replicas: 0").await?;
    let values_from = json!([{"configMapKeyRef": scene.secret_ref("$name", "values.yaml")}]);
    let app = json!({"source": {"path": "chart"}, "valuesFrom": values_from, "readiness": "Exists"});
    let app = scene.application(app).await?;
    app.ready().await?;
    // More changes than the repairs that are made without a pause.
    for replicas in 1..=7 {
        config_map(&scene, &format!("replicas: {replicas}")).await?;
        becomes("the values", json!({"replicas": replicas}), || values_of(&scene, &app, 0)).await?;
    }
    assert!(!scene.provider.log().contains("another writer"), "{}", scene.provider.log());
    Ok(())
}

#[tokio::test]
async fn a_fight_is_slowed_down_though_the_rest_of_a_config_map_changes() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    commit_chart(&scene).await?;
    let values = config_map(&scene, "replicas: 1").await?;
    let values_from = json!([{"configMapKeyRef": scene.secret_ref("$name", "values.yaml")}]);
    let app = json!({"source": {"path": "chart"}, "valuesFrom": values_from, "readiness": "Exists"});
    let app = scene.application(app).await?;
    app.ready().await?;
    eventually("the fight to be reported", || async {
        if values_of(&scene, &app, 0).await? == json!({"replicas": 1}) {
            values.annotate("example.com/touched", &*random_secret()).await?;
            let without_values = |it: &mut Application| {
                it.spec.get_or_insert_default().source.get_or_insert_default().helm = None;
            };
            scene.argocd.edit_application(app.name(), without_values).await?;
        }
        ensure!(scene.provider.log().contains("another writer keeps changing source.helm"), "it is not");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn each_source_gets_its_own_values_and_what_cannot_be_read_is_named() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    commit_chart(&scene).await?;
    let source = |path| json!({"repoURL": scene.git.url(), "path": path});
    let entry = json!({"configMapKeyRef": {"name": scene.name, "key": "values.yaml"}, "sourceIndex": 1});
    let sources = json!({"source": null, "sources": [source("app"), source("chart")], "readiness": "Exists"});
    let app = scene.application(merged(sources, json!({"valuesFrom": [entry]}))).await?;
    app.not_synced(&scene.expand("valuesFrom[0].configMapKeyRef: ConfigMap $name/$name does not exist")).await?;
    config_map(&scene, "a: 1\n b: 2").await?;
    app.not_synced("is not valid YAML (line 2)").await?;
    config_map(&scene, &format!("a: {}", "x".repeat(101 * 1024))).await?;
    app.not_synced("the limit of 100 KiB").await?;
    config_map(&scene, "a: 1").await?;
    app.ready().await?;
    assert_eq!((values_of(&scene, &app, 0).await?, values_of(&scene, &app, 1).await?), (Value::Null, json!({"a": 1})));

    for (change, expected) in [
        (json!({"sourceIndex": null}), "set its sourceIndex"),
        (json!({"sourceIndex": 2}), "the last source is 1"),
        (json!({"targetPath": "a..b"}), "valuesFrom[0].targetPath is \"a..b\""),
        (json!({"configMapKeyRef": {"key": "typo"}}), "has no key \"typo\""),
        (json!({"configMapKeyRef": {"namespace": "default"}, "optional": true}), "reads ConfigMaps only in its own"),
    ] {
        app.edit(json!({"valuesFrom": [merged(entry.clone(), change)]})).await?;
        app.not_synced(expected).await?;
    }
    assert_eq!(values_of(&scene, &app, 1).await?, json!({"a": 1}));
    let refusal = app.edit(json!({"valuesFrom": [{"targetPath": "a"}]})).await.unwrap_err();
    assert!(
        format!("{refusal:#}").contains("valuesFrom[0] needs either secretKeyRef or configMapKeyRef"),
        "{refusal:#}"
    );
    // A deletion reads no values.
    app.remove().await
}

#[tokio::test]
async fn config_maps_are_watched_only_once_one_is_read_and_then_without_their_content() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let app = scene.application(json!({"readiness": "Exists"})).await?;
    app.ready().await?;
    let calls = || Vec::from_iter(scene.provider.kubernetes.calls_to("v1/configmaps"));
    assert_eq!(calls().len(), 0);

    app.edit(json!({"valuesFrom": [{"configMapKeyRef": scene.secret_ref("$name", "a"), "optional": true}]})).await?;
    scene.provider.kubernetes.await_calls("v1/configmaps", 2).await?;
    assert!(calls().iter().all(|call| call.header("accept").is_some_and(|it| it.contains("PartialObjectMetadata"))));
    app.ready().await?;
    scene.assert_quiet().await
}
