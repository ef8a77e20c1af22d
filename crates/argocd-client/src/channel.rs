//! A transport under our limits: the server's budget of calls in flight, and a deadline on each.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use bytes::Bytes;
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout},
};

use super::{
    Error, Fault, ServerName,
    metrics::Metrics,
    suspects::Suspects,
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
    /// Whether the server has refused to send a List of Applications for its size.
    pub has_outgrown_list: AtomicBool,
    pub suspects: Suspects,
}

impl Channel {
    pub async fn unary(&self, call: &Call) -> Result<Bytes, Error> {
        match self.exchange(call, None).await {
            Err(error) if is_read(call.path) && is_worth_repeating(&error) => self.exchange(call, None).await,
            reply => reply,
        }
    }

    pub async fn list(&self, call: &Call, visit: &mut Visitor<'_>) -> Result<(), Error> {
        let mut has_begun = false;
        let mut note = |item| {
            has_begun = true;
            visit(item);
        };
        match self.exchange(call, Some(&mut note)).await {
            Err(error) if !has_begun && is_worth_repeating(&error) => self.exchange(call, Some(visit)).await,
            reply => reply,
        }
        .map(drop)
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

pub(super) fn is_read(path: &str) -> bool {
    let (_, method) = path.rsplit_once('/').unwrap_or_default();
    ["Get", "List", "Watch", "CanI", "Version", "Generate", "Revision"].iter().any(|verb| method.starts_with(verb))
}

/// Whether the call may have met a replica that was stopping, or a connection that a proxy was just closing.
fn is_worth_repeating(error: &Error) -> bool {
    match error {
        Error::Interrupted => true,
        Error::Unreachable { fault: Fault::NotGrpc { status, .. }, .. } => matches!(status.as_u16(), 502 | 503),
        _ => false,
    }
}

/// Whether Argo CD may render manifests or test a connection before it answers.
fn may_be_slow(path: &str) -> bool {
    let (service, method) = path.rsplit_once('/').unwrap_or_default();
    let starts_with = |verbs: &[&str]| verbs.iter().any(|verb| method.starts_with(verb));
    match service {
        "/session.SessionService" => false,
        "/repository.RepositoryService" => !starts_with(&["Delete"]),
        _ => starts_with(&["Create", "Update", "Sync", "Generate"]),
    }
}
