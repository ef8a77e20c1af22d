//! Every object of every shard, with only what ownership, configs and dependencies need: about 170 bytes each.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use slab::Slab;

use super::{Entry, Profile, details::Details};
use crate::{
    api::{ApiType, Key, digest},
    controller::compact::{Lookup, Shared},
};

#[derive(Default)]
pub struct Roster {
    members: Slab<Member>,
    by_key: Lookup,
    by_claim: Lookup,
    by_type: BTreeMap<&'static ApiType, BTreeSet<u32>>,
    places: Shared<Place>,
    users: BTreeMap<Key, usize>,
    /// How many members have each link, which spares a search for the many outputs that nobody follows.
    linked: BTreeMap<u64, usize>,
    /// By dependency: the resources that name it in `dependsOn`.
    dependents: BTreeMap<Key, BTreeSet<Key>>,
}

/// What many members have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    api: &'static ApiType,
    namespace: Arc<str>,
    config: Option<Key>,
}

pub struct Member {
    place: Arc<Place>,
    name: Arc<str>,
    pub version: u64,
    /// Digests of the two names of the object that it holds, or zeros.
    claims: [u64; 2],
    /// Since when it holds that, in Unix nanoseconds.
    since: i64,
    ties: Option<Box<Ties>>,
    pub details: Option<Box<Details>>,
}

#[derive(Clone, Default)]
struct Ties {
    links: Box<[u64]>,
    depends_on: Box<[Key]>,
}

impl Member {
    pub fn key(&self) -> Key {
        Key { api: self.place.api, namespace: self.place.namespace.clone(), name: self.name.clone() }
    }

    pub fn config(&self) -> Option<&Key> {
        self.place.config.as_ref()
    }

    /// As far as it is kept.
    pub fn entry(&self) -> Entry {
        self.details.iter().fold(self.brief(), |brief, details| details.complete(brief))
    }

    /// What is kept of every member.
    pub fn brief(&self) -> Entry {
        let Ties { links, depends_on } = self.ties.as_deref().cloned().unwrap_or_default();
        let (config, profile) = (self.config().cloned(), Profile { depends_on, ..Profile::default() });
        Entry { resource_version: self.version, config, profile, links, ..Entry::default() }
    }

    pub fn has_claim(&self) -> bool {
        self.claims != [0; 2]
    }

    pub fn claims(&self, name: &str) -> bool {
        self.claims.contains(&digest(name))
    }
}

impl Roster {
    pub fn get(&self, key: &Key) -> Option<&Member> {
        self.members.get(self.row(key)?)
    }

    pub fn details_mut(&mut self, key: &Key) -> Option<&mut Details> {
        let row = self.row(key)?;
        self.members.get_mut(row)?.details.as_deref_mut()
    }

    pub fn of_type(&self, api: &'static ApiType) -> impl Iterator<Item = &Member> {
        self.by_type.get(api).into_iter().flatten().filter_map(|row| self.members.get(*row as usize))
    }

    /// Stores or removes a member, and returns the entry that it had.
    pub fn replace(&mut self, key: &Key, new: Option<Entry>, in_detail: bool) -> Option<Entry> {
        let old = self.row(key).map(|row| {
            self.account(row, false);
            self.members.remove(row)
        });
        // The queue and the trackers may share the name that is there.
        let name = old.as_ref().map_or(&key.name, |old| &old.name).clone();
        let (old, details) = old.map(|old| (old.entry(), old.details)).unzip();
        if let Some(entry) = new {
            let scratch = details.flatten().filter(|old| old.has_uid(&entry.uid)).and_then(|old| old.scratch);
            let details = in_detail.then(|| Box::new(Details::new(&entry, scratch)));
            let member = self.member(Key { name, ..key.clone() }, entry, details);
            let row = self.members.insert(member);
            self.account(row, true);
        }
        old
    }

    /// Of those who hold an object of these names, the one that has done so the longest.
    pub fn owner(&self, names: &[Arc<str>]) -> Option<Key> {
        let holders = names.iter().flat_map(|name| {
            self.by_claim.find(digest(name)).filter_map(|row| self.members.get(row)).filter(|it| it.claims(name))
        });
        holders.map(|holder| (holder.since, holder.key())).min().map(|(_, key)| key)
    }

    pub fn users(&self, config: &Key) -> usize {
        self.users.get(config).copied().unwrap_or_default()
    }

    pub fn dependents(&self, key: &Key) -> BTreeSet<Key> {
        self.dependents.get(key).cloned().unwrap_or_default()
    }

    pub fn with_link(&self, link: u64) -> BTreeSet<Key> {
        let count = self.linked.get(&link).copied().unwrap_or_default();
        let linked = self.members.iter().filter(|(_, it)| it.ties.as_ref().is_some_and(|it| it.links.contains(&link)));
        linked.take(count).map(|(_, member)| member.key()).collect()
    }

    fn row(&self, key: &Key) -> Option<usize> {
        let is_it = |row: &usize| self.members.get(*row).is_some_and(|member| member.key() == *key);
        self.by_key.find((&key.namespace, &key.name)).find(is_it)
    }

    fn member(&mut self, Key { api, namespace, name }: Key, entry: Entry, details: Option<Box<Details>>) -> Member {
        let Entry { resource_version, config, links, profile: Profile { claims, depends_on, .. }, .. } = entry;
        let since = claims.first().map_or(0, |claim| claim.since.as_nanosecond());
        let has_ties = !links.is_empty() || !depends_on.is_empty();
        Member {
            place: self.places.of(Place { api, namespace, config }),
            name,
            version: resource_version,
            claims: [0, 1].map(|at| claims.get(at).map_or(0, |claim| digest(&claim.object))),
            since: since.clamp(i64::MIN.into(), i64::MAX.into()) as i64,
            ties: has_ties.then(|| Box::new(Ties { links, depends_on })),
            details,
        }
    }

    fn account(&mut self, row: usize, present: bool) {
        let Some(member) = self.members.get(row) else { return };
        let key = member.key();
        self.by_key.set((&key.namespace, &key.name), row, present);
        let of_type = self.by_type.entry(key.api).or_default();
        if present {
            of_type.insert(row as u32)
        } else {
            of_type.remove(&(row as u32))
        };
        member.claims.iter().filter(|claim| **claim != 0).for_each(|claim| self.by_claim.set(claim, row, present));
        member.config().into_iter().for_each(|config| tally(&mut self.users, config, present));
        let Some(Ties { links, depends_on }) = member.ties.as_deref() else { return };
        links.iter().for_each(|link| tally(&mut self.linked, link, present));
        for dependency in depends_on {
            let dependents = self.dependents.entry(dependency.clone()).or_default();
            dependents.remove(&key);
            dependents.extend(present.then(|| key.clone()));
            if dependents.is_empty() {
                self.dependents.remove(dependency);
            }
        }
    }
}

fn tally<T: Ord + Clone>(counts: &mut BTreeMap<T, usize>, counted: &T, present: bool) {
    match counts.get(counted).copied().unwrap_or_default().saturating_add_signed(if present { 1 } else { -1 }) {
        0 => counts.remove(counted),
        count => counts.insert(counted.clone(), count),
    };
}
