//! When an Application is ready. Health alone proves nothing: one whose manifests cannot be rendered is Healthy.

use argocd_client::wire::v1alpha1::{
    Application, ApplicationCondition, ApplicationSource, ApplicationSourceHelm, ApplicationSpec, ApplicationStatus,
    ComparedTo, HydrateOperation, OperationState, ResourceStatus, SourceHydrator,
};
use crossplane_runtime::api::{HealthField, shorten};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::kinds::shared::workloads;

pub const HEALTH: HealthField = HealthField { pointer: "/health/status", alarming: &["Degraded", "Unknown"] };

/// The states of a resource that is not healthy, in the order in which they explain an Application's health.
const AILMENTS: [&str; 5] = ["Degraded", "Unknown", "Progressing", "Suspended", "Missing"];
const RESOURCES_NAMED: usize = 3;
/// In bytes. With these two limits the whole fits into an event.
const RESOURCE_LIMIT: usize = 280;

pub const NOT_COMPARED: &str = "waiting for Argo CD to compare the current spec";
pub const NOT_HYDRATED: &str = "waiting for the source hydrator, which must be enabled, to render the current spec";

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
pub enum Readiness {
    Exists,
    #[default]
    Healthy,
    Synced,
}

/// What keeps the Application from being ready, in Argo CD's own words where it has any.
pub fn obstacle(app: &Application, wanted: Readiness) -> Option<String> {
    if wanted == Readiness::Exists {
        return None;
    }
    let Some(status) = &app.status else { return Some(NOT_COMPARED.to_owned()) };
    let sync = status.sync.as_ref();
    let in_sync = sync.is_some_and(|sync| sync.status() == "Synced");
    let (phase, outcome) = status.operation_state.as_ref().map(|it| (it.phase(), outcome_of(it))).unwrap_or_default();
    let health = status.health.as_ref().map_or("", |health| health.status());
    // A sync that waits for a broken resource can run for ever, and does not say what is wrong with it.
    let with_damage =
        |sync: String| if health == "Degraded" { format!("{sync}; {}", ill_health(status)) } else { sync };

    if let Some(error) = status.conditions.iter().find(|condition| condition.r#type().ends_with("Error")) {
        Some(with_detail(error.r#type().to_owned(), error.message()))
    } else if let Some(run) = hydration(app).filter(|run| run.phase() == "Failed") {
        Some(with_detail("the source hydrator failed".to_owned(), run.message()))
    } else if hydration(app).is_some() && !is_hydrated(app) {
        Some(NOT_HYDRATED.to_owned())
    } else if !is_compared(app) {
        Some(NOT_COMPARED.to_owned())
    } else if matches!(phase, "Running" | "Terminating") {
        Some(with_damage(with_detail("a sync is running".to_owned(), outcome)))
    } else if app.operation.is_some() {
        Some("a sync is pending".to_owned())
    } else if matches!(phase, "Failed" | "Error") && !in_sync {
        Some(with_damage(with_detail("the last sync failed".to_owned(), outcome)))
    } else if health != "Healthy" {
        Some(ill_health(status))
    } else if wanted == Readiness::Synced && !in_sync {
        Some(format!("sync status is {}", sync.map_or("", |sync| sync.status())))
    } else {
        None
    }
}

fn with_detail(state: String, detail: &str) -> String {
    if detail.is_empty() { state } else { format!("{state}: {detail}") }
}

/// The Application's health, and the resources that are most to blame for it.
fn ill_health(status: &ApplicationStatus) -> String {
    let (health, message) = status.health.as_ref().map(|it| (it.status(), it.message())).unwrap_or_default();
    let ailing = AILMENTS.iter().flat_map(|&ailment| {
        status.resources.iter().filter(move |it| it.health.as_ref().is_some_and(|health| health.status() == ailment))
    });
    let mut details = Vec::from_iter((!message.is_empty()).then(|| shorten(message, RESOURCE_LIMIT)));
    details.extend(ailing.clone().take(RESOURCES_NAMED).map(ailment_of));
    match ailing.count().saturating_sub(RESOURCES_NAMED) {
        0 => {}
        1 => details.push("1 more resource is not healthy".to_owned()),
        more => details.push(format!("{more} more resources are not healthy")),
    }
    with_detail(format!("health is {}", if health.is_empty() { "not known yet" } else { health }), &details.join("; "))
}

fn ailment_of(resource: &ResourceStatus) -> String {
    let (health, message) = resource.health.as_ref().map(|it| (it.status(), it.message())).unwrap_or_default();
    shorten(&with_detail(format!("{} is {health}", workloads::name_of(resource)), message), RESOURCE_LIMIT)
}

/// During each retry Argo CD's message only counts the attempts, and the cause is left with the resource that failed.
pub fn outcome_of(operation: &OperationState) -> &str {
    let mut results = operation.sync_result.iter().flat_map(|result| &result.resources);
    let failed = results.find(|result| result.status() == "SyncFailed" && !result.message().is_empty());
    failed.map_or(operation.message(), |result| result.message())
}

/// The status has no observed generation, so what Argo CD says it compared must stand in.
pub fn is_compared(app: &Application) -> bool {
    let compared = app.status.as_ref().and_then(|status| status.sync.as_ref()?.compared_to.as_ref());
    compared.zip(app.spec.as_ref()).is_some_and(|(compared, spec)| is_comparison_of(compared, spec))
}

/// The source hydrator's latest run. There is none while it is switched off.
fn hydration(app: &Application) -> Option<&HydrateOperation> {
    app.spec.as_ref()?.source_hydrator.as_ref()?;
    app.status.as_ref()?.source_hydrator.as_ref()?.current_operation.as_ref()
}

/// Argo CD compares only the hydrator's output, so an edited dry source shows nowhere but here. A run that is under way
/// says nothing, since older servers repeat it every few minutes.
pub fn is_hydrated(app: &Application) -> bool {
    let Some(declared) = app.spec.as_ref().and_then(|spec| spec.source_hydrator.as_ref()) else { return true };
    let succeeded = app.status.as_ref().and_then(|it| it.source_hydrator.as_ref()?.last_successful_operation.as_ref());
    let comparable = |hydrator: &SourceHydrator| {
        let mut hydrator = hydrator.clone();
        let values = take_values(hydrator.dry_source.as_mut().and_then(|dry| dry.helm.as_mut()));
        (hydrator, values)
    };
    let hydrated = succeeded.and_then(|run| run.source_hydrator.as_ref());
    hydrated.is_some_and(|hydrated| comparable(hydrated) == comparable(declared))
}

fn is_comparison_of(compared: &ComparedTo, spec: &ApplicationSpec) -> bool {
    let same_source = match (&spec.source_hydrator, &compared.source) {
        _ if !spec.sources.is_empty() => are_alike(&spec.sources, &compared.sources),
        (Some(hydrator), Some(source)) => {
            let synced = hydrator.sync_source.clone().unwrap_or_default();
            let dry_url = hydrator.dry_source.as_ref().map_or("", |dry| dry.repo_url());
            let url = if synced.repo_url().is_empty() { dry_url } else { synced.repo_url() };
            (source.repo_url(), source.path(), source.target_revision()) == (url, synced.path(), synced.target_branch())
        }
        _ => are_alike(spec.source.as_slice(), compared.source.as_slice()),
    };
    same_source && spec.destination == compared.destination && spec.ignore_differences == compared.ignore_differences
}

fn are_alike(declared: &[ApplicationSource], reported: &[ApplicationSource]) -> bool {
    let comparable = |source: &ApplicationSource| {
        let mut source = source.clone();
        let values = take_values(source.helm.as_mut());
        (source, values)
    };
    declared == reported || declared.iter().map(comparable).eq(reported.iter().map(comparable))
}

/// Takes `valuesObject` out, and returns as much of it as a status is sure to keep.
fn take_values(helm: Option<&mut ApplicationSourceHelm>) -> Value {
    let Some(values) = helm.and_then(|helm| helm.values_object.take()) else { return json!({}) };
    serde_json::from_slice(values.raw()).map_or_else(|_| values.raw().into(), as_in_a_status)
}

/// Argo CD writes a status as a merge patch, in which a null removes its key, and computes that patch in floats.
fn as_in_a_status(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(as_in_a_status).collect(),
        Value::Object(entries) => {
            let kept = entries.into_iter().filter(|(_, value)| !value.is_null());
            kept.map(|(key, value)| (key, as_in_a_status(value))).collect()
        }
        other => other,
    }
}

pub fn is_syncing(app: &Application) -> bool {
    let state = app.status.as_ref().and_then(|status| status.operation_state.as_ref());
    app.operation.is_some() && state.is_some_and(|state| state.phase() == "Running")
}

pub fn deletion_error(app: &Application) -> Option<&ApplicationCondition> {
    app.status.as_ref()?.conditions.iter().find(|condition| condition.r#type() == "DeletionError")
}

#[cfg(test)]
mod tests {
    use argocd_client::mirror::Shape;
    use crossplane_runtime::api::crd::with;

    use super::*;

    fn obstacle_with(overrides: Value, wanted: Readiness) -> Option<String> {
        let spec = json!({"source": {"repoURL": "r", "path": "p"}, "destination": {"name": "c"}});
        let status = json!({"health": {"status": "Healthy"}, "sync": {"status": "OutOfSync", "comparedTo": spec}});
        let app = with(json!({"spec": spec, "status": status}), overrides);
        obstacle(&Shape::named("v1alpha1.Application").from_json(&app).unwrap().transcode_to().unwrap(), wanted)
    }

    #[test]
    fn a_healthy_application_is_still_not_ready_for_each_of_these_reasons() {
        let error = json!([{"type": "OrphanedResourceWarning"}, {"type": "ComparisonError", "message": "no diff"}]);
        let hydrator = json!({"drySource": {"repoURL": "r"}, "syncSource": {"path": "p", "targetBranch": "b"}});
        let results = json!({"resources": [{"status": "Synced"}, {"status": "SyncFailed", "message": "no namespace"}]});
        let retry = json!({"phase": "Running", "message": "Attempt #6", "syncResult": results});
        for (overrides, expected) in [
            (json!({"status": {"operationState": retry}}), "a sync is running: no namespace"),
            (json!({"status": {"conditions": error}}), "ComparisonError: no diff"),
            (json!({"spec": {"source": {"path": "new"}}}), "waiting for Argo CD to compare"),
            (json!({"spec": {"sources": [{"path": "p"}]}}), "waiting for Argo CD to compare"),
            (json!({"spec": {"sourceHydrator": hydrator}}), "waiting for Argo CD to compare"),
            (json!({"spec": {"destination": {"name": "new"}}}), "waiting for Argo CD to compare"),
            (json!({"operation": {}}), "a sync is pending"),
            (
                json!({"status": {"operationState": {"phase": "Running", "message": "retrying"}}}),
                "a sync is running: retrying",
            ),
            (json!({"status": {"operationState": {"phase": "Failed", "message": "bad"}}}), "the last sync failed: bad"),
            (json!({"status": {"health": {"status": "Degraded"}}}), "health is Degraded"),
        ] {
            let found = obstacle_with(overrides.clone(), Readiness::Healthy).unwrap_or_default();
            assert!(found.starts_with(expected), "{overrides}: {found}");
            assert_eq!(obstacle_with(overrides, Readiness::Exists), None);
        }
    }

    #[test]
    fn an_edited_dry_source_counts_once_it_is_hydrated() {
        let hydrator = |path| json!({"drySource": {"repoURL": "r", "path": path}, "syncSource": {"path": "p"}});
        let spec = json!({"sourceHydrator": hydrator("new")});
        let obstacle_after = |phase, path| {
            let (run, succeeded) =
                (json!({"phase": phase, "message": "no access"}), json!({"sourceHydrator": hydrator(path)}));
            let status = json!({"sourceHydrator": {"currentOperation": run, "lastSuccessfulOperation": succeeded}});
            obstacle_with(json!({"spec": spec, "status": status}), Readiness::Healthy)
        };
        assert_eq!(obstacle_after("Hydrated", "old").unwrap(), NOT_HYDRATED);
        assert_eq!(obstacle_after("Hydrating", "old").unwrap(), NOT_HYDRATED);
        assert_eq!(obstacle_after("Hydrating", "new"), None);
        assert_eq!(obstacle_after("Failed", "new").unwrap(), "the source hydrator failed: no access");
        assert_eq!(obstacle_after("Hydrated", "new"), None);
        assert_eq!(obstacle_with(json!({"spec": spec}), Readiness::Healthy), None);
    }

    #[test]
    fn values_count_as_compared_in_the_form_that_a_status_gives_them() {
        let source = |values: &Value| json!({"repoURL": "r", "path": "p", "helm": {"valuesObject": values}});
        let declared = json!({"off": null, "id": 9007199254740993_i64, "list": [null, {"off": null}], "none": {}});
        let reported = json!({"id": 9007199254740992_i64, "list": [null, {}], "none": {}});
        for (reported, is_ready) in [
            (reported.clone(), true),
            (with(reported.clone(), json!({"off": false})), false),
            (with(reported.clone(), json!({"id": 9007199254740994_i64})), false),
            (with(reported.clone(), json!({"list": [{}]})), false),
            (with(reported, json!({"none": []})), false),
        ] {
            let [single, several, hydrated] = [
                |source| json!({"source": source}),
                |source| json!({"sources": [source]}),
                |source| json!({"sourceHydrator": {"drySource": source, "syncSource": {"path": "p"}}}),
            ];
            let (spec, seen) = (source(&declared), source(&reported));
            let runs = json!({"currentOperation": {"phase": "Hydrated"}, "lastSuccessfulOperation": hydrated(&seen)});
            for app in [
                json!({"spec": single(&spec), "status": {"sync": {"comparedTo": single(&seen)}}}),
                json!({"spec": several(&spec), "status": {"sync": {"comparedTo": several(&seen)}}}),
                json!({"spec": hydrated(&spec), "status": {"sourceHydrator": runs}}),
            ] {
                assert_eq!(obstacle_with(app.clone(), Readiness::Healthy).is_none(), is_ready, "{app}");
            }
        }
    }

    #[test]
    fn the_worst_few_resources_are_named_in_a_message_that_fits_an_event() {
        let resource = |name, health, message: &str| json!({"kind": "Pod", "namespace": "n", "name": name, "health": {"status": health, "message": message}});
        let told = |resources: Value, phase| {
            let state = json!({"phase": phase});
            let status = json!({"health": {"status": "Degraded"}, "resources": resources, "operationState": state});
            obstacle_with(json!({"status": status}), Readiness::Healthy).unwrap()
        };
        let node = json!({"kind": "Node", "name": "c", "health": {"status": "Degraded", "message": "no disk"}});
        let few = json!([resource("a", "Healthy", ""), {"name": "plain"}, resource("b", "Progressing", ""), node]);
        let expected = "health is Degraded: Node c is Degraded: no disk; Pod n/b is Progressing";
        assert_eq!(told(few.clone(), "Succeeded"), expected);
        assert_eq!(told(few, "Running"), format!("a sync is running; {expected}"));
        let many = told(vec![resource("a", "Degraded", &"é".repeat(5000)); 500].into(), "Succeeded");
        assert!(many.len() < 950 && many.ends_with("; 497 more resources are not healthy"), "{many}");
    }

    #[test]
    fn being_out_of_sync_matters_only_if_asked_for_or_after_a_failure() {
        assert_eq!(obstacle_with(json!({}), Readiness::Healthy), None);
        assert_eq!(obstacle_with(json!({}), Readiness::Synced).unwrap(), "sync status is OutOfSync");
        let recovered = json!({"status": {"operationState": {"phase": "Failed"}, "sync": {"status": "Synced"}}});
        assert_eq!(obstacle_with(recovered, Readiness::Synced), None);
    }
}
