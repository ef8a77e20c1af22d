//! Registered clusters, and the built-in one.

use super::{
    shape::Release,
    views::{OrEmpty, text},
};
pub use crate::IN_CLUSTER;
use crate::wire::{
    kubernetes::Time,
    v1alpha1::{ApplicationDestination, Cluster, ClusterConfig, ClusterInfo, ConnectionState, TlsClientConfig},
};

pub const NO_DESTINATION: &str = "Destination server missing from app spec";

pub struct Clusters {
    entries: Vec<Entry>,
    in_cluster: Cluster,
    release: Release,
    /// From a restart of the controller until it has listed every kind of resource once.
    pub needs_survey: bool,
}

struct Entry {
    /// The URL as it was first sent, which names the cluster's Secret.
    spelling: String,
    cluster: Cluster,
}

impl Clusters {
    pub fn new(release: Release) -> Self {
        let in_cluster = Cluster { server: text(IN_CLUSTER), name: text("in-cluster"), ..Default::default() };
        Self { entries: Vec::new(), in_cluster, release, needs_survey: false }
    }

    fn position(&self, server: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.cluster.server() == server.trim_end_matches('/'))
    }

    pub fn registered(&self, server: &str) -> Option<&Cluster> {
        self.entries.get(self.position(server)?).map(|entry| &entry.cluster)
    }

    pub fn get(&self, server: &str) -> Option<&Cluster> {
        self.registered(server).or((server == IN_CLUSTER).then_some(&self.in_cluster))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Cluster> {
        let built_in = self.registered(IN_CLUSTER).is_none().then_some(&self.in_cluster);
        self.entries.iter().map(|entry| &entry.cluster).chain(built_in)
    }

    pub fn has_spelling(&self, server: &str) -> bool {
        self.entries.iter().any(|entry| entry.spelling == server)
    }

    pub fn add(&mut self, cluster: Cluster) {
        self.entries.push(Entry { spelling: cluster.server().into(), cluster: normalized(cluster) });
    }

    /// Replaces the cluster with that server, or adds it.
    pub fn put(&mut self, cluster: Cluster) {
        match self.position(cluster.server()).and_then(|position| self.entries.get_mut(position)) {
            Some(entry) => entry.cluster = normalized(cluster),
            None => self.add(cluster),
        }
    }

    pub fn remove(&mut self, server: &str) -> Option<Cluster> {
        Some(self.entries.remove(self.position(server)?).cluster)
    }

    /// Records the outcome of a connection: the Kubernetes version, or the error.
    pub fn observe(&mut self, server: &str, outcome: Result<&str, &str>, at: Time) {
        let cluster = match self.position(server).and_then(|position| self.entries.get_mut(position)) {
            Some(entry) => &mut entry.cluster,
            None if server == IN_CLUSTER => &mut self.in_cluster,
            None => return,
        };
        let version = outcome.unwrap_or_default();
        let major_and_minor = || version.trim_start_matches('v').split('.').take(2).collect::<Vec<_>>().join(".");
        cluster.info = Some(ClusterInfo {
            connection_state: Some(connection_state(outcome.err(), at)),
            server_version: Some(if self.release >= Release(3, 4) { version.into() } else { major_and_minor() }),
            ..Default::default()
        });
    }

    pub fn destination(&self, destination: &ApplicationDestination) -> Result<&Cluster, String> {
        match (destination.server(), destination.name()) {
            ("", "") => Err(NO_DESTINATION.into()),
            (server, "") => self.get(server).ok_or_else(|| {
                let cause = format!("rpc error: code = NotFound desc = cluster {server:?} not found");
                format!("error getting cluster by server {server:?}: {cause}")
            }),
            ("", name) => match *self.iter().filter(|cluster| cluster.name() == name).collect::<Vec<_>>() {
                [] => Err(format!("there are no clusters with this name: {name}")),
                [cluster] => Ok(cluster),
                ref several => {
                    let servers = several.iter().map(|cluster| cluster.server()).collect::<Vec<_>>().join(" ");
                    Err(format!("there are {} clusters with the same name: [{servers}]", several.len()))
                }
            },
            (server, name) => {
                Err(format!("application destination can't have both name and server defined: {name} {server}"))
            }
        }
    }

    /// The cluster as replies show it.
    pub fn redacted(&self, cluster: &Cluster) -> Cluster {
        let config = cluster.config.or_empty();
        let tls = config.tls_client_config.or_empty();
        let info = cluster.info.clone().unwrap_or_default();
        self.release.shaped(&Cluster {
            config: Some(ClusterConfig {
                aws_auth_config: config.aws_auth_config.clone(),
                proxy_url: config.proxy_url.clone(),
                disable_compression: config.disable_compression,
                tls_client_config: Some(TlsClientConfig {
                    insecure: tls.insecure,
                    server_name: tls.server_name.clone().filter(|_| self.release >= Release(3, 4)),
                    ..Default::default()
                }),
                ..Default::default()
            }),
            connection_state: info.connection_state,
            server_version: info.server_version,
            ..cluster.clone()
        })
    }
}

pub fn connection_state(failure: Option<&str>, at: Time) -> ConnectionState {
    ConnectionState {
        status: text(if failure.is_some() { "Failed" } else { "Successful" }),
        message: text(failure.unwrap_or_default()),
        attempted_at: Some(at),
    }
}

fn normalized(mut cluster: Cluster) -> Cluster {
    if cluster.name().is_empty() {
        cluster.name = cluster.server.clone();
    }
    cluster.server = text(cluster.server().trim_end_matches('/'));
    let namespaces = cluster.namespaces.iter().flat_map(|list| list.split(',')).map(str::trim);
    cluster.namespaces = namespaces.filter(|name| !name.is_empty()).map(Into::into).collect();
    cluster.labels.remove("argocd.argoproj.io/secret-type");
    cluster.annotations.remove("managed-by");
    cluster
}
