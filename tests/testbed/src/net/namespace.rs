use std::{
    collections::HashMap,
    net::{SocketAddr, TcpListener},
    process::Command,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use anyhow::{Context, Result, ensure};
use rustix::thread::UnshareFlags;
use tokio::net::{TcpSocket, TcpStream};

use super::listener::{Listener, accept, splice};
use crate::runtime::{self, Task};

type Job = Box<dyn FnOnce() + Send>;

/// A network namespace that has only `lo`, for programs that insist on listening on all interfaces.
///
/// One thread lives in the namespace. Sockets and processes that it creates stay there, whichever thread uses them.
#[derive(Clone)]
pub struct Network {
    jobs: mpsc::Sender<Job>,
    exits: Arc<Mutex<HashMap<SocketAddr, Task<Result<()>>>>>,
}

impl Network {
    pub fn new() -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        thread::Builder::new().name("network".into()).spawn(move || queue.into_iter().for_each(|job| job()))?;
        let network = Self { jobs, exits: Arc::default() };
        network.enter(isolate_this_thread)?;
        Ok(network)
    }

    /// Lets programs inside reach a loopback server outside, at the same address.
    pub fn let_out(&self, address: SocketAddr) -> Result<()> {
        let mut exits = self.exits.lock().unwrap();
        if !exits.contains_key(&address) {
            let socket = self.enter(move || TcpListener::bind(address))?;
            let relay = move |client| async move { splice(client, TcpStream::connect(address).await?).await };
            exits.insert(address, runtime::spawn(accept(socket, relay)));
        }
        Ok(())
    }

    /// Opens a port outside that leads to the server at `address` inside.
    pub async fn let_in(&self, address: SocketAddr) -> Result<Listener> {
        let network = self.clone();
        Listener::open(move |client| {
            let socket = network.enter(TcpSocket::new_v4);
            async move { splice(client, socket?.connect(address).await?).await }
        })
        .await
    }

    /// Runs a short job in the namespace.
    pub(crate) fn enter<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> T {
        let (reply, outcome) = mpsc::channel();
        self.jobs.send(Box::new(move || drop(reply.send(job())))).expect("the namespace's thread runs");
        outcome.recv().expect("the job does not panic")
    }
}

fn isolate_this_thread() -> Result<()> {
    #[expect(deprecated, reason = "it is unsound only for the file table, which stays shared")]
    rustix::thread::unshare(UnshareFlags::NEWNET).context(
        "cannot create the network namespace that keeps a server on loopback: \
         run as root, or under `unshare --user --map-root-user`",
    )?;
    let status = Command::new("ip").args(["link", "set", "lo", "up"]).status().context("cannot run ip (iproute2)")?;
    ensure!(status.success(), "cannot bring up lo in the network namespace");
    Ok(())
}
