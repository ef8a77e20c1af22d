//! The controllers: one task for each object, which looks at it when woken and on each resync.

mod application;
mod generators;
mod health;
mod operation;
mod set;
mod sources;
mod values;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

pub use self::{operation::operation_for, set::resource_status};
use super::{
    Role, Simulator, WeakSimulator,
    application_rules::{CASCADE, project_of},
    state::State,
    store::{Key, Object},
    views::OrEmpty,
};
use crate::wire::v1alpha1::Application;

/// The time between two steps, in which clients can see the state that the first one left.
const REACTION: Duration = Duration::from_millis(25);
/// Stretches the resync of a large fleet, so that 10,000 Applications get the real controller's two minutes.
const RESYNC_PER_APPLICATION: Duration = Duration::from_millis(12);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Application(Key),
    Set(Key),
    Project(Key),
}

pub struct Workers {
    simulator: WeakSimulator,
    bells: BTreeMap<Work, Arc<Notify>>,
}

impl Workers {
    pub fn new(simulator: WeakSimulator) -> Self {
        Self { simulator, bells: BTreeMap::new() }
    }

    pub fn wake(&mut self, work: Work) {
        if let Some(bell) = self.bells.get(&work) {
            return bell.notify_one();
        }
        let bell = self.bells.entry(work.clone()).or_default();
        tokio::spawn(attend(self.simulator.clone(), work, bell.clone()));
    }

    pub fn wake_all(&self) {
        self.bells.values().for_each(|bell| bell.notify_one());
    }
}

/// Works on one object until it or the simulator is gone.
async fn attend(simulator: WeakSimulator, work: Work, bell: Arc<Notify>) -> Option<()> {
    loop {
        sleep(REACTION).await;
        let pause = simulator.upgrade()?.step(&work).await?;
        let _ = timeout(pause, bell.notified()).await;
    }
}

impl Simulator {
    /// Returns how long the object can be left alone, or nothing if it is gone.
    async fn step(&self, work: &Work) -> Option<Duration> {
        let mut due = None;
        match work {
            Work::Application(key) => due = self.reconcile_application(key).await,
            Work::Set(key) => self.state().reconcile_set(key),
            Work::Project(key) => self.state().finalize_project(key),
        }
        let mut state = self.state();
        let exists = match work {
            Work::Application(key) => state.applications.get(key).is_some(),
            Work::Set(key) => state.sets.get(key).is_some(),
            Work::Project(key) => state.projects.get(key).is_some_and(|project| project.is_terminating()),
        };
        if !exists {
            state.workers.bells.remove(work);
            return None;
        }
        let resync = state.options.resync.max(RESYNC_PER_APPLICATION * state.workers.bells.len() as u32);
        Some(due.unwrap_or(resync).min(resync))
    }
}

impl State {
    /// Wakes the controllers of an Application that a client changed: its own, and that of its set.
    pub fn wake_for(&mut self, application: &Application) {
        let key = application.key();
        for owner in &application.meta().owner_references {
            self.workers.wake(Work::Set(Key::new(&key.namespace, owner.name())));
        }
        self.workers.wake(Work::Application(key));
    }

    pub fn wake_sets(&mut self) {
        self.sets.iter().for_each(|set| self.workers.wake(Work::Set(set.key())));
    }

    fn finalize_project(&mut self, key: &Key) {
        let is_used = self.applications.iter().any(|application| project_of(application.spec.or_empty()) == key.name);
        let is_terminating = self.projects.get(key).is_some_and(|project| project.is_terminating());
        if self.is_running(Role::Controller) && is_terminating && !is_used {
            self.projects.edit(key, |project| project.meta_mut().finalizers.retain(|finalizer| finalizer != CASCADE));
        }
    }
}
