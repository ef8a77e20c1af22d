//! Two ways to keep what is known of a large fleet small.

use std::{collections::BTreeSet, hash::Hash, sync::Arc};

use crate::api::digest;

/// Finds the rows of a slab by some value of theirs, in about 13 bytes a row.
///
/// It keeps only a short digest of the value, so the caller must check each row that it finds.
#[derive(Default)]
pub struct Lookup(BTreeSet<(u32, u32)>);

impl Lookup {
    pub fn set(&mut self, value: impl Hash, row: usize, present: bool) {
        let link = (digest(value) as u32, row as u32);
        if present {
            self.0.insert(link)
        } else {
            self.0.remove(&link)
        };
    }

    pub fn find<T: Hash>(&self, value: T) -> impl Iterator<Item = usize> + use<'_, T> {
        let short = digest(value) as u32;
        self.0.range((short, 0)..=(short, u32::MAX)).map(|(_, row)| *row as usize)
    }
}

/// Hands out one shared copy of equal values.
pub struct Shared<T> {
    values: BTreeSet<Arc<T>>,
    /// The number of values at which those that nobody uses are dropped.
    limit: usize,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { values: BTreeSet::new(), limit: 0 }
    }
}

impl<T: Ord> Shared<T> {
    pub fn of(&mut self, value: T) -> Arc<T> {
        if let Some(known) = self.values.get(&value) {
            return known.clone();
        }
        if self.values.len() >= self.limit {
            self.values.retain(|known| Arc::strong_count(known) > 1);
            self.limit = 2 * self.values.len() + 16;
        }
        let value = Arc::new(value);
        self.values.insert(value.clone());
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_shared_while_it_is_used_and_then_dropped() {
        let mut shared = Shared::default();
        let kept = shared.of(0);
        (1..10_000).for_each(|value| drop(shared.of(value)));
        assert!(Arc::ptr_eq(&kept, &shared.of(0)));
        assert!(shared.values.len() < 20, "{}", shared.values.len());
    }
}
