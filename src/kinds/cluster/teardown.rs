//! What a Cluster's deletion waits for. Argo CD unregisters a cluster at once, and abandons its apps' workloads.

use argocd_client::wire::v1alpha1::Cluster;
use crossplane_runtime::api::Result;

use super::{
    manifest::Parameters,
    residents::{self, Resident, names},
    sets::Sets,
};
use crate::kinds::{
    application,
    shared::{Context, translate::some_of},
};

/// What to wait for, if anything: our Applications that target the cluster, and any that is being deleted.
///
/// A set's live Applications come back while the set selects the cluster, so only a drain waits for them.
pub async fn obstacle(cx: &Context<'_>, cluster: &Cluster) -> Result<Option<String>> {
    let (mut residents, patience) = (residents::list(cx, cluster).await?, cx.connection.dead_cluster_patience);
    if residents.iter().any(|it| it.goes_by_name)
        && cx.connection.session.servers_named(cluster.name()).await?.len() > 1
    {
        residents.retain(|it| !it.goes_by_name);
    }
    let is_generated = |it: &Resident| it.set.is_some() && !it.is_terminating;
    let wants_drain = cx.parameters::<Parameters>()?.drain;
    let mut drains = wants_drain && residents.iter().any(is_generated);
    if drains && let Some(cause) = drop_labels(cx, cluster).await? {
        if cx.connection.note_failure(&format!("drain {}", cx.uid())) < patience {
            return Ok(Some(format!(
                "waiting for up to {patience:?} to drain the cluster, which Argo CD cannot reach: {cause}"
            )));
        }
        drains = false;
    }
    let (mut awaited, mut left) = (Vec::new(), Vec::new());
    for app in &residents {
        let is_awaited = match app.set {
            _ if app.is_terminating => true,
            Some(_) => drains,
            None => cx.owner_of(&application::TYPES, &app.name).await?.is_some(),
        };
        if is_awaited { &mut awaited } else { &mut left }.push(app);
    }
    let awaited_names = some_of(&names(awaited.iter().copied()));
    if !awaited.iter().all(|app| app.stuck_for.is_some_and(|stuck| stuck >= patience)) {
        let advice = if drains { "; a set that does not select the cluster by its labels must be edited" } else { "" };
        return Ok(Some(format!(
            "waiting for the Applications that target the cluster to go: {awaited_names}{advice}"
        )));
    }
    if !awaited.is_empty() {
        let why = format!(
            "Argo CD has failed for {patience:?} to delete Applications {awaited_names}; their workloads are abandoned"
        );
        cx.warn("AbandonedWorkloads", why);
    }
    if !left.is_empty() {
        let could_drain = !wants_drain && left.iter().any(|app| app.set.is_some());
        let advice =
            if could_drain { "; drain: true would have had their ApplicationSets delete them first" } else { "" };
        let left = some_of(&names(left));
        cx.warn("AbandonedWorkloads", format!("The workloads of Applications {left} are left on the cluster{advice}"));
    }
    Ok(None)
}

/// The Applications that a drain would have their sets delete.
pub async fn drained(cx: &Context<'_>, cluster: &Cluster) -> Result<Vec<String>> {
    if !cx.is_deleting() || !cx.parameters::<Parameters>()?.drain {
        return Ok(Vec::new());
    }
    let generated = residents::list(cx, cluster).await?.into_iter().filter(|app| app.set.is_some());
    Ok(generated
        .map(|it| format!("Application {}{}", it.name, if it.cascades { " and its workloads" } else { "" }))
        .collect())
}

/// Has the sets that select the cluster by its labels let go. Returns why not, if the cluster is dead.
async fn drop_labels(cx: &Context<'_>, cluster: &Cluster) -> Result<Option<String>> {
    if cluster.labels.is_empty() {
        return Ok(None);
    }
    match Sets::list(cx).await?.labels_to_keep(&cluster.labels) {
        kept if kept == cluster.labels => Ok(None),
        kept => residents::relabel(cx, cluster, cluster.name(), kept).await,
    }
}
