//! What a change source tells the resources that it serves, and what it may ask about them.

use std::sync::{Arc, Weak};

use bytes::Bytes;

use super::change_tracker::Tracker;
use crate::controller::Priority;

/// An object as a watch or a list shows it.
pub struct Change {
    /// Its canonical name.
    pub name: String,
    /// As in `Assessment::digest`, unless the object was deleted.
    pub digest: Option<u128>,
    /// The name under which a resource may follow all that its object has made, those not known to it yet included.
    pub maker: Option<String>,
    /// Whether it was shown just for being there, rather than for a change.
    pub in_bulk: bool,
    /// With this, a change of status alone needs no call to the server.
    pub whole: Option<Whole>,
}

/// An object with all that `Kind::observe` would give of it.
pub struct Whole {
    /// What `Kind::decode` takes.
    pub object: Bytes,
    /// As in `Assessment::version`.
    pub version: u64,
}

/// A change source's way back to its resources, which does not keep them alive.
#[derive(Clone)]
pub struct Listener(pub(super) Weak<Tracker>);

impl Listener {
    /// Wakes or confirms the resources that stand for the object.
    pub fn report(&self, change: Change) {
        let Some(tracker) = self.0.upgrade() else { return };
        let concerned =
            tracker.state.lock().members.note(&change.name, change.maker.as_deref(), change.digest, change.in_bulk);
        concerned.iter().for_each(|(key, delay)| tracker.engine.wake_after(key, Priority::Routine, *delay));
        let resources = Vec::from_iter(tracker.state.lock().expected.of_object(&change.name).map(|it| it.key.clone()));
        let change = Arc::new(change);
        for key in resources {
            let (Self(weak), change) = (self.clone(), change.clone());
            tracker.engine.echoes.after_pass(&key.clone(), move |_| {
                weak.upgrade().inspect(|tracker| tracker.judge(&key, &change));
            });
        }
    }

    /// Says that more objects of a bulk check are about to follow, so that no poll falls due just before its object.
    pub fn expect_more(&self) {
        self.0.upgrade().inspect(|tracker| tracker.engine.hold_polls(&tracker.config, tracker.kind));
    }

    /// Waits until statuses are out of date for lack of room, and there is room again. Returns how many they are.
    ///
    /// The source should then show every object to [`catch_up`](Self::catch_up), or else [`give_up`](Self::give_up).
    pub async fn until_behind(&self) -> usize {
        self.until_room(|behind| behind > 0).await
    }

    /// Reports an object once there is room for it, unless a later version was reported meanwhile. Returns whether
    /// a resource was behind with it.
    pub async fn catch_up(&self, change: Change) -> bool {
        self.until_room(|_| true).await;
        let Some((tracker, whole)) = self.0.upgrade().zip(change.whole.as_ref()) else { return false };
        let state = tracker.state.lock();
        if state.expected.of_object(&change.name).any(|it| it.version > whole.version) {
            return false;
        }
        let was_behind = state.expected.of_object(&change.name).any(|it| state.behind.contains(&it.key));
        drop(state);
        self.report(change);
        was_behind
    }

    /// Gives each resource that is behind a routine pass.
    pub fn give_up(&self) {
        self.0.upgrade().inspect(|tracker| tracker.give_up(&mut tracker.state.lock()));
    }

    /// The canonical name of some object that is followed, and that existed when it was last seen.
    pub fn any_name(&self) -> Option<Arc<str>> {
        self.0.upgrade()?.state.lock().expected.iter().find(|it| it.seen.is_some()).map(|it| it.name.clone())
    }

    /// Has the config's status written again.
    pub fn wake_config(&self) {
        self.0.upgrade().inspect(|tracker| tracker.engine.wake(&tracker.config, Priority::Urgent));
    }

    /// How many objects are worth following. With none, the change source is ended.
    pub fn tracked(&self) -> usize {
        let Some(tracker) = self.0.upgrade() else { return 0 };
        let mut state = tracker.state.lock();
        tracker.prune(&mut state);
        state.end_if_idle();
        state.expected.count() + state.members.count()
    }

    async fn until_room(&self, is_worth_it: impl Fn(usize) -> bool) -> usize {
        loop {
            let state = self.0.upgrade().map(|tracker| (tracker.room.clone(), tracker.state.lock().behind.len()));
            let Some((room, behind)) = state else { return std::future::pending().await };
            if room.is_half_empty() && is_worth_it(behind) {
                return behind;
            }
            room.freed.notified().await;
        }
    }
}
