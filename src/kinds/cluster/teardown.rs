//! What a Cluster's deletion waits for. Argo CD unregisters a cluster at once, and abandons its apps' workloads.

use std::time::Duration;

use crate::{
    argocd::{Standing, clusters::normalize, wire::v1alpha1::Cluster},
    crossplane::{Result, clock},
    kinds::{
        Context,
        application::{self, deletion_error},
        translate::some_of,
    },
};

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
    let shares_name = session.servers_named(cluster.name()).await?.len() > 1;
    let mut dependents = Vec::new();
    for app in session.list_applications(None).await? {
        let Some(destination) = app.spec.as_ref().and_then(|spec| spec.destination.as_ref()) else { continue };
        if normalize(destination.server()) != cluster.server() && (shares_name || destination.name() != cluster.name())
        {
            continue;
        }
        let name = app.name().qualified(&session.server);
        let terminating = Standing::of(app.metadata.as_ref()) == Standing::Terminating;
        if terminating || app.generator().is_none() && cx.owner_of(&application::TYPES, &name).await?.is_some() {
            let since = deletion_error(&app).filter(|_| terminating).and_then(|error| error.last_transition_time);
            let seconds = since.map(|since| clock::now().as_second().saturating_sub(since.seconds()));
            dependents
                .push(Dependent { name, stuck_for: seconds.map(|it| Duration::from_secs(it.try_into().unwrap_or(0))) });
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
