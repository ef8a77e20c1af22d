//! `dependsOn`, and what an Application needs of a dependency beyond its Ready condition.

use crossplane_runtime::{
    api::{Result, resource::Managed},
    managed::Hold,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::sync_request::ANNOTATION;
use crate::kinds::shared::Context;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    /// The name of another Application resource of the same scope.
    #[schemars(length(min = 1, max = 253))]
    #[expect(dead_code, reason = "the runtime reads it")]
    name: String,
    /// That resource's namespace. By default, this one's. A cluster-scoped resource ignores it.
    #[expect(dead_code, reason = "the runtime reads it")]
    namespace: Option<String>,
    /// Whether its sources must also have this manifest's targetRevisions, so that none goes out here first.
    #[serde(default)]
    same_revision: bool,
}

pub async fn hold(cx: &Context<'_>, dependencies: &[Dependency], fingerprint: &str) -> Result<Option<Hold>> {
    if dependencies.is_empty() {
        return Ok(None);
    }
    let own = target_revisions(&cx.parameters()?);
    let lag = |position: usize, dependency: &Managed| {
        let must_match = dependencies.get(position).is_some_and(|it| it.same_revision);
        if must_match && target_revisions(&parse(Some(&dependency.spec.for_provider))) != own {
            Some("has another targetRevision")
        } else {
            unmet_request(dependency)
        }
    };
    cx.await_dependencies(&format!("{fingerprint} {:?}", cx.annotation(ANNOTATION)), &lag).await
}

/// Ready may be from before the request, which makes no generation. Nor does it tell of a hook that has failed.
fn unmet_request(dependency: &Managed) -> Option<&'static str> {
    let requested = dependency.metadata.annotation(ANNOTATION).map(str::trim).filter(|it| !it.is_empty())?;
    let status = parse(dependency.status.at_provider.as_deref());
    let text = |pointer| status.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    match (text("/syncRequest/requestedAt") == requested, text("/syncRequest/phase")) {
        (true, "Succeeded" | "Unknown") => None,
        (true, "Failed" | "Error") => {
            (text("/operationState/phase") != "Succeeded").then_some("has failed its requested sync")
        }
        _ => Some("has yet to finish its requested sync"),
    }
}

fn target_revisions(manifest: &Value) -> Vec<String> {
    let sources = match (manifest.pointer("/sourceHydrator/drySource"), manifest.get("sources")) {
        (None, Some(Value::Array(sources))) if !sources.is_empty() => sources.iter().collect(),
        (dry_source, _) => Vec::from_iter(dry_source.or(manifest.get("source"))),
    };
    let revision = |source: &Value| {
        source.get("targetRevision").and_then(Value::as_str).filter(|it| !it.is_empty()).unwrap_or("HEAD").to_owned()
    };
    sources.into_iter().map(revision).collect()
}

fn parse(part: Option<&RawValue>) -> Value {
    part.and_then(|part| serde_json::from_str(part.get()).ok()).unwrap_or_default()
}
