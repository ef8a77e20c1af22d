//! Proxies that record calls and inject faults, in front of Argo CD and of the Kubernetes API server.
//!
//! ```text
//! proxy.on("ClusterService/Update").once().fail(Code::Unavailable, "try later");
//! let rule = proxy.on("ApplicationService/Create").hold();
//! rule.hit().await?;
//! rule.lift();
//! ```

mod exchange;
mod grpc;
mod kubernetes;
mod rules;
mod writes;

use std::{
    fmt::{self, Debug},
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use bytes::Bytes;
pub use grpc::{ArgoCdProxy, Grpc, Ingress};
use http::{HeaderMap, Response, request, response};
pub use kubernetes::{Kubernetes, KubernetesProxy};
pub use rules::{Rule, When};
use rules::{Rules, Selector};
pub use writes::{Trap, WriteCounter};

use crate::{
    eventually,
    net::{
        Listener,
        http::{Body, Front, Upstream, serve},
    },
};

/// What a proxy must know of the calls that it carries.
pub trait Protocol: Sized + Send + Sync + 'static {
    type Code: Copy + Debug + Send + Sync;

    /// The call's name, and what it does.
    fn describe(request: &request::Parts) -> (String, Effect);

    /// The reply with which the server would refuse `request`.
    fn refusal(request: &request::Parts, code: Self::Code, message: &str) -> Result<Response<Body>>;

    /// The outcome, as far as these parts of a reply tell it.
    fn code(reply: &response::Parts, content: &[u8], trailers: Option<&HeaderMap>) -> Option<Self::Code>;

    fn is_success(code: Self::Code) -> bool;

    /// How the stream that follows these headers divides.
    fn framing(reply: &response::Parts) -> Framing;
}

/// Finds the first whole piece in the bytes of a stream.
pub type Framing = fn(&[u8]) -> Option<Piece>;

/// A part of a stream.
pub struct Piece {
    length: usize,
    is_event: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Read,
    Watch,
    Write,
    /// A login or the renewal of a Lease, which changes nothing that the provider manages.
    Upkeep,
}

/// One recorded call.
pub struct Call<P: Protocol> {
    /// Such as `cluster.ClusterService/Get`, or `PATCH /api/v1/namespaces/a/secrets/b`.
    pub method: String,
    pub effect: Effect,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub at: Instant,
    /// For how long a rule delays it.
    pub delay: Option<Duration>,
    /// The answer of the server or of a rule, once there is one, even if it was then lost.
    pub code: Option<P::Code>,
}

impl<P: Protocol> Call<P> {
    pub fn succeeded(&self) -> bool {
        self.code.is_some_and(P::is_success)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

impl<P: Protocol> Clone for Call<P> {
    fn clone(&self) -> Self {
        Self { method: self.method.clone(), headers: self.headers.clone(), body: self.body.clone(), ..*self }
    }
}

impl<P: Protocol> Debug for Call<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.code {
            Some(code) => write!(formatter, "{} -> {code:?}", self.method),
            None => write!(formatter, "{}", self.method),
        }
    }
}

/// A proxy on a loopback port. Where a function takes a `method`, any part of the name will do.
pub struct Proxy<P: Protocol> {
    listener: Listener,
    core: Arc<Core<P>>,
}

struct Core<P: Protocol> {
    upstream: Upstream,
    calls: Mutex<Vec<Call<P>>>,
    rules: Rules,
    writes: WriteCounter,
}

impl<P: Protocol> Proxy<P> {
    /// `admit` sees each request first. It may rewrite it, or give the status with which it is turned away.
    async fn listen(
        front: Front,
        upstream: Upstream,
        writes: &WriteCounter,
        admit: impl Fn(&mut request::Parts) -> Result<(), http::StatusCode> + Send + Sync + 'static,
    ) -> Result<Self> {
        let core =
            Arc::new(Core { upstream, calls: Mutex::default(), rules: Rules::default(), writes: writes.clone() });
        let shared = core.clone();
        let listener = serve(front, move |request| {
            let (mut head, body) = request.into_parts();
            let (admission, core) = (admit(&mut head), shared.clone());
            async move {
                match admission {
                    Ok(()) => core.exchange(head, body).await,
                    Err(status) => Ok(Response::builder().status(status).body(Body::empty())?),
                }
            }
        })
        .await?;
        Ok(Self { listener, core })
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// How many connections were ever accepted.
    pub fn connections(&self) -> usize {
        self.listener.connections()
    }

    /// Every call so far, in order of arrival.
    pub fn calls(&self) -> Vec<Call<P>> {
        self.calls_where(|_| true)
    }

    pub fn calls_to(&self, method: &str) -> Vec<Call<P>> {
        self.calls_where(|call| call.method.contains(method))
    }

    /// Every attempt to write so far, refused ones too.
    pub fn writes(&self) -> Vec<Call<P>> {
        self.calls_where(|call| call.effect == Effect::Write)
    }

    /// The calls that arrived from `start` on.
    pub fn calls_since(&self, start: Instant) -> Vec<Call<P>> {
        self.calls_where(|call| call.at >= start)
    }

    /// Waits until `count` more calls of `method` have arrived.
    pub async fn await_calls(&self, method: &str, count: usize) -> Result<()> {
        let before = self.calls_to(method).len();
        eventually(&format!("{count} more calls of {method}"), || async {
            let seen = self.calls_to(method).len() - before;
            ensure!(seen >= count, "{seen} arrived");
            Ok(())
        })
        .await
    }

    /// Begins a rule for the calls of `method`. The empty name stands for all calls.
    pub fn on(&self, method: &str) -> When<'_, P> {
        self.core.rules.when(Selector::Method(method.to_owned()))
    }

    /// Begins a rule for all writes.
    pub fn on_writes(&self) -> When<'_, P> {
        self.core.rules.when(Selector::Writes)
    }

    /// Closes every connection, and refuses new ones.
    pub async fn cut_off(&self) {
        self.listener.cut_off().await;
    }

    /// Makes every open connection drop all packets without closing. New ones work.
    pub async fn kill_connections(&self) -> Result<()> {
        self.listener.kill_connections().await
    }

    /// Lifts every rule, and accepts connections again.
    pub async fn restore(&self) -> Result<()> {
        self.core.rules.lift_all();
        self.listener.restore().await
    }

    fn calls_where(&self, wanted: impl Fn(&Call<P>) -> bool) -> Vec<Call<P>> {
        self.core.calls.lock().unwrap().iter().filter(|call| wanted(call)).cloned().collect()
    }
}
