//! Replies, streams, limits and metrics.

use std::time::Duration;

use argocd_client::{
    Clients, Credentials, Endpoint, Error, MAX_REPLY_BYTES, Session,
    applications::{AppName, Placed},
    wire::version::{VersionQuery, version_service},
};
use bytes::Bytes;
use futures::{StreamExt, future::join_all};
use prometheus_client::{encoding::text::encode, registry::Registry};
use tonic::Code;

use crate::{
    CREATE, GET, LIMITS, WATCH, assert_fails, clients, connect, get, password, plain,
    server::{Answer, Server, Stub, argocd, echo},
    setup_error, token,
};

#[tokio::test]
async fn a_reply_at_the_limit_is_read_and_a_larger_one_is_refused_on_its_length() {
    let server = Server::start(argocd(|seen| match seen.path.as_str() {
        GET => Answer::Stall([&[0][..], &(MAX_REPLY_BYTES as u32 + 1).to_be_bytes()].concat().into()),
        _ => Answer::Message(vec![7; MAX_REPLY_BYTES].into()),
    }))
    .await;
    for grpc_web in [false, true] {
        let client = connect(Endpoint { grpc_web, ..plain(&server.address) });
        assert_fails(&client, &["limit of 64 MiB"]).await;
        assert_eq!(client.call_raw(CREATE, Bytes::new()).await.unwrap().len(), MAX_REPLY_BYTES);
    }
}

#[tokio::test]
async fn a_long_status_arrives_whole() {
    let server = Server::start(argocd(|_| Answer::Status(Code::InvalidArgument, "x".repeat(100_000)))).await;
    for grpc_web in [false, true] {
        let error = get(&connect(Endpoint { grpc_web, ..plain(&server.address) })).await.unwrap_err();
        assert_eq!((error.code(), error.message().len()), (Some(Code::InvalidArgument), 100_000));
    }
}

#[tokio::test]
async fn a_reply_that_is_not_one_valid_message_is_an_error() {
    for messages in [vec![], vec![Bytes::new(), Bytes::new()], vec![Bytes::from_static(&[0xff])]] {
        let stub = Stub::new(move |_| Answer::Messages(messages.clone(), Code::Ok));
        let client = stub.clients().connect(plain("argocd.test"), Credentials::None).unwrap();
        assert!(matches!(client.call(version_service::VERSION, &VersionQuery {}).await, Err(Error::Undecodable(_))));
    }
}

#[tokio::test]
async fn a_stream_yields_its_messages_and_ends_with_its_status() {
    let server = Server::start(argocd(|_| Answer::Messages(vec!["a".into(), "b".into()], Code::Unavailable))).await;
    for grpc_web in [false, true] {
        let client = connect(Endpoint { grpc_web, ..plain(&server.address) });
        let stream = client.stream_raw(WATCH, Bytes::new()).await.unwrap();
        let items: Vec<_> = stream.map(|item| item.map_err(|error| error.code())).collect().await;
        assert_eq!(items, [Ok("a".into()), Ok("b".into()), Err(Some(Code::Unavailable))]);
    }
}

#[tokio::test(start_paused = true)]
async fn streams_have_no_deadline_and_leave_the_budget_to_calls() {
    let late = Answer::After(Duration::from_secs(3600), Answer::Message("event".into()).into());
    let stub = Stub::new(move |seen| if seen.path == WATCH { late.clone() } else { echo()(seen) });
    let client = stub.clients().connect(plain("argocd.test"), Credentials::None).unwrap();
    let streams = join_all((0..LIMITS.calls_in_flight).map(|_| client.stream_raw(WATCH, Bytes::new()))).await;
    let events = join_all(streams.into_iter().map(|stream| stream.unwrap().into_future()));
    let (events, reply) = tokio::join!(events, async {
        stub.has_seen(WATCH).await;
        get(&client).await
    });
    assert_eq!(reply.unwrap(), "ping");
    assert!(events.into_iter().all(|(event, _)| event.unwrap().unwrap() == "event"));
}

#[tokio::test(start_paused = true)]
async fn a_call_that_may_render_outlasts_the_deadline_of_a_read() {
    let stub = Stub::new(|seen| Answer::After(Duration::from_secs(70), echo()(seen).into()));
    let client = stub.clients().connect(plain("argocd.test"), Credentials::None).unwrap();
    for slow in [CREATE, "/application.ApplicationService/Sync", "/repository.RepositoryService/ListRepositories"] {
        assert_eq!(client.call_raw(slow, "once".into()).await.unwrap(), "once");
        assert_eq!(stub.seen(slow).len(), 1);
    }
    assert_fails(&client, &["30s", "--timeout"]).await;
}

#[tokio::test(start_paused = true)]
async fn clients_of_one_server_share_a_budget_and_other_servers_do_not_wait() {
    let stub = Stub::new(|seen| if seen.path == CREATE { Answer::Never } else { echo()(seen) });
    let clients = stub.clients();
    let client = |address| clients.connect(plain(address), Credentials::None).unwrap();
    for _ in 0..LIMITS.calls_in_flight {
        let client = client("busy.test");
        tokio::spawn(async move { client.call_raw(CREATE, Bytes::new()).await });
    }
    stub.has_seen(CREATE).await;
    assert_eq!(get(&client("idle.test")).await.unwrap(), "ping");
    assert!(matches!(get(&client("BUSY.test:443")).await, Err(Error::Busy(_))));
    assert_eq!(stub.seen(GET).len(), 1);

    let beside = Endpoint { root_path: Some("other".into()), ..plain("busy.test") };
    drop(get(&clients.connect(beside, Credentials::None).unwrap()).await);
    assert_eq!(stub.seen(&format!("/other{GET}")).len(), 1, "another Argo CD on the same host has its own budget");
}

#[tokio::test]
async fn calls_and_connections_are_counted() {
    let absent = Answer::Status(Code::NotFound, String::new());
    let server = Server::start(argocd(move |seen| if seen.path == GET { echo()(seen) } else { absent.clone() })).await;
    let mut registry = Registry::default();
    let client = Clients::new(LIMITS, &mut registry).connect(plain(&server.address), Credentials::None).unwrap();
    get(&client).await.unwrap();
    get(&client).await.unwrap();
    client.stream_raw(WATCH, Bytes::new()).await.unwrap().count().await;

    let mut text = String::new();
    encode(&mut text, &registry).unwrap();
    for line in [
        r#"provider_argocd_calls_total{method="application.ApplicationService/Get",code="OK"} 2"#,
        r#"provider_argocd_calls_total{method="application.ApplicationService/Watch",code="NotFound"} 1"#,
        r#"provider_argocd_call_duration_seconds_count{method="application.ApplicationService/Get"} 2"#,
        "provider_argocd_connections_total 1",
    ] {
        assert!(text.lines().any(|found| found == line), "no {line} in {text}");
    }
}

#[tokio::test]
async fn a_rejected_token_is_told_apart_from_a_target_clusters_rejection() {
    for (text, ours) in [
        ("invalid session: token is expired", true),
        ("no session information", true),
        ("the server has asked for the client to provide credentials", false),
    ] {
        let stub = Stub::new(move |_| Answer::Status(Code::Unauthenticated, text.into()));
        let error = get(&stub.clients().connect(plain("argocd.test"), token("a.b.c")).unwrap()).await.unwrap_err();
        assert_eq!((error.is_token_rejected(), error.to_string().contains("token is not accepted")), (ours, ours));
        assert_eq!((error.message(), stub.seen(GET).len()), (text, 1));
    }
}

#[test]
fn empty_credentials_are_refused() {
    for credentials in [token(" \r\n"), password("admin", "\n"), password(" ", "secret")] {
        let message = setup_error(&clients(), plain("argocd.test"), credentials);
        assert!(message.starts_with("credentials") && message.ends_with("is empty"), "{message}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_token_file_is_read_again_and_nothing_is_sent_while_it_is_missing_or_empty() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("token");
    let stub = Stub::new(|seen| Answer::Message(seen.header("token").to_owned().into()));
    let client = stub.clients().connect(plain("argocd.test"), Credentials::TokenFile(file.clone())).unwrap();
    let rewrite = async |content| {
        std::fs::write(&file, content).unwrap();
        tokio::time::advance(Duration::from_secs(2)).await;
    };

    assert_fails(&client, &["cannot be read", "credentials.fs.path"]).await;
    rewrite("\n").await;
    assert_fails(&client, &["is empty"]).await;
    assert!(stub.seen(GET).is_empty());
    for content in ["first\n", "second\r\n"] {
        rewrite(content).await;
        assert_eq!(get(&client).await.unwrap(), content.trim());
    }
}

#[tokio::test]
async fn a_look_into_the_cache_that_gets_no_answer_is_not_followed_by_a_get() {
    let server = Server::start(argocd(|seen| if seen.path == GET { echo()(seen) } else { Answer::Never })).await;
    let client = connect(plain(&server.address));
    get(&client).await.unwrap();
    let known = argocd_client::Server { version: "v3.5.1".into(), namespace: "argocd".into() };
    let session = Session { client, server: known, anonymous: true };
    let name = AppName { name: "guestbook".into(), namespace: "argocd".into() };
    let place = Placed { name: &name, project: "default" };

    tokio::time::pause();
    assert!(matches!(session.glance_for_application(&place).await, Err(Error::Deadline(_))));
    assert!(session.has_left_cache(&place).await.is_err());
    assert_eq!(server.stub.seen(GET).len(), 1);
}
