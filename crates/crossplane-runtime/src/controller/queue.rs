//! The order and pace of passes. One object never has two at once.
//!
//! Each ProviderConfig has a lane with its own budget, so a slow server holds up no other. In a lane, urgent
//! passes go first, and the others are also held to a rate, so neither a restart nor a recovery is a storm.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use crate::api::Key;

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// A lane may run this many seconds' worth of routine passes at once, as in Crossplane's own limiter.
const BURST: Duration = Duration::from_secs(10);
/// After so many pressing passes comes a routine one, or a steady flow of them would keep every retry out.
const PRESSING_IN_A_ROW: u32 = 3;
/// For each pass that a lane may run, so many more may wait for third parties. Each holds memory and a connection.
const ASIDE_PER_PASS: usize = 10;

/// How soon a pass should start, when others are waiting too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A poll, a retry, a wait, or news that changes only a status.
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
    lane: LaneId,
    phase: Phase,
    failures: u32,
}

#[derive(Default)]
struct Lane {
    urgent: VecDeque<Key>,
    /// These two may hold keys that have since moved up, started or been confirmed; those are skipped.
    pressing: VecDeque<Key>,
    routine: VecDeque<Key>,
    pressing_in_a_row: u32,
    running: usize,
    /// How many of those wait for something other than the config's server.
    aside: usize,
    /// The time up to which the routine rate has been used.
    spent_until: Option<Instant>,
}

#[derive(Default)]
struct State {
    slots: BTreeMap<Key, Slot>,
    alarms: BTreeSet<(Instant, Key)>,
    lanes: BTreeMap<LaneId, Lane>,
}

/// A pass that has been let in. It must be handed back to `finish`.
pub struct Turn {
    pub key: Key,
    lane: LaneId,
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
        let failing = state.slots.iter().filter(|(_, slot)| slot.lane == *lane && slot.failures > 0);
        for key in failing.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            state.wake(&key, lane.clone(), Priority::Routine, Instant::now());
        }
        self.changed.notify_one();
    }

    /// Counts as the poll of a settled object in `lane` whose external object was just seen unchanged. That holds for
    /// a poll that is already in line too, so a fleet that fell due during an outage is not checked one by one.
    pub fn confirm(&self, key: &Key, lane: &LaneId) {
        let (mut state, now) = (self.state.lock(), Instant::now());
        let phase = state.slots.get(key).filter(|slot| slot.lane == *lane).map(|slot| slot.phase);
        if let Some(Phase::Sleeping { poll: Some(poll), .. } | Phase::Waiting { poll: Some(poll), .. }) = phase
            && now < poll.latest
        {
            state.sleep(key, poll.latest.min(now + spread(poll.interval)), Priority::Routine, Some(poll));
        }
    }

    /// Takes in an object as if it had just had a pass that found it settled.
    pub fn resume(&self, key: &Key, lane: LaneId, interval: Duration) {
        let mut state = self.state.lock();
        if !state.slots.contains_key(key) {
            state.slots.insert(key.clone(), Slot { lane, phase: Phase::Running { again: None }, failures: 0 });
            self.plan_poll(&mut state, key, interval);
            self.changed.notify_one();
        }
    }

    /// Moves an object whose pass is running to the lane of the config that it now names.
    pub fn assign(&self, turn: &Turn, lane: LaneId) {
        if let Some(slot) = self.state.lock().slots.get_mut(&turn.key) {
            slot.lane = lane;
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
        if let Some(lane) = state.lanes.get_mut(&lane) {
            lane.running = lane.running.saturating_sub(1);
        }
        let Some(slot) = state.slots.get_mut(&key) else { return };
        let again = if let Phase::Running { again } = slot.phase { again } else { None };
        let (lane, failures) = (slot.lane.clone(), slot.failures);
        slot.failures = if next == Next::Backoff { failures.saturating_add(1) } else { 0 };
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

    fn plan_poll(&self, state: &mut State, key: &Key, interval: Duration) {
        let (now, due) = (Instant::now(), spread(interval));
        // Over half the interval, or a large fleet that was made at once would fill the routine line every time.
        let latest = now + self.full_pass_interval.mul_f64(1.0 - fastrand::f64() / 2.0).max(due);
        state.sleep(key, now + due, Priority::Routine, Some(Poll { interval, latest }));
    }
}

impl State {
    fn wake(&mut self, key: &Key, lane: LaneId, priority: Priority, at: Instant) {
        let Some(slot) = self.slots.get_mut(key) else {
            self.slots.insert(key.clone(), Slot { lane, phase: Phase::Waiting { priority, poll: None }, failures: 0 });
            return self.sleep(key, at, priority, None);
        };
        let moved = std::mem::replace(&mut slot.lane, lane) != slot.lane;
        match slot.phase {
            Phase::Sleeping { until, priority: planned, .. } if until <= at => {
                self.sleep(key, until, planned.max(priority), None);
            }
            // An earlier pass must not make a deadline wait in the longest line.
            Phase::Sleeping { priority: planned, .. } => {
                self.sleep(key, at, planned.min(Priority::Pressing).max(priority), None);
            }
            Phase::Waiting { priority: planned, .. } if moved || planned < priority => {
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
        let lane = self.lanes.entry(slot.lane.clone()).or_default();
        let line = match priority {
            Priority::Urgent => &mut lane.urgent,
            Priority::Pressing => &mut lane.pressing,
            Priority::Routine => &mut lane.routine,
        };
        line.push_back(key.clone());
    }

    /// The pass to start now, or else the time at which there may be one.
    fn take(&mut self, now: Instant, rate: u32) -> Result<Turn, Option<Instant>> {
        while self.alarms.first().is_some_and(|(at, _)| *at <= now)
            && let Some((_, key)) = self.alarms.pop_first()
        {
            if let Some(Slot { phase: Phase::Sleeping { priority, poll, .. }, .. }) = self.slots.get(&key) {
                self.line_up(&key, *priority, *poll);
            }
        }
        self.lanes.retain(|_, lane| !lane.is_idle(now));
        let mut wake_at = self.alarms.first().map(|(at, _)| *at);
        for (id, lane) in self.lanes.iter_mut().filter(|(_, lane)| lane.has_room(rate as usize)) {
            loop {
                let spent_until = lane.spent_until.map_or(now, |until| until.max(now));
                let (key, line) = match lane.urgent.pop_front() {
                    Some(key) => (key, Priority::Urgent),
                    None if lane.has_paced_work() && spent_until >= now + BURST => {
                        let refilled = spent_until - BURST + Duration::from_millis(1);
                        wake_at = Some(wake_at.map_or(refilled, |at| at.min(refilled)));
                        break;
                    }
                    None => match lane.pop_paced() {
                        Some(next) => next,
                        None => break,
                    },
                };
                let Some(slot) = self.slots.get_mut(&key) else { continue };
                if slot.lane == *id && matches!(slot.phase, Phase::Waiting { .. }) {
                    slot.phase = Phase::Running { again: None };
                    lane.running += 1;
                    if line != Priority::Urgent {
                        lane.pressing_in_a_row =
                            if line == Priority::Pressing { lane.pressing_in_a_row.saturating_add(1) } else { 0 };
                        lane.spent_until = Some(spent_until + Duration::from_secs(1) / rate);
                    }
                    return Ok(Turn { key, lane: id.clone() });
                }
            }
        }
        Err(wake_at)
    }
}

impl Lane {
    fn has_room(&self, rate: usize) -> bool {
        self.running < rate + self.aside.min(rate * ASIDE_PER_PASS)
    }

    fn is_idle(&self, now: Instant) -> bool {
        let rested = self.spent_until.is_none_or(|until| until <= now);
        rested && self.running + self.aside == 0 && self.urgent.is_empty() && !self.has_paced_work()
    }

    fn pop_paced(&mut self) -> Option<(Key, Priority)> {
        let is_routines_turn = self.pressing_in_a_row >= PRESSING_IN_A_ROW && !self.routine.is_empty();
        if is_routines_turn || self.pressing.is_empty() {
            Some((self.routine.pop_front()?, Priority::Routine))
        } else {
            Some((self.pressing.pop_front()?, Priority::Pressing))
        }
    }

    fn has_paced_work(&self) -> bool {
        !self.pressing.is_empty() || !self.routine.is_empty()
    }
}

fn backoff(failures: u32) -> Duration {
    FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(failures)).min(LONGEST_BACKOFF)
}

/// Up to a tenth longer, so that objects made together are not polled together for ever.
fn spread(interval: Duration) -> Duration {
    interval.mul_f64(1.0 + fastrand::f64() / 10.0)
}

#[cfg(test)]
#[path = "queue_tests.rs"]
mod tests;
