//! Compares what a feed shows of each object with what its resource's last pass saw.
//!
//! A difference wakes the resource. A match counts as its poll, so one call confirms a whole fleet. Whatever a feed
//! leaves out is polled as if there were none.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::{
    Connection, Sighting,
    feeds::{Event, Feed},
};
use crate::crossplane::{
    object::Key,
    runtime::{Engine, Priority, resume::Resumed},
};

#[derive(Default)]
struct State {
    /// By canonical name: the resources that stand for the object, each with what it last saw.
    expected: BTreeMap<Arc<str>, Vec<(Key, Option<Sighting>)>>,
    names: BTreeMap<Key, Arc<str>>,
    /// The feed, if it runs. Dropping the set ends it.
    task: JoinSet<()>,
}

/// The resources of one kind that use one config.
pub struct Sightings {
    engine: Arc<Engine>,
    config: Key,
    feed: &'static Feed,
    state: Mutex<State>,
}

impl Sightings {
    pub fn new(engine: Arc<Engine>, config: Key, feed: &'static Feed) -> Arc<Self> {
        Arc::new(Self { engine, config, feed, state: Mutex::default() })
    }

    pub fn concerns(&self, resource: &Key) -> bool {
        resource.api.kind == self.feed.kind
    }

    pub fn expect(self: &Arc<Self>, connection: &Connection, key: &Key, name: &str, seen: Option<Sighting>) {
        let mut state = self.state.lock();
        state.forget(key);
        state.add(key.clone(), name, seen);
        if state.task.is_empty() && !connection.is_superseded() {
            for Resumed { key, canonical, digest } in self.engine.resumptions.take(&self.config, self.feed.kind) {
                if !state.names.contains_key(&key) {
                    state.add(key, &canonical, Some(digest.into()));
                }
            }
            let listener = Listener(Arc::downgrade(self));
            state.task.spawn(self.feed.run(connection.session.clone(), listener, self.engine.settings.poll));
        }
    }

    /// Stops following a resource's object, and ends the feed if that was the last.
    pub fn forget(&self, key: &Key) {
        let mut state = self.state.lock();
        state.forget(key);
        if state.expected.is_empty() {
            state.task = JoinSet::new();
        }
    }

    /// Ends the feed, and has one resource start it again with the config's current connection.
    pub fn disconnect(&self) {
        let mut state = self.state.lock();
        state.task = JoinSet::new();
        self.prune(&mut state);
        state.names.keys().take(1).for_each(|key| self.engine.wake(key, Priority::Urgent));
    }

    fn judge(&self, key: &Key, event: &Event) {
        let mut state = self.state.lock();
        let mut resources = state.expected.get_mut(event.name.as_str()).into_iter().flatten();
        let Some((_, expected)) = resources.find(|(resource, _)| resource == key) else { return };
        // Since a pass follows, the same news need not wake it again.
        match std::mem::replace(expected, event.sighting).zip(event.sighting) {
            Some((expected, now)) if expected == now => self.engine.confirm(key, &self.config),
            Some((expected, now)) if expected.declared == now.declared => self.engine.wake(key, Priority::Routine),
            // These may concern a whole fleet, as after a restore or an outage, and must not start a storm.
            Some(_) if event.in_bulk => self.engine.wake(key, Priority::Pressing),
            None if event.in_bulk => self.engine.wake(key, Priority::Routine),
            _ => self.engine.wake(key, Priority::Urgent),
        }
    }

    /// Forgets the resources that have gone, or left this shard or config.
    fn prune(&self, state: &mut State) {
        let is_ours =
            |key: &Key| self.engine.index.read(key, |it| it.in_shard && it.config.as_ref() == Some(&self.config));
        let gone: Vec<_> = state.names.keys().filter(|key| is_ours(key) != Some(true)).cloned().collect();
        gone.iter().for_each(|key| state.forget(key));
    }
}

/// A feed's way back to its resources, which does not keep them alive.
#[derive(Clone)]
pub struct Listener(Weak<Sightings>);

impl Listener {
    pub fn report(&self, event: Event) {
        let Some(sightings) = self.0.upgrade() else { return };
        let resources = sightings.state.lock().expected.get(event.name.as_str()).cloned();
        let event = Arc::new(event);
        for (key, _) in resources.into_iter().flatten() {
            let (Self(weak), event) = (self.clone(), event.clone());
            sightings.engine.echoes.after_pass(&key.clone(), move |_| {
                weak.upgrade().inspect(|sightings| sightings.judge(&key, &event));
            });
        }
    }

    /// How many objects are worth following. With none, the feed is ended.
    pub fn census(&self) -> usize {
        let Some(sightings) = self.0.upgrade() else { return 0 };
        let mut state = sightings.state.lock();
        sightings.prune(&mut state);
        if state.expected.is_empty() {
            state.task = JoinSet::new();
        }
        state.expected.len()
    }
}

impl State {
    fn add(&mut self, key: Key, name: &str, seen: Option<Sighting>) {
        let name: Arc<str> = name.into();
        self.names.insert(key.clone(), name.clone());
        self.expected.entry(name).or_insert_with(|| Vec::with_capacity(1)).push((key, seen));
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
