//! One way of carrying calls to a server: native gRPC, gRPC-Web, or a service in this process.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bytes::Bytes;
use http::{
    HeaderValue, Request, Response,
    header::{CONTENT_TYPE, TE},
};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http2;
use hyper_util::rt::TokioExecutor;
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

use super::{
    dial::{Dialer, Http1Pool, causes, dial_fault},
    reply::{Body, MAX_HEADER_BYTES},
};
use crate::Fault;

/// A gRPC server in this process, which stands in for the network.
pub type InProcess = BoxCloneSyncService<Request<tonic::body::Body>, Response<tonic::body::Body>, BoxError>;

/// What a server may send ahead of our reading. One unread stream leaves room for the other calls.
const STREAM_WINDOW_BYTES: u32 = 512 << 10;
const CONNECTION_WINDOW_BYTES: u32 = 4 << 20;

pub struct Link {
    carrier: Carrier,
    retired: AtomicBool,
}

enum Carrier {
    Native(http2::SendRequest<Full<Bytes>>),
    Web(Box<Http1Pool>),
    InProcess(InProcess),
}

/// Why a request got no response.
pub enum SendError {
    /// None of the request left, or the server said that it did not take it, so sending it again is safe.
    Unsent,
    Blocked(Fault),
    Lost,
}

impl Link {
    pub async fn native(dialer: &Dialer) -> Result<Self, Fault> {
        let io = dialer.dial("h2").await?;
        let (sender, connection) = http2::Builder::new(TokioExecutor::new())
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .max_header_list_size(MAX_HEADER_BYTES)
            .handshake(io)
            .await
            .map_err(|_| Fault::NoHttp2)?;
        // It ends with the link and its last stream, and its errors reach the calls that they affect.
        tokio::spawn(connection);
        Ok(Self::new(Carrier::Native(sender)))
    }

    pub fn web(dialer: Arc<Dialer>) -> Self {
        Self::new(Carrier::Web(Box::new(dialer.http1_pool())))
    }

    pub fn in_process(service: InProcess) -> Self {
        Self::new(Carrier::InProcess(service))
    }

    fn new(carrier: Carrier) -> Self {
        Self { carrier, retired: AtomicBool::new(false) }
    }

    /// Makes the next call connect afresh. Calls under way carry on.
    pub fn retire(&self) {
        self.retired.store(true, Ordering::Relaxed);
    }

    pub fn is_web(&self) -> bool {
        matches!(self.carrier, Carrier::Web(_))
    }

    pub fn is_usable(&self) -> bool {
        let closed = matches!(&self.carrier, Carrier::Native(sender) if sender.is_closed());
        !closed && !self.retired.load(Ordering::Relaxed)
    }

    pub async fn send(&self, mut request: Request<Full<Bytes>>) -> Result<Response<Body>, SendError> {
        // Argo CD routes by these exact content types.
        let fixed = match self.carrier {
            Carrier::Web(_) => {
                [(CONTENT_TYPE, "application/grpc-web+proto"), (http::HeaderName::from_static("x-grpc-web"), "1")]
            }
            _ => [(CONTENT_TYPE, "application/grpc"), (TE, "trailers")],
        };
        request.headers_mut().extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));

        match &self.carrier {
            Carrier::Native(sender) => match sender.clone().try_send_request(request).await {
                Ok(response) => Ok(response.map(boxed)),
                Err(error) if error.message().is_some() || was_not_taken(error.error()) => Err(SendError::Unsent),
                Err(_) => Err(SendError::Lost),
            },
            Carrier::Web(pool) => match pool.request(request).await {
                Ok(response) => Ok(response.map(boxed)),
                Err(error) => Err(dial_fault(&error).map_or(SendError::Lost, SendError::Blocked)),
            },
            Carrier::InProcess(service) => match call(service.clone(), request).await {
                Ok(response) => Ok(response.map(boxed)),
                Err(_) => Err(SendError::Lost),
            },
        }
    }
}

/// HTTP/2 has two ways to promise that. h2 reports a GOAWAY only to the streams above the last one that it names.
fn was_not_taken(error: &hyper::Error) -> bool {
    let cause = causes(error).find_map(|cause| cause.downcast_ref::<h2::Error>());
    cause.is_some_and(|it| it.is_remote() && (it.is_go_away() || it.reason() == Some(h2::Reason::REFUSED_STREAM)))
}

/// Boxed, because the compiler cannot prove `Send` for an async function that holds this service's `Oneshot`.
fn call(
    service: InProcess,
    request: Request<Full<Bytes>>,
) -> futures::future::BoxFuture<'static, Result<Response<tonic::body::Body>, BoxError>> {
    Box::pin(service.oneshot(request.map(tonic::body::Body::new)))
}

fn boxed<B>(body: B) -> Body
where
    B: hyper::body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    body.map_err(Into::into).boxed_unsync()
}
