//! Takes what Kubernetes reports into the index, and wakes whom it concerns.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use kube::core::SelectorExt;

use super::{
    feed::{Part, SpecSummary, StatusSummary, Summary, Update},
    resume::{Start, trigger},
    watch,
};
use crate::{
    api::{
        ApiType, CONFIG_MAP, Key, Metadata, Record, SECRET,
        conditions::{DEPENDENCIES_READY, READY, SYNCED, UP_TO_DATE},
        digest,
        resource::Managed,
    },
    controller::{
        Engine, Priority,
        index::{Entry, Profile},
    },
};

/// Gathers the arrival of many resources into one pass of their config.
const USER_COUNT_DELAY: Duration = Duration::from_millis(500);
/// No object can have this name, so a pass over it does only what is due after a config of the namespace has gone.
const NO_CONFIG: &str = "_";

impl Engine {
    /// Takes in a resource that the running pass has just read or written, so that its echo wakes nothing.
    #[doc(hidden)]
    pub fn saw(&self, key: &Key, resource: &Managed) {
        let summary = Summary {
            metadata: resource.metadata.clone(),
            spec: SpecSummary {
                provider_config_ref: resource.spec.provider_config_ref.clone(),
                for_provider: serde_json::from_str(resource.spec.for_provider.get()).unwrap_or_default(),
            },
            status: StatusSummary { conditions: resource.status.conditions.clone(), observed_digest: None },
        };
        let entry = self.entry(key, &summary);
        self.echoes.saw(key, entry.resource_version);
        if self.index.read(key, |known| known.resource_version < entry.resource_version) == Some(true) {
            self.store(key, Some(entry));
        }
    }

    /// Whether nobody has edited the resource since the version that the index has.
    pub(crate) fn is_unedited(&self, key: &Key, metadata: &Metadata) -> bool {
        let record = Record::read(self.provider, key, metadata).unwrap_or_default();
        self.index.read(key, |known| known.trigger) == Some(trigger(self.provider, metadata, &record))
    }

    /// Puts a resource into the index of an engine that only plans.
    pub(crate) fn take_in(&self, api: &'static ApiType, resource: &str) -> serde_json::Result<()> {
        let summary: Summary = serde_json::from_str(resource)?;
        let key = summary.metadata.key(api);
        self.index.replace(&key, Some(self.entry(&key, &summary)));
        Ok(())
    }

    pub(crate) async fn follow_objects(self: Arc<Self>, api: &'static ApiType) {
        let (mut unlisted, mut starts) = (BTreeMap::new(), Vec::new());
        let mut report = |update| match update {
            Update::Listing => self.index.each_key(api, |key, version| unlisted.extend([(key, version)])),
            Update::Listed(object) => {
                let key = object.metadata.key(api);
                let before = unlisted.remove(&key);
                // A pass may have written it since the listing began. Otherwise an older version is from a restore.
                let written = self.index.read(&key, |known| known.resource_version).filter(|now| Some(*now) != before);
                if written <= Some(object.metadata.version()) {
                    starts.extend(self.listed(&key, &object).map(|start| (key, start)));
                }
            }
            Update::Complete => {
                std::mem::take(&mut unlisted).keys().for_each(|key| self.gone(key));
                // Not sooner, or the polls of a large fleet would fall due before any change source could confirm them.
                std::mem::take(&mut starts).into_iter().for_each(|(key, start)| start.take_up(&self, &key));
            }
            Update::Changed(object) if self.is_standing_by() => drop(self.listed(&object.metadata.key(api), &object)),
            Update::Changed(object) => self.take_change(&object.metadata.key(api), &object),
            Update::Deleted(object) => self.gone(&object.metadata.key(api)),
        };
        watch::follow(&self, api, Part::Whole, &mut report).await;
    }

    pub(super) fn take_change(self: &Arc<Self>, key: &Key, object: &Summary) {
        let entry = self.entry(key, object);
        if self.index.read(key, |known| known.resource_version > entry.resource_version) != Some(true) {
            self.note_config(key, Some(&object.metadata));
            self.changed(key, Some(entry));
        }
    }

    pub(crate) async fn follow_usages(self: Arc<Self>, api: &'static ApiType) {
        let mut report = |update| {
            self.usages.update(api, &update);
            if let Update::Deleted(usage) = update {
                self.wake_user(api, &usage.metadata);
            }
        };
        watch::follow(&self, api, Part::Metadata, &mut report).await;
    }

    /// Has a resource that outlives its usage make a new one.
    fn wake_user(&self, usages: &ApiType, usage: &Metadata) {
        let Some(owner) = usage.controller() else { return };
        let api = self.managed.iter().find(|api| api.kind == owner.kind && api.namespaced == usages.namespaced);
        let user = api.map(|api| Key::new(api, &usage.namespace, &owner.name));
        if let Some(user) = user.filter(|user| self.index.read(user, |entry| entry.in_shard) == Some(true)) {
            self.wake(&user, Priority::Routine);
        }
    }

    /// Only metadata is sent, and nothing is kept of a Secret that we do not hold.
    pub(crate) async fn follow_secrets(self: Arc<Self>) {
        let mut report = |update: Update| {
            self.secret_versions.update(&update);
            let (secret, exists) = match &update {
                Update::Listing => return self.held_secrets.lock().clear(),
                Update::Complete => {
                    self.wake_readers_of_all(SECRET);
                    return self.check_resumed_secrets();
                }
                Update::Listed(secret) | Update::Changed(secret) => (&secret.metadata, true),
                Update::Deleted(secret) => (&secret.metadata, false),
            };
            let key = secret.key(SECRET);
            if exists && secret.has_finalizer(self.provider.secret_finalizer) {
                self.held_secrets.lock().insert(key.clone());
                if secret.is_deleting() {
                    // Its config may have gone unseen, and then no other pass would let go of it.
                    self.wake(&Key::new(self.provider.config, &secret.namespace, NO_CONFIG), Priority::Routine);
                }
            } else {
                self.held_secrets.lock().remove(&key);
            }
            if !matches!(update, Update::Listed(_)) {
                self.wake_readers(&key);
            }
        };
        watch::follow(&self, SECRET, Part::Metadata, &mut report).await;
    }

    /// Begins only once a pass reads a ConfigMap, so a provider whose resources read none needs no right to.
    pub(crate) async fn follow_config_maps(self: Arc<Self>) {
        self.config_map_read.notified().await;
        let mut report = |update: Update| match update {
            Update::Listing | Update::Listed(_) => {}
            Update::Complete => self.wake_readers_of_all(CONFIG_MAP),
            Update::Changed(it) | Update::Deleted(it) => self.wake_readers(&it.metadata.key(CONFIG_MAP)),
        };
        watch::follow(&self, CONFIG_MAP, Part::Metadata, &mut report).await;
    }

    /// Any object may have changed or gone while there was no watch, but few will have.
    fn wake_readers_of_all(&self, api: &'static ApiType) {
        self.dependencies.readers_of_all(api).iter().for_each(|reader| self.wake(reader, Priority::Routine));
    }

    /// Returns how to take up an object that is new to us, unless that must wait until we lead.
    fn listed(self: &Arc<Self>, key: &Key, object: &Summary) -> Option<Start> {
        self.note_config(key, Some(&object.metadata));
        let entry = self.entry(key, object);
        if !self.is_standing_by() && self.index.read(key, |_| ()).is_some() {
            self.changed(key, Some(entry));
            return None;
        }
        // An object that a later listing finds was made while nobody watched, and no pass of ours has settled it.
        let may_resume = self.is_standing_by() || !self.index.has_listed(&[key.api]);
        let start = self.concerns_us(key, &entry).then(|| Start::of(self, key, object, &entry, may_resume));
        self.store(key, Some(entry));
        match (&mut *self.standby.lock(), start) {
            (Some(starts), Some(start)) => drop(starts.insert(key.clone(), start)),
            (Some(starts), None) => drop(starts.remove(key)),
            (None, start) => return start,
        }
        None
    }

    /// Every shard follows every config, since its resources may use any of them.
    fn concerns_us(&self, key: &Key, entry: &Entry) -> bool {
        entry.in_shard || !self.managed.contains(&key.api)
    }

    pub(super) fn gone(self: &Arc<Self>, key: &Key) {
        self.note_config(key, None);
        if self.standby.lock().as_mut().map(|starts| starts.remove(key)).is_some() {
            self.store(key, None);
        } else {
            self.changed(key, None);
        }
    }

    fn changed(self: &Arc<Self>, key: &Key, entry: Option<Entry>) {
        let trigger = |entry: &Entry| self.concerns_us(key, entry).then_some(entry.trigger);
        let (new, version) = (entry.as_ref().and_then(trigger), entry.as_ref().map(|entry| entry.resource_version));
        let old = self.store(key, entry).as_ref().map(trigger);
        if old == Some(None) && new.is_some() {
            self.arrivals.note(key);
        }
        if old.flatten() != new {
            let (engine, changed) = (Arc::downgrade(self), key.clone());
            self.echoes.after_pass(key, move |seen| {
                if let Some(engine) = engine.upgrade().filter(|_| seen == 0 || version.is_none_or(|it| it > seen)) {
                    engine.wake(&changed, Priority::Urgent);
                }
            });
        }
    }

    /// Updates the index and wakes the others whom that concerns.
    fn store(&self, key: &Key, new: Option<Entry>) -> Option<Entry> {
        let old = self.index.replace(key, new.clone());
        let [old_config, new_config] = [&old, &new].map(|entry| entry.as_ref().and_then(|entry| entry.config.as_ref()));
        if old_config != new_config {
            for config in old_config.into_iter().chain(new_config) {
                self.wake_after(config, Priority::Urgent, USER_COUNT_DELAY);
            }
        }
        let is_same = old.as_ref().zip(new.as_ref()).is_some_and(|(a, b)| a.resource_version == b.resource_version);
        // Of an entry that was not kept whole, there is no telling what has changed.
        let old_profile = old.as_ref().map(|entry| Some(&entry.profile).filter(|_| !entry.uid.is_empty()));
        if !is_same && old_profile != new.as_ref().map(|entry| Some(&entry.profile)) {
            self.wake_readers(key);
            // Followers are no readers, since that would cost each of them a pass at every restart.
            let is_outdated =
                |&(name, value): &(&str, &str)| new.as_ref().and_then(|it| it.profile.exports.get(name)) != Some(value);
            for (name, value) in old.iter().flat_map(|old| old.profile.exports.iter()).filter(is_outdated) {
                self.wake_all(&self.index.followers(key, name, value));
            }
        } else if !is_same && new.as_ref().is_some_and(|new| new.ready) {
            // Of its dependents, only those that wait for it have read it.
            let dependents = self.index.dependents(key);
            if !dependents.is_empty() {
                let readers = self.dependencies.readers(key).into_iter();
                self.wake_all(&Vec::from_iter(readers.filter(|reader| dependents.contains(reader))));
            }
        }
        old
    }

    fn wake_readers(&self, key: &Key) {
        self.wake_all(&self.dependencies.readers(key));
    }

    fn wake_all(&self, readers: &[Key]) {
        // A whole fleet may share one Secret or select among one kind, and must not start a storm.
        let is_crowd = readers.len() > self.settings.max_reconcile_rate as usize;
        let priority = if is_crowd { Priority::Pressing } else { Priority::Urgent };
        readers.iter().for_each(|reader| self.wake(reader, priority));
    }

    fn entry(&self, key: &Key, Summary { metadata, spec, status }: &Summary) -> Entry {
        let record = Record::read(self.provider, key, metadata).unwrap_or_default();
        let managed = self.managed.contains(&key.api);
        Entry {
            uid: metadata.uid.as_str().into(),
            resource_version: metadata.version(),
            trigger: trigger(self.provider, metadata, &record),
            in_shard: self.settings.shard.matches(&metadata.labels),
            config: spec.provider_config_ref.key(self.provider, key).ok().filter(|_| managed),
            ready: status.conditions.holds(READY),
            synced: status.conditions.holds(SYNCED),
            drifted: status.conditions.get(UP_TO_DATE).is_some_and(|it| !it.holds())
                && status.conditions.get(DEPENDENCIES_READY).is_none(),
            created: metadata.creation_timestamp,
            links: record.links.iter().map(digest).collect(),
            profile: Profile {
                labels: (&metadata.labels).into(),
                controller_uid: metadata.controller().map(|owner| owner.uid.as_str().into()),
                exports: (&record.exports).into(),
                claims: record.claims(key.api),
                depends_on: spec.for_provider.keys(key),
            },
        }
    }
}
