//! Brings a Repository's connection state up to date. Argo CD caches it for an hour, and refreshes it only for all
//! repositories at once.

use std::time::Duration;

use argocd_client::{
    Error, Object, Presence,
    repositories::{self, Access},
    wire::v1alpha1::Repository,
};
use crossplane_runtime::api::clock;

use super::{Parameters, Readiness};
use crate::kinds::shared::{Context, translate::connection_failure};

const SHORTEST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// A failed connection that keeps its resource from being Ready is tested again after half as long as it has failed.
pub fn pause(cx: &Context, entry: &Repository) -> Option<Duration> {
    connection_failure(entry.connection_state.as_ref())?;
    cx.parameters::<Parameters>().ok().filter(|parameters| parameters.readiness == Readiness::Connected)?;
    Some((cx.unready_for().unwrap_or_default() / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
}

/// Tests a failed connection again, if that is due.
pub async fn if_due(cx: &Context<'_>, presence: Presence<Repository>) -> Result<Presence<Repository>, Error> {
    let Presence::Present(Object { view: entry, .. }, _) = &presence else { return Ok(presence) };
    let Some(pause) = pause(cx, entry).filter(|_| !cx.is_deleting() && !cx.is_planning()) else { return Ok(presence) };
    let tested = entry.connection_state.as_ref().and_then(|state| state.attempted_at).unwrap_or_default();
    let tested_ago = clock::now().as_second().saturating_sub(tested.seconds()).try_into().unwrap_or_default();
    // A test of one entry leaves no time in Argo CD.
    let is_due = pause <= Duration::from_secs(tested_ago)
        && cx.connection.at_most_every(pause, &repositories::canonical(entry.repo(), entry.project()));
    if is_due { refresh_unless(cx, presence, false).await } else { Ok(presence) }
}

/// A connection that still fails may do so for another reason now, so only a success is taken from the cache.
pub async fn after_update(cx: &Context<'_>, presence: Presence<Repository>) -> Result<Presence<Repository>, Error> {
    refresh_unless(cx, presence, true).await
}

/// Has Argo CD test all repositories, unless its cache and a test of this one both say `connects`.
async fn refresh_unless(
    cx: &Context<'_>,
    presence: Presence<Repository>,
    connects: bool,
) -> Result<Presence<Repository>, Error> {
    let Presence::Present(Object { view: entry, .. }, _) = &presence else { return Ok(presence) };
    let entries = cx.connection.session.repositories(Access::Read);
    let cached = connection_failure(entry.connection_state.as_ref()).is_none();
    if cached == connects && entries.connects(entry).await? == Some(connects) {
        return Ok(presence);
    }
    entries.find(entry.repo(), entry.project(), true).await
}
