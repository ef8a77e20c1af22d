//! When an Application becomes Ready, and what it says while it is not.

use testbed::health::{HEALTH, MESSAGE, assess_config_maps};

use crate::support::*;

both_scopes!(values_that_a_status_cannot_hold_are_ready_and_quiet, each_change_of_health_is_explained_once);

/// What JSON spells in several ways, or loses in a merge patch or a float.
const AWKWARD: &str = r#"{
    "off": null, "id": 9007199254740993, "least": -9223372036854775808, "most": 9223372036854775807,
    "beyond": 18446744073709551615, "thousand": 1e3, "whole": 2.0, "ratio": 0.1, "tiny": 1e-7, "huge": 1e21,
    "pi": 3.141592653589793, "text": "<a&b> \u2028 é", "none": {}, "empty": [], "blank": "",
    "nested": {"only": {"off": null}}, "list": [null, {"off": null, "id": 9007199254740993}, [1.0]]
}"#;

fn application(scene: &Scene, fields: Value) -> Value {
    let mut spec = json!({"project": "default", "destination": {"server": IN_CLUSTER, "namespace": scene.name}});
    // Not by a merge patch, which would drop the nulls.
    spec.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
    spec
}

async fn stored_values(scene: &Scene, name: &str) -> Result<Value> {
    let spec = scene.argocd.application(name).await?.and_then(|app| app.spec).context("no Application")?;
    let source = spec.sources.into_iter().next().or(spec.source);
    Ok(serde_json::from_slice(source.and_then(|it| it.helm?.values_object).context("no values")?.raw())?)
}

async fn values_that_a_status_cannot_hold_are_ready_and_quiet(scope: Scope) -> Result<()> {
    use testbed::Kind::{Application, ApplicationSet};

    let scene = Scene::new(scope).await?;
    let workload = "{apiVersion: v1, kind: ConfigMap, metadata: {name: charted}}";
    let chart = "{apiVersion: v2, name: chart, version: 1.0.0}";
    scene.git.commit(&[("chart/Chart.yaml", chart), ("chart/templates/workload.yaml", workload)]).await?;
    scene.git.commit(&[("empty/Chart.yaml", chart)]).await?;
    let source =
        |path, values: &Value| json!({"repoURL": scene.git.url(), "path": path, "helm": {"valuesObject": values}});
    let values: Value = serde_json::from_str(AWKWARD)?;

    let synced =
        |values| application(&scene, json!({"source": source("chart", values), "syncPolicy": {"automated": {}}}));
    let single = scene.declare(Application, "single", synced(&values)).await?;
    let several = application(&scene, json!({"sources": [source("empty", &values)]}));
    let several = scene.declare(Application, "several", several).await?;
    let just_null = application(&scene, json!({"source": source("empty", &json!({"off": null}))}));
    let just_null = scene.declare(Application, "null", just_null).await?;
    let template = json!({
        "metadata": {"name": scene.expand("$name-generated")},
        "spec": application(&scene, json!({"source": source("empty", &values)})),
    });
    let generators = json!([{"list": {"elements": [values]}}]);
    let set = json!({"goTemplate": true, "generators": generators, "template": template});
    let set = scene.declare(ApplicationSet, "set", set).await?;
    each([&single, &several, &just_null, &set], Object::ready).await?;
    set.condition("Valid", "False", "valuesObject holds a null or an integer above 2^53").await?;
    for app in [&single, &several] {
        let stored = stored_values(&scene, app.name()).await?;
        assert_eq!([stored.get("off"), stored.get("id")], [values.get("off"), values.get("id")]);
    }
    scene.assert_quiet_for(12).await?;

    // The status of an Application that has been compared before is patched, and not written whole.
    let edited = json!({"id": null, "off": 9007199254740995_i64, "nested": {"only": null}, "list": [{"off": null}]});
    scene.declare(Application, "single", synced(&edited)).await?.ready().await?;
    let compared = single.get().await?["status"]["atProvider"]["sync"]["comparedTo"].take();
    assert_eq!(compared["source"]["helm"]["valuesObject"]["off"], 9007199254740996_i64);
    assert_eq!(stored_values(&scene, single.name()).await?, edited);
    scene.assert_quiet().await
}

async fn each_change_of_health_is_explained_once(scope: Scope) -> Result<()> {
    let scene = Scene::exclusive(scope).await?;
    assess_config_maps(&scene.argocd, &scene.plane, true).await?;
    let outcome = degrade_and_recover(&scene).await;
    assess_config_maps(&scene.argocd, &scene.plane, false).await?;
    outcome
}

async fn degrade_and_recover(scene: &Scene) -> Result<()> {
    scene.git.commit_config_map("app", "bystander", "well").await?;
    let app = scene.application(json!({"syncPolicy": {"automated": {}}})).await?;
    app.until("a sync", |it| it["status"]["atProvider"]["operationState"]["phase"] == "Succeeded").await?;
    app.ready().await?;
    scene.assert_quiet().await?;
    let changes = || async {
        let events = app.events().await?.into_iter().filter(|event| event.reason == "HealthChanged");
        anyhow::Ok(Vec::from_iter(events.map(|event| (event.warning, event.message))))
    };
    let mut expected = changes().await?;

    let workload = scene.workload().await?;
    let degraded = |why| scene.expand(&format!("health is Degraded: ConfigMap $name/workload is Degraded: {why}"));
    // The second round shows that an event is not taken for a repeat of the same one before it.
    for _ in 0..2 {
        workload.patch(json!({"data": {HEALTH: "Degraded", MESSAGE: "out of disk"}})).await?;
        ensure!(app.not_ready("out of disk").await? == degraded("out of disk"), "{:#}", app.get().await?);
        expected.push((true, format!("Health went from Healthy to Degraded; not ready: {}", degraded("out of disk"))));
        becomes("the events", expected.clone(), changes).await?;

        // Neither a new message nor a restart is a change of health.
        workload.patch(json!({"data": {MESSAGE: "out of memory"}})).await?;
        app.not_ready(&degraded("out of memory")).await?;
        scene.provider.restart().await?;
        scene.passes(2).await?;

        workload.patch(json!({"data": {HEALTH: null, MESSAGE: null}})).await?;
        app.ready().await?;
        expected.push((false, "Health went from Degraded to Healthy".to_owned()));
    }
    scene.assert_quiet().await?;
    becomes("the events", expected, changes).await
}
