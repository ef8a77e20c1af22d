//! The steps of a pass that keep it away from another's object: one before it looks, and one when it has found it.

use std::fmt::Display;

use super::{
    Context, Kind, ResourceContext,
    adoption::{self, Verdict},
    identity, listings,
    pass::{During, Halt, Pass, Stage},
    readiness::NOT_APPLIED,
};
use crate::{
    api::{Failure, Grounds, Record, Result},
    config::Connector,
    controller::{Event, Next},
};

/// Halts if another resource owns the object.
pub async fn exclude_rivals(
    pass: &mut Pass<'_>,
    resource: &ResourceContext,
    id: &(impl Display + Sync),
) -> Result<(), Halt> {
    if !resource.policies.writes() {
        return Ok(());
    }
    // The manifest may name another object than the one for which the pass was let in.
    let (engine, types) = (pass.engine, &pass.definition.types);
    if !engine.index.has_listed(types) && !engine.knows_all_rivals(pass.key, &resource.record, types) {
        resource.aside(listings::restart_once_listed(engine, types)).await.during(Stage::RESOLVE)?;
    }
    let Some(owner) = identity::rival(resource, &resource.record.canonical).during(Stage::OBSERVE)? else {
        return Ok(());
    };
    back_off(pass, resource, |stored| stored.creating = None).await?;
    Err(Stage::OBSERVE.failed(Failure::new(format!(
        "{id} already belongs to {owner} ({}); delete one of the two resources, or let this one only Observe",
        owner.api.group
    ))))
}

/// Takes the object that was found, unless the resource only observes. Halts if it may not.
/// Returns the event that tells of an adoption.
pub async fn settle<C: Connector, K: Kind<C>>(
    pass: &mut Pass<'_>,
    cx: &Context<'_, C>,
    record: &mut Record,
    id: &K::Id,
    live: &K::Live,
) -> Result<Option<Event>, Halt> {
    let event = match adoption::judge::<C, K>(cx, id, live).during(Stage::OBSERVE)? {
        verdict if !cx.policies.writes() => {
            record.watch(cx, &verdict, K::marks(live));
            return Ok(None);
        }
        Verdict::Ours => None,
        Verdict::Adopt => {
            adoption::await_creator(cx).during(Stage::ADOPT)?;
            Some(Event::normal("AdoptedExternalResource", format!("Took over {id}, which was there already")))
        }
        Verdict::Refuse(why) => {
            back_off(pass, cx, |stored| {
                // References must not resolve to another's object.
                stored.exports.clear();
                // What is recorded of an earlier address still holds if the config returns to it.
                if stored.server == cx.record.server {
                    (stored.owned_since, stored.creating, stored.marks) = (None, None, None);
                    stored.grounds = stored.grounds.filter(|grounds| *grounds != Grounds::Owned);
                }
            })
            .await?;
            return Err(Stage::ADOPT.stalled(why, Next::Poll(pass.poll_interval())));
        }
    };
    record.take(K::marks(live));
    Ok(event)
}

/// Withdraws Ready, and corrects a stored record that is about the refused object. One about an earlier object
/// stays as it is, so that the earlier object is still the resource's if the edit is taken back.
async fn back_off(
    pass: &mut Pass<'_>,
    resource: &ResourceContext,
    correct: impl FnOnce(&mut Record),
) -> Result<(), Halt> {
    pass.set_ready(false, NOT_APPLIED, None);
    let is_about_it =
        |stored: &Record| (&stored.config, &stored.canonical) == (&resource.record.config, &resource.record.canonical);
    match Record::read(pass.engine.provider, pass.key, &pass.resource.metadata).filter(is_about_it) {
        Some(mut stored) => {
            correct(&mut stored);
            pass.save(&stored).await
        }
        None => Ok(()),
    }
}
