//! For how long the watches have been unable to reach the API server.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const PATIENCE: Duration = Duration::from_secs(300);
/// A watch that opens again gives no sign of it. One that cannot fails at least this often.
const LONGEST_GAP: Duration = Duration::from_secs(60);

/// The first and the last failure, with no answer since.
#[derive(Default)]
pub struct Outage(Mutex<Option<(Instant, Instant)>>);

impl Outage {
    pub fn note_failure(&self) {
        let (mut span, now) = (self.0.lock(), Instant::now());
        let began = span.filter(|(_, last)| now - *last < LONGEST_GAP).map_or(now, |(began, _)| began);
        *span = Some((began, now));
    }

    /// A refusal is an answer too, and no restart would change it.
    pub fn note_answer(&self) {
        *self.0.lock() = None;
    }

    pub fn is_hopeless(&self) -> bool {
        self.0.lock().is_some_and(|(began, last)| last - began >= PATIENCE && last.elapsed() < LONGEST_GAP)
    }
}
