use std::{future::ready, sync::Arc};

use anyhow::{Context, Result};
use bytes::{BufMut, Bytes, BytesMut};
use http::{HeaderMap, HeaderValue, Response, StatusCode, Version, header::CONTENT_TYPE, request, response};
use http_body_util::{BodyExt, Full};
use tonic::{Code, Status};

use super::{Call, Effect, Framing, Piece, Protocol, Proxy, Rule, When, WriteCounter, rules::Fault};
use crate::{
    ArgoCd,
    net::{
        http::{Body, Front, Upstream, body},
        tls::Authority,
    },
};

/// A flag byte and a length go before each message.
const PREFIX: usize = 5;

/// Marks the message in which gRPC-Web carries its trailers.
const TRAILERS_FLAG: u8 = 0x80;

const STATUS: &str = "grpc-status";

const READS: [&str; 6] = ["Get", "List", "CanI", "Version", "Generate", "Revision"];

/// Native gRPC and gRPC-Web.
pub struct Grpc;

impl Grpc {
    /// What a method such as `cluster.ClusterService/Get` does.
    pub fn effect(method: &str) -> Effect {
        match method.split_once('/').unwrap_or_default() {
            ("session.SessionService", "Create") => Effect::Upkeep,
            (_, "Watch") => Effect::Watch,
            (_, verb) if READS.iter().any(|read| verb.starts_with(read)) => Effect::Read,
            _ => Effect::Write,
        }
    }
}

pub type ArgoCdProxy = Proxy<Grpc>;

/// What a proxy in front of Argo CD asks of its callers. The default is TLS, from Argo CD's authority, and no more.
#[derive(Clone, Default)]
pub struct Ingress {
    pub plain_text: bool,
    /// Like many a load balancer, lets only gRPC-Web pass.
    pub http1_only: bool,
    /// A prefix such as `/argo`, outside which there is only 404.
    pub root_path: Option<&'static str>,
    /// A header and its value, without which there is only 403.
    pub required_header: Option<(&'static str, String)>,
    /// The issuer of the certificate that a client must show.
    pub client_authority: Option<Authority>,
}

impl Ingress {
    fn admit(&self, request: &mut request::Parts) -> Result<(), StatusCode> {
        if let Some((name, value)) = &self.required_header {
            request.headers.get(*name).filter(|given| *given == value).ok_or(StatusCode::FORBIDDEN)?;
        }
        if let Some(root) = self.root_path {
            let path = request.uri.path().strip_prefix(root).filter(|path| path.starts_with('/'));
            request.uri = path.and_then(|path| path.parse().ok()).ok_or(StatusCode::NOT_FOUND)?;
        }
        Ok(())
    }
}

impl Proxy<Grpc> {
    pub async fn open(argocd: &ArgoCd, ingress: Ingress, writes: &WriteCounter) -> Result<Self> {
        let protocols: &[_] = if ingress.http1_only { &["http/1.1"] } else { &["http/1.1", "h2"] };
        let tls = argocd.authority().server(protocols, ingress.client_authority.as_ref())?;
        let front = Front { tls: (!ingress.plain_text).then_some(tls), http1_only: ingress.http1_only };
        let upstream = Upstream::new(argocd.address(), argocd.authority())?;
        Self::listen(front, upstream, writes, move |request| ingress.admit(request)).await
    }
}

impl Call<Grpc> {
    /// The request's message.
    pub fn request<M: prost::Message + Default>(&self) -> Result<M> {
        Ok(M::decode(self.body.get(PREFIX..).context("the call has no message")?)?)
    }

    /// The token that the caller presented.
    pub fn token(&self) -> Option<&str> {
        self.header("token").or_else(|| self.header("authorization")?.strip_prefix("Bearer "))
    }

    pub fn is_grpc_web(&self) -> bool {
        self.header("content-type").is_some_and(|kind| kind.starts_with("application/grpc-web"))
    }
}

impl When<'_, Grpc> {
    /// Answers OK with these bytes as the message, which may be stale, huge or malformed. The server is not asked.
    pub fn answer(self, message: impl Into<Bytes>) -> Rule {
        let message = frame(0, &message.into());
        self.inject(Fault::Answer(Arc::new(move |request| {
            let content = if request.version == Version::HTTP_2 {
                let trailers = HeaderMap::from_iter([(STATUS.parse()?, HeaderValue::from(0))]);
                Body::new(Full::new(message.clone()).with_trailers(ready(Some(Ok(trailers)))))
            } else {
                body([message.clone(), frame(TRAILERS_FLAG, b"grpc-status: 0\r\n")].concat())
            };
            reply_to(request, content)
        })))
    }
}

impl Protocol for Grpc {
    type Code = Code;

    fn describe(request: &request::Parts) -> (String, Effect) {
        let method = request.uri.path().trim_start_matches('/');
        (method.to_owned(), Self::effect(method))
    }

    fn refusal(request: &request::Parts, code: Code, message: &str) -> Result<Response<Body>> {
        let mut reply = reply_to(request, Body::empty())?;
        Status::new(code, message).add_header(reply.headers_mut())?;
        Ok(reply)
    }

    fn code(reply: &response::Parts, content: &[u8], trailers: Option<&HeaderMap>) -> Option<Code> {
        match trailers.unwrap_or(&reply.headers).get(STATUS) {
            Some(code) => Some(Code::from_bytes(code.as_bytes())),
            None => grpc_web_code(content),
        }
    }

    fn is_success(code: Code) -> bool {
        code == Code::Ok
    }

    fn framing(_: &response::Parts) -> Framing {
        first_message
    }
}

fn reply_to(request: &request::Parts, content: Body) -> Result<Response<Body>> {
    let content_type = request.headers.get(CONTENT_TYPE).context("the call has no content type")?;
    Ok(Response::builder().header(CONTENT_TYPE, content_type).body(content)?)
}

fn frame(flags: u8, message: &[u8]) -> Bytes {
    let mut frame = BytesMut::new();
    frame.put_u8(flags);
    frame.put_u32(message.len() as u32);
    frame.put_slice(message);
    frame.freeze()
}

fn first_message(stream: &[u8]) -> Option<Piece> {
    let &[flags, a, b, c, d] = stream.first_chunk::<PREFIX>()?;
    let length = PREFIX + u32::from_be_bytes([a, b, c, d]) as usize;
    (stream.len() >= length).then_some(Piece { length, is_event: flags & TRAILERS_FLAG == 0 })
}

fn grpc_web_code(mut content: &[u8]) -> Option<Code> {
    while let Some(Piece { length, is_event: true }) = first_message(content) {
        content = &content[length..];
    }
    let mut trailers = str::from_utf8(content.get(PREFIX..)?).ok()?.lines().filter_map(|line| line.split_once(':'));
    let (_, code) = trailers.find(|(name, _)| name.eq_ignore_ascii_case(STATUS))?;
    Some(Code::from_bytes(code.trim().as_bytes()))
}
