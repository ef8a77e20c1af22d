//! The line of passes that only bring a status up to date, from a snapshot.
//!
//! They make no call to a config's server, so all configs share one budget: the passes that run at once. Kubernetes
//! sets their pace. The budget halves when one fails, as with a 429, and grows back by one with each success.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

use super::backoff;
use crate::api::Key;

/// For this long after an urgent pass has started, only a share of the budget is used.
const COURTESY: Duration = Duration::from_millis(500);
const COURTESY_SHARE: u32 = 4;

#[derive(Default)]
pub struct StatusLine {
    /// It may hold keys that need another kind of pass by now; those are skipped.
    pub waiting: VecDeque<Key>,
    pub running: u32,
    /// By how much the budget is cut.
    cut: u32,
    failures: u32,
    paused_until: Option<Instant>,
    courteous_until: Option<Instant>,
}

impl StatusLine {
    /// The next key, or else the time at which there may be room for one.
    pub fn pop(&mut self, now: Instant, budget: u32) -> Result<Key, Option<Instant>> {
        let [paused, courteous] = [self.paused_until, self.courteous_until].map(|until| until.filter(|it| *it > now));
        let budget = budget.saturating_sub(self.cut) / if courteous.is_some() { COURTESY_SHARE } else { 1 };
        if !self.waiting.is_empty() && (paused.is_some() || self.running >= budget.max(1)) {
            return Err(paused.or(courteous));
        }
        self.waiting.pop_front().ok_or(None)
    }

    pub fn make_way(&mut self, now: Instant) {
        self.courteous_until = Some(now + COURTESY);
    }

    pub fn succeed(&mut self) {
        (self.cut, self.failures) = (self.cut.saturating_sub(1), 0);
    }

    /// The passes that fail during one pause count as one failure.
    pub fn fail(&mut self, now: Instant, budget: u32) {
        if self.paused_until.is_none_or(|until| until <= now) {
            self.cut = budget - budget.saturating_sub(self.cut) / 2;
            self.paused_until = Some(now + backoff(self.failures));
            self.failures = self.failures.saturating_add(1);
        }
    }
}
