//! The time of day. Intervals use `tokio::time`, and a simulation that pauses it can have this follow.

use std::{cell::Cell, time::Duration};

use jiff::Timestamp;
use tokio::time::Instant;

thread_local! {
    static SIMULATED: Cell<Option<(Timestamp, Instant)>> = const { Cell::new(None) };
}

/// The time of day, which a simulation may have set.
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

/// Reads a positive duration in Go's syntax. Go's own upper limit also keeps every sum with an instant in range.
pub fn parse_interval(text: &str) -> Result<Duration, String> {
    let parsed: kube::core::Duration =
        text.trim().parse().map_err(|error| format!("{error}; write it as 90s, 5m or 1h30m"))?;
    let length = Duration::from(parsed);
    if parsed.is_negative() || length.is_zero() || i64::try_from(length.as_nanos()).is_err() {
        return Err("it must be longer than 0 and at most 292 years".to_owned());
    }
    Ok(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_that_would_overflow_a_timer_is_refused() {
        assert_eq!(parse_interval(" 1m30s\n"), Ok(Duration::from_secs(90)));
        for text in ["3000000000000000h", "99999999999999999999999h", "5000000000000000h5000000000000000h", "2600000h"]
        {
            assert!(parse_interval(text).is_err(), "{text}");
        }
    }
}
