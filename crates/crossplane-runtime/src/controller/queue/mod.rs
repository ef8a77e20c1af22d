//! The order and pace of passes. One object never has two at once.
//!
//! Each ProviderConfig has a lane with its own budget, so a slow server holds up no other. In a lane, urgent
//! passes go first, and the others are also held to a rate, so neither a restart nor a recovery is a storm.

mod lane;
mod status_line;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use self::{lane::Lane, status_line::StatusLine};
use super::{Snapshot, compact::Shared};
use crate::api::Key;

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

/// How soon a pass should start, when others are waiting too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A poll, a retry, a wait, or news of a status that came without its object.
    Routine,
    /// Held to the same rate, but gets most of it: drift that was found in bulk, or a poll before a deadline.
    Pressing,
    /// An edit, drift, or a deadline.
    Urgent,
}

/// What a finished pass asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// Settled. Check again after this long, unless it is confirmed some cheaper way first.
    Poll(Duration),
    /// Waiting for something. Look again after this long, but at the rate, since a whole fleet may be waiting.
    Wait(Duration),
    /// Something falls due after this long.
    Recheck(Duration),
    /// Failed. Each failure in a row doubles the wait, up to a minute.
    Backoff,
    /// Nothing to do until the object changes.
    Stop,
}

/// The config whose budget a pass draws on. A config's own passes have a lane apart, so it can report a stall.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LaneId {
    UsersOf(Key),
    Own(Key),
}

#[derive(Clone, Copy)]
enum Phase {
    Sleeping { until: Instant, priority: Priority, poll: Option<Poll> },
    Waiting { priority: Priority, poll: Option<Poll> },
    Running { again: Option<(Instant, Priority)> },
}

/// Marks a pass that is only a poll, and that a confirmation can therefore put off.
#[derive(Clone, Copy)]
struct Poll {
    interval: Duration,
    /// However often it is confirmed, the object gets a full pass by then.
    latest: Instant,
}

struct Slot {
    lane: Arc<LaneId>,
    phase: Phase,
    failures: u32,
    /// While there is one, the next pass is only for the status, and waits in that line.
    snapshot: Option<Box<Snapshot>>,
}

#[derive(Default)]
struct State {
    slots: BTreeMap<Key, Box<Slot>>,
    alarms: BTreeSet<(Instant, Key)>,
    lanes: BTreeMap<LaneId, Lane>,
    lane_ids: Shared<LaneId>,
    statuses: StatusLine,
}

/// A pass that has been let in. It must be handed back to `finish`.
pub struct Turn {
    pub key: Key,
    /// There is none for a pass from the status line.
    lane: Option<LaneId>,
}

/// While it lives, a running pass does not count against its lane.
pub struct Aside<'a>(&'a Queue, LaneId);

impl Drop for Aside<'_> {
    fn drop(&mut self) {
        if let Some(lane) = self.0.state.lock().lanes.get_mut(&self.1) {
            lane.aside = lane.aside.saturating_sub(1);
        }
    }
}

pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
    /// Both the passes that a lane runs at once and its routine passes per second.
    rate: u32,
    full_pass_interval: Duration,
}

impl Queue {
    pub fn new(rate: u32, full_pass_interval: Duration) -> Self {
        Self { state: Mutex::default(), changed: Notify::new(), rate: rate.max(1), full_pass_interval }
    }

    /// Asks for a pass that starts no sooner than now, and no later than `delay` from now if the lane has room.
    pub fn wake(&self, key: &Key, lane: LaneId, priority: Priority, delay: Duration) {
        self.state.lock().wake(key, lane, priority, Instant::now() + delay);
        self.changed.notify_one();
    }

    /// Cuts short the backoff of every failing object in a lane.
    pub fn retry_failed(&self, lane: &LaneId) {
        let mut state = self.state.lock();
        let failing = state.slots.iter().filter(|(_, slot)| *slot.lane == *lane && slot.failures > 0);
        for key in failing.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            state.wake(&key, lane.clone(), Priority::Routine, Instant::now());
        }
        self.changed.notify_one();
    }

    /// Counts as the poll of a settled object in `lane` whose external object was just seen unchanged. That holds for
    /// a poll that is already in line too, so a fleet that fell due during an outage is not checked one by one.
    pub fn confirm(&self, key: &Key, lane: &LaneId) {
        let (mut state, now) = (self.state.lock(), Instant::now());
        let phase = state.slots.get(key).filter(|slot| *slot.lane == *lane).map(|slot| slot.phase);
        if let Some(Phase::Sleeping { poll: Some(poll), .. } | Phase::Waiting { poll: Some(poll), .. }) = phase
            && now < poll.latest
        {
            state.sleep(key, poll.latest.min(now + spread(poll.interval)), Priority::Routine, Some(poll));
        }
    }

    /// Puts off the polls of one kind in `lane`. A bulk check that a busy server is slow to send confirms them late.
    pub fn hold_polls(&self, lane: LaneId, kind: &'static str, delay: Duration) {
        self.state.lock().lanes.entry(lane).or_default().held_polls = Some((kind, Instant::now() + delay));
    }

    /// Whether the object in `lane` waits for nothing but its poll or a pass for its status.
    pub fn is_at_rest(&self, key: &Key, lane: &LaneId) -> bool {
        self.state.lock().slots.get(key).is_some_and(|slot| *slot.lane == *lane && slot.is_at_rest())
    }

    /// Asks for a pass that brings the status of an object at rest up to date. A newer snapshot stays.
    pub fn report(&self, key: &Key, snapshot: Box<Snapshot>) {
        let mut state = self.state.lock();
        let Some(slot) = state.slots.get_mut(key).filter(|slot| slot.is_at_rest()) else { return };
        let is_in_line = slot.snapshot.is_some() && matches!(slot.phase, Phase::Waiting { .. });
        slot.snapshot = slot.snapshot.take().filter(|held| held.version > snapshot.version).or(Some(snapshot));
        if !is_in_line {
            state.sleep(key, Instant::now(), Priority::Routine, None);
            self.changed.notify_one();
        }
    }

    /// The snapshot that the running pass is for.
    pub fn take_snapshot(&self, key: &Key) -> Option<Box<Snapshot>> {
        self.state.lock().slots.get_mut(key)?.snapshot.take()
    }

    /// Has the next pass use the snapshot again, unless the object was woken during the running one.
    pub fn return_snapshot(&self, key: &Key, snapshot: Box<Snapshot>) {
        if let Some(slot) = self.state.lock().slots.get_mut(key) {
            slot.snapshot = Some(snapshot);
        }
    }

    /// Takes in an object as if it had just had a pass that found it settled.
    pub fn resume(&self, key: &Key, lane: LaneId, interval: Duration) {
        let mut state = self.state.lock();
        if !state.slots.contains_key(key) {
            state.add(key, lane, Phase::Running { again: None });
            self.plan_poll(&mut state, key, interval);
            self.changed.notify_one();
        }
    }

    /// Moves an object whose pass is running to the lane of the config that it now names.
    pub fn assign(&self, turn: &Turn, lane: LaneId) {
        let state = &mut *self.state.lock();
        if let Some(slot) = state.slots.get_mut(&turn.key) {
            slot.lane = state.lane_ids.of(lane);
        }
    }

    pub fn step_aside(&self, lane: LaneId) -> Aside<'_> {
        self.state.lock().lanes.entry(lane.clone()).or_default().aside += 1;
        self.changed.notify_one();
        Aside(self, lane)
    }

    /// Waits for the next pass that may start.
    pub async fn next(&self) -> Turn {
        loop {
            let wake_at = match self.state.lock().take(Instant::now(), self.rate) {
                Ok(turn) => return turn,
                Err(wake_at) => wake_at,
            };
            match wake_at {
                Some(at) => drop(tokio::time::timeout_at(at, self.changed.notified()).await),
                None => self.changed.notified().await,
            }
        }
    }

    pub fn finish(&self, Turn { key, lane }: Turn, next: Next) {
        let now = Instant::now();
        let mut state = self.state.lock();
        self.changed.notify_one();
        if let Some(lane) = lane.as_ref().and_then(|lane| state.lanes.get_mut(lane)) {
            lane.running = lane.running.saturating_sub(1);
        }
        if lane.is_none() {
            state.statuses.running = state.statuses.running.saturating_sub(1);
        }
        let Some(slot) = state.slots.get_mut(&key) else { return };
        let again = if let Phase::Running { again } = slot.phase { again } else { None };
        let (lane, failures) = (LaneId::clone(&slot.lane), slot.failures);
        slot.failures = if next == Next::Backoff { failures.saturating_add(1) } else { 0 };
        // Only a pass that waits for its time gets its snapshot back.
        slot.snapshot.take_if(|_| !matches!(next, Next::Wait(_)));
        match next {
            Next::Poll(interval) => self.plan_poll(&mut state, &key, interval),
            Next::Wait(delay) => state.sleep(&key, now + delay, Priority::Routine, None),
            Next::Recheck(delay) => state.sleep(&key, now + delay, Priority::Urgent, None),
            Next::Backoff => state.sleep(&key, now + backoff(failures), Priority::Routine, None),
            Next::Stop => drop(state.slots.remove(&key)),
        }
        if let Some((at, priority)) = again {
            state.wake(&key, lane, priority, at);
        }
    }

    /// Tells the status line whether Kubernetes has served one of its passes.
    pub fn note_service(&self, was_served: bool) {
        let statuses = &mut self.state.lock().statuses;
        if was_served { statuses.succeed() } else { statuses.fail(Instant::now(), self.rate) }
    }

    fn plan_poll(&self, state: &mut State, key: &Key, interval: Duration) {
        let (now, due) = (Instant::now(), spread(interval));
        // Over half the interval, or a large fleet that was made at once would fill the routine line every time.
        let latest = now + self.full_pass_interval.mul_f64(1.0 - fastrand::f64() / 2.0).max(due);
        state.sleep(key, now + due, Priority::Routine, Some(Poll { interval, latest }));
    }
}

impl Slot {
    fn is_at_rest(&self) -> bool {
        match self.phase {
            Phase::Sleeping { poll, .. } | Phase::Waiting { poll, .. } => poll.is_some() || self.snapshot.is_some(),
            Phase::Running { .. } => false,
        }
    }
}

impl State {
    fn add(&mut self, key: &Key, lane: LaneId, phase: Phase) {
        let lane = self.lane_ids.of(lane);
        self.slots.insert(key.clone(), Box::new(Slot { lane, phase, failures: 0, snapshot: None }));
    }

    fn wake(&mut self, key: &Key, lane: LaneId, priority: Priority, at: Instant) {
        let Some(slot) = self.slots.get_mut(key) else {
            self.add(key, lane, Phase::Waiting { priority, poll: None });
            return self.sleep(key, at, priority, None);
        };
        let moved = std::mem::replace(&mut slot.lane, self.lane_ids.of(lane)) != slot.lane;
        let leaves_status_line = slot.snapshot.take().is_some();
        match slot.phase {
            Phase::Sleeping { until, priority: planned, .. } if until <= at => {
                self.sleep(key, until, planned.max(priority), None);
            }
            // An earlier pass must not make a deadline wait in the longest line.
            Phase::Sleeping { priority: planned, .. } => {
                self.sleep(key, at, planned.min(Priority::Pressing).max(priority), None);
            }
            Phase::Waiting { priority: planned, .. } if moved || leaves_status_line || planned < priority => {
                self.line_up(key, planned.max(priority), None);
            }
            Phase::Waiting { priority, .. } => slot.phase = Phase::Waiting { priority, poll: None },
            Phase::Running { again } => {
                let (earlier, planned) = again.unwrap_or((at, priority));
                slot.phase = Phase::Running { again: Some((earlier.min(at), planned.max(priority))) };
            }
        }
    }

    fn sleep(&mut self, key: &Key, until: Instant, priority: Priority, poll: Option<Poll>) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        if let Phase::Sleeping { until: planned, .. } = slot.phase {
            self.alarms.remove(&(planned, key.clone()));
        }
        slot.phase = Phase::Sleeping { until, priority, poll };
        self.alarms.insert((until, key.clone()));
    }

    fn line_up(&mut self, key: &Key, priority: Priority, poll: Option<Poll>) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        slot.phase = Phase::Waiting { priority, poll };
        match slot.snapshot {
            Some(_) => self.statuses.waiting.push_back(key.clone()),
            None => self.lanes.entry(LaneId::clone(&slot.lane)).or_default().push(key.clone(), priority),
        }
    }

    /// The pass to start now, or else the time at which there may be one.
    fn take(&mut self, now: Instant, rate: u32) -> Result<Turn, Option<Instant>> {
        self.ring_alarms(now);
        self.lanes.retain(|_, lane| !lane.is_idle(now));
        let mut wake_at = self.alarms.first().map(|(at, _)| *at);
        let mut wake_by = |at: Option<Instant>| wake_at = wake_at.into_iter().chain(at).min();
        for (id, lane) in self.lanes.iter_mut().filter(|(_, lane)| lane.has_room(rate as usize)) {
            while let Ok((key, line)) = lane.pop(now).map_err(&mut wake_by) {
                let Some(slot) = self.slots.get_mut(&key) else { continue };
                if *slot.lane == *id && slot.snapshot.is_none() && matches!(slot.phase, Phase::Waiting { .. }) {
                    slot.phase = Phase::Running { again: None };
                    lane.start(line, now, rate);
                    if line == Priority::Urgent {
                        self.statuses.make_way(now);
                    }
                    return Ok(Turn { key, lane: Some(id.clone()) });
                }
            }
        }
        while let Ok(key) = self.statuses.pop(now, rate).map_err(&mut wake_by) {
            let Some(slot) = self.slots.get_mut(&key) else { continue };
            if slot.snapshot.is_some() && matches!(slot.phase, Phase::Waiting { .. }) {
                slot.phase = Phase::Running { again: None };
                self.statuses.running += 1;
                return Ok(Turn { key, lane: None });
            }
        }
        Err(wake_at)
    }

    fn ring_alarms(&mut self, now: Instant) {
        while self.alarms.first().is_some_and(|(at, _)| *at <= now)
            && let Some((_, key)) = self.alarms.pop_first()
        {
            let Some(slot) = self.slots.get(&key) else { continue };
            let Phase::Sleeping { priority, poll, .. } = slot.phase else { continue };
            let held = self.lanes.get(&*slot.lane).and_then(|lane| lane.held_polls);
            let held_until = held.filter(|(kind, _)| *kind == key.api.kind).map(|(_, until)| until);
            match held_until.filter(|until| *until > now && poll.is_some_and(|poll| now < poll.latest)) {
                Some(until) => self.sleep(&key, until, priority, poll),
                None => self.line_up(&key, priority, poll),
            }
        }
    }
}

fn backoff(failures: u32) -> Duration {
    FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(failures)).min(LONGEST_BACKOFF)
}

/// Up to a tenth longer, so that objects made together are not polled together for ever.
fn spread(interval: Duration) -> Duration {
    interval.mul_f64(1.0 + fastrand::f64() / 10.0)
}
