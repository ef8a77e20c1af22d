//! One object of any shard, with what ownership, configs and dependencies need.

use std::sync::Arc;

use super::{Entry, Profile, details::Details};
use crate::{
    api::{ApiType, Key, digest},
    controller::compact::Shared,
};

/// What many members have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Common {
    pub api: &'static ApiType,
    namespace: Arc<str>,
    pub config: Option<Key>,
    pub links: Box<[u64]>,
    pub depends_on: Box<[Key]>,
}

pub struct Member {
    pub common: Arc<Common>,
    pub version: u64,
    /// Digests of the two names of the object that it holds, or zeros.
    pub claims: [u64; 2],
    /// Since when it holds that, in Unix nanoseconds.
    pub since: i64,
    kept: Kept,
}

enum Kept {
    Name(Box<str>),
    /// The queue and the trackers share this name.
    Whole(Box<(Arc<str>, Details)>),
}

impl Member {
    pub fn new(key: Key, entry: Entry, details: Option<Details>, shared: &mut Shared<Common>) -> Self {
        let Key { api, namespace, name } = key;
        let Entry { resource_version, config, links, profile: Profile { claims, depends_on, .. }, .. } = entry;
        let since = claims.first().map_or(0, |claim| claim.since.as_nanosecond());
        Self {
            common: shared.of(Common { api, namespace, config, links, depends_on }),
            version: resource_version,
            claims: [0, 1].map(|at| claims.get(at).map_or(0, |claim| digest(&claim.object))),
            since: since.clamp(i64::MIN.into(), i64::MAX.into()) as i64,
            kept: match details {
                Some(details) => Kept::Whole(Box::new((name, details))),
                None => Kept::Name((*name).into()),
            },
        }
    }

    pub fn key(&self) -> Key {
        let name = match &self.kept {
            Kept::Name(name) => (**name).into(),
            Kept::Whole(whole) => whole.0.clone(),
        };
        Key { api: self.common.api, namespace: self.common.namespace.clone(), name }
    }

    pub fn details(&self) -> Option<&Details> {
        if let Kept::Whole(whole) = &self.kept { Some(&whole.1) } else { None }
    }

    pub fn details_mut(&mut self) -> Option<&mut Details> {
        if let Kept::Whole(whole) = &mut self.kept { Some(&mut whole.1) } else { None }
    }

    /// As far as it is kept.
    pub fn entry(&self) -> Entry {
        self.details().into_iter().fold(self.brief(), |brief, details| details.complete(brief))
    }

    /// What is kept of every member.
    pub fn brief(&self) -> Entry {
        let Common { config, links, depends_on, .. } = &*self.common;
        let profile = Profile { depends_on: depends_on.clone(), ..Profile::default() };
        let (config, links) = (config.clone(), links.clone());
        Entry { resource_version: self.version, config, profile, links, ..Entry::default() }
    }

    pub fn has_claim(&self) -> bool {
        self.claims != [0; 2]
    }

    pub fn claims(&self, name: &str) -> bool {
        self.claims.contains(&digest(name))
    }
}

// A shard has one for each resource of the whole fleet.
const _: () = assert!(size_of::<Member>() <= 56);
