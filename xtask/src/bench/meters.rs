//! Counts and samples. They come from the kernel and from the servers' own metrics, so no call is slowed down.

use std::{cell::RefCell, collections::BTreeMap, ops::Sub, sync::atomic::Ordering, time::Duration};

use anyhow::{Context, Result, anyhow};
use http::Request;
use testbed::{
    Provider, becomes,
    kubernetes::Component,
    metrics::{Sample, samples},
    process::Process,
    proxy::{Effect, Grpc},
};
use tokio::time::{Instant, interval, sleep};

use super::{
    figures::{ServerCpu, Timeline, Traffic, Window, mebibytes, median},
    progress,
    rig::Rig,
};

/// How many samples a window's median is taken from.
const SAMPLES: u32 = 60;

impl Rig {
    /// Everybody's traffic so far. Kubernetes counts a watch when it ends, and Argo CD when it begins.
    pub async fn traffic(&self) -> Result<Traffic> {
        let argocd = self.argocd.calls().await?;
        let argocd_writes = argocd.iter().filter(|(method, _)| matches!(Grpc::effect(method), Effect::Write));
        let metrics = self.plane.client().request_text(Request::get("/metrics").body(Vec::new())?).await?;
        let mut kubernetes = samples(&metrics, "apiserver_request_total")?;
        kubernetes.retain(concerns_a_provider);
        let is_write = |sample: &&Sample| !matches!(sample.label("verb"), Some("GET" | "LIST" | "WATCH"));
        let is_watch = |sample: &&Sample| sample.label("verb") == Some("WATCH");
        Ok(Traffic {
            argocd_calls: argocd.values().sum(),
            argocd_writes: argocd_writes.map(|(_, count)| count).sum(),
            argocd_connections: self.relay.connections() as u64,
            argocd_bytes: self.received.load(Ordering::Relaxed) as u64,
            kubernetes_calls: kubernetes.iter().map(|sample| sample.value as u64).sum(),
            kubernetes_writes: kubernetes.iter().filter(is_write).map(|sample| sample.value as u64).sum(),
            kubernetes_watches: kubernetes.iter().filter(is_watch).map(|sample| sample.value as u64).sum(),
        })
    }

    pub fn server_cpu(&self) -> Result<ServerCpu> {
        Ok(ServerCpu {
            argocd: self.argocd.cpu_time()?.map(|time| time.as_secs_f64()),
            kubernetes: self.plane.process(Component::ApiServer).cpu_time()?.as_secs_f64(),
        })
    }

    /// Leaves a provider alone for a while. A provider that is not running is started once the counting has begun.
    pub async fn observe(&self, provider: &Process, length: Duration) -> Result<Window> {
        let (before, methods) = (self.traffic().await?, self.argocd.calls().await?);
        provider.start()?;
        let (cpu_before, servers_before) = (provider.cpu_time()?, self.server_cpu()?);
        let memory = typical_memory(provider, length).await?;
        let (cpu, servers) = ((provider.cpu_time()? - cpu_before).as_secs_f64(), self.server_cpu()? - servers_before);
        self.tell_calls_since(&methods).await?;
        let (anonymous_memory, traffic) = (mebibytes(provider.anonymous_memory()?), self.traffic().await? - before);
        Ok(Window { seconds: length.as_secs_f64(), cpu, memory, anonymous_memory, servers, traffic })
    }

    pub async fn tell_calls_since(&self, before: &BTreeMap<String, u64>) -> Result<()> {
        let mut calls = self.argocd.calls().await?;
        calls.iter_mut().for_each(|(method, count)| *count -= before.get(method).unwrap_or(&0));
        calls.retain(|_, count| *count > 0);
        progress(&format!("Calls to Argo CD: {calls:?}"));
        Ok(())
    }
}

/// The metric does not name the caller, but the API server's own upkeep touches none of these.
fn concerns_a_provider(sample: &Sample) -> bool {
    sample.label("group").is_some_and(|group| group.ends_with("crossplane.io"))
        || matches!(sample.label("resource"), Some("secrets" | "events"))
}

impl Sub for Traffic {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            argocd_calls: self.argocd_calls - earlier.argocd_calls,
            argocd_writes: self.argocd_writes - earlier.argocd_writes,
            argocd_connections: self.argocd_connections - earlier.argocd_connections,
            argocd_bytes: self.argocd_bytes - earlier.argocd_bytes,
            kubernetes_calls: self.kubernetes_calls - earlier.kubernetes_calls,
            kubernetes_writes: self.kubernetes_writes - earlier.kubernetes_writes,
            kubernetes_watches: self.kubernetes_watches - earlier.kubernetes_watches,
        }
    }
}

impl Sub for ServerCpu {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        let argocd = self.argocd.zip(earlier.argocd).map(|(now, then)| now - then);
        Self { argocd, kubernetes: self.kubernetes - earlier.kubernetes }
    }
}

/// The median of the resident memory over the next while, which evens out a garbage collector's cycles.
pub async fn typical_memory(process: &Process, length: Duration) -> Result<f64> {
    let (start, mut memory) = (Instant::now(), Vec::new());
    for sample in 1..=SAMPLES {
        sleep((length * sample / SAMPLES).saturating_sub(start.elapsed())).await;
        memory.push(mebibytes(process.resident_memory()?));
    }
    median(memory).context("no samples")
}

/// The conditions are those of an earlier run, so only a restarted provider can tell that it has read the fleet again.
pub async fn counts_as_synced(provider: &Provider<()>, size: usize) -> Result<()> {
    becomes("the count of Synced resources", size as f64, || provider.metric("crossplane_managed_resource_synced", &[]))
        .await
}

/// Follows a provider through a scenario.
pub struct Recorder<'a> {
    provider: &'a Process,
    start: Instant,
    timeline: RefCell<Timeline>,
}

impl<'a> Recorder<'a> {
    pub fn new(provider: &'a Process) -> Self {
        Self { provider, start: Instant::now(), timeline: RefCell::default() }
    }

    /// Samples memory each second while `work` is done. It fails as soon as the provider dies, and shows its log.
    pub async fn during<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            Err(error) = self.sample() => Err(error),
            outcome = work => outcome.map_err(|error| anyhow!("{error:#}\n{}", self.provider.log_tail())),
        }
    }

    pub fn phase(&self, name: &str) {
        progress(&format!("Phase: {name}"));
        self.timeline.borrow_mut().phases.push((self.start.elapsed().as_secs_f64(), name.to_owned()));
    }

    pub fn into_timeline(self) -> Timeline {
        self.timeline.into_inner()
    }

    async fn sample(&self) -> Result<()> {
        let mut ticks = interval(Duration::from_secs(1));
        loop {
            ticks.tick().await;
            let sample = (self.start.elapsed().as_secs_f64(), mebibytes(self.provider.resident_memory()?));
            self.timeline.borrow_mut().memory.push(sample);
        }
    }
}
