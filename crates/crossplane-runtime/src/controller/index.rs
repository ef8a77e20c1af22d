//! What is known of every watched object between passes: about a kilobyte each, and never its spec or status.
//!
//! It holds all shards' objects, so references and ownership work across shards.

use std::{
    any::Any,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::api::{ApiType, Claim, Key, Record, digest};

/// A few strings by name, in far less room than a map takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pairs(Box<[(Box<str>, Box<str>)]>);

impl Pairs {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }
}

impl From<&BTreeMap<String, String>> for Pairs {
    fn from(map: &BTreeMap<String, String>) -> Self {
        Self(map.iter().map(|(key, value)| (key.as_str().into(), value.as_str().into())).collect())
    }
}

/// What other resources can learn of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub labels: Pairs,
    pub controller_uid: Option<Box<str>>,
    /// Empty until the external object exists.
    pub exports: Pairs,
    pub claims: Vec<Claim>,
    pub depends_on: Box<[Key]>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub uid: Box<str>,
    pub resource_version: u64,
    /// A digest of everything that users change, and nothing that a pass does.
    pub trigger: u64,
    pub in_shard: bool,
    /// The config that a managed resource names.
    pub config: Option<Key>,
    pub ready: bool,
    pub synced: bool,
    /// Whether the object differs from the manifest, and the provider may not repair that.
    pub drifted: bool,
    pub created: Timestamp,
    pub profile: Profile,
    /// A digest of each of its record's links.
    pub links: Box<[u64]>,
}

/// What an object's controller leaves for its next pass.
type Scratch = Box<dyn Any + Send>;

#[derive(Default)]
struct State {
    entries: BTreeMap<Key, (Entry, Option<Scratch>)>,
    /// Who holds each object, the oldest first.
    claims: BTreeMap<Arc<str>, Vec<(Timestamp, Key)>>,
    /// Claims that a running pass is about to record.
    reservations: BTreeMap<Arc<str>, Key>,
    users: BTreeMap<Key, usize>,
    /// How many entries have each link, which spares a search for the many outputs that nobody follows.
    linked: BTreeMap<u64, usize>,
    /// By dependency: the resources that name it in `dependsOn`.
    dependents: BTreeMap<Key, BTreeSet<Key>>,
    listed: BTreeSet<&'static ApiType>,
    /// The most objects that one attempt has seen of each listing that is under way.
    progress: BTreeMap<&'static ApiType, u64>,
}

#[derive(Default)]
pub struct Index {
    state: Mutex<State>,
    /// A `watch` would wake its waiters in random order, and a simulated run could then not be repeated.
    newly_listed: Notify,
}

impl Index {
    pub fn read<T>(&self, key: &Key, read: impl FnOnce(&Entry) -> T) -> Option<T> {
        self.state.lock().entries.get(key).map(|(entry, _)| read(entry))
    }

    /// Visits the objects of one type, in the order of their names.
    pub fn each(&self, api: &'static ApiType, mut visit: impl FnMut(&Key, &Entry)) {
        let state = self.state.lock();
        let entries = state.entries.range(Key::any(api)..).take_while(|(key, _)| key.api == api);
        entries.for_each(|(key, (entry, _))| visit(key, entry));
    }

    /// Stores or removes an entry, and returns the one that was there.
    pub(crate) fn replace(&self, key: &Key, new: Option<Entry>) -> Option<Entry> {
        let mut state = self.state.lock();
        let (old, memory) = state.entries.remove(key).unzip();
        if let Some(old) = &old {
            state.account(key, old, false);
        }
        if let Some(new) = new {
            state.account(key, &new, true);
            let memory = memory.filter(|_| old.as_ref().is_some_and(|old| old.uid == new.uid));
            state.entries.insert(key.clone(), (new, memory.flatten()));
        }
        old
    }

    pub(crate) fn scratch<T: Any + Clone>(&self, key: &Key) -> Option<T> {
        self.state.lock().entries.get(key)?.1.as_ref()?.downcast_ref().cloned()
    }

    pub(crate) fn set_scratch(&self, key: &Key, uid: &str, new: impl Any + Send) {
        if let Some((_, memory)) = self.state.lock().entries.get_mut(key).filter(|(entry, _)| *entry.uid == *uid) {
            *memory = Some(Box::new(new));
        }
    }

    /// How many resources name `config`.
    pub fn users(&self, config: &Key) -> usize {
        self.state.lock().users.get(config).copied().unwrap_or_default()
    }

    /// The resources whose spec still holds this value of an output of `target`.
    pub(crate) fn followers(&self, target: &Key, output: &str, value: &str) -> Vec<Key> {
        let (state, link) = (self.state.lock(), digest(Record::link(target, output, value)));
        let count = state.linked.get(&link).copied().unwrap_or_default();
        let followers = state.entries.iter().filter(|(_, (entry, _))| entry.links.contains(&link));
        followers.take(count).map(|(key, _)| key.clone()).collect()
    }

    /// The resources that name `key` in `dependsOn`.
    pub(crate) fn dependents(&self, key: &Key) -> BTreeSet<Key> {
        self.state.lock().dependents.get(key).cloned().unwrap_or_default()
    }

    /// The owner of the object that has these names.
    pub fn owner(&self, names: &[Arc<str>]) -> Option<Key> {
        self.state.lock().owner(names)
    }

    /// Makes `key` the owner of an object until its pass ends, or names the resource that already is.
    pub fn reserve(&self, key: &Key, names: &[Arc<str>]) -> Result<(), Key> {
        let mut state = self.state.lock();
        match state.owner(names) {
            Some(owner) if owner != *key => Err(owner),
            _ => {
                state.reservations.extend(names.iter().map(|name| (name.clone(), key.clone())));
                Ok(())
            }
        }
    }

    pub(crate) fn end_reservations(&self, key: &Key) {
        self.state.lock().reservations.retain(|_, holder| holder != key);
    }

    pub(crate) fn note_progress(&self, api: &'static ApiType, objects: u64) {
        let mut state = self.state.lock();
        let furthest = state.progress.entry(api).or_default();
        *furthest = objects.max(*furthest);
    }

    /// Changes while a listing of these types gets further, and not when one fails and starts again.
    pub fn progress(&self, types: &[&'static ApiType]) -> u64 {
        let state = self.state.lock();
        types.iter().filter_map(|api| state.progress.get(api)).sum()
    }

    pub(crate) fn mark_listed(&self, api: &'static ApiType) {
        let mut state = self.state.lock();
        state.progress.remove(api);
        if state.listed.insert(api) {
            self.newly_listed.notify_waiters();
        }
    }

    pub(crate) fn mark_unlisted(&self, api: &'static ApiType) {
        self.state.lock().listed.remove(api);
    }

    /// Whether every object of these types has been seen. Until then, "nobody else has it" cannot be said.
    pub fn has_listed(&self, types: &[&'static ApiType]) -> bool {
        let state = self.state.lock();
        types.iter().all(|api| state.listed.contains(api))
    }

    pub async fn until_listed(&self, types: &[&'static ApiType]) {
        loop {
            let another = self.newly_listed.notified();
            if self.has_listed(types) {
                return;
            }
            another.await;
        }
    }
}

impl State {
    fn owner(&self, names: &[Arc<str>]) -> Option<Key> {
        let oldest = |name: &Arc<str>| self.claims.get(name)?.first();
        let recorded = names.iter().filter_map(oldest).min().map(|(_, key)| key);
        recorded.or_else(|| names.iter().find_map(|name| self.reservations.get(name))).cloned()
    }

    fn account(&mut self, key: &Key, entry: &Entry, present: bool) {
        for claim in &entry.profile.claims {
            let holders = self.claims.entry(claim.object.clone()).or_insert_with(|| Vec::with_capacity(1));
            holders.retain(|(_, holder)| holder != key);
            holders.extend(present.then(|| (claim.since, key.clone())));
            holders.sort();
            if holders.is_empty() {
                self.claims.remove(&claim.object);
            }
        }
        for dependency in &entry.profile.depends_on {
            let dependents = self.dependents.entry(dependency.clone()).or_default();
            dependents.remove(key);
            dependents.extend(present.then(|| key.clone()));
            if dependents.is_empty() {
                self.dependents.remove(dependency);
            }
        }
        entry.config.iter().for_each(|config| tally(&mut self.users, config, present));
        entry.links.iter().for_each(|link| tally(&mut self.linked, link, present));
    }
}

fn tally<T: Ord + Clone>(counts: &mut BTreeMap<T, usize>, counted: &T, present: bool) {
    match counts.get(counted).copied().unwrap_or_default().saturating_add_signed(if present { 1 } else { -1 }) {
        0 => counts.remove(counted),
        count => counts.insert(counted.clone(), count),
    };
}
