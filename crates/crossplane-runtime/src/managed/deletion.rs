//! A pass over a resource that is being deleted. It needs only the record, the config and the server.

use std::sync::atomic::Ordering;

use serde::Deserialize;
use tokio::time::Instant;

use super::{
    Context, Deletion, Kind, ResourceContext,
    adoption::{self, Verdict},
    changelog::{self, Operation},
    decide::{self, DeletionStep},
    extras,
    identity::{self, Reach},
    listings,
    memory::DeletionProgress,
    moves, order,
    pass::{During, Halt, Pass, Stage},
};
use crate::{
    api::{Record, Result, conditions::DEPENDENCIES_READY, policies::Policies},
    config::Connector,
    controller::{Event, Next},
};

pub async fn run<C: Connector, K: Kind<C>>(
    pass: &mut Pass<'_>,
    connector: &C,
    policies: Policies,
) -> Result<Next, Halt> {
    pass.set_ready(false, "Deleting", None);
    pass.report.dropped.push(DEPENDENCIES_READY);
    let lists_actions = pass.resource.spec.management_policies.iter().flatten().any(|action| action != "*");
    let way_out = if pass.key.api.namespaced || lists_actions {
        "set managementPolicies to [Observe]"
    } else {
        "set managementPolicies to [Observe], or deletionPolicy to Orphan"
    };
    part::<C, K>(pass, connector, policies).await.map_err(|mut halt| {
        halt.failure =
            halt.failure.reworded(|cause| format!("{cause}. To orphan the external object instead, {way_out}"));
        halt
    })
}

async fn part<C: Connector, K: Kind<C>>(pass: &mut Pass<'_>, connector: &C, policies: Policies) -> Result<Next, Halt> {
    let mut resource = pass.context(policies, None);
    if resource.record.id.is_null() {
        resource.record = identity::first_record(&resource, K::DEFINITION);
    }
    if !may_have_object(&resource.record) && resource.record.superseded.is_empty() {
        return release::<C, K>(pass, connector, &resource).await;
    }
    listings::require(pass.engine, &pass.definition.types).during(Stage::OBSERVE)?;
    if let Some(why) = order::dependent_in_the_way(pass.engine, pass.key) {
        let Some(findings) = &mut pass.findings else {
            pass.set_ready(false, "Deleting", Some(&why));
            return Ok(pass.succeed(Next::Wait(pass.engine.settings.full_pass_interval)));
        };
        findings.notes.push(why);
    }
    let config = pass.config().during(Stage::CONNECT)?;
    let connection = &connector.connect_for(&config, pass.key).await.during(Stage::CONNECT)?;
    let reach = identity::reach::<C>(&resource.record, &config, connection);
    let recorded = K::Id::deserialize(&resource.record.id).ok();
    let mut left_if_absent = None;
    if let Some(id) = recorded.as_ref().filter(|_| reach == Reach::NewAddress) {
        let shift = identity::leave_server::<C, K>(&mut resource.record, id);
        pass.events.extend(shift.left);
        left_if_absent = shift.left_if_absent;
    }
    let mut record = resource.record.clone();
    (resource.record.server, resource.record.config) = (C::server(connection), config.to_string());
    let cx = Context::new(&resource, connection);
    let id = match recorded {
        Some(recorded) if identity::points_elsewhere::<C, K>(&cx, reach, &recorded).await => {
            pass.events.push(identity::left_behind(&recorded, &record));
            return release::<C, K>(pass, connector, &resource).await;
        }
        Some(recorded) => recorded,
        None => K::identify(&cx).await.during(Stage::OBSERVE)?,
    };
    if let Some(why) = moves::clear_superseded::<C, K>(pass, &cx, &mut record, false).await? {
        return Ok(wait(pass, &why));
    }
    let canonical = K::canonical(connection, &id);
    if !may_have_object(&record) || identity::rival(&resource, &canonical).during(Stage::OBSERVE)?.is_some() {
        return release::<C, K>(pass, connector, &resource).await;
    }
    C::expect(connection, pass.key, &canonical, None);

    loop {
        let observation = K::observe(&cx, &id).await.during(Stage::OBSERVE)?;
        let live = match decide::deletion_step(observation, pass.memory.deletion) {
            DeletionStep::Release => {
                let never_seen = matches!(pass.memory.deletion, DeletionProgress::AbsentSince(_));
                pass.events.extend(left_if_absent.filter(|_| never_seen));
                return release::<C, K>(pass, connector, &resource).await;
            }
            DeletionStep::Stay(denial) => return Err(Stage::OBSERVE.failed(denial)),
            DeletionStep::LookAgain(delay) => {
                if pass.memory.deletion == DeletionProgress::NotBegun {
                    pass.memory.deletion = DeletionProgress::AbsentSince(Instant::now());
                }
                return Ok(Next::Recheck(delay));
            }
            DeletionStep::Delete(live) => live,
        };
        match adoption::judge::<C, K>(&cx, &id, &live).during(Stage::OBSERVE)? {
            Verdict::Ours => {}
            // With marks that differ, a namesake at a new address is known not to be the object that was owned.
            Verdict::Adopt if reach == Reach::NewAddress && record.marks.is_some() => {
                pass.events.extend(left_if_absent);
                return release::<C, K>(pass, connector, &resource).await;
            }
            Verdict::Adopt if adoption::await_creator(&cx).is_ok() => {}
            Verdict::Adopt | Verdict::Refuse(_) => {
                pass.events.push(Event::normal("KeptExternalResource", format!("Left {id}, which is another's")));
                return release::<C, K>(pass, connector, &resource).await;
            }
        }
        pass.memory.whereabouts = K::whereabouts(&live);
        // Seen again, so whatever was concluded from an earlier delete or absence no longer holds.
        if pass.memory.deletion != DeletionProgress::Started {
            pass.memory.deletion = DeletionProgress::NotBegun;
        }
        if resource.has_just_deleted() {
            return Ok(wait(pass, &format!("waiting for {id} to go")));
        }
        pass.memory.deletion = match delete::<C, K>(pass, &cx, &id, live).await? {
            Deletion::Kept => return release::<C, K>(pass, connector, &resource).await,
            Deletion::Waiting(why) => return Ok(wait(pass, &why)),
            Deletion::Started => DeletionProgress::Started,
            Deletion::Done => DeletionProgress::Done,
        };
        resource.has_sent_delete.store(true, Ordering::Relaxed);
    }
}

/// A resource whose every create was refused has nothing to delete, and need not ask.
fn may_have_object(record: &Record) -> bool {
    record.has_stake() || record.grounds.is_some()
}

/// Lets the resource go, once its extras have.
async fn release<C: Connector, K: Kind<C>>(
    pass: &mut Pass<'_>,
    connector: &C,
    resource: &ResourceContext,
) -> Result<Next, Halt> {
    match extras::clear::<C, K>(pass, connector, resource, &mut resource.record.clone()).await? {
        Some(why) => Ok(wait(pass, &why)),
        None => pass.release().await,
    }
}

pub async fn delete<C: Connector, K: Kind<C>>(
    pass: &mut Pass<'_>,
    cx: &Context<'_, C>,
    id: &K::Id,
    live: K::Live,
) -> Result<Deletion, Halt> {
    let workloads = if pass.findings.is_some() { K::workloads(cx, &live).await } else { Ok(Vec::new()) };
    let workloads = workloads.during(Stage::OBSERVE)?;
    cx.stop_if_moved().during(Stage::OBSERVE)?;
    let deletion = K::delete(cx, live).await;
    if let Some(findings) = &mut pass.findings {
        findings.note_deletion(id, (deletion != Ok(Deletion::Kept)).then_some(workloads));
    }
    pass.events.append(&mut cx.warnings.lock());
    if !matches!(deletion, Ok(Deletion::Waiting(_) | Deletion::Kept)) {
        changelog::record(cx, Operation::Delete, deletion.as_ref().err()).await;
    }
    if matches!(deletion, Ok(Deletion::Done | Deletion::Started)) {
        pass.events.push(Event::normal("DeletedExternalResource", format!("Requested the deletion of {id}")));
    }
    deletion.during(Stage::DELETE)
}

fn wait(pass: &mut Pass, why: &str) -> Next {
    pass.set_ready(false, "Deleting", Some(why));
    let pause = pass.lengthen_wait();
    pass.succeed(Next::Wait(pause))
}
