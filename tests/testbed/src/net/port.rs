use std::{
    fmt,
    net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket},
    ops::Range,
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
};

use anyhow::{Context, Result};
use tokio::net::TcpStream;

/// Below the ports that the kernel gives to outgoing connections, one of which could take a stopped server's place.
const CANDIDATES: Range<u16> = 12_000..32_000;

/// A TCP port on 127.0.0.1 that stays ours while its server is down. It prints as `127.0.0.1:N`.
///
/// Holding the UDP port of the same number tells testbeds in other processes that it is taken.
pub struct Port {
    address: SocketAddr,
    _claim: UdpSocket,
}

impl Port {
    pub fn reserve() -> Result<Self> {
        let claim = |number| {
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, number));
            let claim = UdpSocket::bind(address).ok()?;
            TcpListener::bind(address).ok()?;
            Some(Self { address, _claim: claim })
        };
        CANDIDATES.map(|_| next_candidate()).find_map(claim).context("no free port on 127.0.0.1")
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The number alone, as flags take it.
    pub fn number(&self) -> String {
        self.address.port().to_string()
    }

    /// Succeeds if the port's server is listening.
    pub async fn probe(&self) -> Result<()> {
        TcpStream::connect(self.address).await.map(drop).with_context(|| format!("nothing listens on {self}"))
    }
}

/// In turn, since what an earlier test left in Argo CD is known by a URL with its port in it.
fn next_candidate() -> u16 {
    static TURN: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(CANDIDATES).into());
    CANDIDATES.start + TURN.fetch_add(1, Ordering::Relaxed) % (CANDIDATES.end - CANDIDATES.start)
}

impl fmt::Display for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.address.fmt(formatter)
    }
}
