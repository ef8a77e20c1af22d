//! Crossplane's change log: one entry for each create, update and delete, sent to a sidecar over a Unix socket.

use std::{path::Path, time::Duration};

use backon::{ConstantBuilder, Retryable};
use bytes::{BufMut, Bytes};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use prost_types::{ListValue, Struct, value::Kind};
use serde_json::Value;
use tokio::net::UnixStream;
use tower::BoxError;

use super::Subject;
use crate::crossplane::Failure;

const URI: &str = "http://localhost/changelogs.proto.v1alpha1.ChangeLogService/SendChangeLog";
const DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub enum Operation {
    Create = 1,
    Update = 2,
    Delete = 3,
}

#[derive(Message)]
struct Request {
    #[prost(message, required, tag = "1")]
    entry: Entry,
}

#[derive(Message)]
struct Entry {
    #[prost(message, optional, tag = "1")]
    timestamp: Option<prost_types::Timestamp>,
    #[prost(string, tag = "2")]
    provider: String,
    #[prost(string, tag = "3")]
    api_version: String,
    #[prost(string, tag = "4")]
    kind: String,
    #[prost(string, tag = "5")]
    name: String,
    #[prost(string, tag = "6")]
    external_name: String,
    #[prost(int32, tag = "7")]
    operation: i32,
    #[prost(message, optional, tag = "8")]
    snapshot: Option<Struct>,
    #[prost(string, optional, tag = "9")]
    error_message: Option<String>,
}

/// Logs an operation, if change logs are on. The resource is read before the pass writes the outcome to it.
pub async fn record(subject: &Subject, operation: Operation, failure: Option<&Failure>) {
    let Subject { engine, key, .. } = subject;
    let Some(socket) = &engine.settings.changelog_socket else { return };
    let snapshot = engine.kubernetes.get::<serde_json::Map<_, _>>(key).await.ok().flatten();
    let entry = Entry {
        timestamp: Some(std::time::SystemTime::now().into()),
        provider: format!("{}:v{}", engine.provider.name, env!("CARGO_PKG_VERSION")),
        api_version: key.api.api_version(),
        kind: key.api.kind.to_owned(),
        name: key.name.to_string(),
        external_name: subject.external_name().to_owned(),
        operation: operation as i32,
        snapshot: snapshot.map(to_struct),
        error_message: failure.map(|failure| subject.secrets.redact(&failure.to_string())),
    };
    let sent = tokio::time::timeout(DEADLINE, Box::pin(send(socket, Request { entry }))).await;
    if let Err(error) = sent.unwrap_or_else(|elapsed| Err(elapsed.into())) {
        tracing::warn!(resource = %key, socket = %socket.display(), %error, "cannot send a change log entry");
    }
}

async fn send(socket: &Path, request: Request) -> Result<(), BoxError> {
    let mut frame = vec![0];
    frame.put_u32(request.encoded_len().try_into()?);
    request.encode(&mut frame)?;
    let request = http::Request::post(URI).header("content-type", "application/grpc").header("te", "trailers");

    // The sidecar may start after us.
    let stream = (|| UnixStream::connect(socket)).retry(ConstantBuilder::new().without_max_times()).await?;
    let (mut sender, connection) =
        hyper::client::conn::http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let (head, body) = sender.send_request(request.body(Full::new(Bytes::from(frame)))?).await?.into_parts();
    let body = body.collect().await?;
    match body.trailers().unwrap_or(&head.headers).get("grpc-status") {
        Some(code) if code == "0" => Ok(()),
        code => Err(format!("the sidecar answered HTTP {} with gRPC status {code:?}", head.status).into()),
    }
}

fn to_struct(object: serde_json::Map<String, Value>) -> Struct {
    Struct { fields: object.into_iter().map(|(name, value)| (name, to_value(value))).collect() }
}

fn to_value(json: Value) -> prost_types::Value {
    let kind = match json {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(flag),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap_or_default()),
        Value::String(text) => Kind::StringValue(text),
        Value::Array(items) => Kind::ListValue(ListValue { values: items.into_iter().map(to_value).collect() }),
        Value::Object(object) => Kind::StructValue(to_struct(object)),
    };
    kind.into()
}
