//! Prometheus metrics for the calls that we make.

use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::{Registry, Unit},
};
use tokio::time::Instant;

use super::Error;

const DURATION_BUCKETS: [f64; 10] = [0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 90.0, 300.0];

#[derive(Clone)]
pub struct Metrics {
    calls: Family<Outcome, Counter>,
    durations: Family<Call, Histogram>,
    pub connections: Counter,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Call {
    method: &'static str,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Outcome {
    method: &'static str,
    code: String,
}

impl Metrics {
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self {
            calls: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(DURATION_BUCKETS)),
            connections: Counter::default(),
        };
        let registry = registry.sub_registry_with_prefix("provider_argocd");
        registry.register("calls", "Calls to Argo CD, by method and outcome", metrics.calls.clone());
        let durations = metrics.durations.clone();
        registry.register_with_unit("call_duration", "Time that calls to Argo CD took", Unit::Seconds, durations);
        registry.register("connections", "Connections opened to Argo CD", metrics.connections.clone());
        metrics
    }

    /// Counts a call under the server's gRPC code, or else under what kept the server from giving one.
    pub fn count(&self, path: &'static str, error: Option<&Error>) {
        let code = match error {
            None => "OK".into(),
            Some(Error::Refused { code, .. }) => format!("{code:?}"),
            Some(Error::Unreachable { .. }) => "Unreachable".into(),
            Some(Error::Interrupted) => "Interrupted".into(),
            Some(Error::Deadline(_)) => "Deadline".into(),
            Some(Error::Busy(_)) => "Busy".into(),
            Some(Error::TooLarge) => "TooLarge".into(),
            Some(Error::Undecodable(_)) => "Undecodable".into(),
            Some(Error::NoCredentials(_) | Error::Denied(_)) => "NoCredentials".into(),
        };
        self.calls.get_or_create(&Outcome { method: path.trim_start_matches('/'), code }).inc();
    }

    pub fn count_stream(&self, path: &'static str) -> StreamCount {
        StreamCount { metrics: self.clone(), path, error: None }
    }

    pub fn time(&self, path: &'static str, started: Instant) {
        let call = Call { method: path.trim_start_matches('/') };
        self.durations.get_or_create(&call).observe(started.elapsed().as_secs_f64());
    }
}

/// Counts a stream when it is dropped, since most never end by themselves.
pub struct StreamCount {
    metrics: Metrics,
    path: &'static str,
    error: Option<Error>,
}

impl StreamCount {
    pub fn failed(&mut self, error: &Error) {
        self.error = Some(error.clone());
    }
}

impl Drop for StreamCount {
    fn drop(&mut self) {
        self.metrics.count(self.path, self.error.as_ref());
    }
}
