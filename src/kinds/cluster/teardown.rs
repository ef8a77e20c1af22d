//! What a Cluster's deletion waits for. Argo CD unregisters a cluster at once, and abandons its apps' workloads.

use std::time::Duration;

use argocd_client::{
    Object, Standing,
    clusters::normalize,
    wire::{
        kubernetes::Time,
        v1alpha1::{Application, Cluster},
    },
};
use crossplane_runtime::api::{Result, clock};
use jiff::Timestamp;

use crate::kinds::{
    application::{self, deletion_error},
    shared::{Context, translate::some_of},
};

/// Argo CD restarts an error's clock whenever its text changes, as one does that quotes a local port. So an error
/// also counts as lasting once the whole deletion has taken this many times our patience.
const PATIENCES_PER_DELETION: u32 = 6;

/// An Application that needs the cluster to stay.
struct Dependent {
    name: String,
    /// For how long Argo CD has failed to delete it, which is the only sign of a dead cluster.
    stuck_for: Option<Duration>,
}

/// What to wait for, if anything: our Applications that target the cluster, and any that is being deleted.
///
/// An ApplicationSet's live Applications are not waited for, since they come back while the cluster is registered.
pub async fn obstacle(cx: &Context<'_>, cluster: &Cluster) -> Result<Option<String>> {
    let session = &cx.connection.session;
    let known_by_name = !cluster.name().is_empty() && session.servers_named(cluster.name()).await?.len() <= 1;
    let mut candidates = Vec::new();
    let consider = |Object { view: app, .. }: Object<Application>| {
        let Some(destination) = app.spec.as_ref().and_then(|spec| spec.destination.as_ref()) else { return };
        let by_name = known_by_name && destination.name() == cluster.name();
        let terminating = Standing::of(app.metadata.as_ref()) == Standing::Terminating;
        if (by_name || normalize(destination.server()) == cluster.server())
            && (terminating || app.generator().is_none())
        {
            let name = app.name().qualified(&session.server);
            candidates.push((Dependent { name, stuck_for: stuck_for(&app, clock::now()) }, terminating));
        }
    };
    session.each_application(None, consider).await?;
    let mut dependents = Vec::new();
    for (app, terminating) in candidates {
        if terminating || cx.owner_of(&application::TYPES, &app.name).await?.is_some() {
            dependents.push(app);
        }
    }
    if dependents.is_empty() {
        return Ok(None);
    }
    let names = some_of(&dependents.iter().map(|app| app.name.clone()).collect::<Vec<_>>());
    let patience = cx.connection.dead_cluster_patience;
    if dependents.iter().all(|app| app.stuck_for.is_some_and(|stuck| stuck >= patience)) {
        let why = format!(
            "Argo CD has failed for {patience:?} to delete Applications {names}; their workloads are abandoned"
        );
        cx.warn("AbandonedWorkloads", why);
        return Ok(None);
    }
    Ok(Some(format!("waiting for the Applications that target the cluster to go: {names}")))
}

fn stuck_for(app: &Application, now: Timestamp) -> Option<Duration> {
    let age = |time: Time| Duration::from_secs(now.as_second().saturating_sub(time.seconds()).try_into().unwrap_or(0));
    let deleting_for = age(app.metadata.as_ref()?.deletion_timestamp?);
    let failing_for = deletion_error(app)?.last_transition_time.map(age).unwrap_or_default();
    Some(failing_for.max(deleting_for / PATIENCES_PER_DELETION))
}

#[cfg(test)]
mod tests {
    use argocd_client::mirror::Shape;
    use serde_json::{Value, json};

    use super::*;

    fn minutes_stuck(deleted_at: Option<&str>, failed_at: Option<&str>) -> Option<u64> {
        let time = |clock: &str| format!("2026-01-01T{clock}:00Z");
        let error: Value =
            failed_at.iter().map(|at| json!({"type": "DeletionError", "lastTransitionTime": time(at)})).collect();
        let app = json!({"metadata": {"deletionTimestamp": deleted_at.map(time)}, "status": {"conditions": error}});
        let app = Shape::named("v1alpha1.Application").from_json(&app).unwrap().transcode_to().unwrap();
        stuck_for(&app, time("12:00").parse().unwrap()).map(|stuck| stuck.as_secs() / 60)
    }

    #[test]
    fn only_a_failing_deletion_is_stuck_even_if_its_error_keeps_changing() {
        assert_eq!(minutes_stuck(Some("11:00"), None), None);
        assert_eq!(minutes_stuck(None, Some("11:00")), None);
        assert_eq!(minutes_stuck(Some("11:50"), Some("11:55")), Some(5));
        assert_eq!(minutes_stuck(Some("11:30"), Some("12:00")), Some(5));
    }
}
