//! A pass that takes the external object from a watch's event, and the resource from the API server's cache.
//!
//! Either may be old. So the pass never writes to the server, and of the resource it writes only the status, which
//! Kubernetes refuses for an old version. It leaves all else to a pass that looks afresh.

use super::{
    Kind,
    decide::{self, Mode},
    pass::{Halt, Pass},
};
use crate::{
    api::{Key, Record, resource::Managed},
    config::Connector,
    controller::{Engine, Next, Snapshot},
};

/// The resource, unless something has happened to it that the pass is not for.
pub async fn resource(engine: &Engine, key: &Key) -> Result<Managed, Next> {
    let version = engine.index.read(key, |entry| entry.in_shard.then_some(entry.resource_version)).flatten();
    // Compared with a status from before our last write, a change back would seem to need none.
    let version = version.ok_or(Next::Stop)?.max(engine.index.memory(key).status_version);
    match engine.kubernetes.get_cached::<Managed>(key, version).await {
        Ok(Some(resource)) if engine.is_unedited(key, &resource.metadata) => {
            let is_live = matches!(decide::mode(&resource, engine.settings.management_policies), Mode::Sync(_));
            if is_live { Ok(resource) } else { Err(Halt::FRESH_LOOK) }
        }
        // The watch will bring the edit or the deletion.
        Ok(_) => Err(Halt::FRESH_LOOK),
        Err(error) => {
            tracing::warn!(resource = %key, %error, "cannot read the resource");
            engine.queue.note_service(false);
            Err(Next::Backoff)
        }
    }
}

/// The object, unless an earlier pass has seen a later version, or this one has objects to remove.
pub fn object<C: Connector, K: Kind<C>>(pass: &Pass, snapshot: &Snapshot, record: &Record) -> Result<K::Live, Halt> {
    let is_usable = snapshot.version >= pass.memory.object_version && !record.has_more_objects();
    is_usable.then(|| K::decode(&snapshot.object)).flatten().ok_or_else(Halt::for_fresh_look)
}
