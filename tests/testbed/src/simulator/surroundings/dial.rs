//! Connection tests over HTTP. They reach loopback addresses only.

use std::{error::Error, iter, net::IpAddr, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{Request, Uri, header::AUTHORIZATION};
use kube::{Client, Config};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tonic::Status;

use crate::{
    simulator::views::OrEmpty,
    wire::v1alpha1::{Cluster, Repository},
};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Parses a URL, and fails as an unreachable host would if it is not on this machine.
pub fn loopback(url: &str) -> Result<Uri, String> {
    let uri: Uri = url.parse().map_err(|error| format!("parse {url:?}: {error}"))?;
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    if host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()) {
        return Ok(uri);
    }
    Err(format!("dial tcp {host}: connect: network is unreachable"))
}

/// The value of the `Authorization` header for a repository.
pub fn authorization(repository: &Repository) -> Option<String> {
    header(repository.bearer_token(), repository.username(), repository.password())
}

fn header(token: &str, username: &str, password: &str) -> Option<String> {
    match (token, username, password) {
        ("", "", "") => None,
        ("", ..) => Some(format!("Basic {}", STANDARD.encode(format!("{username}:{password}")))),
        _ => Some(format!("Bearer {token}")),
    }
}

/// Fetches a cluster's version. Its exec provider, if it has one, is not run.
pub async fn cluster(cluster: &Cluster) -> Result<String, Status> {
    let (settings, server) = (cluster.config.or_empty(), cluster.server().trim_end_matches('/'));
    let tls = settings.tls_client_config.or_empty();
    let failed = |cause: String| Status::unknown(format!("Get \"{server}/version?timeout=32s\": {cause}"));
    let present = |bytes: &[u8]| (!bytes.is_empty()).then(|| STANDARD.encode(bytes));

    let url = if server.contains("://") { server.into() } else { format!("https://{server}") };
    let mut config = config(&url, tls.insecure(), settings.proxy_url()).map_err(failed)?;
    if !tls.ca_data().is_empty() {
        if tls.insecure() {
            return Err(Status::unknown("specifying a root certificates file with the insecure flag is not allowed"));
        }
        config.root_cert =
            Some(CertificateDer::pem_slice_iter(tls.ca_data()).flatten().map(|der| der.to_vec()).collect());
    }
    config.tls_server_name = tls.server_name.clone().filter(|name| !name.is_empty());
    // client-go ignores either half without the other.
    if let Some((certificate, key)) = present(tls.cert_data()).zip(present(tls.key_data())) {
        config.auth_info.client_certificate_data = Some(certificate);
        config.auth_info.client_key_data = Some(key.into());
    }

    let credentials = header(settings.bearer_token(), settings.username(), settings.password());
    match get(config, "/version", credentials).await {
        Ok(body) => {
            let version: serde_json::Value = serde_json::from_str(&body).map_err(|error| failed(error.to_string()))?;
            Ok(version.get("gitVersion").and_then(|version| version.as_str()).unwrap_or_default().into())
        }
        Err(Failure::Status(500, body)) => {
            Err(Status::unknown(format!("an error on the server ({body:?}) has prevented the request from succeeding")))
        }
        Err(Failure::Status(401, _)) => {
            Err(Status::unauthenticated("the server has asked for the client to provide credentials"))
        }
        Err(failure) => Err(failed(failure.describe())),
    }
}

pub async fn chart_index(repository: &Repository) -> Result<(), String> {
    fetch(repository, repository.repo(), "/index.yaml").await.map_err(|cause| format!("failed to get index: {cause}"))
}

pub async fn registry(repository: &Repository) -> Result<(), String> {
    let host = repository.repo().trim_start_matches("oci://").split('/').next().unwrap_or_default();
    let scheme = if repository.insecure_oci_force_http() { "http" } else { "https" };
    fetch(repository, &format!("{scheme}://{host}"), "/v2/").await
}

async fn fetch(repository: &Repository, base: &str, path: &str) -> Result<(), String> {
    let config = config(base, repository.insecure(), repository.proxy())?;
    get(config, path, authorization(repository)).await.map(drop).map_err(Failure::describe)
}

fn config(url: &str, insecure: bool, proxy: &str) -> Result<Config, String> {
    let mut config = Config::new(loopback(url)?);
    config.proxy_url = (!proxy.is_empty()).then(|| loopback(proxy)).transpose()?;
    config.accept_invalid_certs = insecure;
    config.root_cert = Some(Vec::new());
    config.read_timeout = Some(TIMEOUT);
    config.default_retry = false;
    Ok(config)
}

enum Failure {
    Status(u16, String),
    Other(String),
}

impl Failure {
    fn of(error: &(dyn Error + 'static)) -> Self {
        let root = iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
        Self::Other(root.to_string().to_lowercase())
    }

    fn describe(self) -> String {
        match self {
            Self::Status(code, _) => http::StatusCode::from_u16(code).unwrap_or_default().to_string(),
            Self::Other(cause) => cause,
        }
    }
}

async fn get(config: Config, path: &str, credentials: Option<String>) -> Result<String, Failure> {
    let request =
        credentials.into_iter().fold(Request::get(path), |request, value| request.header(AUTHORIZATION, value));
    let request = request.body(Vec::new()).map_err(|error| Failure::of(&error))?;
    let client = Client::try_from(config).map_err(|error| Failure::of(&error))?;
    client.request_text(request).await.map_err(|error| match error {
        kube::Error::Api(status) => Failure::Status(status.code, status.message),
        other => Failure::of(&other),
    })
}
