//! A server that answers as each test tells it to, on loopback or in process.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Duration,
};

use argocd_client::{Clients, InProcess};
use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Request, Response};
use http_body_util::{BodyExt, StreamBody};
use hyper::{body::Frame, service::service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    sync::watch,
    task::JoinHandle,
};
use tokio_rustls::TlsAcceptor;
use tonic::{Code, body::Body};

use crate::{VERSION, clients};

/// A request, as the server saw it.
#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn message(&self) -> Bytes {
        self.body.slice(5..)
    }

    pub fn is_web(&self) -> bool {
        self.header("content-type") == "application/grpc-web+proto"
    }
}

#[derive(Clone)]
pub enum Answer {
    Message(Bytes),
    /// Messages, then a status after them.
    Messages(Vec<Bytes>, Code),
    /// A status in the headers, and no body.
    Status(Code, String),
    Http(u16, &'static str, String),
    /// These bytes of a gRPC body, and then nothing more.
    Stall(Bytes),
    After(Duration, Box<Answer>),
    Never,
}

/// Answers the version call, and leaves the rest to `answer`.
pub fn argocd(answer: impl Fn(&Seen) -> Answer) -> impl Fn(&Seen) -> Answer {
    move |seen| if seen.path.ends_with(VERSION) { Answer::Message(Bytes::new()) } else { answer(seen) }
}

pub fn echo() -> impl Fn(&Seen) -> Answer {
    argocd(|seen| Answer::Message(seen.message()))
}

#[derive(Clone)]
pub struct Stub {
    answer: Arc<dyn Fn(&Seen) -> Answer + Send + Sync>,
    seen: watch::Sender<Vec<Seen>>,
}

impl Stub {
    pub fn new(answer: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        Self { answer: Arc::new(answer), seen: watch::Sender::default() }
    }

    /// Clients whose calls come here, whatever their address.
    pub fn clients(&self) -> Clients {
        let stub = self.clone();
        clients().with_transport(InProcess::new(tower::service_fn(move |request| {
            let stub = stub.clone();
            async move { Ok(stub.respond(request).await) }
        })))
    }

    pub fn seen(&self, path: &str) -> Vec<Seen> {
        self.seen.borrow().iter().filter(|seen| seen.path == path).cloned().collect()
    }

    pub async fn has_seen(&self, path: &str) {
        self.seen.subscribe().wait_for(|seen| seen.iter().any(|seen| seen.path == path)).await.unwrap();
    }

    async fn respond(&self, request: Request<Body>) -> Response<Body> {
        let (head, body) = request.into_parts();
        let body = body.collect().await.unwrap().to_bytes();
        let seen = Seen { path: head.uri.path().into(), headers: head.headers, body };
        self.seen.send_modify(|all| all.push(seen.clone()));

        let grpc = Response::builder().header("content-type", seen.header("content-type"));
        let mut answer = (self.answer)(&seen);
        loop {
            answer = match answer {
                Answer::Message(message) => Answer::Messages(vec![message], Code::Ok),
                Answer::After(delay, answer) => {
                    tokio::time::sleep(delay).await;
                    *answer
                }
                Answer::Never => std::future::pending().await,
                Answer::Messages(messages, code) => {
                    let frames = messages.into_iter().map(|message| frame(0, &message));
                    let frames = frames.chain([trailers(code, seen.is_web())]).map(Ok::<_, Infallible>);
                    return grpc.body(Body::new(StreamBody::new(stream::iter(frames)))).unwrap();
                }
                Answer::Status(code, message) => {
                    let grpc = grpc.header("grpc-status", code as i32).header("grpc-message", message);
                    return grpc.header("grpc-status-details-bin", "not base64").body(Body::empty()).unwrap();
                }
                Answer::Http(status, content_type, body) => {
                    let response = Response::builder().status(status).header("content-type", content_type);
                    return response.body(Body::new(body)).unwrap();
                }
                Answer::Stall(bytes) => {
                    let frames = stream::iter([Ok::<_, Infallible>(Frame::data(bytes))]).chain(stream::pending());
                    return grpc.body(Body::new(StreamBody::new(frames))).unwrap();
                }
            };
        }
    }
}

fn frame(flags: u8, payload: &[u8]) -> Frame<Bytes> {
    Frame::data([&[flags][..], &(payload.len() as u32).to_be_bytes(), payload].concat().into())
}

fn trailers(code: Code, web: bool) -> Frame<Bytes> {
    if web {
        frame(0x80, format!("grpc-status: {}\r\n", code as i32).as_bytes())
    } else {
        Frame::trailers(HeaderMap::from_iter([("grpc-status".parse().unwrap(), HeaderValue::from(code as i32))]))
    }
}

#[derive(Clone, Default)]
pub struct Options {
    pub tls: Option<rustls::ServerConfig>,
    pub http1_only: bool,
}

/// A stub on a port of its own, until it is dropped.
pub struct Server {
    pub stub: Stub,
    pub address: String,
    connections: Arc<Mutex<Vec<JoinHandle<()>>>>,
    listener: JoinHandle<()>,
}

impl Server {
    pub async fn start(answer: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        Self::with(Options::default(), answer).await
    }

    pub async fn with(options: Options, answer: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = socket.local_addr().unwrap().to_string();
        let (stub, connections) = (Stub::new(answer), Arc::<Mutex<Vec<_>>>::default());
        let (served, accepted) = (stub.clone(), connections.clone());
        let listener = tokio::spawn(async move {
            while let Ok((tcp, _)) = socket.accept().await {
                let (stub, Options { tls, http1_only }) = (served.clone(), options.clone());
                tcp.set_nodelay(true).unwrap();
                accepted.lock().unwrap().push(tokio::spawn(async move {
                    let Some(tls) = tls else { return serve(tcp, stub, http1_only).await };
                    if let Ok(io) = TlsAcceptor::from(Arc::new(tls)).accept(tcp).await {
                        serve(io, stub, http1_only).await;
                    }
                }));
            }
        });
        Self { stub, address, connections, listener }
    }

    /// How many connections it has accepted.
    pub fn connections(&self) -> usize {
        self.connections.lock().unwrap().len()
    }

    pub fn cut_connections(&self) {
        self.connections.lock().unwrap().iter().for_each(JoinHandle::abort);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.abort();
        self.cut_connections();
    }
}

async fn serve(io: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, stub: Stub, http1_only: bool) {
    let service = service_fn(move |request: Request<hyper::body::Incoming>| {
        let stub = stub.clone();
        async move { Ok::<_, Infallible>(stub.respond(request.map(Body::new)).await) }
    });
    let server = auto::Builder::new(TokioExecutor::new());
    let server = if http1_only { server.http1_only() } else { server };
    // Many of these tests break the connection on purpose.
    server.serve_connection(TokioIo::new(io), service).await.ok();
}
