//! What an Application's status says of its Helm values and of its resources' health.

use serde_json::{Value, json};
use testbed::health::assess_config_maps;

use crate::fixture::*;

fn values_of(source: Option<&ApplicationSource>) -> Option<Value> {
    serde_json::from_slice(source?.helm.as_ref()?.values_object.as_ref()?.raw()).ok()
}

fn awkward_values() -> Value {
    json!({
        "off": null, "id": 9007199254740993_i64, "ratio": 0.1, "none": {}, "text": "<&>",
        "nested": {"off": null}, "list": [null, {"off": null}, [], -9007199254740993_i64],
    })
}

/// The values in the spec that Argo CD holds, and those that it says it has compared.
async fn stored_and_compared(is_listed: bool) -> Result<[Option<Value>; 2]> {
    let argocd = Fixture::new().await?;
    argocd.git.commit(&[("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")]).await?;
    let edit = |spec: &mut ApplicationSpec| {
        let values_object = Some(RawExtension { raw: Some(awkward_values().to_string().into()) });
        source(spec).path = text("chart");
        source(spec).helm = Some(ApplicationSourceHelm { values_object, ..default() });
        spec.sources = Vec::from_iter(spec.source.take_if(|_| is_listed));
    };
    argocd.create_app(edit).await?;
    let status = argocd.status("a comparison", |status| status.reconciled_at.is_some()).await?;
    let compared = status.sync.and_then(|sync| sync.compared_to).context("nothing was compared")?;
    let spec = argocd.application(&argocd.name).await?.and_then(|app| app.spec).context("no spec")?;
    argocd.delete(argocd.admin(), default()).await?;
    Ok([spec.sources.first().or(spec.source.as_ref()), compared.sources.first().or(compared.source.as_ref())]
        .map(values_of))
}

#[tokio::test]
async fn the_spec_keeps_nulls_and_large_integers_and_the_comparison_does_not() -> Result<()> {
    let compared = json!({
        "id": 9007199254740992_i64, "ratio": 0.1, "none": {}, "text": "<&>",
        "nested": {}, "list": [null, {}, [], -9007199254740992_i64],
    });
    let found = [stored_and_compared(false).await?, stored_and_compared(true).await?];
    let expected = [Some(awkward_values()), Some(compared)];
    assert_eq!(found, [expected.clone(), expected]);
    Ok(())
}

#[tokio::test]
async fn only_the_resource_says_why_an_application_is_degraded() -> Result<()> {
    let argocd = Fixture::alone().await?;
    assess_config_maps(&argocd, &argocd.plane, true).await?;
    // Older releases take a file that begins with a brace for JSON.
    let broken = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: broken}\ndata: {health: Degraded, message: why}";
    argocd.git.commit(&[("app/broken.yaml", broken)]).await?;
    argocd.create_app(|spec| spec.sync_policy = Some(SyncPolicy { automated: Some(default()), ..default() })).await?;

    let explained = |status: &ApplicationStatus| {
        let mut resources = status.resources.iter().filter_map(|it| Some((it.name(), it.health.as_ref()?)));
        status.health.as_ref().is_some_and(|health| (health.status(), health.message()) == ("Degraded", ""))
            && resources.any(|(name, it)| (name, it.status(), it.message()) == ("broken", "Degraded", "why"))
    };
    let outcome = argocd.status("a degraded resource", explained).await;
    assess_config_maps(&argocd, &argocd.plane, false).await?;
    outcome.map(drop)
}
