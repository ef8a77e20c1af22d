//! Compares what a change source shows of each object with what its resource's last pass saw.
//!
//! A difference wakes the resource. A match counts as its poll, so one call confirms a whole fleet. Whatever a change source
//! leaves out is polled as if there were none.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::members::{Members, Sightings};
use crate::{
    api::Key,
    controller::{Engine, Priority, resume::Resumed},
};

/// An object as a watch or a list shows it.
pub struct Change {
    /// Its canonical name.
    pub name: String,
    /// As in `Assessment::digest`, unless the object was deleted.
    pub digest: Option<u128>,
    /// The name under which a resource may follow all that its object has made, those not known to it yet included.
    pub maker: Option<String>,
    /// Whether it was shown just for being there, rather than for a change.
    pub in_bulk: bool,
}

/// A digest in its two halves, which also take less room: what can drift, and the status.
type Halves = (u64, u64);

fn halves(digest: u128) -> Halves {
    ((digest >> u64::BITS) as u64, digest as u64)
}

/// The trackers of one config, by kind.
pub struct Trackers {
    pub(super) engine: Arc<Engine>,
    pub(super) config: Key,
    by_kind: Mutex<BTreeMap<&'static str, Arc<Tracker>>>,
    sightings: Sightings,
}

impl Trackers {
    pub fn new(engine: Arc<Engine>, config: Key) -> Arc<Self> {
        Arc::new(Self { engine, config, by_kind: Mutex::default(), sightings: Sightings::default() })
    }

    pub fn of(&self, resource: &Key) -> Arc<Tracker> {
        self.of_kind(resource.api.kind)
    }

    pub fn of_kind(&self, kind: &'static str) -> Arc<Tracker> {
        let new = || {
            let state = State { members: Members::new(self.sightings.clone()), ..State::default() }.into();
            Tracker { engine: self.engine.clone(), config: self.config.clone(), kind, state }.into()
        };
        self.by_kind.lock().entry(kind).or_insert_with(new).clone()
    }

    pub fn disconnect(&self) {
        self.by_kind.lock().values().for_each(|tracker| tracker.disconnect());
    }
}

#[derive(Default)]
struct State {
    /// By canonical name: the resources that stand for the object, each with what it last saw.
    expected: BTreeMap<Arc<str>, Vec<(Key, Option<Halves>)>>,
    names: BTreeMap<Key, Arc<str>>,
    members: Members,
    /// The change source, if it runs. Dropping the set ends it.
    task: JoinSet<()>,
}

/// The resources of one kind that use one config.
pub struct Tracker {
    engine: Arc<Engine>,
    config: Key,
    kind: &'static str,
    state: Mutex<State>,
}

impl Tracker {
    pub fn expect<F>(
        self: &Arc<Self>,
        key: &Key,
        name: &str,
        seen: Option<u128>,
        follow: Option<impl FnOnce(Listener) -> F>,
    ) where
        F: Future<Output = ()> + Send + 'static,
    {
        let mut state = self.state.lock();
        state.forget(key);
        state.add(key.clone(), name, seen);
        self.start(&mut state, follow);
    }

    /// Has a resource of another kind woken by changes to these objects, and to no others of this kind.
    pub fn expect_members<F>(self: &Arc<Self>, key: &Key, names: &[String], follow: Option<impl FnOnce(Listener) -> F>)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let mut state = self.state.lock();
        state.members.set(key, names);
        self.start(&mut state, follow.filter(|_| !names.is_empty()));
        state.end_if_idle();
    }

    fn start<F>(self: &Arc<Self>, state: &mut State, follow: Option<impl FnOnce(Listener) -> F>)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        if let Some(follow) = follow.filter(|_| state.task.is_empty()) {
            for Resumed { key, canonical, digest } in self.engine.resumptions.take(&self.config, self.kind) {
                if !state.names.contains_key(&key) {
                    state.add(key, &canonical, Some(digest));
                }
            }
            state.task.spawn(follow(Listener(Arc::downgrade(self))));
        }
    }

    /// Stops following a resource's object, and ends the change source if that was the last.
    pub fn forget(&self, key: &Key) {
        let mut state = self.state.lock();
        state.forget(key);
        state.end_if_idle();
    }

    /// Ends the change source, and has one resource start it again with the config's current connection.
    fn disconnect(&self) {
        let mut state = self.state.lock();
        state.task = JoinSet::new();
        self.prune(&mut state);
        state.resources().take(1).for_each(|key| self.engine.wake(key, Priority::Urgent));
    }

    fn judge(&self, key: &Key, change: &Change) {
        let mut state = self.state.lock();
        let mut resources = state.expected.get_mut(change.name.as_str()).into_iter().flatten();
        let Some((_, expected)) = resources.find(|(resource, _)| resource == key) else { return };
        let now = change.digest.map(halves);
        // Since a pass follows, the same news need not wake it again.
        match std::mem::replace(expected, now).zip(now) {
            Some((expected, now)) if expected == now => {
                if state.members.sightings.are_recent(key, self.engine.settings.poll) {
                    self.engine.confirm(key, &self.config);
                }
            }
            Some(((before, _), (declared, _))) if before == declared => self.engine.wake(key, Priority::Routine),
            // These may concern a whole fleet, as after a restore or an outage, and must not start a storm.
            Some(_) if change.in_bulk => self.engine.wake(key, Priority::Pressing),
            None if change.in_bulk => self.engine.wake(key, Priority::Routine),
            _ => self.engine.wake(key, Priority::Urgent),
        }
    }

    /// Forgets the resources that have gone, or left this shard or config.
    fn prune(&self, state: &mut State) {
        let is_ours =
            |key: &Key| self.engine.index.read(key, |it| it.in_shard && it.config.as_ref() == Some(&self.config));
        let gone: Vec<_> = state.resources().filter(|key| is_ours(key) != Some(true)).cloned().collect();
        for key in &gone {
            state.forget(key);
            state.members.set(key, &[]);
        }
    }
}

/// A change source's way back to its resources, which does not keep them alive.
#[derive(Clone)]
pub struct Listener(Weak<Tracker>);

impl Listener {
    /// Wakes or confirms the resources that stand for the object.
    pub fn report(&self, change: Change) {
        let Some(tracker) = self.0.upgrade() else { return };
        let concerned =
            tracker.state.lock().members.note(&change.name, change.maker.as_deref(), change.digest, change.in_bulk);
        concerned.iter().for_each(|(key, delay)| tracker.engine.wake_after(key, Priority::Routine, *delay));
        let resources = tracker.state.lock().expected.get(change.name.as_str()).cloned();
        let change = Arc::new(change);
        for (key, _) in resources.into_iter().flatten() {
            let (Self(weak), change) = (self.clone(), change.clone());
            tracker.engine.echoes.after_pass(&key.clone(), move |_| {
                weak.upgrade().inspect(|tracker| tracker.judge(&key, &change));
            });
        }
    }

    /// The canonical name of some object that is followed, and that existed when it was last seen.
    pub fn any_name(&self) -> Option<Arc<str>> {
        let tracker = self.0.upgrade()?;
        let state = tracker.state.lock();
        let mut seen = state.expected.iter().filter(|(_, resources)| resources.iter().any(|(_, it)| it.is_some()));
        seen.next().map(|(name, _)| name.clone())
    }

    /// Has the config's status written again.
    pub fn wake_config(&self) {
        self.0.upgrade().inspect(|tracker| tracker.engine.wake(&tracker.config, Priority::Urgent));
    }

    /// How many objects are worth following. With none, the change source is ended.
    pub fn tracked(&self) -> usize {
        let Some(tracker) = self.0.upgrade() else { return 0 };
        let mut state = tracker.state.lock();
        tracker.prune(&mut state);
        state.end_if_idle();
        state.expected.len() + state.members.count()
    }
}

impl State {
    fn resources(&self) -> impl Iterator<Item = &Key> {
        self.names.keys().chain(self.members.resources())
    }

    fn end_if_idle(&mut self) {
        if self.resources().next().is_none() {
            self.task = JoinSet::new();
        }
    }

    fn add(&mut self, key: Key, name: &str, seen: Option<u128>) {
        let name: Arc<str> = name.into();
        self.names.insert(key.clone(), name.clone());
        self.expected.entry(name).or_insert_with(|| Vec::with_capacity(1)).push((key, seen.map(halves)));
    }

    fn forget(&mut self, key: &Key) {
        let Some(name) = self.names.remove(key) else { return };
        let Some(resources) = self.expected.get_mut(&name) else { return };
        resources.retain(|(resource, _)| resource != key);
        if resources.is_empty() {
            self.expected.remove(&name);
        }
    }
}
