//! Which object each resource of one kind and config stands for, and what was last seen of it.

use std::sync::Arc;

use slab::Slab;

use crate::{api::Key, controller::compact::Lookup};

/// A digest in its two halves, which also take less room: what can drift, and the status.
pub type Halves = (u64, u64);

pub fn halves(digest: u128) -> Halves {
    ((digest >> u64::BITS) as u64, digest as u64)
}

pub struct Expectation {
    pub key: Key,
    /// The object's canonical name.
    pub name: Arc<str>,
    pub seen: Option<Halves>,
    /// The version that the change source last showed, if it shows any.
    pub version: u64,
}

#[derive(Default)]
pub struct Expectations {
    all: Slab<Expectation>,
    by_key: Lookup,
    by_name: Lookup,
}

impl Expectations {
    pub fn iter(&self) -> impl Iterator<Item = &Expectation> {
        self.all.iter().map(|(_, it)| it)
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn of_object(&self, name: &str) -> impl Iterator<Item = &Expectation> {
        self.by_name.find(name).filter_map(|row| self.all.get(row)).filter(move |it| *it.name == *name)
    }

    pub fn of_resource(&mut self, key: &Key) -> Option<&mut Expectation> {
        let row = self.row(key)?;
        self.all.get_mut(row)
    }

    pub fn set(&mut self, key: &Key, name: &str, seen: Option<u128>) {
        let seen = seen.map(halves);
        if let Some(known) = self.of_resource(key).filter(|known| *known.name == *name) {
            known.seen = seen;
            return;
        }
        self.remove(key);
        let shared_name = if *key.name == *name { key.name.clone() } else { name.into() };
        let row = self.all.insert(Expectation { key: key.clone(), name: shared_name, seen, version: 0 });
        self.by_key.set((&key.namespace, &key.name), row, true);
        self.by_name.set(name, row, true);
    }

    pub fn remove(&mut self, key: &Key) {
        let Some(row) = self.row(key) else { return };
        self.by_key.set((&key.namespace, &key.name), row, false);
        self.by_name.set(self.all.remove(row).name, row, false);
    }

    fn row(&self, key: &Key) -> Option<usize> {
        self.by_key.find((&key.namespace, &key.name)).find(|row| self.all.get(*row).is_some_and(|it| it.key == *key))
    }
}
