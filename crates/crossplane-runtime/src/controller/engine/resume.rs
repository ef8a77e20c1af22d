//! Carries a settled fleet over a restart, or a change of leader, without a pass for each resource.
//!
//! A status holds digests of the resource and of its external object. If the first still matches at start, the
//! resource is treated as if it had just had a pass that saw the second. Nothing is ever written on that ground.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use parking_lot::Mutex;

use super::watch::Summary;
use crate::{
    api::{Key, Metadata, ProviderApi, Record, annotations, conditions::SYNCED, digest},
    controller::{Engine, Priority, index::Entry},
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

#[derive(Default)]
pub struct Resumptions {
    /// By config and kind: the resumed resources that their connector has not yet taken over.
    groups: Mutex<BTreeMap<(Key, &'static str), Group>>,
    edited_configs: Mutex<BTreeSet<Key>>,
}

impl Resumptions {
    pub fn take(&self, config: &Key, kind: &'static str) -> Vec<Resumed> {
        self.groups.lock().remove(&(config.clone(), kind)).unwrap_or_default().resumed
    }

    pub(crate) fn take_if(&self, config: &Key, kind: &'static str, chosen: impl Fn(&Key) -> bool) -> Vec<Resumed> {
        let mut groups = self.groups.lock();
        let Some(group) = groups.get_mut(&(config.clone(), kind)) else { return Vec::new() };
        group.resumed.extract_if(.., |resumed| chosen(&resumed.key)).collect()
    }

    /// Resumes no further user of a config that was edited, since their marks say nothing of the config.
    pub(crate) fn forbid(&self, config: &Key) {
        self.edited_configs.lock().insert(config.clone());
    }
}

/// What a status must hold for a resource to be resumed. There is none if the pass read other Kubernetes objects,
/// since only another pass would show whether those have changed, or follow them again.
pub fn mark(engine: &Engine, key: &Key, metadata: &Metadata, digest: u128) -> Option<String> {
    let record = (!engine.dependencies.has_any(key)).then(|| Record::read(engine.provider, key, metadata))?;
    Some(format!("{}{digest:032x}", prefix(trigger(engine.provider, metadata, &record.unwrap_or_default()))))
}

/// How an object that was there before we led is taken up.
pub(crate) enum Start {
    Pass(Priority),
    Resume { resumed: Resumed, config: Key, poll: Duration },
}

impl Start {
    /// What was settled can wait its turn, or be resumed without one if its mark still holds.
    pub fn of(engine: &Engine, key: &Key, object: &Summary, entry: &Entry, may_resume: bool) -> Self {
        let Summary { metadata, status, .. } = object;
        let synced = status.conditions.get(SYNCED).filter(|it| it.observed_generation == Some(metadata.generation));
        let Some(synced) = synced.filter(|_| !metadata.is_deleting()) else { return Self::Pass(Priority::Urgent) };
        let resume = || {
            let mark = status.observed_digest.as_ref().filter(|_| may_resume && synced.holds())?;
            let digest = u128::from_str_radix(mark.strip_prefix(&prefix(entry.trigger))?, 16).ok()?;
            let canonical = Record::read(engine.provider, key, metadata)?.canonical;
            Some(Self::Resume {
                resumed: Resumed { key: key.clone(), canonical, digest },
                config: entry.config.clone()?,
                poll: metadata.poll_interval().unwrap_or(engine.settings.poll),
            })
        };
        resume().unwrap_or(Self::Pass(Priority::Routine))
    }

    pub fn take_up(self, engine: &Engine, key: &Key) {
        let (resumed, config, poll) = match self {
            Self::Pass(priority) => return engine.wake(key, priority),
            Self::Resume { resumed, config, poll } => (resumed, config, poll),
        };
        if engine.resumptions.edited_configs.lock().contains(&config) {
            return engine.wake(key, Priority::Pressing);
        }
        let mut groups = engine.resumptions.groups.lock();
        let group = groups.entry((config, key.api.kind)).or_default();
        // The first few have a pass at once, which opens the connection for the rest.
        if group.passes < engine.settings.max_reconcile_rate {
            group.passes += 1;
            return engine.wake(key, Priority::Urgent);
        }
        group.resumed.push(resumed);
        engine.queue.resume(key, engine.lane(key), poll);
    }
}

fn prefix(trigger: u64) -> String {
    format!("{trigger:016x}")
}

/// A digest of everything that users change, and of nothing that a routine pass does.
pub(crate) fn trigger(provider: &ProviderApi, metadata: &Metadata, record: &Record) -> u64 {
    let ours = |name: &str| name == provider.record_annotation || annotations::CREATE.contains(&name);
    let annotations: Vec<_> = metadata.annotations.iter().filter(|(name, _)| !ours(name)).collect();
    let edits = (&metadata.uid, metadata.generation, &metadata.labels, annotations, &metadata.finalizers);
    digest((edits, metadata.is_deleting(), record.id.is_null()))
}
