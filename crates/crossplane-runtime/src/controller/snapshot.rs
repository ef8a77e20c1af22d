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
    is_parked: bool,
}

#[derive(Default)]
pub struct Room {
    in_line: AtomicUsize,
    /// As much again is for snapshots that wait for their time, so that those cannot keep the others out.
    parked: AtomicUsize,
    pub freed: Notify,
}

impl Snapshot {
    /// There is none if the room is full.
    pub fn hold(object: &[u8], version: u64, room: &Arc<Room>) -> Option<Box<Self>> {
        (room.in_line.load(Ordering::Relaxed) < ROOM).then(|| {
            let snapshot = Self { object: object.into(), version, room: room.clone(), is_parked: false };
            snapshot.take_room();
            Box::new(snapshot)
        })
    }

    /// Moves it among those that wait for their time, if there is room.
    pub fn park(mut self: Box<Self>) -> Option<Box<Self>> {
        (self.is_parked || self.room.parked.load(Ordering::Relaxed) < ROOM).then(|| {
            self.free_room();
            self.is_parked = true;
            self.take_room();
            self
        })
    }

    fn share(&self) -> (&AtomicUsize, usize) {
        (if self.is_parked { &self.room.parked } else { &self.room.in_line }, self.object.len().max(LEAST_SIZE))
    }

    fn take_room(&self) {
        let (used, size) = self.share();
        used.fetch_add(size, Ordering::Relaxed);
    }

    fn free_room(&self) {
        let (used, size) = self.share();
        used.fetch_sub(size, Ordering::Relaxed);
        self.room.freed.notify_one();
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        self.free_room();
    }
}

impl Room {
    /// Catching up stops at half, so that new changes still find room.
    pub fn is_half_empty(&self) -> bool {
        self.in_line.load(Ordering::Relaxed) < ROOM / 2
    }
}
