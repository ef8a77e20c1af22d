//! News of a resource that comes during its pass is mostly the echo of that pass's own write. It can be told from a
//! real change only once the pass knows what it wrote, so it is held until the end.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::crossplane::object::Key;

#[derive(Default)]
struct Held {
    seen_version: u64,
    news: Vec<Box<dyn FnOnce(u64) + Send>>,
}

#[derive(Default)]
pub struct Echoes(Mutex<BTreeMap<Key, Held>>);

impl Echoes {
    /// Runs `judge` now, or after the running pass. It is given the last resource version that this pass saw, or 0.
    pub fn after_pass(&self, key: &Key, judge: impl FnOnce(u64) + Send + 'static) {
        if let Some(held) = self.0.lock().get_mut(key) {
            return held.news.push(Box::new(judge));
        }
        judge(0);
    }

    pub(super) fn begin(&self, key: &Key) {
        self.0.lock().insert(key.clone(), Held::default());
    }

    pub(super) fn saw(&self, key: &Key, resource_version: u64) {
        self.0.lock().get_mut(key).into_iter().for_each(|held| held.seen_version = resource_version);
    }

    pub(super) fn end(&self, key: &Key) {
        let Held { seen_version, news } = self.0.lock().remove(key).unwrap_or_default();
        news.into_iter().for_each(|judge| judge(seen_version));
    }
}
