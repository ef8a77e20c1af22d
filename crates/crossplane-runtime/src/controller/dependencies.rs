//! Which objects each pass read, so that a change to one wakes its readers.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use crate::api::{ApiType, Key};

#[derive(Default)]
pub struct Dependencies(Mutex<State>);

#[derive(Default)]
struct State {
    readers: BTreeMap<Key, BTreeSet<Key>>,
    read: BTreeMap<Key, Vec<Key>>,
}

impl Dependencies {
    pub fn add(&self, reader: &Key, object: Key) {
        let mut state = self.0.lock();
        if state.readers.entry(object.clone()).or_default().insert(reader.clone()) {
            state.read.entry(reader.clone()).or_default().push(object);
        }
    }

    /// Forgets what `reader` read. Safe at the start of a pass, which reads afresh whatever it needs.
    pub fn clear(&self, reader: &Key) {
        let mut state = self.0.lock();
        for object in state.read.remove(reader).unwrap_or_default() {
            if state.readers.get_mut(&object).is_some_and(|readers| readers.remove(reader) && readers.is_empty()) {
                state.readers.remove(&object);
            }
        }
    }

    pub fn has_any(&self, reader: &Key) -> bool {
        self.0.lock().read.contains_key(reader)
    }

    pub(crate) fn read_by(&self, reader: &Key) -> BTreeSet<Key> {
        self.0.lock().read.get(reader).into_iter().flatten().cloned().collect()
    }

    pub fn readers_of_all(&self, api: &'static ApiType) -> BTreeSet<Key> {
        let state = self.0.lock();
        let objects = state.readers.range(Key::any(api)..).take_while(|(object, _)| object.api == api);
        objects.flat_map(|(_, readers)| readers).cloned().collect()
    }

    /// Those who read `object`, or selected among the objects of its type and namespace.
    pub fn readers(&self, object: &Key) -> Vec<Key> {
        let state = self.0.lock();
        let scope = Key::new(object.api, &object.namespace, "");
        let readers = [object, &scope].into_iter().filter_map(|key| state.readers.get(key)).flatten();
        BTreeSet::from_iter(readers).into_iter().cloned().collect()
    }
}
