//! The repository service, for what Argo CD reads and for what its source hydrator pushes to.

use tonic::{Request, Status};

use super::{Reply, differs, missing_payload, reply, repository_resource};
use crate::{
    simulator::{
        Simulator,
        accounts::Caller,
        clusters::connection_state,
        matching::{normal_url, unescape},
        rbac::{denied, scoped_object},
        repositories::{has_credentials, redacted, with_default_type},
        state::State,
        views::OrEmpty,
    },
    wire::{
        repository::{repository_service_server::RepositoryService, *},
        v1alpha1::{Repository, RepositoryList},
    },
};

const CONNECTION_CACHE_SECONDS: i64 = 3600;

twins!(RepositoryService {
    get, get_write => get_entry(RepoQuery) -> Repository;
    list_repositories, list_write_repositories => list_entries(RepoQuery) -> RepositoryList;
    create_repository, create_write_repository => create_entry(RepoCreateRequest) -> Repository;
    update_repository, update_write_repository => update_entry(RepoUpdateRequest) -> Repository;
    delete_repository, delete_write_repository => delete_entry(RepoQuery) -> RepoResponse;
},
    list_refs => reach_entry(RepoQuery) -> RepoResponse,
    get_helm_charts => reach_entry(RepoQuery) -> RepoResponse
);

impl Simulator {
    async fn get_entry(&self, write: bool, request: Request<RepoQuery>) -> Reply<Repository> {
        let (caller, query) = self.open(request)?;
        reply(self.find_repository(write, &caller, &query).await?)
    }

    async fn list_entries(&self, write: bool, request: Request<RepoQuery>) -> Reply<RepositoryList> {
        let (caller, query) = self.open(request)?;
        let items = self.visible_repositories(write, &caller, query.force_refresh, |_| true).await;
        reply(RepositoryList { metadata: Some(Default::default()), items })
    }

    async fn create_entry(&self, write: bool, request: Request<RepoCreateRequest>) -> Reply<Repository> {
        let (caller, RepoCreateRequest { repo, upsert, .. }) = self.open(request)?;
        let repository = self.state().submitted_repository(repo)?;
        self.state().enforce(&caller, repository_resource(write), "create", &rbac_object(&repository))?;
        if write && !has_credentials(&repository) {
            return Err(Status::invalid_argument("missing credentials in request"));
        }
        if write || repository.project().is_empty() {
            let effective = self.state().repositories.inheriting(repository.clone());
            self.test_repository(&effective).await?;
        }

        let mut state = self.state();
        let shelf = state.shelf(write);
        let existing = shelf.registered(repository.repo(), repository.project()).cloned();
        let answer = match existing.map(|it| if write { it } else { with_default_type(shelf.inheriting(it)) }) {
            None => summary(&repository),
            Some(existing) if existing == repository => summary(&repository),
            Some(_) if upsert => repository.clone(),
            Some(_) => return Err(differs(if write { "write repository" } else { "repository" })),
        };
        shelf.put(repository);
        reply(state.release.shaped(&answer))
    }

    async fn update_entry(&self, write: bool, request: Request<RepoUpdateRequest>) -> Reply<Repository> {
        let (caller, RepoUpdateRequest { repo }) = self.open(request)?;
        let mut state = self.state();
        let mut repository = state.submitted_repository(repo)?;
        repository.repo = Some(unescape(repository.repo())?);
        for scope in [&state.shelf(write).for_source(repository.repo(), repository.project()), &repository] {
            state.enforce(&caller, repository_resource(write), "update", &rbac_object(scope))?;
        }
        if state.shelf(write).registered(repository.repo(), repository.project()).is_none() {
            return Err(Status::not_found(format!("repo '{}' not found", repository.repo())));
        }
        let answer = state.release.shaped(&summary(&repository));
        state.shelf(write).put(repository);
        reply(answer)
    }

    async fn delete_entry(&self, write: bool, request: Request<RepoQuery>) -> Reply<RepoResponse> {
        let (caller, query) = self.open(request)?;
        let repository = self.find_repository(write, &caller, &query).await?;
        let mut state = self.state();
        state.enforce(&caller, repository_resource(write), "delete", &rbac_object(&repository))?;
        state.shelf(write).remove(&repository);
        reply(RepoResponse {})
    }

    /// Connects to one repository, and caches nothing.
    async fn reach_entry(&self, request: Request<RepoQuery>) -> Reply<RepoResponse> {
        let (caller, query) = self.open(request)?;
        let repository = self.state().repositories.for_source(&query.repo, &query.app_project);
        self.state().enforce(&caller, "repositories", "get", &rbac_object(&repository))?;
        self.test_repository(&repository).await?;
        reply(RepoResponse {})
    }

    /// The wanted repositories that the caller may see, each with a connection state that is not too old.
    async fn visible_repositories(
        &self,
        write: bool,
        caller: &Caller,
        force_refresh: bool,
        is_wanted: impl Fn(&Repository) -> bool,
    ) -> Vec<Repository> {
        let (mut repositories, release, clock) = {
            let state = self.state();
            let is_recent = |at| !force_refresh && state.clock.seconds() - at < CONNECTION_CACHE_SECONDS;
            let shelf = if write { &state.write_repositories } else { &state.repositories };
            let visible = shelf.iter().filter(|repository| {
                is_wanted(repository)
                    && state.allows(caller, repository_resource(write), "get", &rbac_object(repository))
            });
            let with_state = visible.map(|repository| Repository {
                connection_state: (state.repositories.connection(repository))
                    .filter(|connection| is_recent(connection.attempted_at.or_empty().seconds()))
                    .cloned(),
                ..state.repositories.inheriting(repository.clone())
            });
            (with_state.collect::<Vec<_>>(), state.release, state.clock)
        };
        for repository in &mut repositories {
            if repository.connection_state.is_none() {
                // Also for a write entry, what is tested is reading from its URL.
                let read = self.state().repositories.for_source(repository.repo(), repository.project());
                let failure = self.test_repository(&read).await.err().map(|error| {
                    format!(
                        "Unable to connect to repository: rpc error: code = {:?} desc = {}",
                        error.code(),
                        error.message()
                    )
                });
                let connection = connection_state(failure.as_deref(), clock.time());
                self.state().repositories.set_connection(repository, connection.clone());
                repository.connection_state = Some(connection);
            }
        }
        repositories.into_iter().map(|repository| release.shaped(&redacted(repository))).collect()
    }

    /// A query without a project takes the only entry with its URL, whichever project that belongs to.
    async fn find_repository(&self, write: bool, caller: &Caller, query: &RepoQuery) -> Result<Repository, Status> {
        let (url, project) = (unescape(&query.repo)?, &query.app_project);
        let wanted = normal_url(&url);
        let found = self
            .visible_repositories(write, caller, query.force_refresh, |entry| normal_url(entry.repo()) == wanted)
            .await;
        if found.is_empty() {
            return Err(denied());
        }
        let takes_any = found.len() == 1 && project.is_empty();
        found
            .into_iter()
            .find(|repository| takes_any || repository.project() == project)
            .ok_or_else(|| Status::unknown(format!("repository not found for url {url:?} and project {project:?}")))
    }
}

impl State {
    fn submitted_repository(&self, repository: Option<Repository>) -> Result<Repository, Status> {
        Ok(self.release.shaped(&Repository { connection_state: None, ..repository.ok_or_else(missing_payload)? }))
    }
}

fn rbac_object(repository: &Repository) -> String {
    scoped_object(repository.project(), repository.repo())
}

fn summary(repository: &Repository) -> Repository {
    let Repository { repo, r#type, name, .. } = repository.clone();
    Repository { repo, r#type, name, ..Default::default() }
}
