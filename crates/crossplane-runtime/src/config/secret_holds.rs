//! Holds a finalizer on the Secrets of each namespaced config that is in use.
//!
//! Deleting a namespace deletes all in it at once, and its resources need their credentials until they have gone.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use super::{Backend, resource::Config};
use crate::{
    api::{Key, Result},
    controller::{
        Engine,
        kubernetes::{Bare, Error},
        secrets::locate,
    },
};

/// The Secrets of this shard's configs that are in use. Configs may share a Secret, and this spares each of their passes
/// a list of the others.
#[derive(Default)]
pub struct SecretHolds(Mutex<BTreeMap<Key, Vec<Key>>>);

impl SecretHolds {
    /// Holds the config's Secrets if it is in use, and lets go of those in its namespace that no config needs.
    ///
    /// The watch says which are held. If it lags, its next event wakes the configs that read the Secret.
    pub async fn settle<B: Backend>(&self, engine: &Engine, key: &Key, config: &Config<B>) -> Result<()> {
        let held = BTreeSet::from_iter(engine.held_secrets(&key.namespace));
        for secret in self.note(engine, config).iter().filter(|secret| !held.contains(secret)) {
            set_hold(engine, secret, true).await?;
        }
        let mut unexplained = held;
        for secret in self.0.lock().values().flatten() {
            unexplained.remove(secret);
        }
        if unexplained.is_empty() {
            return Ok(());
        }
        for config in engine.kubernetes.list::<Config<B>>(engine.provider.config, &key.namespace).await? {
            for secret in self.note(engine, &config) {
                unexplained.remove(&secret);
            }
        }
        for secret in &unexplained {
            set_hold(engine, secret, false).await?;
        }
        Ok(())
    }

    /// For a config that has gone, or left this shard.
    pub fn forget(&self, config: &Key) {
        self.0.lock().remove(config);
    }

    /// Returns the Secrets that the config needs held.
    fn note<B: Backend>(&self, engine: &Engine, config: &Config<B>) -> Vec<Key> {
        let key = config.metadata.key(engine.provider.config);
        let needed = if engine.index.users(&key) > 0 { secrets_of(engine, config) } else { Vec::new() };
        // No pass of ours would bring what we note of another shard's config up to date.
        if engine.index.read(&key, |entry| entry.in_shard) == Some(true) {
            self.0.lock().insert(key, needed.clone());
        }
        needed
    }
}

/// Lets go of the Secrets that no config names any more, as after one was deleted by force. Any shard may do this,
/// since it does not rest on a count of users.
pub async fn release_unnamed<B: Backend>(engine: &Engine, namespace: &str) -> Result<()> {
    let held = engine.held_secrets(namespace);
    if held.is_empty() {
        return Ok(());
    }
    let configs = match engine.kubernetes.list::<Config<B>>(engine.provider.config, namespace).await {
        // The configs went with their CRD.
        Err(error) if error.status_code() == Some(404) => Vec::new(),
        listed => listed?,
    };
    let named: BTreeSet<Key> = configs.iter().flat_map(|config| secrets_of(engine, config)).collect();
    for secret in held.iter().filter(|secret| !named.contains(secret)) {
        set_hold(engine, secret, false).await?;
    }
    Ok(())
}

fn secrets_of<B: Backend>(engine: &Engine, config: &Config<B>) -> Vec<Key> {
    let key = config.metadata.key(engine.provider.config);
    B::secret_refs(&config.spec.own).into_iter().filter_map(|reference| locate(&key, reference, false).ok()).collect()
}

async fn set_hold(engine: &Engine, secret: &Key, held: bool) -> Result<()> {
    let metadata = match engine.kubernetes.get(secret).await {
        Ok(Some(Bare { metadata })) => metadata,
        // A name that no Secret can have is its own config's to report.
        Ok(None) | Err(Error::Request(_)) => return Ok(()),
        Err(error) => return Err(error.into()),
    };
    if let Some(patch) = metadata.finalizer_patch(engine.provider.secret_finalizer, held) {
        engine.kubernetes.patch::<Bare>(secret, &patch).await?;
    }
    Ok(())
}
