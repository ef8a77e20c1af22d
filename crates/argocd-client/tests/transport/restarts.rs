//! A server that is starting, or shutting down.

use std::sync::atomic::{AtomicBool, Ordering};

use argocd_client::Error;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy},
    net::{TcpListener, TcpStream},
};

use crate::{
    CREATE, GET, connect, get, plain,
    server::{Answer, Server, echo},
};

const PREFACE_BYTES: usize = 24;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const GOAWAY: u8 = 7;
const NO_ERROR: u32 = 0;
const INTERNAL_ERROR: u32 = 2;
const REFUSED_STREAM: u32 = 7;
/// The first call after the probe, which is stream 1.
const CALL: u32 = 3;

fn frame(kind: u8, stream: u32, words: &[u32]) -> Vec<u8> {
    let payload: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    [&[0, 0, payload.len() as u8, kind, 0], &stream.to_be_bytes()[..], &payload].concat()
}

/// Passes the client's frames on until its first call begins.
async fn pass_the_probe(client: &mut TcpStream, server: &mut TcpStream) {
    let ((mut from_client, mut to_client), (mut from_server, mut to_server)) = (client.split(), server.split());
    let requests = async {
        let mut pending = vec![0; PREFACE_BYTES];
        loop {
            from_client.read_exact(&mut pending).await.unwrap();
            to_server.write_all(&pending).await.unwrap();
            let mut head = [0; 9];
            from_client.read_exact(&mut head).await.unwrap();
            if head[3] == HEADERS && head[5..] == CALL.to_be_bytes() {
                return;
            }
            to_server.write_all(&head).await.unwrap();
            pending = vec![0; u32::from_be_bytes([0, head[0], head[1], head[2]]) as usize];
        }
    };
    tokio::select! {
        () = requests => {}
        ended = copy(&mut from_server, &mut to_client) => panic!("the server hung up: {ended:?}"),
    }
}

/// A proxy that answers the first call of each of its first `times` connections with `farewell`, and hangs up.
async fn leaving(upstream: String, farewell: Vec<u8>, times: usize) -> String {
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        for number in 0.. {
            let (mut client, mut server) =
                (socket.accept().await.unwrap().0, TcpStream::connect(&upstream).await.unwrap());
            let farewell = farewell.clone();
            tokio::spawn(async move {
                if number >= times {
                    return drop(tokio::io::copy_bidirectional(&mut client, &mut server).await);
                }
                pass_the_probe(&mut client, &mut server).await;
                client.write_all(&farewell).await.unwrap();
                client.shutdown().await.unwrap();
                // Closing with unread data would reset the connection, and lose the farewell.
                client.read_to_end(&mut Vec::new()).await.ok();
            });
        }
    });
    address
}

#[tokio::test]
async fn a_write_that_the_server_says_it_never_took_is_sent_again() {
    for farewell in [frame(GOAWAY, 0, &[CALL - 2, NO_ERROR]), frame(RST_STREAM, CALL, &[REFUSED_STREAM])] {
        let server = Server::start(echo()).await;
        let client = connect(plain(&leaving(server.address.clone(), farewell, 2).await));
        assert_eq!(client.call_raw(CREATE, "app".into()).await.unwrap(), "app");
        assert_eq!((server.stub.seen(CREATE).len(), server.connections()), (1, 3));
    }
}

#[tokio::test]
async fn a_write_that_the_server_may_have_taken_is_not_sent_again() {
    for farewell in [
        frame(GOAWAY, 0, &[CALL, NO_ERROR]),
        frame(GOAWAY, 0, &[CALL, INTERNAL_ERROR]),
        frame(RST_STREAM, CALL, &[INTERNAL_ERROR]),
    ] {
        let server = Server::start(echo()).await;
        let client = connect(plain(&leaving(server.address.clone(), farewell, 1).await));
        assert!(matches!(client.call_raw(CREATE, "app".into()).await, Err(Error::Interrupted)));
        assert_eq!((server.stub.seen(CREATE).len(), server.connections()), (0, 1));
    }
}

#[tokio::test]
async fn a_server_that_never_takes_a_call_is_given_up_on() {
    let server = Server::start(echo()).await;
    let farewell = frame(RST_STREAM, CALL, &[REFUSED_STREAM]);
    let client = connect(plain(&leaving(server.address.clone(), farewell, usize::MAX).await));
    assert!(matches!(client.call_raw(CREATE, "app".into()).await, Err(Error::Interrupted)));
    assert_eq!(server.connections(), 4);
}

#[tokio::test]
async fn a_read_whose_answer_is_lost_is_sent_once_more() {
    for (losses, is_answered) in [(1, true), (2, false)] {
        let server = Server::start(echo()).await;
        let farewell = frame(RST_STREAM, CALL, &[INTERNAL_ERROR]);
        let client = connect(plain(&leaving(server.address.clone(), farewell, losses).await));
        assert_eq!((get(&client).await.is_ok(), server.connections()), (is_answered, 2));
    }
}

#[tokio::test]
async fn a_server_that_was_still_starting_at_the_first_probe_gets_native_grpc() {
    for first in [Answer::Http(502, "text/html", String::new()), Answer::Status(tonic::Code::Unavailable, "".into())] {
        let is_up = AtomicBool::new(false);
        let answer = move |seen: &_| if is_up.swap(true, Ordering::Relaxed) { echo()(seen) } else { first.clone() };
        let server = Server::start(answer).await;
        get(&connect(plain(&server.address))).await.unwrap();
        assert!(!server.stub.seen(GET)[0].is_web());
    }
}
