//! The version of each config's spec, so that no pass acts on a spec that has since been edited.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::{
    api::{Key, Metadata, digest},
    controller::{Engine, Priority},
};

/// Differs once the spec is edited, or the object is made anew under its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpecVersion(u64);

impl SpecVersion {
    pub fn of(metadata: &Metadata) -> Self {
        Self(digest((&metadata.uid, metadata.generation)))
    }
}

#[derive(Default)]
pub struct ConfigVersions(Mutex<BTreeMap<Key, SpecVersion>>);

impl Engine {
    /// Whether the watch has shown the config at another version, or shown that it has gone.
    pub(crate) fn is_config_outdated(&self, config: &Key, version: SpecVersion) -> bool {
        let watched = self.config_versions.0.lock().get(config).copied();
        watched.map_or_else(|| self.index.has_listed(&[config.api]), |watched| watched != version)
    }

    /// Gives every user of a config a pass, at the rate. No confirmation takes the place of that pass.
    pub(crate) fn wake_users(&self, config: &Key) {
        if !self.is_ready() {
            self.resumptions.forbid(config);
        }
        let mut users = Vec::new();
        for api in &self.managed {
            self.index.each_of_ours(api, |key, entry| {
                users.extend((entry.config.as_ref() == Some(config)).then(|| key.clone()));
            });
        }
        users.iter().for_each(|user| self.wake(user, Priority::Pressing));
    }

    /// Takes in what the watch shows of an object, which matters only if it is a config.
    pub(crate) fn note_config(&self, key: &Key, metadata: Option<&Metadata>) {
        if !self.provider.configs().contains(&key.api) {
            return;
        }
        let new = metadata.map(SpecVersion::of);
        let old = match new {
            Some(new) => self.config_versions.0.lock().insert(key.clone(), new),
            None => self.config_versions.0.lock().remove(key),
        };
        // While we stand by, the leader acts on the edit.
        if old.is_some() && old != new && !self.is_standing_by() {
            self.wake_users(key);
        }
    }
}
