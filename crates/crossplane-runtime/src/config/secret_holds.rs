//! Holds a finalizer on the Secrets of each namespaced config that is in use.
//!
//! Deleting a namespace deletes all in it at once, and its resources need their credentials until they have gone.

use std::collections::BTreeSet;

use super::{Backend, resource::Config};
use crate::{
    api::{Key, Result},
    controller::{
        Engine,
        kubernetes::{Bare, Error},
        secrets::locate,
    },
};

/// Brings the holds of one namespace in line with all its configs, since they may share a Secret.
pub async fn settle<B: Backend>(engine: &Engine, namespace: &str) -> Result<()> {
    let mut candidates: BTreeSet<Key> = engine.held_secrets(namespace).into_iter().collect();
    let mut needed = BTreeSet::new();
    for config in engine.kubernetes.list::<Config<B>>(engine.provider.config, namespace).await? {
        let key = config.metadata.key(engine.provider.config);
        if engine.index.users(&key) > 0 { &mut needed } else { &mut candidates }.extend(secrets_of(engine, &config));
    }
    for key in candidates.union(&needed) {
        set_hold(engine, key, needed.contains(key)).await?;
    }
    Ok(())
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
