//! How often Argo CD was called, by its own count, and what that cost it. Unlike a proxy's record, this costs a call nothing.

use std::{collections::BTreeMap, sync::Mutex, time::Duration};

use anyhow::{Result, ensure};

use super::{ArgoCd, Backend, Role};
use crate::{metrics::samples, net::http};

/// The simulator's count.
#[derive(Default)]
pub struct Tally(Mutex<BTreeMap<String, u64>>);

impl Tally {
    pub fn count(&self, path: &str) {
        *self.0.lock().unwrap().entry(path.trim_start_matches('/').to_owned()).or_default() += 1;
    }
}

impl ArgoCd {
    /// What argocd-server has used. The simulator is no process of its own.
    pub fn cpu_time(&self) -> Result<Option<Duration>> {
        match &*self.backend {
            Backend::Real(real) => real.process(Role::Server).cpu_time().map(Some),
            Backend::Simulated(_) => Ok(None),
        }
    }

    /// The calls that anybody has begun, by method, such as `cluster.ClusterService/Get`.
    pub async fn calls(&self) -> Result<BTreeMap<String, u64>> {
        let real = match &*self.backend {
            Backend::Real(real) => real,
            Backend::Simulated(simulated) => return Ok(simulated.calls.0.lock().unwrap().clone()),
        };
        let text = http::get(real.metrics_address(), "/metrics").await?;
        let started = samples(&text, "grpc_server_started_total")?;
        ensure!(!started.is_empty(), "Argo CD's metrics do not count its calls");
        let calls = started.iter().filter_map(|sample| {
            let method = format!("{}/{}", sample.label("grpc_service")?, sample.label("grpc_method")?);
            Some((method, sample.value as u64))
        });
        Ok(calls.collect())
    }
}
