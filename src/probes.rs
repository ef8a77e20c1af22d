//! Serves `/metrics`, `/healthz` and `/readyz`.

use std::{convert::Infallible, io, sync::Arc, time::Duration};

use http::{Response, StatusCode, header::CONTENT_TYPE};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use prometheus_client::{encoding::text::encode, metrics::gauge::Gauge, registry::Registry};
use tokio::{net::TcpListener, runtime::Handle};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Listens on `host:port`, or for `:port` on every address.
pub async fn listen(address: &str) -> io::Result<TcpListener> {
    match address.strip_prefix(':').and_then(|port| port.parse::<u16>().ok()) {
        Some(port) => TcpListener::bind(&[([0_u16; 8], port).into(), ([0_u8; 4], port).into()][..]).await,
        None => TcpListener::bind(address).await,
    }
}

/// `/healthz` always succeeds.
pub async fn serve(listener: TcpListener, registry: Registry, is_ready: impl Fn() -> bool + Send + Sync + 'static) {
    serve_with_liveness(listener, registry, is_ready, || true).await;
}

pub async fn serve_with_liveness(
    listener: TcpListener,
    mut registry: Registry,
    is_ready: impl Fn() -> bool + Send + Sync + 'static,
    is_live: impl Fn() -> bool + Send + Sync + 'static,
) {
    let tasks = Gauge::<i64>::default();
    registry.register("provider_argocd_tasks", "Passes, watches and connections that are alive", tasks.clone());
    let respond = Arc::new(move |path: &str| {
        tasks.set(Handle::current().metrics().num_alive_tasks().try_into().unwrap_or(i64::MAX));
        let mut text = String::new();
        let (status, body) = match path {
            "/metrics" if encode(&mut text, &registry).is_ok() => {
                let mut response = Response::new(text);
                response.headers_mut().insert(CONTENT_TYPE, http::HeaderValue::from_static(OPEN_METRICS));
                return response;
            }
            "/readyz" if !is_ready() => (StatusCode::SERVICE_UNAVAILABLE, "waiting to list resources\n"),
            "/healthz" if !is_live() => (StatusCode::SERVICE_UNAVAILABLE, "cannot reach Kubernetes\n"),
            "/healthz" | "/readyz" => (StatusCode::OK, "ok\n"),
            _ => (StatusCode::NOT_FOUND, "not found\n"),
        };
        let mut response = Response::new(body.to_owned());
        *response.status_mut() = status;
        response
    });
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let respond = respond.clone();
                let service =
                    service_fn(move |request| std::future::ready(Ok::<_, Infallible>(respond(request.uri().path()))));
                tokio::spawn(
                    http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service),
                );
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection for metrics");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}
