//! Waiting on conditions.

use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::time::{Instant, sleep, timeout_at};

/// How long anything may take. It is met only by failures, so it is sized for a small machine under load.
pub const PATIENCE: Duration = Duration::from_secs(120);

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(400);

/// Repeats `check` until it succeeds. After [`PATIENCE`], fails with the last error that it gave.
pub async fn eventually<T, F: Future<Output = Result<T>>>(what: &str, check: impl FnMut() -> F) -> Result<T> {
    within(PATIENCE, what, check).await
}

/// [`eventually`], for the rare thing that is meant to take longer than [`PATIENCE`].
pub async fn within<T, F: Future<Output = Result<T>>>(
    limit: Duration,
    what: &str,
    mut check: impl FnMut() -> F,
) -> Result<T> {
    let deadline = Instant::now() + limit;
    let mut pause = FIRST_PAUSE;
    let mut last_error = anyhow!("the check never returned");
    while Instant::now() < deadline {
        match timeout_at(deadline, check()).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => last_error = error,
            Err(_) => break,
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
    Err(last_error.context(format!("waited {limit:?} for {what}")))
}
