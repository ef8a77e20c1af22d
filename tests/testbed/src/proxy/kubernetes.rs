use anyhow::Result;
use http::{HeaderMap, Method, Response, StatusCode, header::CONTENT_TYPE, request, response};
use serde_json::json;

use super::{Effect, Framing, Piece, Protocol, Proxy, WriteCounter};
use crate::{
    ControlPlane,
    net::http::{Body, Front, Upstream, body},
};

/// The Kubernetes API. Calls are named like `PATCH /apis/<group>/<version>/<plural>/<name>`, or `WATCH /api/...`.
pub struct Kubernetes;

pub type KubernetesProxy = Proxy<Kubernetes>;

impl Proxy<Kubernetes> {
    /// Callers keep their own tokens, and trust the same authority as for the API server.
    pub async fn open(plane: &ControlPlane, writes: &WriteCounter) -> Result<Self> {
        let front = Front { tls: Some(plane.authority().server(&["h2", "http/1.1"], None)?), http1_only: false };
        let upstream = Upstream::new(plane.admin().address, plane.authority())?;
        Self::listen(front, upstream, writes, |_| Ok(())).await
    }
}

impl Protocol for Kubernetes {
    type Code = StatusCode;

    fn describe(request: &request::Parts) -> (String, Effect) {
        let path = request.uri.path();
        if request.uri.query().is_some_and(|query| query.split('&').any(|pair| pair == "watch=true")) {
            return (format!("WATCH {path}"), Effect::Watch);
        }
        let effect = match request.method {
            Method::GET => Effect::Read,
            _ if path.starts_with("/apis/coordination.k8s.io/") => Effect::Upkeep,
            _ => Effect::Write,
        };
        (format!("{} {path}", request.method), effect)
    }

    fn refusal(_: &request::Parts, code: StatusCode, message: &str) -> Result<Response<Body>> {
        let status = json!({
            "apiVersion": "v1",
            "kind": "Status",
            "status": "Failure",
            "code": code.as_u16(),
            "reason": code.canonical_reason().unwrap_or_default().replace(' ', ""),
            "message": message,
        });
        Ok(Response::builder().status(code).header(CONTENT_TYPE, "application/json").body(body(status.to_string()))?)
    }

    fn code(reply: &response::Parts, _: &[u8], _: Option<&HeaderMap>) -> Option<StatusCode> {
        Some(reply.status)
    }

    fn is_success(code: StatusCode) -> bool {
        code.is_success()
    }

    fn framing(reply: &response::Parts) -> Framing {
        let is_json = reply.headers.get(CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"application/json"));
        if is_json && reply.status.is_success() {
            |stream| stream.iter().position(|&byte| byte == b'\n').map(|end| Piece { length: end + 1, is_event: true })
        } else {
            |stream| (!stream.is_empty()).then_some(Piece { length: stream.len(), is_event: false })
        }
    }
}
