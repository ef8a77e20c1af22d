//! An external object as a watch has shown it, held until a pass has brought its resource's status up to date.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use tokio::sync::Notify;

/// The room for the snapshots of one kind and config.
const ROOM: usize = 4 << 20;
/// A smaller object counts as this much, so that there are at most 256. More at once are the sign of a storm.
const LEAST_SIZE: usize = 16 << 10;

pub struct Snapshot {
    /// In the connector's own encoding.
    pub object: Box<[u8]>,
    /// As in `Assessment::version`.
    pub version: u64,
    room: Arc<Room>,
}

#[derive(Default)]
pub struct Room {
    used: AtomicUsize,
    pub freed: Notify,
}

impl Snapshot {
    /// There is none if the room is full.
    pub fn hold(object: &[u8], version: u64, room: &Arc<Room>) -> Option<Box<Self>> {
        (room.used.load(Ordering::Relaxed) < ROOM).then(|| {
            room.used.fetch_add(object.len().max(LEAST_SIZE), Ordering::Relaxed);
            Box::new(Self { object: object.into(), version, room: room.clone() })
        })
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        self.room.used.fetch_sub(self.object.len().max(LEAST_SIZE), Ordering::Relaxed);
        self.room.freed.notify_one();
    }
}

impl Room {
    /// What is behind may fill only half, so that new changes still find room.
    pub fn is_half_empty(&self) -> bool {
        self.used.load(Ordering::Relaxed) < ROOM / 2
    }
}
