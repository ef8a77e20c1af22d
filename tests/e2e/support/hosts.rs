//! Hosts for Argo CD to test its connections against, where a real one would be too strict or too discreet.

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{StatusCode, header::AUTHORIZATION};
use serde_json::json;
use testbed::net::{
    Listener,
    http::{Front, reply, serve},
    tls::Authority,
};

/// A cluster that tells its version to anyone, whatever credentials they show.
pub async fn lenient_cluster(authority: &Authority) -> Result<Listener> {
    let version = json!({"major": "1", "minor": "34", "gitVersion": "v1.34.0"}).to_string();
    let front = Front { tls: Some(authority.server(&["http/1.1"], None)?), http1_only: true };
    serve(front, move |_| std::future::ready(Ok(reply(StatusCode::OK, version.clone())))).await
}

/// A host that refuses every request, and quotes its credentials both as they were sent and decoded.
pub async fn indiscreet_host(front: Front) -> Result<Listener> {
    serve(front, |request| async move {
        let header = request.headers().get(AUTHORIZATION).map(|value| value.to_str()).transpose()?.unwrap_or_default();
        let decoded = BASE64_STANDARD.decode(header.trim_start_matches("Basic ")).unwrap_or_default();
        let message = format!("not welcome: {header} {}", String::from_utf8_lossy(&decoded));
        Ok(reply(StatusCode::INTERNAL_SERVER_ERROR, message))
    })
    .await
}
