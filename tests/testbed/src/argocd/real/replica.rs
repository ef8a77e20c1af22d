//! A further `argocd-server` process.

use std::{fs, net::SocketAddr};

use anyhow::Result;

use super::Real;
use crate::{
    argocd::ReplicaSetup,
    net::{Port, http},
    process::Process,
};

pub struct Replica {
    process: Process,
    port: Port,
    _metrics: Port,
}

impl Real {
    pub async fn replica(&self, setup: ReplicaSetup) -> Result<Replica> {
        let (port, metrics) = (Port::reserve()?, Port::reserve()?);
        let mut program = self.server_program.clone();
        if let Some(mib) = setup.message_limit_mib {
            program = program.env("ARGOCD_GRPC_MAX_SIZE_MB", mib.to_string());
        }
        program = match setup.sidecar {
            Some((args, access)) => {
                let kubeconfig = self.site.folder.path().join(format!("kubeconfig-{}", port.number()));
                fs::write(&kubeconfig, access.kubeconfig())?;
                // Of a flag that is given twice, the last counts.
                self.site.with_servers(program.env("KUBECONFIG", kubeconfig).args(args))
            }
            None => self.site.with_peers(program).args(["--insecure", "--hydrator-enabled"]),
        };
        let replica =
            Replica { process: super::on_loopback(program, &port, &metrics).prepare()?, port, _metrics: metrics };
        replica.start().await?;
        Ok(replica)
    }
}

impl Replica {
    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    pub async fn start(&self) -> Result<()> {
        self.process.start()?;
        self.process.ready(|| http::get(self.address(), "/healthz?full=true")).await.map(drop)
    }

    pub async fn stop(&self) -> Result<()> {
        self.process.terminate().await.map(drop)
    }
}
