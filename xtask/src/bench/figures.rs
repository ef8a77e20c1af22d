//! What each scenario measures, as it is saved. Times are in seconds, and memory is in MiB.

use std::{fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{options::Scenario, setting::Setting};

#[derive(Serialize, Deserialize)]
pub struct Run<T> {
    pub setting: Setting,
    pub figures: T,
}

#[derive(Default)]
pub struct Results {
    pub provider: Option<Run<SideBySide>>,
    pub baseline: Option<Run<SideBySide>>,
    pub floor: Option<Run<Floor>>,
    pub failover: Option<Run<Failover>>,
    pub import: Option<Run<Import>>,
    pub plan: Option<Run<Plan>>,
    pub scale: Option<Run<Scale>>,
    pub life: Option<Run<Life>>,
    pub shards: Option<Run<Shards>>,
    pub credentials: Option<Run<Credentials>>,
    pub churn: Option<Run<Churn>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SideBySide {
    pub creation: Creation,
    pub rest: Window,
    /// How long Argo CD held each hand edit.
    pub repairs: Vec<f64>,
    pub secrets: usize,
    pub memory_beside_secrets: f64,
    pub timeline: Timeline,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Creation {
    pub applications: usize,
    /// Until all exist in Argo CD.
    pub seconds: f64,
    /// Until all are Synced, the creation of the resources included.
    pub traffic: Traffic,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Floor {
    pub creation: Creation,
    /// With the fleet in place and no provider.
    pub idle: ServerCpu,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ServerCpu {
    /// Missing for the simulator.
    pub argocd: Option<f64>,
    pub kubernetes: f64,
}

/// A stretch of time in which the benchmark leaves a provider alone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Window {
    pub seconds: f64,
    pub cpu: f64,
    /// The median of the resident memory.
    pub memory: f64,
    /// The part of that which is not the program's code, at the end.
    pub anonymous_memory: f64,
    pub traffic: Traffic,
    pub servers: ServerCpu,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Traffic {
    pub argocd_calls: u64,
    pub argocd_writes: u64,
    pub argocd_connections: u64,
    /// Received from it, with TLS.
    pub argocd_bytes: u64,
    pub kubernetes_calls: u64,
    pub kubernetes_writes: u64,
    /// The calls that were watches.
    #[serde(default)]
    pub kubernetes_watches: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// Seconds since the start, and resident memory.
    pub memory: Vec<(f64, f64)>,
    /// When each phase began.
    pub phases: Vec<(f64, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Failover {
    pub applications: usize,
    pub handovers: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Import {
    pub applications: usize,
    pub seconds: f64,
    pub peak_memory: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub applications: usize,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Scale {
    pub small: Fleet,
    pub large: Fleet,
    pub storm: Storm,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Fleet {
    pub applications: usize,
    /// Over both runs of the provider.
    pub peak_memory: f64,
    pub rest: Window,
    pub after_restart: Window,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Storm {
    pub applications: usize,
    /// Until every status is current.
    pub seconds: f64,
    pub floor: f64,
    pub traffic: Traffic,
    pub cpu: f64,
    pub peak_memory: f64,
    /// How long each took to reach Argo CD during a second storm.
    pub hand_edits: Vec<f64>,
    pub user_edits: Vec<f64>,
    pub restart: Restart,
}

/// Times from the start of the process.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Restart {
    /// Until Argo CD has an edit that was made while the provider was down.
    pub earlier_edit: f64,
    pub later_edit: f64,
    /// Until an edit by hand is repaired.
    pub repair: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Life {
    pub creation: Creation,
    pub rest: Window,
    pub repairs: Vec<f64>,
    pub deletion: f64,
    pub peak_memory: f64,
    pub floor_creation: f64,
    pub floor_deletion: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Shards {
    pub applications: usize,
    pub idle_memory: f64,
    /// Peaks, after every resource has had a reconcile.
    pub shard_memory: Vec<f64>,
    pub unsharded_memory: f64,
    /// The resources that changed shard.
    pub moved: usize,
    /// Of the writes to Argo CD that were due for them.
    pub lost: usize,
    pub repeated: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Credentials {
    pub small: Mixed,
    pub large: Mixed,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Mixed {
    pub of_each_kind: usize,
    pub rest: Window,
    pub after_restart: Window,
}

#[derive(Serialize, Deserialize)]
pub struct Churn {
    pub applications: usize,
    pub seconds: f64,
    pub changes: usize,
    pub samples: Vec<Vitals>,
}

#[derive(Serialize, Deserialize)]
pub struct Vitals {
    pub at: f64,
    pub memory: f64,
    pub sockets: f64,
    /// Missing for a provider that does not export it.
    pub tasks: Option<f64>,
}

/// Picks one of the vitals.
pub type Vital = fn(&Vitals) -> Option<f64>;

impl<T: Serialize> Run<T> {
    pub fn save(&self, folder: &Path, scenario: Scenario) -> Result<()> {
        let path = folder.join(format!("{scenario}.json"));
        fs::write(&path, serde_json::to_string(self)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

impl Results {
    pub fn load(folder: &Path) -> Result<Self> {
        Ok(Self {
            provider: load(folder, Scenario::Provider)?,
            baseline: load(folder, Scenario::Baseline)?,
            floor: load(folder, Scenario::Floor)?,
            failover: load(folder, Scenario::Failover)?,
            import: load(folder, Scenario::Import)?,
            plan: load(folder, Scenario::Plan)?,
            scale: load(folder, Scenario::Scale)?,
            life: load(folder, Scenario::Life)?,
            shards: load(folder, Scenario::Shards)?,
            credentials: load(folder, Scenario::Credentials)?,
            churn: load(folder, Scenario::Churn)?,
        })
    }
}

fn load<T: DeserializeOwned>(folder: &Path, scenario: Scenario) -> Result<Option<Run<T>>> {
    let path = folder.join(format!("{scenario}.json"));
    let unreadable = || format!("cannot read {}", path.display());
    match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => serde_json::from_slice(&read.with_context(unreadable)?).with_context(unreadable),
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    Some(f64::midpoint(*values.get(values.len() / 2)?, values[(values.len() - 1) / 2]))
}

pub fn worst(values: &[f64]) -> Option<f64> {
    values.iter().copied().reduce(f64::max)
}

pub fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
