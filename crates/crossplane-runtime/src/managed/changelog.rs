//! Crossplane's change log: one entry for each create, update and delete, sent to a sidecar over a Unix socket.

use std::{path::Path, time::Duration};

use backon::{ConstantBuilder, Retryable};
use http::Uri;
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use prost_types::{ListValue, Struct, value::Kind};
use serde_json::Value;
use tokio::net::UnixStream;
use tonic::client::Grpc;
use tonic_prost::ProstCodec;
use tower::{BoxError, service_fn};

use super::ResourceContext;
use crate::api::Failure;

const METHOD: &str = "/changelogs.proto.v1alpha1.ChangeLogService/SendChangeLog";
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
pub async fn record(resource: &ResourceContext, operation: Operation, failure: Option<&Failure>) {
    let ResourceContext { engine, key, .. } = resource;
    let Some(socket) = &engine.settings.changelog_socket else { return };
    let snapshot = engine.kubernetes.get::<serde_json::Map<_, _>>(key).await.ok().flatten();
    let entry = Entry {
        timestamp: Some(std::time::SystemTime::now().into()),
        provider: format!("{}:v{}", engine.provider.name, engine.version.get().unwrap_or(&"0.0.0")),
        api_version: key.api.api_version(),
        kind: key.api.kind.to_owned(),
        name: key.name.to_string(),
        external_name: resource.external_name().to_owned(),
        operation: operation as i32,
        snapshot: snapshot.map(to_struct),
        error_message: failure.map(|failure| resource.secrets.redact(&failure.to_string())),
    };
    let sent = tokio::time::timeout(DEADLINE, Box::pin(send(socket, Request { entry }))).await;
    if let Err(error) = sent.unwrap_or_else(|elapsed| Err(elapsed.into())) {
        tracing::warn!(resource = %key, socket = %socket.display(), %error, "cannot send a change log entry");
    }
}

async fn send(socket: &Path, request: Request) -> Result<(), BoxError> {
    // The sidecar may start after us.
    let stream = (|| UnixStream::connect(socket)).retry(ConstantBuilder::new().without_max_times()).await?;
    let (mut sender, connection) =
        hyper::client::conn::http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let transport = service_fn(move |request| sender.send_request(request));
    let mut client = Grpc::with_origin(transport, Uri::from_static("http://localhost"));
    client.unary(tonic::Request::new(request), METHOD.try_into()?, ProstCodec::<_, ()>::default()).await?;
    Ok(())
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
