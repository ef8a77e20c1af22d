//! Change logs, as the sidecar receives them.

use std::{future::ready, path::Path, time::Duration};

use bytes::Bytes;
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http2, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use prost_types::{Struct, Timestamp, value::Kind};
use testbed::{PATIENCE, process::scratch};
use tokio::{
    net::UnixListener,
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    time::timeout,
};

use crate::support::*;

const CREATE: i32 = 1;
const UPDATE: i32 = 2;
const DELETE: i32 = 3;
/// A flag byte and a length go before each gRPC message.
const PREFIX: usize = 5;

#[derive(Message)]
struct SendChangeLogRequest {
    #[prost(message, required, tag = "1")]
    entry: Entry,
}

#[derive(Message)]
struct Entry {
    #[prost(message, optional, tag = "1")]
    timestamp: Option<Timestamp>,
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
    #[prost(message, required, tag = "8")]
    snapshot: Struct,
    #[prost(string, optional, tag = "9")]
    error_message: Option<String>,
}

impl Entry {
    fn description(&self) -> Option<&str> {
        let parameters = ["spec", "forProvider"].iter().try_fold(&self.snapshot, |object, name| {
            if let Kind::StructValue(inner) = object.fields.get(*name)?.kind.as_ref()? { Some(inner) } else { None }
        })?;
        if let Kind::StringValue(text) = parameters.fields.get("description")?.kind.as_ref()? {
            Some(text)
        } else {
            None
        }
    }
}

struct Sidecar(UnboundedReceiver<Entry>);

impl Sidecar {
    fn listen(socket: &Path) -> Result<Self> {
        let (listener, (sender, entries)) = (UnixListener::bind(socket)?, unbounded_channel());
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let sender = sender.clone();
                let service = service_fn(move |request| receive(request, sender.clone()));
                tokio::spawn(http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), service));
            }
        });
        Ok(Self(entries))
    }

    async fn next(&mut self) -> Result<Entry> {
        timeout(PATIENCE, self.0.recv()).await?.context("the sidecar has stopped")
    }
}

async fn receive(request: Request<Incoming>, entries: UnboundedSender<Entry>) -> Result<Response<tonic::body::Body>> {
    ensure!(request.uri().path() == "/changelogs.proto.v1alpha1.ChangeLogService/SendChangeLog");
    let message = request.into_body().collect().await?.to_bytes().split_off(PREFIX);
    entries.send(SendChangeLogRequest::decode(message)?.entry)?;
    let trailers = HeaderMap::from_iter([("grpc-status".parse()?, 0.into())]);
    let empty = Full::new(Bytes::from_static(&[0; PREFIX])).with_trailers(ready(Some(Ok(trailers))));
    Ok(Response::builder().header("content-type", "application/grpc").body(tonic::body::Body::new(empty))?)
}

#[tokio::test]
async fn each_create_update_and_delete_reaches_the_sidecar_and_failed_ones_too() -> Result<()> {
    let folder = scratch("sidecar")?;
    let socket = folder.path().join("socket");
    let env = vec![("ENABLE_CHANGE_LOGS", "true".into()), ("CHANGELOGS_SOCKET_PATH", socket.display().to_string())];
    let scene = Scene::with(Setup { env, poll: Duration::from_secs(3600), ..Setup::default() }).await?;
    let mut sidecar = Sidecar::listen(&socket)?;
    let project = scene
        .apply(
            "kind: Project
metadata: {annotations: {crossplane.io/external-name: $name-outside}}
spec: {forProvider: {description: first}}",
        )
        .await?;

    let entry = sidecar.next().await?;
    assert_eq!((entry.operation, entry.description(), &entry.error_message), (CREATE, Some("first"), &None));
    assert_eq!(entry.provider, concat!("provider-argocd:v", env!("CARGO_PKG_VERSION")));
    assert_eq!((&*entry.api_version, &*entry.kind), ("projects.argocd.crossplane.io/v1alpha1", "Project"));
    assert_eq!((entry.name, entry.external_name), (scene.name.clone(), scene.expand("$name-outside")));
    assert!(entry.timestamp.is_some());
    project.ready().await?;

    scene.proxy.on("ProjectService/Update").once().fail(Code::Internal, "the disk is full");
    project.edit(json!({"description": "second"})).await?;
    let entry = sidecar.next().await?;
    assert_eq!(entry.operation, UPDATE);
    assert_eq!(entry.error_message.as_deref(), Some("Argo CD answered Internal: the disk is full"));
    let entry = sidecar.next().await?;
    assert_eq!((entry.operation, entry.description(), &entry.error_message), (UPDATE, Some("second"), &None));

    project.remove().await?;
    let entry = sidecar.next().await?;
    assert_eq!((entry.operation, entry.error_message), (DELETE, None));
    assert!(sidecar.0.is_empty());
    assert!(!scene.provider.log().contains("cannot send"));
    Ok(())
}
