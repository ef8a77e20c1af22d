//! Further API servers of one Argo CD. They serve plain text, as behind a proxy that ends TLS.

use std::net::SocketAddr;

use anyhow::Result;

use super::{ArgoCd, Backend, real};
use crate::{kubernetes::Access, net::Listener, simulator::ServerFlags};

/// How a replica differs from the first server.
#[derive(Default)]
pub struct ReplicaSetup {
    /// The largest message, in MiB, if not 200.
    pub message_limit_mib: Option<usize>,
    /// The command line, and the account in Kubernetes. The testbed appends the ports and the peers' addresses.
    pub sidecar: Option<(Vec<String>, Access)>,
}

/// It ends when it is dropped.
pub enum Replica {
    Real(Box<real::Replica>),
    Simulated(Listener),
}

impl ArgoCd {
    pub async fn replica(&self, setup: ReplicaSetup) -> Result<Replica> {
        Ok(match &*self.backend {
            Backend::Real(real) => Replica::Real(real.replica(setup).await?.into()),
            Backend::Simulated(simulated) => {
                let usual = ServerFlags::default();
                let flags = ServerFlags {
                    message_limit: setup.message_limit_mib.map_or(usual.message_limit, |mib| mib << 20),
                    disable_auth: setup.sidecar.is_some_and(|(args, _)| args.iter().any(|it| it == "--disable-auth")),
                };
                Replica::Simulated(simulated.replica(flags).await?)
            }
        })
    }
}

impl Replica {
    pub fn address(&self) -> SocketAddr {
        match self {
            Self::Real(replica) => replica.address(),
            Self::Simulated(listener) => listener.address(),
        }
    }

    /// Stops it as Kubernetes would, and returns once it has gone. The simulator's stops abruptly.
    pub async fn stop(&self) -> Result<()> {
        match self {
            Self::Real(replica) => replica.stop().await,
            Self::Simulated(listener) => {
                listener.cut_off().await;
                Ok(())
            }
        }
    }

    pub async fn start(&self) -> Result<()> {
        match self {
            Self::Real(replica) => replica.start().await,
            Self::Simulated(listener) => listener.restore().await,
        }
    }
}
