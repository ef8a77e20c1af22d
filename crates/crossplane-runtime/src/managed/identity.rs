//! Which external object a resource stands for: whether that has changed, and whether it is another's.

use std::{fmt::Display, slice};

use jiff::Timestamp;
use serde::Deserialize;

use super::{Context, Kind, ResourceContext};
use crate::{
    api::{Definition, Failure, Grounds, Key, Record, Result, annotations, resource::FINALIZER},
    config::Connector,
    controller::Event,
};

/// How the object that a resource names now differs from the recorded one.
#[derive(Default)]
pub struct Shift {
    pub names_another: bool,
    /// Warnings about objects that are left behind.
    pub left: Vec<Event>,
    /// The warning to give if the config's new address turns out to lack the object.
    pub left_if_absent: Option<Event>,
}

/// How the server that a config reaches now relates to the recorded one.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Same,
    /// The config has another address, which may or may not be another server.
    NewAddress,
    Elsewhere,
}

pub fn reach<C: Connector>(record: &Record, config: &Key, connection: &C::Connection) -> Reach {
    if record.server == C::server(connection) || record.server == C::address(connection) {
        Reach::Same
    } else if record.config == config.to_string() {
        Reach::NewAddress
    } else {
        Reach::Elsewhere
    }
}

/// Points the resource's record at `id`. That does not make the object the resource's.
pub fn point<C: Connector, K: Kind<C>>(
    resource: &mut ResourceContext,
    config: &Key,
    connection: &C::Connection,
    id: &K::Id,
) -> Result<Shift> {
    let canonical = K::canonical(connection, id);
    let mut before = std::mem::take(&mut resource.record);
    let names_it = |recorded: &serde_json::Value| {
        K::Id::deserialize(recorded).is_ok_and(|recorded| K::canonical(connection, &recorded) == canonical)
    };
    let (reach, extras) = (reach::<C>(&before, config, connection), before.extras.clone());
    let mut shift = Shift::default();
    let mut record = match K::Id::deserialize(&before.id) {
        Err(_) => first_record(resource, K::DEFINITION),
        Ok(_) if reach != Reach::Elsewhere && names_it(&before.id) => {
            if reach == Reach::NewAddress {
                shift = leave_server::<C, K>(&mut before, id);
            }
            before
        }
        Ok(old) => {
            shift.names_another = true;
            let moves = K::DEFINITION.moves && resource.policies.delete && reach == Reach::Same;
            if reach != Reach::Same {
                shift.left = leave_superseded::<C, K>(&mut before);
            }
            // A replaced object is deleted unjudged, so one that could only have been adopted must not count.
            let is_certain = before.owned_since.is_some() || before.creating.as_ref().is_some_and(|it| it.was_absent);
            let has_stake =
                is_certain || before.has_stake() && !Context::<C>::new(resource, connection).forbids_adoption();
            if has_stake && !moves {
                shift.left.push(left_behind(&old, &before));
            }
            // Others go on resolving to the old object until the new one exists.
            let Record { mut superseded, mut superseded_adopted, exports, external_name, .. } = before;
            if has_stake && moves {
                superseded_adopted.extend((!before.owns_hidden).then(|| before.id.clone()));
                superseded.push(before.id);
            }
            // A move that is taken back, such as a typo, leaves our own object ours.
            let taken_back: Vec<_> = superseded.extract_if(.., |old| names_it(old)).collect();
            Record {
                owns_hidden: taken_back.iter().any(|old| !superseded_adopted.contains(old)),
                grounds: taken_back.first().map(|_| Grounds::Owned),
                superseded,
                superseded_adopted,
                exports,
                external_name,
                ..Record::default()
            }
        }
    };
    record.superseded.retain(|_| resource.policies.delete);
    record.superseded_adopted.retain(|old| record.superseded.contains(old));
    (record.resource, record.extras) = (resource.key.to_string(), extras);
    record.config = config.to_string();
    record.id = serde_json::to_value(id).map_err(Failure::new)?;
    if record.owned_since.take_if(|_| !resource.policies.writes()).is_some() {
        record.grounds = Some(Grounds::Owned);
    }
    (record.server, record.canonical) = (C::server(connection), canonical);
    resource.record = record;
    Ok(shift)
}

/// The record of a resource that has none. One that has Crossplane's finalizer all the same was managed by a
/// provider that keeps no record, and what that owned stays owned.
pub fn first_record(resource: &ResourceContext, kind: &Definition) -> Record {
    let is_inherited = resource.stored.metadata.has_finalizer(FINALIZER)
        && resource.annotation(resource.engine.provider.record_annotation).is_none();
    // Such a provider writes the resource's own name as its external name, which is then no request to adopt.
    let has_placeholder = is_inherited && !kind.moves && resource.external_name() == &*resource.key.name;
    Record {
        external_name: if has_placeholder { resource.key.name.to_string() } else { String::new() },
        grounds: (is_inherited && resource.policies.writes()).then_some(Grounds::Owned),
        owns_hidden: was_created_without_record(resource),
        ..Record::default()
    }
}

/// Whether a provider that keeps no record created the object, and so sent all that is hidden in it.
/// A copied manifest carries the original's annotation, which is older than the copy.
fn was_created_without_record(resource: &ResourceContext) -> bool {
    let created = resource.annotation(annotations::CREATE_SUCCEEDED).and_then(|time| time.parse::<Timestamp>().ok());
    created.is_some_and(|created| created >= resource.stored.metadata.creation_timestamp)
}

/// Keeps the identity for a new address, and forgets what was owned at the old one and what was hidden there.
pub fn leave_server<C: Connector, K: Kind<C>>(record: &mut Record, id: &K::Id) -> Shift {
    let left = leave_superseded::<C, K>(record);
    let left_if_absent = record.has_stake().then(|| left_at_old_address(id, record));
    let grounds = match record.grounds {
        Some(Grounds::Named) => Some(Grounds::Named),
        grounds => (grounds.is_some() || record.has_stake()).then_some(Grounds::Found),
    };
    (record.owned_since, record.creating, record.grounds) = (None, None, grounds);
    (record.fingerprint, record.owns_hidden) = (None, false);
    Shift { names_another: false, left, left_if_absent }
}

/// Gives up deleting replaced objects, since their namesakes on another server are not ours.
fn leave_superseded<C: Connector, K: Kind<C>>(record: &mut Record) -> Vec<Event> {
    record.superseded_adopted.clear();
    let superseded = std::mem::take(&mut record.superseded).into_iter().filter_map(|old| K::Id::deserialize(old).ok());
    superseded.map(|old| left_at_old_address(&old, record)).collect()
}

/// Whether a resource that is being deleted was pointed away from its recorded object with no pass in between.
/// That object is then no longer its to delete, and the one that it names now never became so.
pub async fn points_elsewhere<C: Connector, K: Kind<C>>(cx: &Context<'_, C>, reach: Reach, recorded: &K::Id) -> bool {
    let is_another = |named| K::canonical(cx.connection, &named) != K::canonical(cx.connection, recorded);
    reach == Reach::Elsewhere || !K::DEFINITION.moves && K::identify(cx).await.is_ok_and(is_another)
}

pub fn left_behind(old: &impl Display, record: &Record) -> Event {
    Event::warning(
        "LeftExternalResource",
        format!("This resource now names another object; {old} is left on {}", record.server),
    )
}

fn left_at_old_address(old: &impl Display, record: &Record) -> Event {
    Event::warning(
        "LeftExternalResource",
        format!("The server's address has changed; {old} is left on {}", record.server),
    )
}

/// The other resource that owns an object. If there is none, the object is the resource's until its pass ends.
pub fn rival(resource: &ResourceContext, canonical: &str) -> Result<Option<Key>> {
    let ResourceContext { engine, key, record, .. } = resource;
    let names = record.claim_names(key.api, canonical);
    // A claim from the config's old address does not outrank one that was made at the new.
    let prior = names.iter().filter(|_| record.owned_since.is_none());
    let mut prior = prior.filter_map(|name| engine.index.owner(slice::from_ref(name)));
    let Some(owner) = prior.find(|owner| owner != key).or_else(|| engine.index.reserve(key, &names).err()) else {
        return Ok(None);
    };
    engine.dependencies.add(key, owner.clone());
    if engine.index.claims(&owner, &names) {
        Ok(Some(owner))
    } else {
        Err(Failure::Restart("another resource's pass is still finding out whether it can have the object"))
    }
}
