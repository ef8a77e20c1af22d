//! `dependsOn`: what is new waits until the resource's dependencies are Ready, and a deletion for its dependents.
//!
//! Neither wait polls. Each pass notes whom it read, and the watch wakes it when one of them changes.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use tokio::time::Instant;

use super::ResourceContext;
use crate::{
    api::{
        Dependent, Key, Result,
        conditions::{Condition, DEPENDENCIES_READY, READY},
        digest,
        resource::Managed,
    },
    controller::Engine,
};

/// Manifests that are applied together arrive one by one. A dependency's own edit gets this long to follow.
const EDITS_ARRIVE_WITHIN: Duration = Duration::from_secs(2);

pub(super) const CYCLE: &str = "DependencyCycle";
const MISSING: &str = "DependencyMissing";
const NOT_READY: &str = "DependencyNotReady";
const SETTLING: &str = "Settling";

/// A dependency that something waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    reason: &'static str,
    /// Names the dependency, in a clause.
    pub why: String,
    /// When it ends, if no event will tell.
    pub(super) ends_in: Option<Duration>,
}

impl Hold {
    fn new(reason: &'static str, why: String) -> Self {
        Self { reason, why, ends_in: None }
    }

    fn missing(key: &Key) -> Self {
        Self::new(MISSING, format!("{key} does not exist; create it, or correct dependsOn"))
    }

    pub(super) fn condition(&self) -> Condition {
        Condition::new(DEPENDENCIES_READY, false, self.reason).because(&self.why)
    }
}

/// Given a dependency's place in the list and its resource, completes "Application a ..." if Ready is not enough.
type Lag<'a> = &'a (dyn Fn(usize, &Managed) -> Option<&'static str> + Sync);

impl ResourceContext {
    /// What a write of something new must wait for: the first dependency that is not Ready at its current generation.
    /// `news` stands for all that is to be written.
    pub async fn await_dependencies(&self, news: &str, lag: Lag<'_>) -> Result<Option<Hold>> {
        let (dependencies, settles_in) = (self.parameters::<Dependent>()?.keys(&self.key), self.settles_in(news));
        let mut waiting = None;
        for (position, key) in dependencies.iter().enumerate() {
            self.engine.dependencies.add(&self.key, key.clone());
            // A name that the index lacks may not be one that can be asked for. If it is new, the watch wakes us.
            let is_known = self.engine.index.read(key, |_| ()).is_some();
            let found = if is_known { self.engine.kubernetes.get::<Managed>(key).await? } else { None };
            let Some(dependency) = found else { return Ok(Some(Hold::missing(key))) };
            let state = if is_ready(&dependency) { lag(position, &dependency) } else { Some("is not Ready yet") };
            waiting = waiting.or(state.map(|state| format!("{key} {state}")));
        }
        let Some(why) = waiting else {
            let why = "edits of its dependencies may still be arriving".to_owned();
            let is_settled = settles_in.is_zero() || self.is_planning();
            return Ok((!is_settled).then_some(Hold { reason: SETTLING, why, ends_in: Some(settles_in) }));
        };
        Ok(match self.cycle() {
            // A plan shows what will happen in the end.
            None if self.is_planning() => {
                self.warn(NOT_READY, format!("It will wait, because {why}"));
                None
            }
            cycle => cycle.or(Some(Hold::new(NOT_READY, why))),
        })
    }

    /// A missing dependency or a circle, to report before any write has to wait for it. This makes no call.
    pub fn mistake_in_dependencies(&self) -> Option<Hold> {
        let index = &self.engine.index;
        let dependencies = index.read(&self.key, |entry| entry.profile.depends_on.clone())?;
        let mistake = match dependencies.iter().find(|key| index.read(key, |_| ()).is_none()) {
            Some(missing) => {
                self.engine.dependencies.add(&self.key, missing.clone());
                Hold::missing(missing)
            }
            // Without a circle nothing is followed, so that the resource can be resumed after a restart.
            None => path(&self.engine, &self.key, &self.key, false).and_then(|_| self.cycle())?,
        };
        if self.is_planning() {
            self.warn(mistake.reason, mistake.why);
            return None;
        }
        Some(mistake)
    }

    fn cycle(&self) -> Option<Hold> {
        let cycle = path(&self.engine, &self.key, &self.key, true)?;
        let names = Vec::from_iter([&self.key].into_iter().chain(&cycle).map(|key| &*key.name)).join(" -> ");
        Some(Hold::new(CYCLE, format!("dependsOn forms a circle, {names}; remove one of its links")))
    }

    fn settles_in(&self, news: &str) -> Duration {
        let (mut known, news) = (self.news.lock(), digest(news));
        let since = known.as_deref().filter(|(seen, _)| *seen == news).map_or_else(Instant::now, |(_, since)| *since);
        *known = Some(Box::new((news, since)));
        EDITS_ARRIVE_WITHIN.saturating_sub(since.elapsed())
    }
}

/// Whether dependents would take the stored Ready for word that the resource has nothing left to do.
pub(super) fn is_relied_on(engine: &Engine, key: &Key, resource: &Managed) -> bool {
    let may_have_dependents = !engine.index.has_listed(&[key.api]) || !engine.index.dependents(key).is_empty();
    is_ready(resource) && !engine.is_planning() && may_have_dependents
}

fn is_ready(Managed { metadata, status, .. }: &Managed) -> bool {
    let ready = status.conditions.get(READY).filter(|ready| ready.holds());
    !metadata.is_deleting() && ready.is_some_and(|ready| ready.observed_generation == Some(metadata.generation))
}

/// The shortest chain of dependencies from `reader` to `goal`, without `reader`. If it `follows`, an edit on the way
/// wakes `reader`.
fn path(engine: &Engine, reader: &Key, goal: &Key, follows: bool) -> Option<Vec<Key>> {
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
                if follows {
                    engine.dependencies.add(reader, next.clone());
                }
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
        engine.index.has_claim(dependent) && path(engine, key, dependent, true).is_none()
    };
    let dependent = engine.index.dependents(key).into_iter().filter(|it| it.namespace == key.namespace).find(holds)?;
    Some(format!("waiting for {dependent}, which depends on this one, to go; delete it, or edit its dependsOn"))
}
