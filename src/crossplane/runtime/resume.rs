//! Carries a settled fleet over a restart without a pass for each resource.
//!
//! A status holds digests of the resource and of its external object. If the first still matches at start, the
//! resource is treated as if it had just had a pass that saw the second. Nothing is ever written on that ground.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::{Engine, intake::trigger, watch::Summary};
use crate::crossplane::{
    conditions::SYNCED,
    managed::Record,
    object::{Key, Metadata},
};

pub struct Resumed {
    pub key: Key,
    pub canonical: String,
    pub digest: u128,
}

#[derive(Default)]
struct Group {
    passes: u32,
    resumed: Vec<Resumed>,
}

/// By config and kind: the resumed resources that their connector has not yet taken over.
#[derive(Default)]
pub struct Resumptions(Mutex<BTreeMap<(Key, &'static str), Group>>);

impl Resumptions {
    pub fn take(&self, config: &Key, kind: &'static str) -> Vec<Resumed> {
        self.0.lock().remove(&(config.clone(), kind)).unwrap_or_default().resumed
    }
}

/// What a status must hold for a resource to be resumed. There is none if the pass read other Kubernetes objects,
/// since only another pass would show whether those have changed, or follow them again.
pub fn mark(engine: &Engine, key: &Key, metadata: &Metadata, digest: u128) -> Option<String> {
    (!engine.dependencies.has_any(key)).then(|| format!("{}{digest:032x}", prefix(engine, key, metadata)))
}

pub(super) enum Start {
    Resumed,
    /// One of the few that have a pass at once, which opens the connection for the rest.
    Leading,
}

/// How a resource that the first listing shows is taken up, if its mark still holds.
pub(super) fn start(
    engine: &Engine,
    key: &Key,
    config: &Key,
    Summary { metadata, status, .. }: &Summary,
) -> Option<Start> {
    let mark = status.observed_digest.as_ref().filter(|_| status.conditions.holds(SYNCED))?;
    let digest = u128::from_str_radix(mark.strip_prefix(&prefix(engine, key, metadata))?, 16).ok()?;
    let canonical = Record::read(engine.provider, key, metadata)?.canonical;

    let mut groups = engine.resumptions.0.lock();
    let group = groups.entry((config.clone(), key.api.kind)).or_default();
    if group.passes < engine.settings.max_reconcile_rate {
        group.passes += 1;
        return Some(Start::Leading);
    }
    group.resumed.push(Resumed { key: key.clone(), canonical, digest });
    engine.queue.resume(key, engine.lane(key), metadata.poll_interval().unwrap_or(engine.settings.poll));
    Some(Start::Resumed)
}

fn prefix(engine: &Engine, key: &Key, metadata: &Metadata) -> String {
    let record = Record::read(engine.provider, key, metadata).unwrap_or_default();
    format!("{:016x}", trigger(engine.provider, metadata, &record))
}
