//! The time of day. Intervals use `tokio::time`, and a simulation that pauses it can have this follow.

use std::cell::Cell;

use jiff::Timestamp;
use tokio::time::Instant;

thread_local! {
    static SIMULATED: Cell<Option<(Timestamp, Instant)>> = const { Cell::new(None) };
}

pub fn now() -> Timestamp {
    SIMULATED.get().and_then(|(start, since)| start.checked_add(since.elapsed()).ok()).unwrap_or_else(Timestamp::now)
}

/// As Kubernetes and Crossplane write it: RFC 3339 in whole seconds.
pub fn now_rfc3339() -> String {
    format!("{:.0}", now())
}

/// From here on, this thread's time of day is `start` plus what passes on tokio's clock.
pub fn simulate_from(start: Timestamp) {
    SIMULATED.set(Some((start, Instant::now())));
}
