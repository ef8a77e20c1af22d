//! The cluster service.

use tonic::{Request, Status};

use super::{Reply, differs, during, reply};
use crate::{
    simulator::{
        Simulator,
        accounts::Caller,
        matching::unescape,
        rbac::{denied, scoped_object},
        state::State,
    },
    wire::{
        cluster::{cluster_service_server::ClusterService, *},
        v1alpha1::{Cluster, ClusterList},
    },
};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[tonic::async_trait]
impl ClusterService for Simulator {
    async fn list(&self, request: Request<ClusterQuery>) -> Reply<ClusterList> {
        let (caller, query) = self.open(request)?;
        let (filters, state) = ([by_id(query.id.as_ref())?, (query.server, query.name)], self.state());
        let is_unfiltered = filters.iter().all(|(server, name)| server.is_empty() && name.is_empty());
        let is_wanted = |cluster: &&Cluster| {
            filters.iter().all(|(server, name)| {
                (server.is_empty() || server == cluster.server()) && (name.is_empty() || name == cluster.name())
            })
        };
        let items = (state.clusters.iter().filter(is_wanted))
            .take(if is_unfiltered { usize::MAX } else { 1 })
            .filter(|cluster| state.allows(&caller, "clusters", "get", &rbac_object(cluster)))
            .map(|cluster| state.clusters.redacted(cluster));
        reply(ClusterList { metadata: Some(Default::default()), items: items.collect() })
    }

    async fn create(&self, request: Request<ClusterCreateRequest>) -> Reply<Cluster> {
        let (caller, ClusterCreateRequest { cluster, upsert }) = self.open(request)?;
        let cluster = self.submitted(cluster)?;
        self.state().enforce(&caller, "clusters", "create", &rbac_object(&cluster))?;
        let version = self.test_cluster(&cluster, "error getting server version").await?;

        let (mut state, server) = (self.state(), cluster.server().to_owned());
        if !state.clusters.has_spelling(&server) {
            state.clusters.add(cluster);
        } else if !state.clusters.get(&server).is_some_and(|existing| is_same(existing, &cluster)) {
            if !upsert {
                return Err(differs("cluster"));
            }
            let query = ClusterQuery { server: server.clone(), ..Default::default() };
            let cluster = state.updated_cluster(&caller, query, cluster, &[])?;
            state.clusters.put(cluster);
        }
        state.connected(&server, &version)
    }

    async fn get(&self, request: Request<ClusterQuery>) -> Reply<Cluster> {
        let (caller, query) = self.open(request)?;
        let state = self.state();
        let cluster = state.find_cluster(&resolved(query)?)?;
        state.guard_cluster(&caller, "get", cluster.project(), cluster.server())?;
        reply(state.clusters.redacted(cluster))
    }

    async fn update(&self, request: Request<ClusterUpdateRequest>) -> Reply<Cluster> {
        let (caller, ClusterUpdateRequest { cluster, updated_fields, id }) = self.open(request)?;
        let submitted = self.submitted(cluster)?;
        let query = ClusterQuery { server: submitted.server().into(), name: submitted.name().into(), id };
        let cluster = self.state().updated_cluster(&caller, query, submitted, &updated_fields)?;
        let version = self.test_cluster(&cluster, "failed to get server version").await?;

        let (mut state, server) = (self.state(), cluster.server().to_owned());
        state.clusters.put(cluster);
        state.connected(&server, &version)
    }

    async fn delete(&self, request: Request<ClusterQuery>) -> Reply<ClusterResponse> {
        let (caller, query) = self.open(request)?;
        let (mut state, query) = (self.state(), resolved(query)?);
        let project = state.find_cluster(&query)?.project().to_owned();
        let servers: Vec<String> = match query.name.as_str() {
            "" => vec![query.server],
            name => {
                state.clusters.iter().filter(|named| named.name() == name).map(|named| named.server().into()).collect()
            }
        };
        for server in servers {
            state.guard_cluster(&caller, "delete", &project, &server)?;
            state.clusters.remove(&server).ok_or_else(|| Status::not_found(format!("cluster {server:?} not found")))?;
            state.wake_sets();
        }
        reply(ClusterResponse {})
    }
}

impl Simulator {
    fn submitted(&self, cluster: Option<Cluster>) -> Result<Cluster, Status> {
        let cluster = cluster.ok_or_else(|| Status::internal("invalid memory address or nil pointer dereference"))?;
        Ok(self.state().release.shaped(&cluster))
    }

    async fn test_cluster(&self, cluster: &Cluster, step: &str) -> Result<String, Status> {
        let version = self.surroundings().cluster_version(cluster).await.map_err(during(step))?;
        if cluster.annotations.contains_key(LAST_APPLIED) {
            return Err(Status::invalid_argument(format!("annotation {LAST_APPLIED} cannot be set")));
        }
        Ok(version)
    }
}

impl State {
    fn find_cluster(&self, query: &ClusterQuery) -> Result<&Cluster, Status> {
        let found = match query.server.as_str() {
            "" => self.clusters.iter().find(|cluster| cluster.name() == query.name),
            server => self.clusters.get(server),
        };
        found.ok_or_else(denied)
    }

    fn guard_cluster(&self, caller: &Caller, action: &str, project: &str, server: &str) -> Result<(), Status> {
        self.allows(caller, "clusters", action, &scoped_object(project, server)).then_some(()).ok_or_else(denied)
    }

    /// The cluster as an update would leave it: `submitted` whole, or only the named fields of it.
    fn updated_cluster(
        &self,
        caller: &Caller,
        query: ClusterQuery,
        submitted: Cluster,
        fields: &[String],
    ) -> Result<Cluster, Status> {
        let mut cluster = self.find_cluster(&resolved(query)?)?.clone();
        self.guard_cluster(caller, "update", cluster.project(), cluster.server())?;
        if fields.is_empty() || fields.iter().any(|field| field == "project") {
            self.guard_cluster(caller, "update", submitted.project(), cluster.server())?;
        }
        for field in fields {
            match field.as_str() {
                "name" => cluster.name.clone_from(&submitted.name),
                "namespaces" => cluster.namespaces.clone_from(&submitted.namespaces),
                "config" => cluster.config.clone_from(&submitted.config),
                "shard" => cluster.shard = submitted.shard,
                "clusterResources" => cluster.cluster_resources = submitted.cluster_resources,
                "labels" => cluster.labels.clone_from(&submitted.labels),
                "annotations" => cluster.annotations.clone_from(&submitted.annotations),
                "project" => cluster.project.clone_from(&submitted.project),
                _ => {}
            }
        }
        Ok(if fields.is_empty() { submitted } else { cluster })
    }

    /// Finishes a write to a cluster that passed its connection test.
    fn connected(&mut self, server: &str, version: &str) -> Reply<Cluster> {
        self.clusters.observe(server, Ok(version), self.clock.time());
        self.wake_sets();
        reply(self.clusters.redacted(self.clusters.get(server).ok_or_else(denied)?))
    }
}

fn rbac_object(cluster: &Cluster) -> String {
    scoped_object(cluster.project(), cluster.server())
}

/// The server and the name that an id stands for. One of them is empty.
fn by_id(id: Option<&ClusterId>) -> Result<(String, String), Status> {
    let Some(id) = id else { return Ok(Default::default()) };
    let value = unescape(&id.value)?;
    Ok(match id.r#type.as_str() {
        "name" => (String::new(), value),
        "name_escaped" => (String::new(), unescape(&value)?),
        _ => (value, String::new()),
    })
}

fn resolved(query: ClusterQuery) -> Result<ClusterQuery, Status> {
    if query.id.is_none() {
        return Ok(query);
    }
    let (server, name) = by_id(query.id.as_ref())?;
    Ok(ClusterQuery { server, name, id: None })
}

/// Argo CD adds its own keys to a request's labels and annotations before comparing, so any makes a difference.
fn is_same(existing: &Cluster, submitted: &Cluster) -> bool {
    [existing, submitted].iter().all(|cluster| cluster.labels.is_empty() && cluster.annotations.is_empty())
        && (existing.server(), existing.name()) == (submitted.server(), submitted.name())
        && (existing.shard, existing.cluster_resources) == (submitted.shard, submitted.cluster_resources)
        && (&existing.namespaces, &existing.config) == (&submitted.namespaces, &submitted.config)
}
