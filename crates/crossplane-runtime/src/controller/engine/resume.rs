//! Carries a settled fleet over a restart, or a change of leader, without a pass for each resource.
//!
//! A status holds digests of the resource, its Secrets and its external object. If the first two still match at start,
//! the resource is treated as if it had just had a pass that saw the third. Nothing is ever written on that ground.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use parking_lot::Mutex;

use super::{
    feed::Summary,
    mark::Mark,
    secret_versions::{self, SecretsRead},
};
use crate::{
    api::{Expiry, Key, Metadata, ProviderApi, Record, SECRET, annotations, clock, conditions::SYNCED, digest},
    controller::{Engine, Priority, Secrets, index::Entry},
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

/// What a status must hold for a resource to be resumed, if its pass read no other Kubernetes object.
pub fn mark(engine: &Engine, key: &Key, metadata: &Metadata, digest: u128) -> Option<String> {
    (!engine.dependencies.has_any(key)).then(|| bare_mark(engine, key, metadata, digest).to_string())
}

/// The same for a pass that may have read Secrets. There is none if it read other objects, since only another pass
/// would show whether those have changed, or follow them again.
pub(crate) async fn mark_with(
    engine: &Engine,
    (key, metadata): (&Key, &Metadata),
    secrets: &Secrets,
    (digest, expiry): (u128, Option<Expiry>),
) -> Option<String> {
    let mut versions = Vec::new();
    for object in engine.dependencies.read_by(key) {
        // This makes a call only for a Secret that the pass has written.
        let secret = secrets.get(Some(&object).filter(|object| object.api == SECRET)?).await.ok()?;
        versions.push((object, secret.map(|secret| secret_versions::version(&secret.metadata))));
    }
    let secrets = (!versions.is_empty()).then(|| SecretsRead::new(versions));
    Some(Mark { secrets, expiry, ..bare_mark(engine, key, metadata, digest) }.to_string())
}

fn bare_mark(engine: &Engine, key: &Key, metadata: &Metadata, object: u128) -> Mark {
    let record = Record::read(engine.provider, key, metadata).unwrap_or_default();
    Mark { trigger: trigger(engine.provider, metadata, &record), object, secrets: None, expiry: None }
}

/// How an object that was there before we led is taken up.
pub(crate) enum Start {
    Pass(Priority),
    Resume(Box<Resumption>),
}

pub(crate) struct Resumption {
    canonical: String,
    digest: u128,
    poll: Duration,
    /// Few resources have either, and a whole fleet is held until it is listed.
    rest: Option<Box<(Option<SecretsRead>, Option<Expiry>)>>,
}

impl Start {
    /// What was settled can wait its turn, or be resumed without one if its mark still holds.
    pub fn of(engine: &Engine, key: &Key, object: &Summary, entry: &Entry, may_resume: bool) -> Self {
        if Self::is_due(object) {
            return Self::Pass(Priority::Urgent);
        }
        let Summary { metadata, status, .. } = object;
        let resume = || {
            let mark = status.observed_digest.as_ref().filter(|_| may_resume && entry.synced)?;
            let Mark { object, secrets, expiry, .. } = Mark::parse(mark).filter(|it| it.trigger == entry.trigger)?;
            // Only a pass acts on an expiry, and the next one may be a whole interval away.
            let horizon = clock::now().checked_add(engine.settings.horizon()).ok()?;
            expiry.as_ref().is_none_or(|expiry| expiry.warn_from > horizon).then_some(())?;
            // The provider may have been allowed to read those before.
            let is_confined = key.api.namespaced && !engine.settings.cross_namespace_secrets;
            let mut read = secrets.iter().flat_map(|read| &read.keys);
            read.all(|secret| !is_confined || secret.namespace == key.namespace).then_some(())?;
            Some(Self::Resume(Box::new(Resumption {
                canonical: Record::read(engine.provider, key, metadata)?.canonical,
                digest: object,
                poll: metadata.poll_interval().unwrap_or(engine.settings.poll),
                rest: (secrets.is_some() || expiry.is_some()).then(|| Box::new((secrets, expiry))),
            })))
        };
        resume().unwrap_or(Self::Pass(Priority::Routine))
    }

    /// Whether the resource was edited or deleted since its last pass.
    pub fn is_due(Summary { metadata, status, .. }: &Summary) -> bool {
        let observed = status.conditions.get(SYNCED).and_then(|synced| synced.observed_generation);
        observed != Some(metadata.generation) || metadata.is_deleting()
    }

    pub fn take_up(self, engine: &Engine, key: &Key) {
        let Resumption { canonical, digest, poll, rest } = match self {
            Self::Pass(priority) => return engine.wake(key, priority),
            Self::Resume(resumption) => *resumption,
        };
        let Some(config) = engine.index.read(key, |entry| entry.config.clone()).flatten() else {
            return engine.wake(key, Priority::Routine);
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
        group.resumed.push(Resumed { key: key.clone(), canonical, digest });
        engine.queue.resume(key, engine.lane(key), poll);
        if let Some((secrets, expiry)) = rest.map(|rest| *rest) {
            engine.metrics.set_expiry(key, expiry.as_ref());
            secrets.into_iter().for_each(|read| engine.resume_secrets(key, read));
        }
    }
}

/// A digest of everything that users change, and of nothing that a routine pass does.
pub(crate) fn trigger(provider: &ProviderApi, metadata: &Metadata, record: &Record) -> u64 {
    let ours = |name: &str| name == provider.record_annotation || annotations::CREATE.contains(&name);
    let annotations: Vec<_> = metadata.annotations.iter().filter(|(name, _)| !ours(name)).collect();
    let edits = (&metadata.uid, metadata.generation, &metadata.labels, annotations, &metadata.finalizers);
    digest((edits, metadata.is_deleting(), record.id.is_null()))
}
