//! Choosing a transport, sharing a connection, and saying why there is none.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use argocd_client::{Credentials, Endpoint, Error, Headers};
use futures::future::join_all;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpSocket, TcpStream},
    sync::mpsc,
};
use tonic::Code;

use crate::{
    CREATE, GET, VERSION, assert_fails, clients, connect, get, plain, secure,
    server::{Answer, Options, Server, argocd, echo},
    token,
};

#[tokio::test]
async fn concurrent_first_calls_share_one_native_connection() {
    let server = Server::start(echo()).await;
    let client = connect(plain(&server.address));
    for reply in join_all((0..50).map(|_| get(&client))).await {
        assert_eq!(reply.unwrap(), "ping");
    }
    assert_eq!((server.connections(), server.stub.seen(VERSION).len()), (1, 1));
    assert_eq!(server.stub.seen(GET)[0].header("content-type"), "application/grpc");
}

#[tokio::test]
async fn grpc_web_keeps_its_connection_through_replies_and_refusals() {
    let server = Server::start(argocd(|seen| match seen.path.as_str() {
        GET => Answer::Message(seen.message()),
        _ => Answer::Status(Code::PermissionDenied, "permission denied".into()),
    }))
    .await;
    let client = connect(Endpoint { grpc_web: true, ..plain(&server.address) });
    for _ in 0..10 {
        assert_eq!(get(&client).await.unwrap(), "ping");
        assert_eq!(client.call_raw(CREATE, "".into()).await.unwrap_err().code(), Some(Code::PermissionDenied));
    }
    assert!(server.stub.seen(GET).iter().all(|seen| seen.is_web()));
    assert_eq!(server.connections(), 1);
}

#[tokio::test]
async fn a_root_path_implies_grpc_web() {
    let server = Server::start(echo()).await;
    get(&connect(Endpoint { root_path: Some("argocd/".into()), ..plain(&server.address) })).await.unwrap();
    assert!(server.stub.seen(&format!("/argocd{GET}"))[0].is_web());
}

#[tokio::test]
async fn a_write_is_sent_once_and_by_grpc_web_where_only_http1_passes() {
    let server = Server::with(Options { http1_only: true, tls: None }, echo()).await;
    assert_eq!(connect(plain(&server.address)).call_raw(CREATE, "app".into()).await.unwrap(), "app");
    assert_eq!(server.stub.seen(CREATE).iter().map(|seen| seen.is_web()).collect::<Vec<_>>(), [true]);
}

#[tokio::test]
async fn the_transport_is_chosen_again_after_a_lost_connection_and_the_write_is_not_replayed() {
    let native_passes = Arc::new(AtomicBool::new(false));
    let passes = native_passes.clone();
    let server = Server::start(move |seen| match seen.path.as_str() {
        _ if !seen.is_web() && !passes.load(Ordering::Relaxed) => Answer::Http(502, "text/html", String::new()),
        CREATE => Answer::Never,
        _ => Answer::Message(seen.message()),
    })
    .await;
    let client = connect(plain(&server.address));
    let (write, ()) = tokio::join!(client.call_raw(CREATE, "app".into()), async {
        server.stub.has_seen(CREATE).await;
        native_passes.store(true, Ordering::Relaxed);
        server.cut_connections();
    });
    assert!(matches!(write, Err(Error::Interrupted)));

    get(&client).await.unwrap();
    assert!(!server.stub.seen(GET)[0].is_web());
    assert_eq!(server.stub.seen(CREATE).iter().map(|seen| seen.is_web()).collect::<Vec<_>>(), [true]);
}

#[tokio::test]
async fn a_native_connection_is_replaced_after_it_breaks_and_after_a_deadline() {
    let server = Server::start(argocd(|seen| if seen.path == GET { echo()(seen) } else { Answer::Never })).await;
    let client = connect(plain(&server.address));
    let (cut, ()) = tokio::join!(client.call_raw(CREATE, "".into()), async {
        server.stub.has_seen(CREATE).await;
        server.cut_connections();
    });
    assert!(matches!(cut, Err(Error::Interrupted)));
    get(&client).await.unwrap();
    assert_eq!(server.connections(), 2);

    tokio::time::pause();
    assert!(matches!(client.call_raw(CREATE, "".into()).await, Err(Error::Deadline(_))));
    tokio::time::resume();
    get(&client).await.unwrap();
    assert_eq!(server.connections(), 3);
}

#[tokio::test]
async fn a_proxys_http_status_never_passes_for_a_grpc_code() {
    for (status, hint) in [
        (200, "grpcWebRootPath"),
        (302, "headersSecretRef"),
        (401, "headersSecretRef"),
        (403, "headersSecretRef"),
        (404, "grpcWebRootPath"),
        (503, "running"),
    ] {
        let page = move |_: &_| Answer::Http(status, "text/html", "<html>\n</html>".into());
        let (from_the_start, after_the_probe) = (Server::start(page).await, Server::start(argocd(page)).await);
        for (server, grpc_web) in [(&from_the_start, false), (&after_the_probe, false), (&after_the_probe, true)] {
            let client = connect(Endpoint { grpc_web, ..plain(&server.address) });
            assert_fails(&client, &[&format!("HTTP {status}"), "HTML", hint]).await;
        }
    }
}

#[tokio::test]
async fn a_gateway_that_refuses_even_the_version_is_not_taken_for_argo_cd() {
    let server = Server::start(|_| Answer::Status(Code::PermissionDenied, "RBAC: access denied".into())).await;
    assert_fails(&connect(plain(&server.address)), &["RBAC: access denied", "serverAddr"]).await;
    assert!(server.stub.seen(GET).is_empty());
}

#[tokio::test]
async fn the_token_and_headers_are_sent_trimmed_and_never_come_back_in_an_error() {
    let server = Server::start(argocd(|seen| {
        let key = seen.header("authorization").trim_start_matches("Basic ");
        Answer::Status(Code::Internal, format!("bad {}%0Aand {key}", seen.header("token")))
    }))
    .await;
    for grpc_web in [false, true] {
        let headers = Headers::parse("Authorization: Basic marked-key\r\n").unwrap();
        let endpoint = Endpoint { headers, grpc_web, ..plain(&server.address) };
        let error = get(&clients().connect(endpoint, token("marked-token\r\n")).unwrap()).await.unwrap_err();
        assert_eq!(error.message(), "bad [redacted]\nand [redacted]");
        assert_eq!(error.to_string(), "Argo CD answered Internal: bad [redacted] and [redacted]");
    }
    for seen in [server.stub.seen(VERSION), server.stub.seen(GET)].concat() {
        assert_eq!((seen.header("token"), seen.header("authorization")), ("marked-token", "Basic marked-key"));
    }
}

#[tokio::test]
async fn a_closed_port_is_named() {
    let bound = TcpSocket::new_v4().unwrap();
    bound.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = bound.local_addr().unwrap().to_string();
    assert_fails(&connect(secure(&address)), &[&address, "refused", "serverAddr"]).await;
}

/// A label this long cannot be put in a DNS query, so the lookup fails without leaving the machine.
fn unresolvable_name() -> String {
    format!("{}.invalid", "a".repeat(64))
}

#[tokio::test]
async fn a_name_that_does_not_resolve_is_named() {
    assert_fails(&connect(plain(&unresolvable_name())), &["does not resolve", "serverAddr"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_server_that_hangs_is_named() {
    let never_accepts = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = never_accepts.local_addr().unwrap().to_string();
    for endpoint in [secure(&address), plain(&address)] {
        assert_fails(&connect(endpoint), &["does not answer", "serverAddr"]).await;
    }
}

/// A proxy that reports each request's head, answers it with `status`, and leads to `upstream` whatever was asked.
async fn tunnel(upstream: String, status: &'static str) -> (String, mpsc::UnboundedReceiver<String>) {
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let (heads, received) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        while let Ok((tcp, _)) = socket.accept().await {
            let (mut client, mut head) = (BufReader::new(tcp), String::new());
            while client.read_line(&mut head).await.unwrap() > "\r\n".len() {}
            heads.send(head).unwrap();
            client.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await.unwrap();
            let mut server = TcpStream::connect(&upstream).await.unwrap();
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        }
    });
    (address, received)
}

#[tokio::test]
async fn both_transports_go_through_https_proxy() {
    let server = Server::with(crate::tls::self_signed("argocd.test").0, echo()).await;
    let (proxy, mut heads) = tunnel(server.address.clone(), "200 OK").await;
    let clients = clients().with_environment([("HTTPS_PROXY".into(), format!("http://user:pass@{proxy}"))].into());
    for grpc_web in [false, true] {
        let endpoint = Endpoint { grpc_web, insecure: true, ..secure("argocd.test") };
        assert_eq!(get(&clients.connect(endpoint, Credentials::None).unwrap()).await.unwrap(), "ping");
        let head = heads.recv().await.unwrap();
        assert!(head.starts_with("CONNECT argocd.test:443 ") && head.contains("Basic dXNlcjpwYXNz"), "{head}");
    }
}

#[tokio::test]
async fn a_proxy_that_gives_no_tunnel_is_named_without_its_password() {
    let server = Server::start(echo()).await;
    let (proxy, _heads) = tunnel(server.address.clone(), "407 Proxy Authentication Required").await;
    let clients = clients().with_environment([("HTTPS_PROXY".into(), format!("http://user:marked@{proxy}"))].into());
    let client = clients.connect(plain(&unresolvable_name()), Credentials::None).unwrap();
    assert_fails(&client, &[&format!("the proxy {proxy} "), "authorization required", "HTTPS_PROXY"]).await;
}

#[tokio::test]
async fn a_server_that_the_proxy_cannot_reach_is_reached_directly() {
    let server = Server::start(echo()).await;
    let (proxy, mut heads) = tunnel(server.address.clone(), "503 Service Unavailable").await;
    let clients = clients().with_environment([("HTTPS_PROXY".into(), proxy)].into());
    // A loopback address is never proxied. This one is not taken for one, and still leads to our own listener.
    let address = server.address.replace("127.0.0.1", "0.0.0.0");
    assert_eq!(get(&clients.connect(plain(&address), Credentials::None).unwrap()).await.unwrap(), "ping");
    assert!(heads.recv().await.unwrap().starts_with(&format!("CONNECT {address} ")));
}
