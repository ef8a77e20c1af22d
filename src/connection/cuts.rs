//! Tells a proxy's timeout from the other ends of a stream: only a timeout comes after the same time, again and again.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

/// A stream that ends sooner was refused, not cut.
pub const SHORTEST_TIMEOUT: Duration = Duration::from_secs(1);
const CUTS_TO_BE_SURE: usize = 3;

#[derive(Clone, Copy)]
pub struct Cut {
    /// The time since the stream was opened.
    pub age: Duration,
    /// The time since its last event.
    pub quiet: Duration,
}

#[derive(Default)]
pub struct Cuts {
    recent: VecDeque<Cut>,
    /// The timeout, and when it last struck.
    known: Option<(Duration, Instant)>,
}

impl Cuts {
    /// How long a new stream is sure to last, if something on the way limits that.
    pub fn timeout(&self) -> Option<Duration> {
        self.known.map(|(timeout, _)| timeout)
    }

    pub fn note(&mut self, cut: Cut) {
        self.recent.push_front(cut);
        self.recent.truncate(CUTS_TO_BE_SURE);
        let again = self.timeout().filter(|timeout| alike(*timeout, cut.age) || alike(*timeout, cut.quiet));
        let timeout = again.or_else(|| self.steady(|cut| cut.age)).or_else(|| self.steady(|cut| cut.quiet));
        self.known = timeout.map(|timeout| (timeout, Instant::now())).or(self.known);
    }

    /// Forgets a timeout that has not struck for this long, though it had the time to.
    pub fn forget_after(&mut self, calm: Duration) {
        if self.known.is_some_and(|(timeout, struck)| struck.elapsed() > calm + timeout) {
            *self = Self::default();
        }
    }

    fn steady(&self, measure: fn(&Cut) -> Duration) -> Option<Duration> {
        let shortest = self.recent.iter().map(measure).min().filter(|it| *it >= SHORTEST_TIMEOUT)?;
        let agreeing = self.recent.iter().filter(|cut| alike(shortest, measure(cut))).count();
        (agreeing == CUTS_TO_BE_SURE).then_some(shortest)
    }
}

fn alike(timeout: Duration, other: Duration) -> bool {
    timeout.abs_diff(other) <= timeout / 10
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timeout_after(cuts: &[(u64, u64)]) -> Option<u128> {
        let mut seen = Cuts::default();
        for &(age, quiet) in cuts {
            seen.note(Cut { age: Duration::from_millis(age), quiet: Duration::from_millis(quiet) });
        }
        seen.timeout().map(|it| it.as_millis())
    }

    #[test]
    fn three_cuts_at_one_age_or_after_one_silence_are_a_timeout() {
        assert_eq!(timeout_after(&[(15_020, 3), (15_000, 9000), (15_400, 40)]), Some(15_000));
        assert_eq!(timeout_after(&[(31_000, 5010), (5000, 5000), (8000, 5100)]), Some(5000));
    }

    #[test]
    fn restarts_are_no_timeout_and_do_not_hide_one() {
        assert_eq!(timeout_after(&[(15_000, 15_000); 2]), None);
        assert_eq!(timeout_after(&[(40_000, 20), (12_000, 21), (17_000, 20)]), None);
        assert_eq!(timeout_after(&[(5000, 1), (5000, 1), (5000, 1), (2000, 1)]), Some(5000));
    }
}
