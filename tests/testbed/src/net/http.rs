//! Small HTTP servers and clients.

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Result, ensure};
use bytes::Bytes;
use http::{Request, Response, StatusCode, Uri, Version, header::HOST, uri::Scheme};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_rustls::HttpsConnector;
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
};
use rustls::ServerConfig;
use tokio_rustls::TlsAcceptor;
use tokio_util::either::Either;
pub use tonic::body::Body;

use super::{Listener, tls::Authority};
use crate::runtime;

/// What a server speaks. The default is HTTP/1.1 and HTTP/2, in plain text.
#[derive(Default)]
pub struct Front {
    pub tls: Option<ServerConfig>,
    pub http1_only: bool,
}

/// Answers requests with `handle`. An error from it breaks off the exchange with no reply.
pub async fn serve<F>(front: Front, handle: impl Fn(Request<Body>) -> F + Send + Sync + 'static) -> Result<Listener>
where
    F: Future<Output = Result<Response<Body>>> + Send + 'static,
{
    let Front { tls, http1_only } = front;
    let tls = tls.map(|config| TlsAcceptor::from(Arc::new(config)));
    let handle = Arc::new(handle);
    Listener::open(move |stream| {
        let (tls, handle) = (tls.clone(), handle.clone());
        let service = service_fn(move |request: Request<Incoming>| handle(request.map(Body::new)));
        async move {
            let stream = TokioIo::new(match tls {
                Some(tls) => Either::Left(tls.accept(stream).await?),
                None => Either::Right(stream),
            });
            if http1_only {
                return Ok(http1::Builder::new().serve_connection(stream, service).await?);
            }
            let server = auto::Builder::new(TokioExecutor::new());
            server.serve_connection(stream, service).await.map_err(anyhow::Error::from_boxed)
        }
    })
    .await
}

pub fn body(bytes: impl Into<Bytes>) -> Body {
    Body::new(Full::new(bytes.into()))
}

pub fn reply(status: StatusCode, content: impl Into<Bytes>) -> Response<Body> {
    let mut response = Response::new(body(content));
    *response.status_mut() = status;
    response
}

/// The text that a plain HTTP server answers for `path`, which must succeed.
pub async fn get(address: SocketAddr, path: &str) -> Result<String> {
    exchange(Request::get(format!("http://{address}{path}")).body(Body::empty())?).await
}

/// The same for a POST of `content`.
pub async fn post(address: SocketAddr, path: &str, content: String) -> Result<String> {
    exchange(Request::post(format!("http://{address}{path}")).body(body(content))?).await
}

async fn exchange(request: Request<Body>) -> Result<String> {
    let path = request.uri().path().to_owned();
    let response = Client::builder(TokioExecutor::new()).build_http().request(request).await?;
    let status = response.status();
    let text = String::from_utf8(response.into_body().collect().await?.to_bytes().into())?;
    ensure!(status.is_success(), "{path} answered {status}: {text}");
    Ok(text)
}

/// A client for one TLS server, which may be used from any runtime.
#[derive(Clone)]
pub struct Upstream {
    address: SocketAddr,
    http1: Client<HttpsConnector<HttpConnector>, Body>,
    http2: Client<HttpsConnector<HttpConnector>, Body>,
}

impl Upstream {
    pub fn new(address: SocketAddr, authority: &Authority) -> Result<Self> {
        let client = |protocol| {
            let mut tcp = HttpConnector::new();
            tcp.enforce_http(false);
            tcp.set_nodelay(true);
            let connector = HttpsConnector::from((tcp, authority.client(protocol)?));
            anyhow::Ok(Client::builder(TokioExecutor::new()).http2_only(protocol == "h2").build(connector))
        };
        Ok(Self { address, http1: client("http/1.1")?, http2: client("h2")? })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Sends `request` here, whatever host it names, in the HTTP version that it has.
    pub async fn send(&self, mut request: Request<Body>) -> Result<Response<Body>> {
        let mut uri = request.uri().clone().into_parts();
        uri.scheme = Some(Scheme::HTTPS);
        uri.authority = Some(self.address.to_string().parse()?);
        *request.uri_mut() = Uri::from_parts(uri)?;
        request.headers_mut().remove(HOST);
        let client = if request.version() == Version::HTTP_2 { &self.http2 } else { &self.http1 }.clone();
        Ok(runtime::run(async move { client.request(request).await }).await?.map(Body::new))
    }
}
