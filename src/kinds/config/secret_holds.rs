//! Holds a finalizer on the Secrets of each namespaced config that is in use.
//!
//! Deleting a namespace deletes all in it at once, and its resources need their credentials until they have gone.

use std::collections::BTreeSet;

use super::{PROVIDER, connections::Config};
use crate::crossplane::{
    Result,
    kubernetes::{Bare, Error},
    object::Key,
    runtime::Engine,
    secrets::locate,
};

/// Brings the holds of one namespace in line with all its configs, since they may share a Secret.
pub async fn settle(engine: &Engine, namespace: &str) -> Result<()> {
    let mut candidates: BTreeSet<Key> = engine.held_secrets(namespace).into_iter().collect();
    let mut needed = BTreeSet::new();
    for config in engine.kubernetes.list::<Config>(PROVIDER.config, namespace).await? {
        let key = config.metadata.key(PROVIDER.config);
        let secrets = config.spec.secret_refs().filter_map(|reference| locate(&key, reference, false).ok());
        if engine.index.users(&key) > 0 { &mut needed } else { &mut candidates }.extend(secrets);
    }
    for key in candidates.union(&needed) {
        let metadata = match engine.kubernetes.get(key).await {
            Ok(Some(Bare { metadata })) => metadata,
            // A name that no Secret can have is its own config's to report.
            Ok(None) | Err(Error::Request(_)) => continue,
            Err(error) => return Err(error.into()),
        };
        if let Some(patch) = metadata.finalizer_patch(PROVIDER.secret_finalizer, needed.contains(key)) {
            engine.kubernetes.patch::<Bare>(key, &patch).await?;
        }
    }
    Ok(())
}
