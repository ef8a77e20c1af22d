//! What a release needs: order between Applications, values from elsewhere, choices for a sync, and a set's health.

mod crashes;
mod order;
mod set_health;
mod sync_choices;
mod values;

use crate::support::*;

const SYNC: &str = "argocd.crossplane.io/sync-requested-at";

/// The Application `$name-{suffix}`, which deploys the ConfigMap of that name from the folder of that name.
async fn app(scene: &Scene, suffix: &str, patch: Value) -> Result<Object> {
    scene.git.commit_config_map(suffix, suffix, "first").await?;
    let parameters = scene.app_parameters(merged(json!({"source": {"path": suffix}}), patch));
    scene.declare(Kind::Application, suffix, parameters).await
}

fn after(scene: &Scene, suffix: &str) -> Value {
    json!({"dependsOn": [{"name": format!("{}-{suffix}", scene.name)}]})
}

async fn synced_on_request(app: &Object, at: &str) -> Result<Value> {
    let is_done = |app: &Value| {
        let request = &app["status"]["atProvider"]["syncRequest"];
        request["requestedAt"] == at && request["phase"] == "Succeeded"
    };
    app.until(&format!("the sync requested at {at} to succeed"), is_done).await
}

/// The Helm values that Argo CD holds for one of an Application's sources.
async fn values_of(scene: &Scene, app: &Object, index: usize) -> Result<Value> {
    let spec = scene.argocd.application(app.name()).await?.and_then(|app| app.spec).context("no Application")?;
    let values = spec.sources.into_iter().nth(index).or(spec.source).and_then(|source| source.helm?.values_object);
    values.map_or(Ok(Value::Null), |values| Ok(serde_json::from_slice(values.raw())?))
}

/// Commits a chart whose ConfigMap `charted` shows the value `database.host`, where Helm is run.
async fn commit_chart(scene: &Scene) -> Result<()> {
    let workload =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: charted}, data: {host: '{{ .Values.database.host }}'}}";
    let chart = "{apiVersion: v2, name: chart, version: 1.0.0}";
    let files = [("Chart.yaml", chart), ("values.yaml", "database: {host: none}"), ("templates/map.yaml", workload)];
    let files = files.map(|(name, text)| (format!("chart/{name}"), text));
    scene.git.commit(&files.each_ref().map(|(name, text)| (name.as_str(), *text))).await.map(drop)
}
