//! Carries calls to one Argo CD, over whichever of native gRPC and gRPC-Web gets through.

mod dial;
mod link;
mod proxy;
mod reply;
mod tls;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, StatusCode, Uri, header::USER_AGENT};
use http_body_util::Full;
use tokio::time::{Instant, timeout, timeout_at};

use self::{
    dial::CONNECT_TIMEOUT,
    link::{Link, SendError},
};
use super::{
    Address, Endpoint, Error, Fault, SetupError,
    environment::Environment,
    error::one_line,
    latest::Latest,
    metrics::Metrics,
    secret::{Scrubber, Token},
    wire::version::version_service::VERSION,
};

pub use self::{
    dial::{Dialer, dial_fault},
    link::InProcess,
    proxy::egress_proxy,
    reply::{LONGEST_STALL, Reply, Visitor},
    tls::{Tls, Trust},
};

const AGENT: &str = concat!("provider-argocd/", env!("CARGO_PKG_VERSION"));

/// Enough for each of several replicas to shut down just as a call reaches it.
const MOST_RESENDS: usize = 3;

/// One call, ready to send.
#[derive(Clone)]
pub struct Call {
    pub path: &'static str,
    pub message: Bytes,
    pub token: Option<Token>,
}

pub struct Transport {
    route: Arc<Route>,
    link: Latest<Result<Arc<Link>, Fault>>,
}

/// The part of a transport that never changes.
struct Route {
    address: Address,
    /// What comes before a method's path in its URL.
    base: String,
    headers: HeaderMap,
    web_only: bool,
    dialer: Arc<Dialer>,
    in_process: Option<InProcess>,
}

impl Transport {
    pub fn new(
        endpoint: Endpoint,
        environment: &Environment,
        metrics: &Metrics,
        in_process: Option<InProcess>,
    ) -> Result<Self, SetupError> {
        let dialer = Dialer::new(&endpoint.address, tls(&endpoint)?, environment, metrics.connections.clone())?;
        let root = root_path(endpoint.root_path.as_deref().unwrap_or_default())?;
        let route = Route {
            base: endpoint.address.origin(endpoint.plain_text) + &root,
            address: endpoint.address,
            headers: endpoint.headers.0,
            web_only: endpoint.grpc_web || !root.is_empty(),
            dialer: Arc::new(dialer),
            in_process,
        };
        Ok(Self { route: Arc::new(route), link: Latest::default() })
    }

    pub fn address(&self) -> &Address {
        &self.route.address
    }

    pub fn uses_grpc_web(&self) -> Option<bool> {
        Some(self.link.peek()?.ok()?.is_web())
    }

    /// Makes a call that has one reply. The deadline covers connecting too. With `items`, the reply is a list that
    /// goes there, and nothing is returned.
    pub async fn unary(
        &self,
        call: &Call,
        deadline: Duration,
        items: Option<&mut Visitor<'_>>,
    ) -> Result<Bytes, Error> {
        let started = Instant::now();
        let link = timeout(deadline, self.link(call)).await.map_err(|_| self.route.unreachable(Fault::Silent))??;
        let exchange = async {
            let reply = self.open_on(link.clone(), call, Link::retire).await?;
            match items {
                Some(visit) => reply.items(visit).await.map(|()| Bytes::new()),
                None => reply.single().await,
            }
        };
        timeout_at(started + deadline, exchange).await.unwrap_or_else(|_| {
            // The server may be slow, or the connection dead behind a proxy. Only a new connection tells which.
            link.retire();
            Err(Error::Deadline(deadline))
        })
    }

    /// Connects, if that is still to do, without sending the call.
    pub async fn connect(&self, call: &Call) -> Result<(), Error> {
        self.link(call).await.map(drop)
    }

    /// Sends a call and waits, for as long as it takes, for the start of its reply.
    pub async fn open(&self, call: &Call) -> Result<Reply, Error> {
        // Proxies time out streams that have had no event yet, which says nothing against the link.
        self.open_on(self.link(call).await?, call, |_| ()).await.map(Reply::noticing_stalls)
    }

    async fn open_on(&self, mut link: Arc<Link>, call: &Call, on_failure: fn(&Link)) -> Result<Reply, Error> {
        let mut sent = self.route.send(&link, call).await;
        for _ in 0..MOST_RESENDS {
            if !matches!(sent, Err(SendError::Unsent)) {
                break;
            }
            link.retire();
            link = self.link(call).await?;
            sent = self.route.send(&link, call).await;
        }
        sent.map_err(|error| {
            on_failure(&link);
            match error {
                SendError::Blocked(fault) => self.route.unreachable(fault),
                SendError::Unsent | SendError::Lost => Error::Interrupted,
            }
        })
    }

    async fn link(&self, call: &Call) -> Result<Arc<Link>, Error> {
        let link = self.link.get(
            |link| link.as_ref().is_ok_and(|link| link.is_usable()),
            || {
                let (route, token) = (self.route.clone(), call.token.clone());
                async move { route.choose_link(token).await.map(Arc::new) }
            },
        );
        link.await.map_err(|fault| self.route.unreachable(fault))
    }
}

impl Route {
    /// Finds a link that reaches Argo CD by asking each for the version. The caller's own call is never the trial: it
    /// might be a write, and a write that seemed to fail may have happened.
    async fn choose_link(&self, token: Option<Token>) -> Result<Link, Fault> {
        if let Some(service) = &self.in_process {
            return Ok(Link::in_process(service.clone()));
        }
        // Argo CD needs no token for this, but a gateway in front of it may.
        let probe = Call { path: VERSION.path, message: Bytes::new(), token };
        let web = || self.probe(Link::web(self.dialer.clone()), &probe);
        if self.web_only {
            return web().await.map_err(|fault| self.explain(fault));
        }
        let native = async || self.probe(Link::native(&self.dialer).await?, &probe).await;
        let native_fault = match Link::native(&self.dialer).await {
            Ok(link) => match self.probe(link, &probe).await {
                Ok(link) => return Ok(link),
                Err(fault) => fault,
            },
            Err(Fault::NoHttp2) => Fault::NoHttp2,
            Err(fault) => return Err(fault),
        };
        tracing::debug!(address = %self.address, reason = %native_fault, "native gRPC does not pass; trying gRPC-Web");
        match (native_fault, web().await) {
            // The server refused HTTP/2 in so many words, or a second try would outlast the caller's deadline.
            (Fault::NoHttp2 | Fault::Silent, Ok(web)) => Ok(web),
            // It may have been starting. Only a failure now that it is known to be up tells against native gRPC.
            (_, Ok(web)) => Ok(native().await.unwrap_or(web)),
            (Fault::NoHttp2, Err(Fault::NoHttp2)) => Err(self.explain(Fault::Closed)),
            (Fault::NoHttp2, Err(fault))
            | (fault @ Fault::NoVersion(_), _)
            | (fault, Err(Fault::Closed | Fault::NoHttp2))
            | (_, Err(fault)) => Err(self.explain(fault)),
        }
    }

    /// Argo CD tells anyone its version, so even a refusal in gRPC means that something else answered.
    async fn probe(&self, link: Link, probe: &Call) -> Result<Link, Fault> {
        let exchange = async {
            match self.send(&link, probe).await {
                Ok(reply) => reply.single().await.map_err(|error| match error {
                    Error::Refused { code, message } => Fault::NoVersion(format!("{code:?}: {}", one_line(&message))),
                    Error::Interrupted => Fault::Closed,
                    other => Fault::NoVersion(other.to_string()),
                }),
                Err(SendError::Blocked(fault)) => Err(fault),
                Err(SendError::Unsent | SendError::Lost) => Err(Fault::Closed),
            }
        };
        timeout(CONNECT_TIMEOUT, exchange).await.unwrap_or(Err(Fault::Silent))?;
        Ok(link)
    }

    /// Names the likely cause behind a probe's symptom.
    fn explain(&self, fault: Fault) -> Fault {
        // Argo CD redirects plain HTTP to HTTPS; other TLS servers call it a bad request, or hang up.
        let wants_tls = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT, StatusCode::BAD_REQUEST];
        match (&self.dialer.tls, fault) {
            (Some(tls), Fault::Closed) if tls.was_asked_for_certificate() => Fault::ClientCertificate,
            (None, Fault::Closed) => Fault::ExpectsTls,
            (None, Fault::NotGrpc { status, .. }) if wants_tls.contains(&status) => Fault::ExpectsTls,
            (_, fault) => fault,
        }
    }

    async fn send(&self, link: &Link, call: &Call) -> Result<Reply, SendError> {
        let mut request = Request::post(format!("{}{}", self.base, call.path))
            .body(Full::new(reply::frame(&call.message)))
            .map_err(|error| SendError::Blocked(Fault::Network(error.to_string())))?;
        let headers = request.headers_mut();
        headers.clone_from(&self.headers);
        if let Some(token) = &call.token {
            headers.insert("token", token.header());
        }
        let scrubber = Scrubber::new(headers.values().cloned());
        headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(AGENT));
        Reply::new(link.send(request).await?, scrubber).map_err(SendError::Blocked)
    }

    fn unreachable(&self, fault: Fault) -> Error {
        Error::Unreachable { address: self.address.clone(), fault }
    }
}

fn tls(endpoint: &Endpoint) -> Result<Option<Tls>, SetupError> {
    if endpoint.plain_text {
        return match (&endpoint.ca_pem, &endpoint.client_certificate) {
            (None, None) => Ok(None),
            _ => Err(SetupError::new(
                "plainText",
                "turns off the TLS that caSecretRef and clientCertSecretRef are for: remove it, or them",
            )),
        };
    }
    let trust = match &endpoint.ca_pem {
        _ if endpoint.insecure => Trust::Any,
        Some(pem) => Trust::given(pem)?,
        None => Trust::System,
    };
    Tls::new(&endpoint.address, trust, endpoint.client_certificate.as_ref()).map(Some)
}

/// The path with one leading slash and no trailing one, or nothing.
fn root_path(text: &str) -> Result<String, SetupError> {
    let path = format!("/{}", text.trim().trim_matches('/'));
    if path.contains("://") || !path.parse::<Uri>().is_ok_and(|uri| uri.path() == path) {
        return Err(SetupError::new("grpcWebRootPath", "is not a plain URL path, such as /argocd"));
    }
    Ok(path.trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_path_may_come_with_or_without_slashes() {
        for (text, expected) in [("argocd", "/argocd"), (" /a/b/\n", "/a/b"), ("/", ""), ("", "")] {
            assert_eq!(root_path(text).unwrap(), expected);
        }
        for text in ["a?b", "a#b", "a b", "a\r\nb", "https://host/argocd"] {
            assert!(root_path(text).is_err(), "{text:?}");
        }
    }
}
