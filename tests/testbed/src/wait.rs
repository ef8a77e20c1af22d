//! Waiting on conditions.

use std::{fmt::Debug, time::Duration};

use anyhow::{Result, anyhow, ensure};
use tokio::time::{Instant, sleep, timeout_at};

/// How long anything may take. It is met only by failures, so it is sized for a small machine under load.
pub const PATIENCE: Duration = Duration::from_secs(120);

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(400);

/// Repeats `check` until it succeeds. After [`PATIENCE`], fails with the last error that it gave.
pub async fn eventually<T, F: Future<Output = Result<T>>>(what: &str, check: impl FnMut() -> F) -> Result<T> {
    within(PATIENCE, what, check).await
}

/// Waits until `read` gives `expected`.
pub async fn becomes<T: PartialEq + Debug, F: Future<Output = Result<T>>>(
    what: &str,
    expected: T,
    read: impl Fn() -> F,
) -> Result<()> {
    eventually(&format!("{what} to be {expected:?}"), || async {
        let found = read().await?;
        ensure!(found == expected, "it is {found:?}");
        Ok(())
    })
    .await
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
