//! Brings a Repository's connection state up to date. Argo CD caches it for an hour, and refreshes it only for all
//! repositories at once.

use std::time::Duration;

use argocd_client::{Error, Presence, repositories::Access, wire::v1alpha1::Repository};
use crossplane_runtime::api::clock;

use crate::kinds::shared::{
    Context,
    hidden::{Parameters, Readiness},
    translate::connection_failure,
};

const SHORTEST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// A failed connection that keeps its resource from being Ready is tested again after half as long as it has failed.
pub fn pause(cx: &Context, entry: &Repository) -> Option<Duration> {
    connection_failure(entry.connection_state.as_ref())?;
    cx.parameters::<Parameters>().ok().filter(|parameters| parameters.readiness == Readiness::Connected)?;
    Some((cx.unready_for().unwrap_or_default() / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
}

pub fn is_due(cx: &Context, presence: &Presence<Repository>) -> bool {
    let Presence::Present(entry, _) = presence else { return false };
    let tested = entry.view.connection_state.as_ref().and_then(|state| state.attempted_at).unwrap_or_default();
    let tested_ago = clock::now().as_second().saturating_sub(tested.seconds()).try_into().unwrap_or_default();
    !cx.is_deleting() && pause(cx, &entry.view).is_some_and(|pause| pause <= Duration::from_secs(tested_ago))
}

/// Tests the one entry, and has Argo CD refresh them all only if its cache has proved wrong.
pub async fn run(cx: &Context<'_>, presence: Presence<Repository>) -> Result<Presence<Repository>, Error> {
    let Presence::Present(entry, _) = &presence else { return Ok(presence) };
    let (entries, entry) = (cx.connection.session.repositories(Access::Read), &entry.view);
    let cached = connection_failure(entry.connection_state.as_ref()).is_none();
    if entries.connects(entry).await? == Some(cached) {
        return Ok(presence);
    }
    entries.find(entry.repo(), entry.project(), true).await
}
