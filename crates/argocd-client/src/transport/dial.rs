//! Opens connections: TCP, then a proxy's tunnel if there is one, then TLS.

use std::{error::Error, io, iter, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{FutureExt, TryFutureExt};
use http::Uri;
use http_body_util::Full;
use hyper_util::{
    client::{
        legacy::{
            self,
            connect::{Connected, Connection, HttpConnector, proxy::Tunnel},
        },
        proxy::matcher::Intercept,
    },
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use prometheus_client::metrics::counter::Counter;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    time::timeout,
};
use tower::{ServiceExt, util::BoxCloneSyncService};

use super::{Tls, proxy::proxy_for};
use crate::{Address, Fault, SetupError, environment::Environment};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Together these are less than that, so that a proxy's failure is reported as one.
const TUNNEL_TIMEOUT: Duration = Duration::from_secs(6);
const DIRECT_TIMEOUT: Duration = Duration::from_secs(3);

/// A connection, with or without TLS.
pub trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

impl Connection for Box<dyn Io> {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}

/// HTTP/1.1 connections to one server, kept alive between requests.
pub type Http1Pool = legacy::Client<BoxCloneSyncService<Uri, TokioIo<Box<dyn Io>>, Fault>, Full<Bytes>>;

/// Opens connections to one server.
pub struct Dialer {
    target: Uri,
    proxy: Option<Intercept>,
    pub tls: Option<Tls>,
    opened: Counter,
}

impl Dialer {
    pub fn new(
        address: &Address,
        tls: Option<Tls>,
        environment: &Environment,
        opened: Counter,
    ) -> Result<Self, SetupError> {
        let target =
            address.origin(false).parse().map_err(|_| SetupError::new("serverAddr", "is not a valid host name"))?;
        let proxy = proxy_for(address, &target, environment)?;
        Ok(Self { target, proxy, tls, opened })
    }

    /// Connects, offering `protocol` by ALPN.
    pub async fn dial(&self, protocol: &str) -> Result<TokioIo<Box<dyn Io>>, Fault> {
        let connect = async {
            let tcp = self.tcp().await?;
            self.opened.inc();
            let io: Box<dyn Io> = match &self.tls {
                Some(tls) => Box::new(tls.handshake(tcp, protocol).await?),
                None => Box::new(tcp),
            };
            Ok(TokioIo::new(io))
        };
        timeout(CONNECT_TIMEOUT, connect).await.unwrap_or(Err(Fault::Silent))
    }

    pub fn http1_pool(self: Arc<Self>) -> Http1Pool {
        let connector = tower::service_fn(move |_: Uri| {
            let dialer = self.clone();
            async move { dialer.dial("http/1.1").await }.boxed()
        });
        legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .build(BoxCloneSyncService::new(connector))
    }

    /// Argo CD's own client ignores HTTPS_PROXY, so many a NO_PROXY lacks a server that only a direct connection reaches.
    async fn tcp(&self) -> Result<TcpStream, Fault> {
        let direct = || connector().oneshot(self.target.clone()).map_ok(TokioIo::into_inner);
        let Some(proxy) = &self.proxy else { return direct().await.map_err(|error| diagnose(&error)) };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), connector());
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let reason = match timeout(TUNNEL_TIMEOUT, tunnel.oneshot(self.target.clone())).await {
            Ok(Ok(tunnel)) => return Ok(tunnel.into_inner()),
            Ok(Err(error)) => root_cause(&error),
            Err(_) => "it does not answer".to_owned(),
        };
        let proxy = proxy.uri().authority().map(ToString::to_string).unwrap_or_default();
        tracing::debug!(target = %self.target, proxy, reason, "the proxy gave no tunnel; connecting directly");
        timeout(DIRECT_TIMEOUT, direct()).await.ok().and_then(Result::ok).ok_or(Fault::Proxy { proxy, reason })
    }
}

fn connector() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    // TCP finds a dead peer for us. Argo CD hangs up on clients that send HTTP/2 pings while idle.
    connector.set_keepalive(Some(Duration::from_secs(15)));
    connector.set_keepalive_interval(Some(Duration::from_secs(5)));
    connector.set_keepalive_retries(Some(2));
    // Keep-alive probes stop while sent data is unacknowledged, and Linux then retransmits for 15 minutes. This time
    // starts again when a call is sent, so the longest wait is twice as long.
    #[cfg(target_os = "linux")]
    connector.set_tcp_user_timeout(Some(Duration::from_secs(25)));
    connector
}

/// The fault that kept a pool from connecting, if that is why a request failed.
pub fn dial_fault(error: &legacy::Error) -> Option<Fault> {
    causes(error).find_map(|cause| cause.downcast_ref()).cloned()
}

fn diagnose(error: &(dyn Error + 'static)) -> Fault {
    match causes(error).find_map(|cause| cause.downcast_ref()).map(io::Error::kind) {
        Some(io::ErrorKind::ConnectionRefused) => Fault::ConnectionRefused,
        // Neither hyper nor the standard library has a type for a failed lookup.
        _ if error.to_string().starts_with("dns error") => Fault::Unresolved,
        _ => Fault::Network(root_cause(error)),
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

pub fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}
