//! Calls about Clusters. They go by `server` alone: a call that carries a name reaches every cluster of that name.

use prost::Message;

use super::{
    Error, Object, Presence, Right, Session, Standing,
    object::url_of,
    verdict::Verdict,
    wire::{
        cluster::{ClusterQuery, ClusterUpdateRequest, cluster_service as service},
        v1alpha1::Cluster,
    },
};

/// The address of the cluster that Argo CD runs in.
pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";

/// A server's URL as Argo CD stores it.
pub fn normalize(server: &str) -> &str {
    server.trim().trim_end_matches('/')
}

fn right(action: &str, project: &str, server: &str) -> Right {
    Right::on_url("clusters", action, project, server)
}

fn by_server(server: &str) -> ClusterQuery {
    ClusterQuery { server: server.to_owned(), ..ClusterQuery::default() }
}

fn present(cluster: Object<Cluster>) -> Presence<Cluster> {
    let standing = if cluster.view.server() == IN_CLUSTER { Standing::BuiltIn } else { Standing::Ordinary };
    Presence::Present(cluster, standing)
}

impl Session {
    /// `projects` are the scopes that the cluster may be in, where the empty one is no project.
    pub async fn find_cluster(&self, server: &str, projects: &[&str]) -> Result<Presence<Cluster>, Error> {
        match self.client.get(service::GET, &by_server(server)).await {
            Ok(cluster) => return Ok(present(cluster)),
            Err(error) if error.verdict() != Verdict::GoneOrHidden => return Err(error),
            Err(_) => {}
        }
        let rights: Vec<_> = projects.iter().map(|project| right("get", project, server)).collect();
        self.prove(&rights, async {
            for item in self.client.list(service::LIST, &ClusterQuery::default()).await? {
                if normalize(&url_of(&item)?) == server {
                    return Ok(Some(present(Object::decode(item)?)));
                }
            }
            Ok(None)
        })
        .await
    }

    /// The servers of the clusters that we may read and that have this name.
    pub async fn servers_named(&self, name: &str) -> Result<Vec<String>, Error> {
        let items = self.client.list(service::LIST, &ClusterQuery::default()).await?;
        let clusters = items.into_iter().filter_map(|item| Cluster::decode(item).ok());
        Ok(clusters.filter(|cluster| cluster.name() == name).map(|cluster| cluster.server().to_owned()).collect())
    }

    /// Never overwrites. Argo CD tests the connection first.
    pub async fn create_cluster(&self, server: &str, project: &str, cluster: &impl Message) -> Result<(), Error> {
        let request = Default::default();
        self.needing(right("create", project, server), self.client.put(service::CREATE, cluster, &request))
            .await
            .map(drop)
    }

    /// Replaces the top-level `fields` and leaves the rest. There must be some: with none, Argo CD replaces all.
    pub async fn update_cluster(
        &self,
        now: &Cluster,
        cluster: &impl Message,
        (first, more): (String, Vec<String>),
    ) -> Result<Object<Cluster>, Error> {
        let request = ClusterUpdateRequest { updated_fields: [vec![first], more].concat(), ..Default::default() };
        self.needing(right("update", now.project(), now.server()), self.client.put(service::UPDATE, cluster, &request))
            .await
    }

    /// Has Argo CD test its connection to the cluster, by an update that changes nothing.
    pub async fn test_cluster(&self, cluster: &Cluster) -> Result<(), Error> {
        let named = Cluster { server: cluster.server.clone(), ..Cluster::default() };
        // Argo CD ignores a field that it does not know.
        self.update_cluster(cluster, &named, ("nothing".to_owned(), Vec::new())).await.map(drop)
    }

    /// Unregisters it at once, whatever still runs on it.
    pub async fn delete_cluster(&self, cluster: &Cluster) -> Result<(), Error> {
        let (right, query) = (right("delete", cluster.project(), cluster.server()), by_server(cluster.server()));
        // NotFound means the built-in entry, when nothing is stored for it.
        self.removing(right, self.client.call(service::DELETE, &query)).await
    }
}
