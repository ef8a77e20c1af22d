//! The lines of passes that wait for one config's budget.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

use super::Priority;
use crate::api::Key;

/// A lane may run this many seconds' worth of routine passes at once, as in Crossplane's own limiter.
const BURST: Duration = Duration::from_secs(10);
/// After so many pressing passes comes a routine one, or a steady flow of them would keep every retry out.
const PRESSING_IN_A_ROW: u32 = 3;
/// For each pass that a lane may run, so many more may wait for third parties. Each holds memory and a connection.
const ASIDE_PER_PASS: usize = 10;

#[derive(Default)]
pub struct Lane {
    /// The lines may hold keys that have since moved up, started or been confirmed; those are skipped.
    urgent: VecDeque<Key>,
    pressing: VecDeque<Key>,
    routine: VecDeque<Key>,
    pressing_in_a_row: u32,
    pub running: usize,
    /// How many of those wait for something other than the config's server.
    pub aside: usize,
    /// The time up to which the routine rate has been used.
    spent_until: Option<Instant>,
    /// The kind whose polls wait, because a bulk check that may confirm them is under way, and until when.
    pub held_polls: Option<(&'static str, Instant)>,
}

impl Lane {
    pub fn push(&mut self, key: Key, priority: Priority) {
        match priority {
            Priority::Urgent => self.urgent.push_back(key),
            Priority::Pressing => self.pressing.push_back(key),
            Priority::Routine => self.routine.push_back(key),
        }
    }

    /// The next key and its line, or else the time at which the rate will allow one.
    pub fn pop(&mut self, now: Instant) -> Result<(Key, Priority), Option<Instant>> {
        if let Some(key) = self.urgent.pop_front() {
            return Ok((key, Priority::Urgent));
        }
        if let Some(spent_until) = self.spent_until.filter(|until| self.has_paced_work() && *until >= now + BURST) {
            return Err(Some(spent_until - BURST + Duration::from_millis(1)));
        }
        let is_routines_turn = self.pressing_in_a_row >= PRESSING_IN_A_ROW && !self.routine.is_empty();
        if is_routines_turn || self.pressing.is_empty() {
            Ok((self.routine.pop_front().ok_or(None)?, Priority::Routine))
        } else {
            Ok((self.pressing.pop_front().ok_or(None)?, Priority::Pressing))
        }
    }

    pub fn start(&mut self, line: Priority, now: Instant, rate: u32) {
        self.running += 1;
        if line != Priority::Urgent {
            self.pressing_in_a_row =
                if line == Priority::Pressing { self.pressing_in_a_row.saturating_add(1) } else { 0 };
            self.spent_until =
                Some(self.spent_until.map_or(now, |until| until.max(now)) + Duration::from_secs(1) / rate);
        }
    }

    pub fn has_room(&self, rate: usize) -> bool {
        self.running < rate + self.aside.min(rate * ASIDE_PER_PASS)
    }

    pub fn is_idle(&self, now: Instant) -> bool {
        let rested = self.spent_until.max(self.held_polls.map(|(_, until)| until)).is_none_or(|until| until <= now);
        rested && self.running + self.aside == 0 && self.urgent.is_empty() && !self.has_paced_work()
    }

    fn has_paced_work(&self) -> bool {
        !self.pressing.is_empty() || !self.routine.is_empty()
    }
}
