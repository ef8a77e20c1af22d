//! Which external object a resource stands for: whether that has changed, and whether it is another's.

use std::fmt::Display;

use jiff::Timestamp;
use serde::Deserialize;

use super::{Subject, annotations, record::Record};
use crate::crossplane::{
    Failure, Result, clock,
    events::Event,
    kind::{Connector, Context, Kind},
    object::Key,
};

/// Points the subject's record at `id`, and takes that object unless the resource only observes.
/// Returns the warning to give if an earlier object is being left behind.
pub fn adopt<C: Connector, K: Kind<C>>(
    subject: &mut Subject,
    config: &Key,
    connection: &C::Connection,
    id: &K::Id,
) -> Result<Option<Event>> {
    let (server, canonical) = (C::server(connection), K::canonical(connection, id));
    let before = std::mem::take(&mut subject.record);
    let names_it = |recorded: &serde_json::Value| {
        K::Id::deserialize(recorded).is_ok_and(|recorded| K::canonical(connection, &recorded) == canonical)
    };
    let same_server = is_same_server(&before, &server, config);
    let mut left = None;
    let mut record = match K::Id::deserialize(&before.id) {
        Err(_) => Record { owns_hidden: was_created_without_record(subject), ..Record::default() },
        Ok(_) if same_server && names_it(&before.id) => before,
        Ok(old) => {
            let (owned, moves) = (before.owned_since.is_some(), K::DEFINITION.moves && subject.policies.delete);
            let mut superseded = if same_server { before.superseded.clone() } else { Vec::new() };
            let mut superseded_adopted = before.superseded_adopted.clone();
            if owned && moves && same_server {
                superseded.push(before.id.clone());
                superseded_adopted.extend((!before.owns_hidden).then(|| before.id.clone()));
            } else if owned {
                left = Some(left_behind(&old, &before));
            }
            // A move that is taken back, such as a typo, leaves our own object ours.
            let owns_hidden = superseded.iter().any(|old| names_it(old) && !superseded_adopted.contains(old));
            superseded.retain(|old| !names_it(old));
            // Others go on resolving to the old object until the new one exists.
            let Record { exports, external_name, .. } = before;
            Record { superseded, superseded_adopted, owns_hidden, exports, external_name, ..Record::default() }
        }
    };
    record.superseded.retain(|_| subject.policies.delete);
    record.superseded_adopted.retain(|old| record.superseded.contains(old));
    record.resource = subject.key.to_string();
    record.config = config.to_string();
    record.id = serde_json::to_value(id).map_err(Failure::new)?;
    record.owned_since = subject.policies.writes().then(|| record.owned_since.unwrap_or_else(clock::now));
    (record.server, record.canonical) = (server, canonical);
    subject.record = record;

    if subject.policies.writes()
        && let Some(owner) = rival(subject, &subject.record.canonical)
    {
        return Err(Failure::new(format!(
            "{id} already belongs to {owner} ({}); delete one of the two resources, or let this one only Observe",
            owner.api.group
        )));
    }
    Ok(left)
}

/// Whether a resource that is being deleted was pointed away from its recorded object with no pass in between.
/// That object is then no longer its to delete, and the one that it names now never became so.
pub async fn points_elsewhere<C: Connector, K: Kind<C>>(
    cx: &Context<'_, C>,
    config: &Key,
    record: &Record,
    recorded: &K::Id,
) -> bool {
    let is_another = |named| K::canonical(cx.connection, &named) != K::canonical(cx.connection, recorded);
    !is_same_server(record, &C::server(cx.connection), config)
        || !K::DEFINITION.moves && K::identify(cx).await.is_ok_and(is_another)
}

pub fn left_behind(old: &impl Display, record: &Record) -> Event {
    Event::warning(
        "LeftExternalResource",
        format!("This resource now names another object; {old} is left on {}", record.server),
    )
}

/// Whether a provider that keeps no record created the object, and so sent all that is hidden in it.
/// A copied manifest carries the original's annotation, which is older than the copy.
fn was_created_without_record(subject: &Subject) -> bool {
    let created = subject.annotation(annotations::CREATE_SUCCEEDED).and_then(|time| time.parse::<Timestamp>().ok());
    created.is_some_and(|created| created >= subject.resource.metadata.creation_timestamp)
}

/// An edited address is the same server under a new name. Another config with another address is not.
fn is_same_server(record: &Record, server: &str, config: &Key) -> bool {
    record.server == server || record.config == config.to_string()
}

/// The other resource that owns an object. If there is none, the object is the subject's until its pass ends.
pub fn rival(subject: &Subject, canonical: &str) -> Option<Key> {
    let Subject { engine, key, record, .. } = subject;
    let owner = engine.index.reserve(key, &record.claim_names(key.api, canonical)).err()?;
    engine.dependencies.add(key, owner.clone());
    Some(owner)
}
