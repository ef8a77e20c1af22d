//! The whole provider, put together from its flags.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use argocd_client::{Clients, InProcess, Limits};
use crossplane_runtime::{
    api::Failure,
    controller::{
        Controller, Engine, Kubernetes, Metrics, Settings,
        lease::{Election, Lost},
    },
};
use prometheus_client::registry::Registry;
use serde_json::json;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

pub use crate::connection::ClusterClients;
use crate::{
    connection::{Connections, PROVIDER},
    flags::Flags,
    kinds::{self, shared::declaration::fingerprint},
};

const LEASE: &str = "crossplane-leader-election-provider-argocd";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot set up a kind: {0}")]
    Setup(#[from] Failure),
    #[error("a task died: {0}")]
    Task(#[from] tokio::task::JoinError),
    #[error(transparent)]
    Leadership(#[from] Lost),
}

pub struct Provider {
    flags: Flags,
    engine: Arc<Engine>,
    connections: Arc<Connections>,
    controllers: Vec<Arc<dyn Controller>>,
    standing_by: AtomicBool,
}

impl Provider {
    /// `in_process` replaces the network between the provider and Argo CD, for a simulation.
    pub fn new(
        flags: Flags,
        client: kube::Client,
        in_process: Option<InProcess>,
        registry: &mut Registry,
    ) -> Result<Self, Error> {
        let settings = Settings {
            poll: flags.poll,
            full_pass_interval: flags.sync,
            state_metric_interval: flags.poll_state_metric,
            max_reconcile_rate: flags.max_reconcile_rate,
            management_policies: flags.enable_management_policies,
            cross_namespace_secrets: flags.allow_cross_namespace_secrets,
            changelog_socket: flags.enable_changelogs.then(|| flags.changelogs_socket_path.clone()),
            shard: flags.shard_selector.clone().unwrap_or_default(),
        };
        let types = kinds::ALL.iter().flat_map(|kind| kind.definition.types).collect();
        let engine = Engine::new(
            Kubernetes { client, manager: PROVIDER.name },
            PROVIDER,
            types,
            settings,
            Metrics::new(registry),
        );
        engine.set_version(env!("CARGO_PKG_VERSION"));

        // One more than a config's passes, so that its health check gets through while they all wait.
        let calls_in_flight = flags.max_reconcile_rate as usize + 1;
        let mut clients = Clients::new(Limits { timeout: flags.timeout, calls_in_flight }, registry);
        if let Some(transport) = in_process {
            clients = clients.with_transport(transport);
        }
        let connections = Connections::new(engine.clone(), clients, flags.dead_cluster_timeout);
        connections.register_metrics(registry);
        let mut controllers = vec![connections.controller()];
        for kind in kinds::ALL {
            controllers.push((kind.controller)(connections.clone())?);
        }
        Ok(Self { standing_by: flags.leader_election.into(), flags, engine, connections, controllers })
    }

    /// Replaces the network between the provider and the clusters that it calls itself, for a simulation.
    pub fn with_cluster_clients(self, clients: ClusterClients) -> Self {
        self.connections.set_cluster_clients(clients);
        self
    }

    /// A standby counts as ready, or a rolling update would wait for it to lead while the old pod still does.
    pub fn is_ready(&self) -> bool {
        self.standing_by.load(Ordering::Relaxed) || self.engine.is_ready()
    }

    /// False once only a restart is left to try.
    pub fn is_live(&self) -> bool {
        !self.engine.is_cut_off()
    }

    /// Reconciles until `stop`. If leadership is lost, every pass is dropped on the spot.
    pub async fn run(&self, stop: &CancellationToken) -> Result<(), Error> {
        if !self.flags.leader_election {
            return Ok(self.engine.run(self.controllers.clone(), stop).await?);
        }
        let (mut election, won) = (self.election(), Notify::new());
        let campaign = async {
            election.win().await;
            self.standing_by.store(false, Ordering::Relaxed);
            won.notify_one();
            election.hold().await
        };
        tokio::select! {
            biased;
            lost = campaign => return Err(lost.into()),
            ended = self.engine.run_after(won.notified(), self.controllers.clone(), stop) => ended?,
        }
        if let Err(error) = election.resign().await {
            tracing::warn!(%error, "cannot give up the Lease; a standby takes over when it expires");
        }
        Ok(())
    }

    fn election(&self) -> Election {
        let kubernetes = self.engine.kubernetes.clone();
        let name = match &self.flags.shard_selector {
            Some(shard) => format!("{LEASE}-{}", fingerprint(&json!(shard.to_string()))),
            None => LEASE.to_owned(),
        };
        let identity = format!("{}_{:016x}", std::env::var("HOSTNAME").unwrap_or_default(), fastrand::u64(..));
        let namespace = kubernetes.client.default_namespace().to_owned();
        Election::new(kubernetes, &namespace, &name, identity, self.flags.lease_duration)
    }
}
