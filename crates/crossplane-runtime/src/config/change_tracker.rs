//! Compares what a change source shows of each object with what its resource's last pass saw.
//!
//! A difference wakes the resource. A match counts as its poll, so one call confirms a whole fleet. Whatever a change source
//! leaves out is polled as if there were none.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::{
    Change, Listener, Whole,
    expectations::{Expectations, halves},
    members::{Members, Sightings},
};
use crate::{
    api::Key,
    controller::{Engine, Priority, Room, Snapshot, resume::Resumed},
};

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
            Tracker { engine: self.engine.clone(), config: self.config.clone(), kind, state, room: Arc::default() }
                .into()
        };
        self.by_kind.lock().entry(kind).or_insert_with(new).clone()
    }

    pub fn disconnect(&self) {
        self.by_kind.lock().values().for_each(|tracker| tracker.disconnect());
    }
}

#[derive(Default)]
pub(super) struct State {
    pub expected: Expectations,
    pub members: Members,
    /// The resources whose status is out of date, and for whose object there was no room.
    pub behind: BTreeSet<Key>,
    /// The change source, if it runs. Dropping the set ends it.
    task: JoinSet<()>,
}

/// The resources of one kind that use one config.
pub struct Tracker {
    pub(super) engine: Arc<Engine>,
    pub(super) config: Key,
    pub(super) kind: &'static str,
    pub(super) state: Mutex<State>,
    pub(super) room: Arc<Room>,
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
        state.expected.set(key, name, seen);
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
        let Some(follow) = follow else { return };
        for Resumed { key, canonical, digest } in self.engine.resumptions.take(&self.config, self.kind) {
            // A source that an early pass has started is ended, so that the next one shows these objects again.
            state.task = JoinSet::new();
            if state.expected.of_resource(&key).is_none() {
                state.expected.set(&key, &canonical, Some(digest));
            }
        }
        if state.task.is_empty() {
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
        self.give_up(&mut state);
        state.resources().take(1).for_each(|key| self.engine.wake(key, Priority::Urgent));
    }

    /// Leaves the resources that are behind to routine passes.
    pub(super) fn give_up(&self, state: &mut State) {
        std::mem::take(&mut state.behind).iter().for_each(|key| self.engine.wake(key, Priority::Routine));
    }

    pub(super) fn judge(&self, key: &Key, change: &Change) {
        let state = &mut *self.state.lock();
        let Some(expected) = state.expected.of_resource(key).filter(|it| *it.name == *change.name) else { return };
        let (now, version) = (change.digest.map(halves), change.whole.as_ref().map_or(0, |whole| whole.version));
        let is_late = version < std::mem::replace(&mut expected.version, version);
        let whole = change.whole.as_ref().filter(|_| !is_late);
        let was_behind = state.behind.remove(key);
        // Since a pass follows, the same news need not wake it again.
        match std::mem::replace(&mut expected.seen, now).zip(now) {
            Some((expected, now)) if expected == now && !was_behind => {
                if state.members.sightings.are_recent(key, self.engine.settings.poll) {
                    self.engine.confirm(key, &self.config);
                }
            }
            Some(((before, _), (declared, _))) if before == declared => self.pass_on_status(state, key, whole),
            // These may concern a whole fleet, as after a restore or an outage, and must not start a storm.
            Some(_) if change.in_bulk => self.engine.wake(key, Priority::Pressing),
            None if change.in_bulk => self.engine.wake(key, Priority::Routine),
            _ => self.engine.wake(key, Priority::Urgent),
        }
    }

    fn pass_on_status(&self, state: &mut State, key: &Key, whole: Option<&Whole>) {
        let Some(Whole { object, version }) = whole.filter(|_| self.engine.is_at_rest(key, &self.config)) else {
            return self.engine.wake(key, Priority::Routine);
        };
        match Snapshot::hold(object, *version, &self.room) {
            Some(snapshot) => self.engine.queue.report(key, snapshot),
            None => {
                state.behind.insert(key.clone());
                self.engine.confirm(key, &self.config);
            }
        }
    }

    /// Forgets the resources that have gone, or left this shard or config.
    pub(super) fn prune(&self, state: &mut State) {
        let is_ours =
            |key: &Key| self.engine.index.read(key, |it| it.in_shard && it.config.as_ref() == Some(&self.config));
        let gone: Vec<_> = state.resources().filter(|key| is_ours(key) != Some(true)).cloned().collect();
        for key in &gone {
            state.forget(key);
            state.members.set(key, &[]);
        }
    }
}

impl State {
    fn resources(&self) -> impl Iterator<Item = &Key> {
        self.expected.iter().map(|it| &it.key).chain(self.members.resources())
    }

    pub fn end_if_idle(&mut self) {
        if self.resources().next().is_none() {
            self.task = JoinSet::new();
        }
    }

    fn forget(&mut self, key: &Key) {
        self.expected.remove(key);
        self.behind.remove(key);
    }
}
