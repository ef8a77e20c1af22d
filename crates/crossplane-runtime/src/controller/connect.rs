//! A client of the API server that notices a dead connection.

use std::time::Duration;

use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use kube::{
    Client, Config,
    client::{ConfigExt, retry::RetryPolicy},
};
use tokio::time::timeout;
use tower::{BoxError, ServiceBuilder, retry::RetryLayer};

/// For the TLS handshake and the start of the answer. The API server starts a watch's answer at once.
const ANSWER_DEADLINE: Duration = Duration::from_secs(40);

/// Those of Kubernetes' own Go client.
const SILENCE_BEFORE_A_PING: Duration = Duration::from_secs(30);
const PING_DEADLINE: Duration = Duration::from_secs(15);

/// Connects through `KUBECONFIG`, or as the pod's ServiceAccount.
///
/// kube's own client sets no TCP keep-alive, so a watch whose peer has vanished stays silent for five minutes. This one
/// gives up on such a connection after 25 s, and needs no request for that.
pub async fn connect() -> Result<Client, kube::Error> {
    let config = Config::infer().await.map_err(kube::Error::InferConfig)?;
    if config.proxy_url.is_some() {
        // Keep-alive would test only the way to the proxy.
        return Client::try_from(config);
    }
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_connect_timeout(config.connect_timeout);
    tcp.set_keepalive(Some(Duration::from_secs(15)));
    tcp.set_keepalive_interval(Some(Duration::from_secs(5)));
    tcp.set_keepalive_retries(Some(2));
    #[cfg(target_os = "linux")]
    tcp.set_tcp_user_timeout(Some(Duration::from_secs(25)));
    let http = legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .timer(TokioTimer::new())
        .http2_keep_alive_interval(SILENCE_BEFORE_A_PING)
        .http2_keep_alive_timeout(PING_DEADLINE)
        .build(with_tls(&config, tcp)?);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(RetryLayer::new(RetryPolicy::server_retry()))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_future(|answer| async { Ok::<_, BoxError>(timeout(ANSWER_DEADLINE, answer).await??) })
        .service(http);
    Ok(Client::new(service, config.default_namespace))
}

/// kube's own connector offers only HTTP/1.1. Every watch and every call in flight then holds a connection and its
/// buffers, which together take more memory than a thousand resources.
fn with_tls(config: &Config, tcp: HttpConnector) -> Result<HttpsConnector<HttpConnector>, kube::Error> {
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(config.rustls_client_config()?).https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        let name = name.try_into().map_err(|error| kube::Error::Service(Box::new(error)))?;
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    Ok(builder.enable_all_versions().wrap_connector(tcp))
}
