//! Objects of one kind that a resource of another kind reports on, such as those that its own object has generated.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::api::Key;

/// A pass reads all its members, so the more there are, the longer their changes are gathered.
const GATHERING: Duration = Duration::from_millis(500);
const GATHERING_PER_MEMBER: Duration = Duration::from_millis(10);

/// For each resource with members: when they were last seen in bulk.
#[derive(Clone, Default)]
pub struct Sightings(Arc<Mutex<BTreeMap<Key, Option<Instant>>>>);

impl Sightings {
    /// Whether the sight of a resource's own object may count as its poll. Its members must have been seen lately too.
    pub fn are_recent(&self, resource: &Key, poll: Duration) -> bool {
        self.0.lock().get(resource).is_none_or(|seen| seen.is_some_and(|at| at.elapsed() < poll))
    }
}

#[derive(Default)]
pub struct Members {
    /// By canonical name: the resources that report on the object, each with the digest of its last event.
    last_seen: BTreeMap<Arc<str>, Vec<(Key, Option<u128>)>>,
    names: BTreeMap<Key, Vec<Arc<str>>>,
    pub sightings: Sightings,
}

impl Members {
    pub fn new(sightings: Sightings) -> Self {
        Self { sightings, ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.last_seen.len()
    }

    pub fn resources(&self) -> impl Iterator<Item = &Key> {
        self.names.keys()
    }

    /// The first event about a new member counts as a change, since it may have come after the resource read it.
    pub fn set(&mut self, resource: &Key, names: &[String]) {
        let mut known = BTreeMap::new();
        for name in self.names.remove(resource).unwrap_or_default() {
            let Some(resources) = self.last_seen.get_mut(&name) else { continue };
            let seen = resources.extract_if(.., |(key, _)| key == resource).last();
            if resources.is_empty() {
                self.last_seen.remove(&name);
            }
            known.insert(name, seen.and_then(|(_, digest)| digest));
        }
        if names.is_empty() {
            self.sightings.0.lock().remove(resource);
            return;
        }
        let names = Vec::from_iter(names.iter().map(|name| Arc::<str>::from(name.as_str())));
        for name in &names {
            let seen = (resource.clone(), known.remove(name).flatten());
            self.last_seen.entry(name.clone()).or_insert_with(|| Vec::with_capacity(1)).push(seen);
        }
        self.names.insert(resource.clone(), names);
        self.sightings.0.lock().entry(resource.clone()).or_default();
    }

    /// Takes in an event, and returns the resources that it is news to, each with the time to wait for more.
    pub fn note(
        &mut self,
        name: &str,
        maker: Option<&str>,
        digest: Option<u128>,
        in_bulk: bool,
    ) -> Vec<(Key, Duration)> {
        let strangers_maker = maker.filter(|_| !self.last_seen.contains_key(name));
        let mut concerned = Vec::from_iter(
            strangers_maker.and_then(|it| self.last_seen.get(it)).into_iter().flatten().map(|it| it.0.clone()),
        );
        for (resource, seen) in self.last_seen.get_mut(name).into_iter().flatten() {
            if std::mem::replace(seen, digest) != digest || digest.is_none() {
                concerned.push(resource.clone());
            }
            if in_bulk {
                self.sightings.0.lock().insert(resource.clone(), Some(Instant::now()));
            }
        }
        let members = |resource: &Key| self.names.get(resource).map_or(0, Vec::len) as u32;
        concerned
            .into_iter()
            .map(|resource| (resource.clone(), GATHERING + GATHERING_PER_MEMBER * members(&resource)))
            .collect()
    }
}
