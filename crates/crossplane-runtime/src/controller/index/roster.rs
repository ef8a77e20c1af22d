//! Every object of every shard, and the ways to find one. Another shard's Application takes about 130 bytes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use slab::Slab;

use super::{
    Entry,
    details::Details,
    member::{Common, Member},
};
use crate::{
    api::{ApiType, Key, digest},
    controller::compact::{Lookup, Shared},
};

#[derive(Default)]
pub struct Roster {
    members: Slab<Member>,
    by_key: Lookup,
    by_claim: Lookup,
    whole_by_type: BTreeMap<&'static ApiType, BTreeSet<u32>>,
    shared: Shared<Common>,
    users: BTreeMap<Key, usize>,
    /// How many members have each link, which spares a search for the many outputs that nobody follows.
    linked: BTreeMap<u64, usize>,
    /// By dependency: the resources that name it in `dependsOn`.
    dependents: BTreeMap<Key, BTreeSet<Key>>,
}

impl Roster {
    pub fn get(&self, key: &Key) -> Option<&Member> {
        self.members.get(self.row(key)?)
    }

    pub fn details_mut(&mut self, key: &Key) -> Option<&mut Details> {
        let row = self.row(key)?;
        self.members.get_mut(row)?.details_mut()
    }

    pub fn of_type(&self, api: &'static ApiType) -> impl Iterator<Item = &Member> {
        self.members.iter().map(|(_, member)| member).filter(move |member| member.common.api == api)
    }

    pub fn with_config(&self, config: &Key) -> impl Iterator<Item = &Member> {
        self.members.iter().map(|(_, member)| member).filter(move |it| it.common.config.as_ref() == Some(config))
    }

    /// The members that have details. Unlike `of_type`, this does not go through the whole fleet.
    pub fn whole_of_type(&self, api: &'static ApiType) -> impl Iterator<Item = &Member> {
        self.whole_by_type.get(api).into_iter().flatten().filter_map(|row| self.members.get(*row as usize))
    }

    /// Stores or removes a member, and returns the entry that it had.
    pub fn replace(&mut self, key: &Key, new: Option<Entry>, in_detail: bool) -> Option<Entry> {
        let mut old = self.row(key).map(|row| {
            self.account(row, false);
            self.members.remove(row)
        });
        if let Some(entry) = new {
            let old_details = old.as_mut().and_then(Member::details_mut).filter(|old| old.has_uid(&entry.uid));
            let scratch = old_details.and_then(|old| old.scratch.take());
            let details = in_detail.then(|| Details::new(&entry, scratch));
            // Others may share the name that is there.
            let key = old.as_ref().map_or_else(|| key.clone(), Member::key);
            let row = self.members.insert(Member::new(key, entry, details, &mut self.shared));
            self.account(row, true);
        }
        old.map(|old| old.entry())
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
        let linked = self.members.iter().filter(|(_, it)| it.common.links.contains(&link));
        linked.take(count).map(|(_, member)| member.key()).collect()
    }

    fn row(&self, key: &Key) -> Option<usize> {
        let is_it = |row: &usize| self.members.get(*row).is_some_and(|member| member.key() == *key);
        self.by_key.find((&key.namespace, &key.name)).find(is_it)
    }

    fn account(&mut self, row: usize, present: bool) {
        let Some(member) = self.members.get(row) else { return };
        let key = member.key();
        self.by_key.set((&key.namespace, &key.name), row, present);
        let of_type = self.whole_by_type.entry(key.api).or_default();
        if present && member.details().is_some() {
            of_type.insert(row as u32)
        } else {
            of_type.remove(&(row as u32))
        };
        member.claims.iter().filter(|claim| **claim != 0).for_each(|claim| self.by_claim.set(claim, row, present));
        let Common { config, links, depends_on, .. } = &*member.common;
        config.iter().for_each(|config| tally(&mut self.users, config, present));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        api::{CONFIG_MAP, Claim, SECRET},
        controller::index::Profile,
    };

    #[test]
    fn a_member_keeps_its_claim_and_its_ties_as_it_loses_and_regains_its_details() {
        let (key, twin, other) =
            (Key::new(SECRET, "a", "b"), Key::new(SECRET, "a", "c"), Key::new(CONFIG_MAP, "a", "b"));
        let claims = vec![Claim { object: "object".into(), since: Default::default() }];
        let profile = Profile { claims, depends_on: [other.clone()].into(), ..Profile::default() };
        let entry = Entry { uid: "uid".into(), links: [7].into(), profile, ..Entry::default() };
        let mut roster = Roster::default();
        roster.replace(&other, Some(Entry::default()), true);
        roster.replace(&twin, Some(Entry { links: [7].into(), ..Entry::default() }), false);
        for in_detail in [true, false, true] {
            roster.replace(&key, Some(entry.clone()), in_detail);
            assert_eq!(roster.owner(&["object".into()]), Some(key.clone()));
            assert_eq!(roster.with_link(7), [key.clone(), twin.clone()].into());
            assert_eq!(roster.dependents(&other), [key.clone()].into());
            assert_eq!((roster.of_type(SECRET).count(), roster.whole_of_type(SECRET).count()), (2, in_detail.into()));
        }
        assert_eq!(roster.replace(&key, None, true).map(|old| old.profile), Some(entry.profile));
        assert_eq!((roster.owner(&["object".into()]), roster.with_link(7)), (None, [twin].into()));
        assert!(roster.dependents(&other).is_empty() && roster.whole_of_type(SECRET).next().is_none());
    }
}
