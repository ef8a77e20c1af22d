//! The objects that a resource has moved away from. They go once the new one exists and nothing needs them.

use serde::Deserialize;

use super::{
    Context, Deletion, Kind, Observation, decide, deletion, identity,
    pass::{During, Halt, Pass, Stage},
};
use crate::{
    api::{
        Failure, Record,
        conditions::{Condition, MOVING},
    },
    config::Connector,
    controller::{Event, Next},
};

/// Followers need a few seconds. A move that has waited for this many passes needs its user.
const WAITS_WORTH_A_WARNING: u32 = 5;

/// Refuses a move before it begins, if it could only end by losing what is hidden in an adopted object.
pub async fn check<C: Connector, K: Kind<C>>(cx: &Context<'_, C>) -> Result<(), Halt> {
    for old in cx.record.superseded_adopted.iter().filter_map(|old| K::Id::deserialize(old).ok()) {
        if let Observation::Present(live) = K::observe(cx, &old).await.during(Stage::OBSERVE)? {
            spare_hidden::<C, K>(&old, &live)?;
        }
    }
    Ok(())
}

fn spare_hidden<C: Connector, K: Kind<C>>(old: &K::Id, live: &K::Live) -> Result<(), Halt> {
    let refusal = |loss| Stage::DELETE.failed(Failure::new(format!("moving away from {old} {loss}")));
    K::hidden_loss(live).map(refusal).map_or(Ok(()), Err)
}

/// Deletes the replaced objects, unless another resource has taken them since. Returns what that waits for.
pub async fn clear_superseded<C: Connector, K: Kind<C>>(
    pass: &mut Pass<'_>,
    cx: &Context<'_, C>,
    record: &mut Record,
    keeps_hidden: bool,
) -> Result<Option<String>, Halt> {
    let mut waits = Vec::new();
    for recorded in record.superseded.clone().iter().rev() {
        if let Ok(old) = K::Id::deserialize(recorded)
            && let Some(live) = find::<C, K>(cx, &old).await.during(Stage::DELETE)?
        {
            if keeps_hidden && record.superseded_adopted.contains(recorded) {
                spare_hidden::<C, K>(&old, &live)?;
            }
            if let Deletion::Waiting(why) = deletion::delete::<C, K>(pass, cx, &old, live).await? {
                waits.push(format!("{old} was replaced but is still there: {why}"));
                continue;
            }
        }
        record.superseded.retain(|other| other != recorded);
        record.superseded_adopted.retain(|other| other != recorded);
        pass.save(record).await?;
    }
    Ok((!waits.is_empty()).then(|| waits.join(". ")))
}

async fn find<C: Connector, K: Kind<C>>(cx: &Context<'_, C>, old: &K::Id) -> Result<Option<K::Live>, Failure> {
    if identity::rival(cx, &K::canonical(cx.connection, old))?.is_some() {
        return Ok(None);
    }
    let mut observation = K::observe(cx, old).await?;
    if matches!(observation, Observation::Absent) {
        tokio::time::sleep(decide::ABSENCE_MUST_LAST).await;
        observation = K::observe(cx, old).await?;
    }
    match observation {
        Observation::Present(live) => Ok(Some(live)),
        Observation::Absent => Ok(None),
        Observation::Denied(denial) | Observation::Unconfirmed(denial) => {
            Err(Failure::new(format!("{old} was replaced but is still there: {denial}")))
        }
    }
}

/// Tells what the rest of a move waits for, if anything, and brings the `next` pass forward for that.
pub fn report(pass: &mut Pass, obstacle: Option<String>, next: Next) -> Next {
    let Some(why) = obstacle.map(|why| pass.secrets.redact(&why)) else {
        pass.memory.waits = 0;
        pass.report.dropped.push(MOVING);
        return next;
    };
    pass.report.digest = None;
    pass.report.conditions.push(Condition::new(MOVING, true, "Waiting").because(&why));
    let pause = pass.lengthen_wait();
    if pass.memory.waits >= WAITS_WORTH_A_WARNING {
        pass.events.push(Event::warning("MoveHeldUp", why));
    }
    match next {
        Next::Wait(due) | Next::Recheck(due) if due < pause => next,
        _ => Next::Wait(pause),
    }
}
