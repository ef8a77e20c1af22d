//! Holds back a resource that has come from another shard, where a pass over it may still be writing.

use std::{collections::BTreeMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::api::Key;

/// The other shard begins no write once it has seen the move, so this need only outlast one that is under way.
const HANDOVER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Arrivals(Mutex<BTreeMap<Key, Instant>>);

impl Arrivals {
    pub fn note(&self, key: &Key) {
        self.0.lock().insert(key.clone(), Instant::now() + HANDOVER);
    }

    /// How long the resource's pass must still wait, if at all.
    pub fn wait_of(&self, key: &Key) -> Option<Duration> {
        let mut arrivals = self.0.lock();
        let left = arrivals.get(key)?.saturating_duration_since(Instant::now());
        if left.is_zero() {
            arrivals.remove(key);
        }
        Some(left).filter(|left| !left.is_zero())
    }
}
