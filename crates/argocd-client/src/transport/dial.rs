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
        proxy::matcher::{Intercept, Matcher},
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

use super::Tls;
use crate::{Address, Fault, SetupError, environment::Environment};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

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
        // The scheme only selects the proxy: as with gRPC in Go, HTTPS_PROXY serves plain text too.
        let target =
            address.origin(false).parse().map_err(|_| SetupError::new("serverAddr", "is not a valid host name"))?;
        let proxy = if address.is_loopback() { None } else { proxy_for(&target, environment)? };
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

    async fn tcp(&self) -> Result<TcpStream, Fault> {
        let mut connector = HttpConnector::new();
        connector.enforce_http(false);
        connector.set_nodelay(true);
        // TCP finds a dead peer for us. Argo CD hangs up on clients that send HTTP/2 pings while idle.
        connector.set_keepalive(Some(Duration::from_secs(30)));
        connector.set_keepalive_interval(Some(Duration::from_secs(10)));
        connector.set_keepalive_retries(Some(3));

        let Some(proxy) = &self.proxy else {
            return connector.oneshot(self.target.clone()).map_ok(TokioIo::into_inner).await.map_err(|e| diagnose(&e));
        };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), connector);
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        tunnel.oneshot(self.target.clone()).await.map(TokioIo::into_inner).map_err(|error| Fault::Proxy {
            proxy: proxy.uri().authority().map(ToString::to_string).unwrap_or_default(),
            reason: root_cause(&error),
        })
    }
}

fn proxy_for(target: &Uri, environment: &Environment) -> Result<Option<Intercept>, SetupError> {
    let variable = |name: &str| environment.get(name).or_else(|| environment.get(&name.to_lowercase()));
    let matcher = Matcher::builder()
        .https(variable("HTTPS_PROXY").unwrap_or_default())
        .no(variable("NO_PROXY").unwrap_or_default())
        .build();
    match matcher.intercept(target) {
        Some(proxy) if proxy.uri().scheme_str() != Some("http") => {
            Err(SetupError::new("HTTPS_PROXY", "must name an http:// proxy; or list this server in NO_PROXY"))
        }
        proxy => Ok(proxy),
    }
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

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(address: &str, variables: &[(&str, &str)]) -> Result<Option<String>, SetupError> {
        let environment = Environment(Some(variables.iter().map(|&(k, v)| (k.into(), v.into())).collect()));
        let dialer = Dialer::new(&Address::parse(address, false)?, None, &environment, Counter::default())?;
        Ok(dialer.proxy.map(|proxy| proxy.uri().to_string()))
    }

    #[test]
    fn the_proxy_serves_all_but_loopback_and_what_no_proxy_lists() {
        let variables = [("https_proxy", "proxy.test:3128\n"), ("NO_PROXY", ".svc, 10.0.0.0/8")];
        assert_eq!(proxy("argocd.test", &variables).unwrap().unwrap(), "http://proxy.test:3128/");
        for direct in ["argocd-server.argocd.svc", "10.1.2.3:8080", "localhost", "127.0.0.1", "[::1]"] {
            assert_eq!(proxy(direct, &variables).unwrap(), None, "{direct}");
        }
    }

    #[test]
    fn a_kind_of_proxy_that_we_cannot_use_is_refused_and_not_bypassed() {
        let error = proxy("argocd.test", &[("HTTPS_PROXY", "socks5://user:marked@proxy.test")]).unwrap_err();
        assert_eq!(error.to_string(), "HTTPS_PROXY must name an http:// proxy; or list this server in NO_PROXY");
    }
}
