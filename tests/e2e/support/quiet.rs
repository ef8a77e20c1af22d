//! Counts the provider's passes by its reads, and checks that they write nothing.

use std::{collections::HashMap, time::Instant};

use anyhow::{Result, ensure};
use testbed::{
    eventually,
    proxy::{Call, Effect, Protocol, Proxy},
};

use super::Scene;

const QUIET_PASSES: u32 = 3;

/// Argo CD may still be filling in an object's status when its resource turns Ready, and the provider reports that.
const LATE_STATUS_WRITES: usize = 3;

/// Calls that tell of the connection, and of no resource.
const HOUSEKEEPING: [&str; 4] = ["version.", "session.", "SettingsService", "/CanI"];

impl Scene {
    /// Waits until the provider has looked at Argo CD `count` more times.
    pub async fn passes(&self, count: u32) -> Result<()> {
        let start = Instant::now();
        eventually(&format!("{count} passes of the provider"), || async {
            let mut repeats = HashMap::<_, u32>::new();
            for call in self.proxy.calls_since(start) {
                let reads = matches!(call.effect, Effect::Read | Effect::Watch);
                if reads && !HOUSEKEEPING.iter().any(|part| call.method.contains(part)) {
                    *repeats.entry((call.method, call.body)).or_default() += 1;
                }
            }
            // A pass is over only when the next one begins.
            let begun = repeats.into_values().max().unwrap_or_default();
            ensure!(begun > count, "no read was made more than {begun} times");
            // Several resources may share one List, which then repeats faster than any of them is polled.
            ensure!(start.elapsed() >= self.setup.poll * count, "not every resource has been due");
            Ok(())
        })
        .await
    }

    /// Fails if the provider writes to Argo CD from now on, or keeps writing to Kubernetes. Call it once settled.
    pub async fn assert_quiet(&self) -> Result<()> {
        self.assert_quiet_for(QUIET_PASSES).await
    }

    /// [`Scene::assert_quiet`] over more passes: a dozen show up a status that is rewritten every ten seconds.
    pub async fn assert_quiet_for(&self, passes: u32) -> Result<()> {
        let start = Instant::now();
        loop {
            let round = Instant::now();
            self.passes(passes).await?;
            let to_argocd = writes_since(&self.proxy, start);
            ensure!(to_argocd.is_empty(), "a settled provider wrote to Argo CD: {to_argocd:#?}");
            let to_kubernetes = writes_since(&self.provider.kubernetes, start);
            let Some(last) = to_kubernetes.last().filter(|call| call.at >= round) else { return Ok(()) };
            ensure!(
                to_kubernetes.iter().filter(|call| call.method == last.method).count() <= LATE_STATUS_WRITES,
                "the provider keeps writing to Kubernetes: {to_kubernetes:#?}\nthe last write was {}",
                String::from_utf8_lossy(&last.body)
            );
        }
    }
}

fn writes_since<P: Protocol>(proxy: &Proxy<P>, start: Instant) -> Vec<Call<P>> {
    proxy.writes().into_iter().filter(|call| call.at >= start).collect()
}
