use std::{
    net::{self, SocketAddr},
    sync::{
        self, Arc, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use futures::{FutureExt, future::BoxFuture};
use socket2::{SockFilter, SockRef, Socket};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional, join},
    net::{TcpListener, TcpStream},
    sync::Mutex,
    task::JoinSet,
};
use tokio_util::io::InspectReader;

use super::Port;
use crate::{
    eventually,
    runtime::{self, Task},
};

type Handler = Arc<dyn Fn(TcpStream) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// A server on a loopback port that can be cut off and restored. Dropping it closes its connections.
pub struct Listener {
    port: Port,
    handler: Handler,
    accepted: Arc<AtomicUsize>,
    /// A second handle on each connection, for as long as it is served.
    open: Arc<sync::Mutex<Vec<Weak<Socket>>>>,
    dead: sync::Mutex<Vec<Arc<Socket>>>,
    task: Mutex<Option<Task<Result<()>>>>,
}

impl Listener {
    /// Hands each connection to `serve`.
    pub async fn open<F>(serve: impl Fn(TcpStream) -> F + Send + Sync + 'static) -> Result<Self>
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let accepted = Arc::<AtomicUsize>::default();
        let open = Arc::<sync::Mutex<Vec<Weak<Socket>>>>::default();
        let (counter, sockets) = (accepted.clone(), open.clone());
        let handler = Arc::new(move |stream: TcpStream| {
            counter.fetch_add(1, Ordering::SeqCst);
            let (socket, mut sockets) = (SockRef::from(&stream).try_clone().map(Arc::new), sockets.lock().unwrap());
            sockets.retain(|socket| socket.strong_count() > 0);
            sockets.extend(socket.iter().map(Arc::downgrade));
            serve(stream).inspect(|_| drop(socket)).boxed()
        });
        let (port, dead, task) = (Port::reserve()?, sync::Mutex::default(), Mutex::default());
        let listener = Self { port, handler, accepted, open, dead, task };
        listener.restore().await?;
        Ok(listener)
    }

    /// Passes each connection on to `target`, byte for byte.
    pub async fn relay(target: SocketAddr) -> Result<Self> {
        Self::open(move |client| async move { splice(client, TcpStream::connect(target).await?).await }).await
    }

    /// A [`relay`](Self::relay) that adds the bytes which `target` sends to `received`.
    pub async fn metered_relay(target: SocketAddr, received: Arc<AtomicUsize>) -> Result<Self> {
        Self::open(move |mut client| {
            let received = received.clone();
            async move {
                let mut server = TcpStream::connect(target).await?;
                server.set_nodelay(true)?;
                let (reader, writer) = server.split();
                let reader = InspectReader::new(reader, |bytes| {
                    received.fetch_add(bytes.len(), Ordering::Relaxed);
                });
                copy_bidirectional(&mut client, &mut join(reader, writer)).await?;
                Ok(())
            }
        })
        .await
    }

    /// Like a Kubernetes Service, passes each connection on to the next of `targets` that listens.
    pub async fn balance(targets: Vec<SocketAddr>) -> Result<Self> {
        let turn = AtomicUsize::default();
        Self::open(move |client| {
            let (mut targets, turn) = (targets.clone(), turn.fetch_add(1, Ordering::SeqCst));
            let first = turn % targets.len();
            targets.rotate_left(first);
            async move { splice(client, TcpStream::connect(&targets[..]).await?).await }
        })
        .await
    }

    /// An HTTP proxy that answers every CONNECT with a tunnel to `target`, whichever host was asked for.
    pub async fn tunnel(target: SocketAddr) -> Result<Self> {
        Self::open(move |mut client| async move {
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") {
                head.push(client.read_u8().await?);
            }
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            splice(client, TcpStream::connect(target).await?).await
        })
        .await
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// How many connections were ever accepted.
    pub fn connections(&self) -> usize {
        self.accepted.load(Ordering::SeqCst)
    }

    /// Closes every connection, and refuses new ones.
    pub async fn cut_off(&self) {
        if let Some(task) = self.task.lock().await.take() {
            task.cancel().await;
        }
    }

    /// Makes every open connection drop all packets without closing, as when a NAT forgets it. New ones work.
    pub async fn kill_connections(&self) -> Result<()> {
        const RETURN_NOTHING: SockFilter = SockFilter::new(0x06, 0, 0, 0);
        let open = Vec::from_iter(self.open.lock().unwrap().iter().filter_map(Weak::upgrade));
        self.cut_off().await;
        self.restore().await?;
        // Linux delays an acknowledgement by up to 200 ms. Data that lacked one would be sent again, as a sign of life.
        tokio::time::sleep(Duration::from_millis(300)).await;
        open.iter().try_for_each(|socket| socket.attach_filter(&[RETURN_NOTHING]))?;
        self.dead.lock().unwrap().extend(open);
        Ok(())
    }

    /// Accepts connections again.
    pub async fn restore(&self) -> Result<()> {
        let mut task = self.task.lock().await;
        if task.is_none() {
            // A child that is being spawned holds a copy of every socket for a moment, a closed one included.
            let socket = eventually("the port", || async { Ok(net::TcpListener::bind(self.address())?) }).await?;
            let handler = self.handler.clone();
            *task = Some(runtime::spawn(accept(socket, move |stream| handler(stream))));
        }
        Ok(())
    }
}

/// Serves connections until it is dropped, which ends them too.
pub(super) async fn accept<F>(socket: net::TcpListener, serve: impl Fn(TcpStream) -> F) -> Result<()>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    socket.set_nonblocking(true)?;
    let socket = TcpListener::from_std(socket)?;
    let mut connections = JoinSet::new();
    loop {
        let (stream, _) = socket.accept().await?;
        if stream.set_nodelay(true).is_ok() {
            connections.spawn(serve(stream));
        }
        while connections.try_join_next().is_some() {}
    }
}

pub(super) async fn splice(mut client: TcpStream, mut server: TcpStream) -> Result<()> {
    server.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut server).await?;
    Ok(())
}
