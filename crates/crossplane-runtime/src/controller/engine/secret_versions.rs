//! Tells whether the Secrets that a resumed resource last read are unchanged, from the listing of their metadata.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;

use super::feed::Update;
use crate::{
    api::{Key, Metadata, SECRET, digest},
    controller::{Engine, Priority},
};

/// The Secrets that a pass read, and a digest of their versions.
#[derive(Debug, PartialEq)]
pub struct SecretsRead {
    pub keys: Vec<Key>,
    pub versions: u64,
}

impl SecretsRead {
    /// Each Secret comes with its [`version`], unless it does not exist.
    pub fn new(secrets: impl IntoIterator<Item = (Key, Option<u64>)>) -> Self {
        let (keys, versions): (_, Vec<_>) = secrets.into_iter().unzip();
        Self { keys, versions: digest(versions) }
    }
}

pub fn version(secret: &Metadata) -> u64 {
    digest((&secret.uid, &secret.resource_version))
}

#[derive(Default)]
pub struct SecretVersions(Mutex<State>);

#[derive(Default)]
struct State {
    /// By a digest of its key: the version of every Secret, for as long as resources can be resumed.
    versions: BTreeMap<u64, u64>,
    is_complete: bool,
    is_dropped: bool,
    /// The resumed resources that wait for the listing.
    unchecked: Vec<(Key, SecretsRead)>,
}

impl SecretVersions {
    pub fn update(&self, update: &Update) {
        let mut state = self.0.lock();
        let key = |secret: &Metadata| digest(secret.key(SECRET));
        match update {
            _ if state.is_dropped => {}
            Update::Listing => (state.versions, state.is_complete) = Default::default(),
            Update::Complete => state.is_complete = true,
            Update::Listed(it) | Update::Changed(it) => {
                state.versions.insert(key(&it.metadata), version(&it.metadata));
            }
            Update::Deleted(it) => _ = state.versions.remove(&key(&it.metadata)),
        }
    }
}

impl Engine {
    /// Has a resumed resource follow its Secrets, and wakes it if one has changed.
    pub(super) fn resume_secrets(&self, key: &Key, read: SecretsRead) {
        self.secret_versions.0.lock().unchecked.push((key.clone(), read));
        self.check_resumed_secrets();
    }

    pub(super) fn check_resumed_secrets(&self) {
        let state = &mut *self.secret_versions.0.lock();
        if !state.is_complete {
            return;
        }
        for (reader, read) in std::mem::take(&mut state.unchecked) {
            read.keys.iter().for_each(|secret| self.dependencies.add(&reader, secret.clone()));
            let now = read.keys.iter().map(|secret| (secret.clone(), state.versions.get(&digest(secret)).copied()));
            if SecretsRead::new(now) != read {
                self.wake(&reader, Priority::Pressing);
            }
        }
    }

    /// Once all is listed, nothing is kept of a Secret that no resource reads.
    pub(super) async fn drop_secret_versions(self: Arc<Self>) {
        self.index.until_listed(&[&self.managed[..], &[SECRET]].concat()).await;
        let mut state = self.secret_versions.0.lock();
        // While it is being listed again, some resources may still need it.
        if state.is_complete {
            (state.versions, state.is_dropped) = (BTreeMap::new(), true);
        }
    }
}
