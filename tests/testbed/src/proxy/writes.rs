use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::PATIENCE;

/// Counts the writes that were applied through any of the proxies that share it, and can strike at one of them.
#[derive(Clone, Default)]
pub struct WriteCounter(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    applied: usize,
    plan: Option<Plan>,
}

#[derive(Clone)]
struct Plan {
    at: usize,
    freezes: bool,
    sprung: CancellationToken,
    disarmed: CancellationToken,
}

/// A fault that waits for one write. Dropping it ends the fault.
#[must_use = "dropping a trap disarms it"]
pub struct Trap(Plan);

impl WriteCounter {
    /// How many writes a server has accepted.
    pub fn applied(&self) -> usize {
        self.0.lock().unwrap().applied
    }

    /// Lets the `n`-th write from now be applied, counting from 1, and then holds its reply and every later write.
    ///
    /// Kill the provider once the trap has sprung, then drop the trap: what it held is lost.
    pub fn freeze_after(&self, n: usize) -> Trap {
        self.arm(n, true)
    }

    /// Lets the `n`-th write from now be applied, counting from 1, and loses its reply.
    pub fn lose_reply_to(&self, n: usize) -> Trap {
        self.arm(n, false)
    }

    fn arm(&self, n: usize, freezes: bool) -> Trap {
        let mut state = self.0.lock().unwrap();
        let (sprung, disarmed) = Default::default();
        let plan = Plan { at: state.applied + n, freezes, sprung, disarmed };
        state.plan = Some(plan.clone());
        Trap(plan)
    }

    pub(super) async fn before_write(&self) -> Result<()> {
        let plan = self.0.lock().unwrap().armed();
        match plan {
            Some(plan) if plan.freezes && plan.sprung.is_cancelled() => plan.strike().await,
            _ => Ok(()),
        }
    }

    pub(super) async fn after_write(&self) -> Result<()> {
        let plan = {
            let mut state = self.0.lock().unwrap();
            state.applied += 1;
            state.armed().filter(|plan| plan.at == state.applied)
        };
        match plan {
            Some(plan) => plan.strike().await,
            None => Ok(()),
        }
    }
}

impl State {
    fn armed(&self) -> Option<Plan> {
        self.plan.clone().filter(|plan| !plan.disarmed.is_cancelled())
    }
}

impl Plan {
    async fn strike(&self) -> Result<()> {
        self.sprung.cancel();
        if self.freezes {
            self.disarmed.cancelled().await;
        }
        bail!("the call is lost")
    }
}

impl Trap {
    pub fn has_sprung(&self) -> bool {
        self.0.sprung.is_cancelled()
    }

    /// Waits until the write has been applied.
    pub async fn sprung(&self) -> Result<()> {
        timeout(PATIENCE, self.0.sprung.cancelled()).await.context("the write that the trap waits for never came")
    }
}

impl Drop for Trap {
    fn drop(&mut self) {
        self.0.disarmed.cancel();
    }
}
