//! The project service.

use std::{collections::BTreeSet, sync::Arc};

use tonic::{Request, Status};

use super::{Reply, differs, listing::InProject, reply};
use crate::{
    simulator::{
        NAMESPACE, Simulator,
        accounts::Caller,
        application_rules::sources_of,
        clusters::NO_DESTINATION,
        controllers::Work,
        project_rules::{
            find_token, issued_tokens, merge_tokens, normalize, permits_destination, permits_source, validate,
        },
        state::State,
        store::{Object, invalid},
        views::OrEmpty,
    },
    wire::{
        project::{project_service_server::ProjectService, *},
        v1alpha1::{AppProject, AppProjectList, AppProjectSpec, Application, JwtToken},
    },
};

#[tonic::async_trait]
impl ProjectService for Simulator {
    async fn create_token(&self, request: Request<ProjectTokenCreateRequest>) -> Reply<ProjectTokenResponse> {
        let (caller, ProjectTokenCreateRequest { project: name, role, expires_in, id, .. }) = self.open(request)?;
        let mut state = self.state();
        let mut project = state.find_project(&name)?;
        let Some(entry) = project.spec.iter_mut().flat_map(|spec| &mut spec.roles).find(|entry| entry.name() == role)
        else {
            return Err(Status::not_found(format!("project '{name}' does not have role '{role}'")));
        };
        state.enforce(&caller, "projects", "update", &name)?;
        if !id.is_empty() && entry.jwt_tokens.iter().any(|token| token.id() == id) {
            return Err(Status::invalid_argument(format!(
                "rpc error: code = InvalidArgument desc = Token id '{id}' has been used. "
            )));
        }
        let id = if id.is_empty() { state.new_id() } else { id };
        let claims = state.claims(format!("proj:{name}:{role}"), id.clone(), expires_in.max(0));
        entry.jwt_tokens.push(JwtToken { iat: Some(claims.iat), exp: claims.exp, id: Some(id) });
        merge_tokens(&mut project);
        state.projects.replace(project)?;
        reply(ProjectTokenResponse { token: state.accounts.sign(&claims) })
    }

    async fn delete_token(&self, request: Request<ProjectTokenDeleteRequest>) -> Reply<EmptyResponse> {
        let (caller, ProjectTokenDeleteRequest { project: name, role, iat, id }) = self.open(request)?;
        let mut state = self.state();
        let mut project = state.find_project(&name)?;
        let mut issued = issued_tokens(&project, &role).to_vec();
        let Some(entry) = project.spec.iter_mut().flat_map(|spec| &mut spec.roles).find(|entry| entry.name() == role)
        else {
            return reply(EmptyResponse {});
        };
        state.enforce(&caller, "projects", "update", &name)?;
        for tokens in [&mut entry.jwt_tokens, &mut issued] {
            if let Some(position) = find_token(tokens, &id, iat) {
                tokens.remove(position);
            }
        }
        if let Some(tokens) = project.status.get_or_insert_default().jwt_tokens_by_role.get_mut(&role) {
            tokens.items = issued;
        }
        state.projects.replace(project)?;
        reply(EmptyResponse {})
    }

    async fn create(&self, request: Request<ProjectCreateRequest>) -> Reply<AppProject> {
        let (caller, ProjectCreateRequest { project, upsert }) = self.open(request)?;
        let mut state = self.state();
        let project = state.submitted_project(&caller, "create", project)?;
        state.projects.check_new(&project)?;
        let stored = match state.project(project.name()) {
            None => state.projects.admit(project),
            Some(existing) if upsert => {
                state.enforce(&caller, "projects", "update", project.name())?;
                state.projects.replace(AppProject { spec: project.spec, ..Arc::unwrap_or_clone(existing) })?
            }
            Some(existing) if existing.spec == project.spec => existing,
            Some(_) => return Err(differs("project")),
        };
        reply(Arc::unwrap_or_clone(stored))
    }

    async fn list(&self, request: Request<ProjectQuery>) -> Reply<AppProjectList> {
        let (caller, _) = self.open(request)?;
        let state = self.state();
        let visible = state.projects.iter().filter(|project| state.allows(&caller, "projects", "get", project.name()));
        reply(AppProjectList {
            metadata: state.projects.list_meta(),
            items: visible.map(Arc::as_ref).cloned().collect(),
        })
    }

    async fn get(&self, request: Request<ProjectQuery>) -> Reply<AppProject> {
        let (caller, ProjectQuery { name }) = self.open(request)?;
        let state = self.state();
        state.enforce(&caller, "projects", "get", &name)?;
        let mut project = state.find_project(&name)?;
        merge_tokens(&mut project);
        reply(project)
    }

    async fn update(&self, request: Request<ProjectUpdateRequest>) -> Reply<AppProject> {
        let (caller, ProjectUpdateRequest { project }) = self.open(request)?;
        let mut state = self.state();
        let mut project = state.submitted_project(&caller, "update", project)?;
        merge_tokens(&mut project);
        let current = state.find_project(project.name())?;
        state.enforce_changes(&caller, current.spec.or_empty(), project.spec.or_empty())?;
        state.check_stranding(&current, &project)?;
        match project.meta().resource_version() {
            "" => Err(invalid::<AppProject>(
                project.name(),
                "metadata.resourceVersion: Invalid value: 0: must be specified for an update",
            )),
            version if version != current.meta().resource_version() => Err(Status::aborted(format!(
                "Operation cannot be fulfilled on {}: the object has been modified; \
                 please apply your changes to the latest version and try again",
                AppProject::described(project.name())
            ))),
            _ => reply(Arc::unwrap_or_clone(state.projects.replace(project)?)),
        }
    }

    async fn delete(&self, request: Request<ProjectQuery>) -> Reply<EmptyResponse> {
        let (caller, ProjectQuery { name }) = self.open(request)?;
        if name == "default" {
            return Err(Status::invalid_argument("name 'default' is reserved and cannot be deleted"));
        }
        let mut state = self.state();
        state.enforce(&caller, "projects", "delete", &name)?;
        let key = state.find_project(&name)?.key();
        let users = state.counted_applications(&name).count();
        if users > 0 {
            return Err(Status::invalid_argument(format!("project is referenced by {users} applications")));
        }
        state.projects.delete(&key)?;
        state.workers.wake(Work::Project(key));
        reply(EmptyResponse {})
    }
}

impl State {
    fn find_project(&self, name: &str) -> Result<AppProject, Status> {
        if name.is_empty() {
            return Err(Status::unknown("resource name may not be empty"));
        }
        self.project(name).map(Arc::unwrap_or_clone).ok_or_else(|| AppProject::not_found(name))
    }

    fn submitted_project(
        &self,
        caller: &Caller,
        action: &str,
        project: Option<AppProject>,
    ) -> Result<AppProject, Status> {
        let project = project.ok_or_else(|| Status::invalid_argument("missing payload 'project' in request"))?;
        let mut project = self.release.shaped(&project);
        self.enforce(caller, "projects", action, project.name())?;
        normalize(&mut project);
        validate(&project)?;
        if project.key().namespace != NAMESPACE {
            return Err(Status::failed_precondition(
                "the namespace of the provided object does not match the namespace sent on the request",
            ));
        }
        Ok(project)
    }

    /// The project's Applications that the service sees: those in Argo CD's own namespace.
    fn counted_applications(&self, project: &str) -> impl Iterator<Item = &Arc<Application>> {
        self.applications.iter().filter(move |user| user.meta().namespace() == NAMESPACE && user.project() == project)
    }

    /// Changing what a project may reach takes the right to update those clusters and repositories.
    fn enforce_changes(&self, caller: &Caller, old: &AppProjectSpec, new: &AppProjectSpec) -> Result<(), Status> {
        let servers =
            [old, new].map(|spec| spec.destinations.iter().map(|entry| entry.server()).collect::<BTreeSet<_>>());
        let sources = [old, new].map(|spec| spec.source_repos.iter().map(String::as_str).collect::<BTreeSet<_>>());
        for (resource, [before, after]) in [("clusters", &servers), ("repositories", &sources)] {
            before.symmetric_difference(after).try_for_each(|url| self.enforce(caller, resource, "update", url))?;
        }
        if old.cluster_resource_whitelist != new.cluster_resource_whitelist
            || old.cluster_resource_blacklist != new.cluster_resource_blacklist
            || old.namespace_resource_whitelist != new.namespace_resource_whitelist
            || old.namespace_resource_blacklist != new.namespace_resource_blacklist
        {
            new.destinations.iter().try_for_each(|entry| self.enforce(caller, "clusters", "update", entry.server()))?;
        }
        Ok(())
    }

    fn check_stranding(&self, old: &AppProject, new: &AppProject) -> Result<(), Status> {
        let (mut by_source, mut by_destination) = (0, 0);
        for application in self.counted_applications(old.name()) {
            let spec = application.spec.or_empty();
            let (source, destination) = (sources_of(spec).into_iter().next(), spec.destination.or_empty());
            let is_lost = |permits: &dyn Fn(&AppProject) -> bool| permits(old) && !permits(new);
            by_source +=
                u32::from(is_lost(&|project| permits_source(project.spec.or_empty(), source.or_empty().repo_url())));
            by_destination += u32::from(match self.clusters.destination(destination) {
                Ok(cluster) => is_lost(&|project| permits_destination(project, cluster, destination.namespace())),
                Err(error) => error == NO_DESTINATION,
            });
        }
        let parts: Vec<_> = [(by_source, "source"), (by_destination, "destination")]
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, part)| format!("{count} applications {part} became invalid"))
            .collect();
        if parts.is_empty() {
            return Ok(());
        }
        Err(Status::invalid_argument(format!("as a result of project update {}", parts.join(" and "))))
    }
}
