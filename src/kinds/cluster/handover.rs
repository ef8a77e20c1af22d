//! What a Cluster's old entry waits for after a move, and how it makes way for the new one meanwhile.
//!
//! Both entries have the same name and labels at first. That leaves Applications that go by name without a cluster, and
//! a set then reads either entry, at random. So the old entry gives up both, if every set will move its Applications in
//! place. Any other set moves them when the entry goes, and Argo CD deletes nothing at an address that it no longer has.

use argocd_client::{Presence, wire::v1alpha1::Cluster};
use crossplane_runtime::api::{Failure, Result, clock};

use super::{
    residents::{self, Resident, names},
    sets::{Set, Sets},
};
use crate::kinds::shared::{Context, holders, targets, translate::some_of};

/// Refuses to give the `new` entry the name of a replaced one, if a set would answer by deleting workloads.
pub async fn check(cx: &Context<'_>, new: &Cluster) -> Result<()> {
    for server in cx.record.superseded.iter().filter_map(|id| id.as_str()) {
        let Presence::Present(old, _) = cx.connection.session.find_cluster(server, &[]).await? else { continue };
        let (old, mut residents) = (&old.view, Vec::new());
        if old.name() == new.name() {
            residents = residents::list(cx, old).await?;
        }
        residents.retain(|app| app.cascades && app.set.is_some());
        if residents.is_empty() {
            continue;
        }
        let sets = Sets::list(cx).await?;
        for Resident { name, set, goes_by_name, .. } in &residents {
            let Some((set_name, set)) = set.as_ref().and_then(|it| Some((it, sets.get(it)?))) else { continue };
            // One that goes by name has a cluster even once the old entry has gone, so its deletion always cascades.
            let is_dropped = *goes_by_name && set.selects(&old.labels) && !set.selects(&new.labels);
            if set.reads_entries() && (is_dropped || set.renames(old, new)) {
                return Err(Failure::new(format!(
                    "moving away from {server} would have ApplicationSet {set_name} delete Application {name} with its \
                     workloads, because its name or its selection rests on what differs between the two entries; first \
                     set syncPolicy.preserveResourcesOnDeletion on that set"
                )));
            }
        }
    }
    Ok(())
}

pub async fn obstacle(cx: &Context<'_>, old: &Cluster) -> Result<Option<String>> {
    let Presence::Present(new, _) = cx.connection.session.find_cluster(&cx.record.canonical, &[]).await? else {
        return Ok(Some("Argo CD does not show the new entry yet".to_owned()));
    };
    let (new, residents) = (&new.view, residents::list(cx, old).await?);
    let (shares_name, retired_name) = (old.name() == new.name(), format!("{}.replaced", new.name()));
    let mut followers = holders::followers(cx, targets::SERVER, old.server());
    if !shares_name {
        followers.extend(holders::followers(cx, targets::NAME, old.name()));
    }
    let (ambiguous, named): (Vec<_>, Vec<_>) = residents.iter().partition(|it| shares_name && it.goes_by_name);
    if old.name() == retired_name || named.is_empty() && followers.is_empty() {
        return Ok(holders::obstacle(&names(named), &followers));
    }

    let sets = Sets::list(cx).await?;
    let is_regenerated =
        |app: &&Resident| app.set.as_ref().is_some_and(|it| sets.get(it).is_none_or(Set::reads_entries));
    let (regenerated, holding): (Vec<_>, Vec<_>) = named.iter().copied().partition(is_regenerated);
    // Projects have heard of the move only just now, and must allow the new address before a set moves anything there.
    if !regenerated.is_empty() && cx.record.owned_since.is_none() {
        return Ok(Some("waiting for Projects to follow".to_owned()));
    }
    // Labels that no set acts on are best left, as one that we cannot see may rely on them to keep away.
    let generating = residents.iter().filter(is_regenerated).map(|app| app.set.as_ref().and_then(|it| sets.get(it)));
    let involved = Vec::from_iter(generating.chain(sets.selecting(&old.labels).map(Some)));
    let kept = if involved.is_empty() { old.labels.clone() } else { sets.labels_to_keep(&old.labels) };
    let all_move_in_place = involved.iter().all(|set| set.is_some_and(|set| set.moves_in_place(old, &kept, new)));
    let counted = old.info.as_ref().map_or(0, |info| info.applications_count());
    let sees_all = usize::try_from(counted).is_ok_and(|counted| counted <= residents.len());
    let mut is_dead = false;
    if shares_name && cx.may_update() && sees_all && all_move_in_place {
        match residents::relabel(cx, old, &retired_name, kept).await {
            Ok(None) => return Ok(holders::obstacle(&names(named), &followers)),
            Ok(Some(_)) => is_dead = true,
            // Without the right to update, the entry can still be deleted.
            Err(Failure::Reported(_)) => {}
            Err(failure) => return Err(failure),
        }
    }

    let Some(obstacle) = holders::obstacle(&names(holding), &followers) else { return Ok(None) };
    let stranded = some_of(&names(ambiguous.into_iter().chain(regenerated.into_iter().filter(|_| is_dead))));
    if stranded.is_empty() {
        return Ok(Some(obstacle));
    }
    let patience = cx.connection.dead_cluster_patience;
    if cx.record.owned_since.is_none_or(|since| clock::now().duration_since(since).unsigned_abs() < patience) {
        return Ok(Some(format!(
            "{obstacle}. Applications {stranded} have no cluster until it goes, in {patience:?} at most"
        )));
    }
    let server = old.server();
    cx.warn(
        "AbandonedAddress",
        format!("Removed {server}, which kept Applications {stranded} from moving, though {obstacle}"),
    );
    Ok(None)
}
