//! The repo server: it tests repositories and renders sources, while it runs.

use tonic::Status;

use crate::{
    simulator::{Rendered, Role, Simulator},
    wire::v1alpha1::{ApplicationSource, Repository},
};

const REFUSED: &str = "connection error: desc = \"transport: Error while dialing: \
                       dial tcp 127.0.0.1:8081: connect: connection refused\"";

impl Simulator {
    pub(in crate::simulator) fn repository_of(&self, source: &ApplicationSource, project: &str) -> Repository {
        self.state().repositories.for_source(source.repo_url(), project)
    }

    pub(in crate::simulator) async fn test_repository(&self, repository: &Repository) -> Result<(), Status> {
        if !self.state().is_running(Role::RepoServer) {
            return Err(Status::unavailable(REFUSED));
        }
        let reached = self.surroundings().reach_repository(repository).await;
        reached.map_err(|cause| Status::unknown(format!("error testing repository connectivity: {cause}")))
    }

    pub(in crate::simulator) async fn render(
        &self,
        source: &ApplicationSource,
        project: &str,
    ) -> Result<Rendered, String> {
        if !self.state().is_running(Role::RepoServer) {
            return Err(format!("rpc error: code = Unavailable desc = {REFUSED}"));
        }
        let rendered = self.surroundings().render(&self.repository_of(source, project), source).await;
        rendered.map_err(|cause| format!("rpc error: code = Unknown desc = {cause}"))
    }

    /// The commit that a source's revision stands for.
    pub(in crate::simulator) async fn resolve(
        &self,
        source: &ApplicationSource,
        project: &str,
    ) -> Result<String, String> {
        let whole = ApplicationSource { path: None, ..source.clone() };
        Ok(self.render(&whole, project).await?.revision)
    }
}
