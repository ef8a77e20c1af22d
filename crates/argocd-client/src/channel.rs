//! A transport under our limits: the server's budget of calls in flight, and a deadline on each.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout},
};

use super::{
    Error, ServerName,
    metrics::Metrics,
    transport::{Call, Transport, Visitor},
};

/// The longest that we wait for a call that Argo CD answers from its own state.
const QUICK_DEADLINE: Duration = Duration::from_secs(30);

pub struct Channel {
    pub server: ServerName,
    pub transport: Transport,
    pub budget: Arc<Semaphore>,
    pub timeout: Duration,
    pub metrics: Metrics,
}

impl Channel {
    pub async fn unary(&self, call: &Call) -> Result<Bytes, Error> {
        self.exchange(call, None).await
    }

    pub async fn list(&self, call: &Call, visit: &mut Visitor<'_>) -> Result<(), Error> {
        self.exchange(call, Some(visit)).await.map(drop)
    }

    async fn exchange(&self, call: &Call, items: Option<&mut Visitor<'_>>) -> Result<Bytes, Error> {
        let deadline =
            if items.is_some() || may_be_slow(call.path) { self.timeout } else { self.timeout.min(QUICK_DEADLINE) };
        // The wait for a turn is timed apart, or a write might be sent with too little time left to finish.
        let reply = match timeout(deadline, self.budget.acquire()).await {
            Ok(_turn) => {
                let started = Instant::now();
                let reply = self.transport.unary(call, deadline, items).await;
                self.metrics.time(call.path, started);
                reply
            }
            Err(_) => Err(Error::Busy(deadline)),
        };
        self.metrics.count(call.path, reply.as_ref().err());
        reply
    }
}

/// Whether Argo CD may render manifests or test a connection before it answers.
fn may_be_slow(path: &str) -> bool {
    let (service, method) = path.rsplit_once('/').unwrap_or_default();
    let starts_with = |verbs: &[&str]| verbs.iter().any(|verb| method.starts_with(verb));
    match service {
        "/session.SessionService" => false,
        "/repository.RepositoryService" => !starts_with(&["Delete"]),
        _ => starts_with(&["Create", "Update", "Sync"]),
    }
}
