//! What a pass needs to have been listed. Until it has, "nobody else has it" and "there is no such target" are guesses.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    api::{ApiType, Definition, Failure, Key, Record, Reference, Result, resource::Managed},
    controller::Engine,
};

/// How long a listing may stand still, before the passes that wait for it say so.
const PATIENCE: Duration = Duration::from_secs(30);

/// The types that must be listed before a pass over a live resource.
pub fn consulted(
    engine: &Engine,
    (key, resource): (&Key, &Managed),
    kind: &Definition,
    references: &[Reference],
) -> Vec<&'static ApiType> {
    let usages = if key.api.namespaced { engine.provider.usage } else { engine.provider.legacy_usage };
    let needs_no_others = || {
        let record = Record::read(engine.provider, key, &resource.metadata).unwrap_or_default();
        let has_dependencies = engine.index.read(key, |entry| !entry.profile.depends_on.is_empty());
        has_dependencies == Some(false) && engine.knows_all_rivals(key, &record, &kind.types)
    };
    let own = Some(kind.types).filter(|types| !engine.index.has_listed(types) && !needs_no_others());
    let targets = references.iter().map(|reference| reference.target_type(key));
    targets.chain(own.into_iter().flatten()).chain([usages]).collect()
}

/// Waits for types that a running pass turns out to need, and then has that pass start again.
pub async fn restart_once_listed(engine: &Engine, types: &[&'static ApiType]) -> Result<()> {
    if engine.index.has_listed(types) {
        return Ok(());
    }
    wait_for(engine, types).await;
    require(engine, types)?;
    Err(Failure::Restart("the resource may have changed while a listing was waited for"))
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
