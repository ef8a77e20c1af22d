//! Calendar time that advances with `tokio::time`.

use jiff::Timestamp;
use tokio::time::Instant;

use crate::wire::kubernetes::Time;

#[derive(Clone, Copy)]
pub struct Clock {
    start: Timestamp,
    started: Instant,
}

impl Clock {
    pub fn new(start: Timestamp) -> Self {
        Self { start, started: Instant::now() }
    }

    /// Seconds since 1970.
    pub fn seconds(&self) -> i64 {
        self.start.checked_add(self.started.elapsed()).unwrap_or(Timestamp::MAX).as_second()
    }

    pub fn time(&self) -> Time {
        Time { seconds: Some(self.seconds()), nanos: Some(0) }
    }
}

pub fn rfc3339(seconds: i64) -> String {
    Timestamp::from_second(seconds).unwrap_or_default().to_string()
}
