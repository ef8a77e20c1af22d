//! What is known of every watched object between passes, which is never its spec or status.
//!
//! It holds all shards' objects, so references and ownership work across shards. Another shard's resource has a whole
//! entry only if references can name its kind.

mod details;
mod entry;
mod member;
mod roster;

use std::{
    any::Any,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::entry::{Entry, Pairs, Profile};
use self::roster::Roster;
use crate::api::{ApiType, Key, Record, digest};

#[derive(Default)]
struct State {
    roster: Roster,
    /// The managed types that no reference can name.
    unreferenced: BTreeSet<&'static ApiType>,
    /// Claims that a running pass is about to record.
    reservations: BTreeMap<Arc<str>, Key>,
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
    /// An entry that is not kept whole has only its version, its config, its links and its dependencies.
    pub fn read<T>(&self, key: &Key, read: impl FnOnce(&Entry) -> T) -> Option<T> {
        Some(read(&self.state.lock().roster.get(key)?.entry()))
    }

    /// Visits the whole entries of one type, in the order of their names.
    pub fn each(&self, api: &'static ApiType, mut visit: impl FnMut(&Key, &Entry)) {
        let mut whole = Vec::new();
        let state = self.state.lock();
        whole.extend(state.roster.whole_of_type(api).map(|it| (it.key(), it)));
        whole.sort_by(|(a, _), (b, _)| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        whole.iter().for_each(|(key, member)| visit(key, &member.entry()));
    }

    /// Visits this shard's objects of one type, in any order. The entries lack their UIDs and their profiles.
    pub(crate) fn each_of_ours(&self, api: &'static ApiType, mut visit: impl FnMut(&Key, &Entry)) {
        for member in self.state.lock().roster.whole_of_type(api) {
            if let Some(details) = member.details().filter(|it| it.in_shard) {
                visit(&member.key(), &details.with_states(member.brief()));
            }
        }
    }

    /// Visits all shards' objects of one type, in any order, each with its version.
    pub(crate) fn each_key(&self, api: &'static ApiType, mut visit: impl FnMut(Key, u64)) {
        for member in self.state.lock().roster.of_type(api) {
            visit(member.key(), member.version);
        }
    }

    pub(crate) fn set_unreferenced(&self, types: BTreeSet<&'static ApiType>) {
        self.state.lock().unreferenced = types;
    }

    /// Stores or removes an entry, and returns the one that was there.
    pub(crate) fn replace(&self, key: &Key, new: Option<Entry>) -> Option<Entry> {
        let mut state = self.state.lock();
        let in_detail = new.as_ref().is_some_and(|new| new.in_shard) || !state.unreferenced.contains(key.api);
        state.roster.replace(key, new, in_detail)
    }

    pub(crate) fn scratch<T: Any + Clone>(&self, key: &Key) -> Option<T> {
        self.state.lock().roster.get(key)?.details()?.scratch.as_ref()?.downcast_ref().cloned()
    }

    pub(crate) fn set_scratch(&self, key: &Key, uid: &str, new: impl Any + Send) {
        if let Some(details) = self.state.lock().roster.details_mut(key).filter(|it| it.has_uid(uid)) {
            details.scratch = Some(Box::new(new));
        }
    }

    /// How many resources name `config`.
    pub fn users(&self, config: &Key) -> usize {
        self.state.lock().roster.users(config)
    }

    /// How many of those pass a test. This goes through the whole fleet.
    pub(crate) fn users_that(&self, config: &Key, passes: impl Fn(&Key) -> bool) -> usize {
        self.state.lock().roster.with_config(config).filter(|member| passes(&member.key())).count()
    }

    /// The resources whose spec still holds this value of an output of `target`.
    pub(crate) fn followers(&self, target: &Key, output: &str, value: &str) -> Vec<Key> {
        Vec::from_iter(self.state.lock().roster.with_link(digest(Record::link(target, output, value))))
    }

    /// The resources that name `key` in `dependsOn`.
    pub(crate) fn dependents(&self, key: &Key) -> BTreeSet<Key> {
        self.state.lock().roster.dependents(key)
    }

    /// Whether the resource's record claims any object.
    pub(crate) fn has_claim(&self, key: &Key) -> bool {
        self.state.lock().roster.get(key).is_some_and(|member| member.has_claim())
    }

    /// Whether the resource's record claims the object that has these names.
    pub(crate) fn claims(&self, key: &Key, names: &[Arc<str>]) -> bool {
        self.state.lock().roster.get(key).is_some_and(|member| names.iter().any(|name| member.claims(name)))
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
        self.roster.owner(names).or_else(|| names.iter().find_map(|name| self.reservations.get(name)).cloned())
    }
}
