//! `dependsOn`: what is new waits until the resource's dependencies are Ready, and a deletion for its dependents.
//!
//! Neither wait polls. Each pass notes whom it read, and the watch wakes it when one of them changes.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use super::ResourceContext;
use crate::{
    api::{
        Dependent, Failure, Key, Result,
        conditions::{Condition, DEPENDENCIES_READY, READY},
        resource::Managed,
    },
    controller::Engine,
};

/// Manifests that are applied together arrive one by one. A dependency's own edit gets this long to follow.
const EDITS_ARRIVE_WITHIN: Duration = Duration::from_secs(2);

pub(super) const CYCLE: &str = "DependencyCycle";
const MISSING: &str = "DependencyMissing";
const NOT_READY: &str = "DependencyNotReady";

/// A dependency that something waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    reason: &'static str,
    /// Names the dependency, in a clause.
    pub why: String,
}

impl Hold {
    pub(super) fn condition(&self) -> Condition {
        Condition::new(DEPENDENCIES_READY, false, self.reason).because(&self.why)
    }
}

/// Given a dependency's place in the list and its resource, completes "Application a ..." if Ready is not enough.
type Lag<'a> = &'a (dyn Fn(usize, &Managed) -> Option<&'static str> + Sync);

impl ResourceContext {
    /// What a write of something new must wait for: the first dependency that is not Ready at its current generation.
    pub async fn await_dependencies(&self, lag: Lag<'_>) -> Result<Option<Hold>> {
        let (engine, dependencies) = (&self.engine, self.parameters::<Dependent>()?.keys(&self.key));
        let trigger = || engine.index.read(&self.key, |entry| entry.trigger);
        let (before, hold) = (trigger(), self.first_hold(&dependencies, lag).await?);
        match hold {
            // A plan shows what will happen in the end.
            Some(Hold { reason: NOT_READY, why }) if engine.is_planning() => {
                self.warn(NOT_READY, format!("It will wait, because {why}"));
                Ok(None)
            }
            None if !dependencies.is_empty() && !engine.is_planning() => {
                self.aside(tokio::time::sleep(EDITS_ARRIVE_WITHIN)).await;
                if trigger() != before {
                    return Err(Failure::Restart("the resource changed while its dependencies were checked"));
                }
                self.first_hold(&dependencies, lag).await
            }
            hold => Ok(hold),
        }
    }

    async fn first_hold(&self, dependencies: &[Key], lag: Lag<'_>) -> Result<Option<Hold>> {
        let mut hold = None;
        for (position, key) in dependencies.iter().enumerate() {
            self.engine.dependencies.add(&self.key, key.clone());
            // A name that the index lacks may not be one that can be asked for. If it is new, the watch wakes us.
            let is_known = self.engine.index.read(key, |_| ()).is_some();
            let found = if is_known { self.engine.kubernetes.get::<Managed>(key).await? } else { None };
            let Some(dependency) = found else {
                let why = format!("{key} does not exist; create it, or correct dependsOn");
                return Ok(Some(Hold { reason: MISSING, why }));
            };
            let state = if is_ready(&dependency) { lag(position, &dependency) } else { Some("is not Ready yet") };
            if let (None, Some(state)) = (&hold, state) {
                hold = Some(Hold { reason: NOT_READY, why: format!("{key} {state}") });
            }
        }
        let cycle = hold.as_ref().and_then(|_| path(&self.engine, &self.key, &self.key));
        let told = |cycle: Vec<Key>| {
            let names = Vec::from_iter([&self.key].into_iter().chain(&cycle).map(|key| &*key.name)).join(" -> ");
            Hold { reason: CYCLE, why: format!("dependsOn forms a circle, {names}; remove one of its links") }
        };
        Ok(cycle.map(told).or(hold))
    }
}

fn is_ready(Managed { metadata, status, .. }: &Managed) -> bool {
    let ready = status.conditions.get(READY).filter(|ready| ready.holds());
    !metadata.is_deleting() && ready.is_some_and(|ready| ready.observed_generation == Some(metadata.generation))
}

/// The shortest chain of dependencies from `reader` to `goal`, without `reader`. An edit on the way wakes `reader`.
fn path(engine: &Engine, reader: &Key, goal: &Key) -> Option<Vec<Key>> {
    let (mut reached_from, mut unvisited) = (BTreeMap::<Key, Key>::new(), VecDeque::from([reader.clone()]));
    while let Some(key) = unvisited.pop_front() {
        for next in engine.index.read(&key, |entry| entry.profile.depends_on.clone()).unwrap_or_default() {
            if next == *goal {
                let earlier = std::iter::successors(Some(&key), |key| reached_from.get(key));
                let mut chain = Vec::from_iter(earlier.take_while(|key| *key != reader).cloned());
                chain.reverse();
                return Some([chain, vec![next]].concat());
            }
            if next != *reader && !reached_from.contains_key(&next) {
                engine.dependencies.add(reader, next.clone());
                reached_from.insert(next.clone(), key.clone());
                unvisited.push_back(next);
            }
        }
    }
    None
}

/// What the deletion of `key` waits for: a dependent that owns an object, and that `key` does not itself depend on.
///
/// One in another namespace does not count, or any tenant could hold up the deletions of another.
pub(super) fn dependent_in_the_way(engine: &Engine, key: &Key) -> Option<String> {
    let holds = |dependent: &Key| {
        engine.dependencies.add(key, dependent.clone());
        let owns = engine.index.read(dependent, |entry| !entry.profile.claims.is_empty()) == Some(true);
        owns && path(engine, key, dependent).is_none()
    };
    let dependent = engine.index.dependents(key).into_iter().filter(|it| it.namespace == key.namespace).find(holds)?;
    Some(format!("waiting for {dependent}, which depends on this one, to go; delete it, or edit its dependsOn"))
}
