//! The repository and credential template services.

use tonic::{Request, Status};

use super::{Reply, differs, reply};
use crate::{
    simulator::{
        Simulator,
        accounts::Caller,
        clusters::connection_state,
        matching::{normal_url, unescape},
        rbac::{denied, scoped_object},
        repositories::{redacted, with_default_type},
        state::State,
        views::OrEmpty,
    },
    wire::{
        repocreds::{repo_creds_service_server::RepoCredsService, *},
        repository::{repository_service_server::RepositoryService, *},
        v1alpha1::{RepoCreds, Repository, RepositoryList},
    },
};

const CONNECTION_CACHE_SECONDS: i64 = 3600;

#[tonic::async_trait]
impl RepositoryService for Simulator {
    async fn get(&self, request: Request<RepoQuery>) -> Reply<Repository> {
        let (caller, query) = self.open(request)?;
        reply(self.find_repository(&caller, &query).await?)
    }

    async fn list_repositories(&self, request: Request<RepoQuery>) -> Reply<RepositoryList> {
        let (caller, query) = self.open(request)?;
        let items = self.visible_repositories(&caller, query.force_refresh, |_| true).await;
        reply(RepositoryList { metadata: Some(Default::default()), items })
    }

    async fn create_repository(&self, request: Request<RepoCreateRequest>) -> Reply<Repository> {
        let (caller, RepoCreateRequest { repo, upsert, .. }) = self.open(request)?;
        let repository = self.state().submitted_repository(repo)?;
        self.state().enforce(&caller, "repositories", "create", &rbac_object(&repository))?;
        if repository.project().is_empty() {
            let effective = self.state().repositories.inheriting(repository.clone());
            self.test_repository(&effective).await?;
        }

        let mut state = self.state();
        let existing = state.repositories.registered(repository.repo(), repository.project()).cloned();
        let existing = existing.map(|existing| with_default_type(state.repositories.inheriting(existing)));
        let answer = match existing {
            None => summary(&repository),
            Some(existing) if existing == repository => summary(&repository),
            Some(_) if upsert => repository.clone(),
            Some(_) => return Err(differs("repository")),
        };
        state.repositories.put(repository);
        reply(state.release.shaped(&answer))
    }

    async fn update_repository(&self, request: Request<RepoUpdateRequest>) -> Reply<Repository> {
        let (caller, RepoUpdateRequest { repo }) = self.open(request)?;
        let mut state = self.state();
        let mut repository = state.submitted_repository(repo)?;
        repository.repo = Some(unescape(repository.repo())?);
        for scope in [&state.repositories.for_source(repository.repo(), repository.project()), &repository] {
            state.enforce(&caller, "repositories", "update", &rbac_object(scope))?;
        }
        if state.repositories.registered(repository.repo(), repository.project()).is_none() {
            return Err(Status::not_found(format!("repo '{}' not found", repository.repo())));
        }
        let answer = state.release.shaped(&summary(&repository));
        state.repositories.put(repository);
        reply(answer)
    }

    async fn delete_repository(&self, request: Request<RepoQuery>) -> Reply<RepoResponse> {
        let (caller, query) = self.open(request)?;
        let repository = self.find_repository(&caller, &query).await?;
        let mut state = self.state();
        state.enforce(&caller, "repositories", "delete", &rbac_object(&repository))?;
        state.repositories.remove(&repository);
        reply(RepoResponse {})
    }
}

#[tonic::async_trait]
impl RepoCredsService for Simulator {
    async fn create_repository_credentials(&self, request: Request<RepoCredsCreateRequest>) -> Reply<RepoCreds> {
        let (caller, RepoCredsCreateRequest { creds, upsert }) = self.open(request)?;
        let mut state = self.state();
        let template = state.release.shaped(&creds.ok_or_else(missing_payload)?);
        let url = template.url().to_owned();
        state.enforce(&caller, "repositories", "create", &url)?;
        if url.is_empty() {
            return Err(Status::invalid_argument("must specify URL"));
        }
        let existing = state.repositories.templates.get(&normal_url(&url));
        let is_taken = existing.is_some() || state.repositories.registered(&url, "").is_some();
        if is_taken && existing != Some(&template) {
            if !upsert {
                return Err(differs("repository credentials"));
            }
            state.enforce(&caller, "repositories", "update", &url)?;
            state.remove_template(&url)?;
        }
        state.repositories.templates.insert(normal_url(&url), template);
        reply(state.release.shaped(&RepoCreds { url: Some(url), ..Default::default() }))
    }

    async fn delete_repository_credentials(
        &self,
        request: Request<RepoCredsDeleteRequest>,
    ) -> Reply<RepoCredsResponse> {
        let (caller, RepoCredsDeleteRequest { url }) = self.open(request)?;
        let (mut state, url) = (self.state(), unescape(&url)?);
        state.enforce(&caller, "repositories", "delete", &url)?;
        state.remove_template(&url)?;
        reply(RepoCredsResponse {})
    }
}

impl Simulator {
    /// The wanted repositories that the caller may see, each with a connection state that is not too old.
    async fn visible_repositories(
        &self,
        caller: &Caller,
        force_refresh: bool,
        is_wanted: impl Fn(&Repository) -> bool,
    ) -> Vec<Repository> {
        let (mut repositories, release, clock) = {
            let state = self.state();
            let is_recent = |at| !force_refresh && state.clock.seconds() - at < CONNECTION_CACHE_SECONDS;
            let visible = state.repositories.iter().filter(|repository| {
                is_wanted(repository) && state.allows(caller, "repositories", "get", &rbac_object(repository))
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
                let failure = self.test_repository(repository).await.err().map(|error| {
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
    async fn find_repository(&self, caller: &Caller, query: &RepoQuery) -> Result<Repository, Status> {
        let (url, project) = (unescape(&query.repo)?, &query.app_project);
        let wanted = normal_url(&url);
        let found =
            self.visible_repositories(caller, query.force_refresh, |entry| normal_url(entry.repo()) == wanted).await;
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

    /// Removes the closest template, which is a broader one if the URL has none of its own.
    fn remove_template(&mut self, url: &str) -> Result<(), Status> {
        let closest = self.repositories.template_for(url).map(|(prefix, _)| prefix.clone());
        let prefix = closest.ok_or_else(|| Status::not_found(format!("repository credentials '{url}' not found")))?;
        self.repositories.templates.remove(&prefix);
        Ok(())
    }
}

fn missing_payload() -> Status {
    Status::invalid_argument("missing payload in request")
}

fn rbac_object(repository: &Repository) -> String {
    scoped_object(repository.project(), repository.repo())
}

fn summary(repository: &Repository) -> Repository {
    let Repository { repo, r#type, name, .. } = repository.clone();
    Repository { repo, r#type, name, ..Default::default() }
}
