//! The Applications whose destination is one cluster, and the edit of its entry that sends some of them away.

use std::{collections::BTreeMap, time::Duration};

use argocd_client::{
    Object, Standing,
    applications::AppName,
    clusters::normalize,
    wire::{
        kubernetes::Time,
        v1alpha1::{Application, Cluster},
    },
};
use crossplane_runtime::api::{Result, clock};
use jiff::Timestamp;

use crate::kinds::{application::deletion_error, shared::Context};

/// Argo CD restarts an error's clock whenever its text changes, as one does that quotes a local port. So an error
/// also counts as lasting once the whole deletion has taken this many times our patience.
const PATIENCES_PER_DELETION: u32 = 6;
/// Argo CD tests the connection before it stores an edit, and waits for 32 s on a cluster that drops packets.
const EDIT_DEADLINE: Duration = Duration::from_secs(10);

pub struct Resident {
    /// Qualified, as is the name of its set.
    pub name: String,
    pub set: Option<String>,
    /// Whether its destination has the cluster's name, and not its URL.
    pub goes_by_name: bool,
    pub is_terminating: bool,
    /// Whether deleting it deletes its workloads.
    pub cascades: bool,
    /// For how long Argo CD has failed to delete it.
    pub stuck_for: Option<Duration>,
}

/// Those that the account may read.
pub async fn list(cx: &Context<'_>, cluster: &Cluster) -> Result<Vec<Resident>> {
    let (session, mut residents) = (&cx.connection.session, Vec::new());
    let consider = |Object { view: app, .. }: Object<Application>| {
        let Some(destination) = app.spec.as_ref().and_then(|spec| spec.destination.as_ref()) else { return };
        let goes_by_name = !cluster.name().is_empty() && destination.name() == cluster.name();
        if goes_by_name || normalize(destination.server()) == cluster.server() {
            residents.push(Resident {
                name: app.name().qualified(&session.server),
                set: app
                    .generator()
                    .map(|set| AppName { name: set.to_owned(), ..app.name() }.qualified(&session.server)),
                is_terminating: Standing::of(app.metadata.as_ref()) == Standing::Terminating,
                cascades: app.cascades(),
                stuck_for: stuck_for(&app, clock::now()),
                goes_by_name,
            });
        }
    };
    session.each_application(None, consider).await?;
    Ok(residents)
}

pub fn names<'a>(residents: impl IntoIterator<Item = &'a Resident>) -> Vec<String> {
    residents.into_iter().map(|resident| resident.name.clone()).collect()
}

/// Gives an entry this name and only these labels. Returns why Argo CD cannot, if the cause is with the cluster.
pub async fn relabel(
    cx: &Context<'_>,
    cluster: &Cluster,
    name: &str,
    labels: BTreeMap<String, String>,
) -> Result<Option<String>> {
    let edited = Cluster { server: cluster.server.clone(), name: Some(name.to_owned()), labels, ..Cluster::default() };
    let update = cx.connection.session.update_cluster(cluster, &edited, ("name".to_owned(), vec!["labels".to_owned()]));
    match tokio::time::timeout(EDIT_DEADLINE, update).await {
        Ok(Ok(_)) => Ok(None),
        Ok(Err(error)) if error.is_from_cluster() => Ok(Some(error.message().to_owned())),
        Ok(Err(error)) => Err(error.into()),
        Err(_) => Ok(Some(format!("its test of the connection takes over {EDIT_DEADLINE:?}"))),
    }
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
