//! What a pass needs to have been listed. Until it has, "nobody else has it" and "there is no such target" are guesses.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    api::{ApiType, Definition, Failure, Key, Reference, Result},
    controller::Engine,
};

/// How long a listing may stand still, before the passes that wait for it say so.
const PATIENCE: Duration = Duration::from_secs(30);

/// The types that a pass over a live resource looks up in the index.
pub fn consulted(engine: &Engine, key: &Key, kind: &Definition, references: &[Reference]) -> Vec<&'static ApiType> {
    let usages = if key.api.namespaced { engine.provider.usage } else { engine.provider.legacy_usage };
    references.iter().map(|reference| reference.target_type(key)).chain(kind.types).chain([usages]).collect()
}

/// Returns once the types are listed, or their listing has stood still for too long.
pub async fn wait_for(engine: &Engine, types: &[&'static ApiType]) {
    let mut before = engine.index.progress(types);
    while tokio::time::timeout(PATIENCE, engine.index.until_listed(types)).await.is_err() {
        let now = engine.index.progress(types);
        if std::mem::replace(&mut before, now) == now {
            return;
        }
    }
}

pub fn require(engine: &Engine, types: &[&'static ApiType]) -> Result<()> {
    let unlisted = types.iter().filter(|api| !engine.index.has_listed(&[api])).map(|api| api.full_name());
    let unlisted = BTreeSet::from_iter(unlisted);
    if unlisted.is_empty() {
        return Ok(());
    }
    let unlisted = Vec::from_iter(unlisted).join(", ");
    Err(Failure::new(format!("the provider has not been able to list {unlisted}; its log says why")))
}
