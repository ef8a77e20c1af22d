//! An event about a resource that comes during its pass mostly reports that pass's own write. It can be told from a
//! real change only once the pass knows what it wrote, so it is held until the end.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::api::Key;

#[derive(Default)]
struct Held {
    seen_version: u64,
    events: Vec<Box<dyn FnOnce(u64) + Send>>,
}

#[derive(Default)]
pub struct DeferredEvents(Mutex<BTreeMap<Key, Held>>);

impl DeferredEvents {
    /// Runs `handle` now, or after the running pass. It is given the last resource version that this pass saw, or 0.
    pub fn after_pass(&self, key: &Key, handle: impl FnOnce(u64) + Send + 'static) {
        if let Some(held) = self.0.lock().get_mut(key) {
            return held.events.push(Box::new(handle));
        }
        handle(0);
    }

    pub(crate) fn begin(&self, key: &Key) {
        self.0.lock().insert(key.clone(), Held::default());
    }

    pub(crate) fn saw(&self, key: &Key, resource_version: u64) {
        self.0.lock().get_mut(key).into_iter().for_each(|held| held.seen_version = resource_version);
    }

    pub(crate) fn end(&self, key: &Key) {
        let Held { seen_version, events } = self.0.lock().remove(key).unwrap_or_default();
        events.into_iter().for_each(|handle| handle(seen_version));
    }
}
