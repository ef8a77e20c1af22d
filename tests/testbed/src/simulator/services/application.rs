//! The application service.

use std::{sync::Arc, time::Duration};

use prost::Message;
use tonic::{Request, Status};

use super::{
    Reply, during,
    listing::{Events, Filter, InProject},
    merge_metadata, reply, required, same_metadata,
};
use crate::{
    simulator::{
        ServerFlags, Simulator,
        accounts::Caller,
        application_rules::{CASCADE, REFRESH, is_cascade, normalize, sources_of},
        clusters::NO_DESTINATION,
        controllers::{Work, operation_for},
        matching::{glob, parse_selector},
        rbac::{application_object, denied},
        shape::Release,
        state::State,
        store::{Key, Object},
        views::{OrEmpty, text},
    },
    wire::{
        application::{application_service_server::ApplicationService, *},
        v1alpha1::{
            AppProject, Application, ApplicationList, ApplicationWatchEvent, ChartDetails, Operation,
            OperationInitiator, SyncOperation,
        },
    },
};

#[tonic::async_trait]
impl ApplicationService for Simulator {
    type WatchStream = Events<ApplicationWatchEvent>;

    async fn list(&self, request: Request<ApplicationQuery>) -> Reply<ApplicationList> {
        let limit = ServerFlags::of(&request).message_limit;
        let (caller, query) = self.open(request)?;
        let filter = filter(caller, &query);
        let state = self.state();
        let is_from_repo = |application: &Application| {
            query.repo().is_empty()
                || sources_of(application.spec.or_empty()).first().is_some_and(|first| first.repo_url() == query.repo())
        };
        let items = state
            .applications
            .iter()
            .filter(|application| filter.admits(&state, application.as_ref()) && is_from_repo(application))
            .take(if query.name().is_empty() { usize::MAX } else { 1 })
            .map(|application| listed(application, state.release));
        let list = ApplicationList { metadata: state.applications.list_meta(), items: items.collect() };
        match list.encoded_len() {
            size if size > limit => {
                Err(Status::resource_exhausted(format!("trying to send message larger than max ({size} vs. {limit})")))
            }
            _ => reply(list),
        }
    }

    async fn watch(&self, request: Request<ApplicationQuery>) -> Reply<Self::WatchStream> {
        let (caller, query) = self.open(request)?;
        let is_named = !query.name().is_empty();
        let filter = Filter {
            namespace: if is_named { Key::new(query.app_namespace(), "").namespace } else { String::new() },
            floor: query.resource_version().parse().unwrap_or(0),
            ..filter(caller, &query)
        };
        let (mut existing, changes): (Vec<Arc<Application>>, _) = {
            let applications = &mut self.state().applications;
            let replays = is_named || query.resource_version().is_empty();
            (applications.iter().take_while(|_| replays).cloned().collect(), applications.watch())
        };
        existing.sort_by_cached_key(|it| format!("{}/{}", it.meta().namespace(), it.name()));
        let event = |kind, application| ApplicationWatchEvent { r#type: Some(kind), application: Some(application) };
        self.stream(filter, existing, changes, event).await
    }

    async fn create(&self, request: Request<ApplicationCreateRequest>) -> Reply<Application> {
        let (caller, request) = self.open(request)?;
        let mut application = self.state().release.shaped(required(request.application.as_ref(), "application")?);
        application.enforce(&self.state(), &caller, "create")?;
        self.state().project_for(&application)?;
        self.vet(&caller, &mut application, request.validate.unwrap_or(true)).await?;

        let (mut state, key) = (self.state(), application.key());
        state.check_namespace(&key.namespace)?;
        state.applications.check_new(&application).map_err(during("error creating application"))?;
        let Some(existing) = state.applications.get(&key) else {
            let created = state.applications.admit(Application { operation: None, ..application });
            state.workers.wake(Work::Application(key));
            return reply(Arc::unwrap_or_clone(created));
        };
        if existing.spec == application.spec && same_metadata(existing.as_ref(), &application) {
            return reply(state.recognized(Arc::unwrap_or_clone(existing)));
        }
        if !request.upsert() {
            return Err(Status::invalid_argument(
                "existing application spec is different, use upsert flag to force update",
            ));
        }
        application.enforce(&state, &caller, "update")?;
        merge_metadata(&mut application, &existing);
        reply(state.overwrite(application)?)
    }

    async fn get(&self, request: Request<ApplicationQuery>) -> Reply<Application> {
        let (caller, query) = self.open(request)?;
        let project = match projects(&query) {
            [] => "",
            [project] => project,
            _ => {
                return Err(Status::invalid_argument(
                    "multiple projects specified - the get endpoint accepts either zero or one project",
                ));
            }
        };
        let key = Key::new(query.app_namespace(), query.name());
        let application = self.state().find_application(&caller, "get", project, &key)?;
        reply(Arc::unwrap_or_clone(if query.refresh.is_some() { self.refresh(&key).await? } else { application }))
    }

    async fn update(&self, request: Request<ApplicationUpdateRequest>) -> Reply<Application> {
        let (caller, request) = self.open(request)?;
        let mut application = self.state().release.shaped(required(request.application.as_ref(), "application")?);
        application.enforce(&self.state(), &caller, "update")?;
        self.state().find_application(&caller, "update", request.project(), &application.key())?;
        self.vet(&caller, &mut application, request.validate.unwrap_or(true)).await?;
        reply(self.state().overwrite(application)?)
    }

    async fn delete(&self, request: Request<ApplicationDeleteRequest>) -> Reply<ApplicationResponse> {
        let (caller, request) = self.open(request)?;
        let key = Key::new(request.app_namespace(), required(request.name.as_ref(), "name")?);
        let mut state = self.state();
        let mut application = Arc::unwrap_or_clone(state.find_application(&caller, "get", request.project(), &key)?);
        application.enforce(&state, &caller, "delete")?;

        let may_add = !application.is_terminating() || state.release < Release(3, 1);
        let finalizers = &mut application.meta_mut().finalizers;
        match cascade_finalizer(&request)? {
            Some(finalizer) if may_add && !finalizers.contains(&finalizer) => finalizers.push(finalizer),
            Some(_) => {}
            None => finalizers.retain(|finalizer| !is_cascade(finalizer)),
        }
        let application =
            state.applications.replace(application).map_err(during("error patching application with finalizers"))?;
        state.wake_for(&application);
        state.applications.delete(&key).map_err(during("error deleting application"))?;
        reply(ApplicationResponse {})
    }

    async fn sync(&self, request: Request<ApplicationSyncRequest>) -> Reply<Application> {
        let (caller, request) = self.open(request)?;
        let key = Key::new(request.app_namespace(), required(request.name.as_ref(), "name")?);
        let application = self.state().find_application(&caller, "get", request.project(), &key)?;
        if is_closed_to_manual_syncs(&self.state().project_for(&application)?, &application) {
            return Err(Status::permission_denied("cannot sync: blocked by sync window"));
        }
        application.enforce(&self.state(), &caller, "sync")?;
        if application.is_terminating() {
            return Err(Status::failed_precondition("application is deleting"));
        }
        let mut revisions = Vec::new();
        for source in sources_of(application.spec.or_empty()) {
            let revision = self.resolve(&source, application.project()).await;
            revisions.push(revision.map_err(Status::failed_precondition)?);
        }
        let initiator = OperationInitiator { username: caller.subject().map(Into::into), automated: None };
        let operation = operation_for(application.spec.or_empty(), revisions, request.prune(), initiator);
        let (dry_run, sync_strategy, resources) = (request.dry_run, request.strategy, request.resources.clone());
        let sync = operation.sync.map(|sync| SyncOperation { dry_run, sync_strategy, resources, ..sync });
        let operation = Operation { info: request.infos.clone(), sync, ..operation };

        let mut state = self.state();
        let mut application = Arc::unwrap_or_clone(state.find_application(&caller, "get", request.project(), &key)?);
        if application.operation.replace(operation).is_some() {
            return Err(Status::failed_precondition("another operation is already in progress"));
        }
        application.status.get_or_insert_default().operation_state = None;
        state.workers.wake(Work::Application(key));
        reply(Arc::unwrap_or_clone(state.applications.replace(application)?))
    }

    async fn terminate_operation(
        &self,
        request: Request<OperationTerminateRequest>,
    ) -> Reply<OperationTerminateResponse> {
        let (caller, request) = self.open(request)?;
        let key = Key::new(request.app_namespace(), required(request.name.as_ref(), "name")?);
        let mut state = self.state();
        let mut application = Arc::unwrap_or_clone(state.find_application(&caller, "sync", request.project(), &key)?);
        match &mut application.status.get_or_insert_default().operation_state {
            Some(progress) if application.operation.is_some() => progress.phase = text("Terminating"),
            _ => return Err(Status::invalid_argument("Unable to terminate operation. No operation is in progress")),
        }
        state.applications.replace(application)?;
        state.workers.wake(Work::Application(key));
        reply(OperationTerminateResponse {})
    }

    /// Only for an entry that no history has, which is all that the provider asks for.
    async fn revision_chart_details(&self, request: Request<RevisionMetadataQuery>) -> Reply<ChartDetails> {
        let (caller, query) = self.open(request)?;
        self.state().find_application(
            &caller,
            "get",
            query.project(),
            &Key::new(query.app_namespace(), query.name()),
        )?;
        Err(match query.version_id() {
            ..0 => Status::unknown("error getting app source by source index and version ID: no such version"),
            _ => Status::unimplemented("the simulator has no details of charts"),
        })
    }
}

impl Simulator {
    /// Checks and normalises a submitted Application. With `validate` it contacts the sources and the cluster.
    async fn vet(&self, caller: &Caller, application: &mut Application, validate: bool) -> Result<(), Status> {
        let (name, spec) = (application.name(), application.spec.or_empty());
        if name.is_empty() {
            return Err(Status::unknown("error while validating and normalizing app: resource name may not be empty"));
        }
        let invalid = |errors: &[String]| {
            let conditions: Vec<_> = errors.iter().map(|error| format!("InvalidSpecError: {error}")).collect();
            Status::invalid_argument(format!("application spec for {name} is invalid: {}", conditions.join(";")))
        };
        let (project, cluster) = {
            let state = self.state();
            let current = state.applications.get(&application.key());
            let moved = current.as_deref().filter(|current| current.project() != application.project());
            if let Some(current) = moved {
                application.enforce(&state, caller, "create")?;
                current.enforce(&state, caller, "update")?;
            }
            let is_old = state.release < Release(3, 0);
            let project = match moved.filter(|_| is_old).map(|current| state.project_for(current)) {
                Some(Ok(former)) => former,
                _ => state.project_for(application)?,
            };
            let cluster = state.clusters.destination(spec.destination.or_empty()).map_err(|error| match error {
                _ if is_old && error == NO_DESTINATION => invalid(&[error]),
                _ => Status::invalid_argument(format!("application destination spec for {name} is invalid: {error}")),
            })?;
            (project, cluster.clone())
        };
        if validate {
            let version = self.surroundings().cluster_version(&cluster).await;
            version.map_err(during("error validating the repo: error getting k8s server version"))?;
            self.try_sources(application).await.map_err(|error| invalid(&[error]))?;
        }
        let errors = self.state().spec_errors(spec, &project);
        if !errors.is_empty() {
            return Err(invalid(&errors));
        }
        normalize(application.spec.get_or_insert_default());
        Ok(())
    }

    async fn try_sources(&self, application: &Application) -> Result<(), String> {
        for source in sources_of(application.spec.or_empty()) {
            let repository = self.repository_of(&source, application.project());
            let reached = self.test_repository(&repository).await;
            reached.map_err(|error| {
                format!("repository not accessible: repositories not accessible: {}", error.message())
            })?;
            let rendered = self.render(&source, application.project()).await;
            rendered.map_err(|error| format!("Unable to generate manifests in {}: {error}", source.path()))?;
        }
        Ok(())
    }

    /// Asks the controller to compare now, and waits for as long as that takes.
    async fn refresh(&self, key: &Key) -> Result<Arc<Application>, Status> {
        {
            let mut state = self.state();
            let hydrates = state.release >= Release(3, 0);
            state.applications.edit(key, |application| {
                let annotations = &mut application.meta_mut().annotations;
                annotations.insert(REFRESH.into(), "normal".into());
                annotations.extend(hydrates.then(|| ("argocd.argoproj.io/hydrate".into(), "normal".into())));
            });
            state.workers.wake(Work::Application(key.clone()));
        }
        loop {
            tokio::time::sleep(Duration::from_millis(50)).await;
            let application = self.state().applications.get(key).ok_or_else(|| Application::not_found(&key.name))?;
            if !application.meta().annotations.contains_key(REFRESH) {
                return Ok(application);
            }
        }
    }
}

impl State {
    /// Only a caller who names a project, and may act in it, is told that the Application is not there.
    fn find_application(
        &self,
        caller: &Caller,
        action: &str,
        project: &str,
        key: &Key,
    ) -> Result<Arc<Application>, Status> {
        let may = |object: String| self.allows(caller, Application::RESOURCE, action, &object);
        let is_named = !project.is_empty();
        if self.check_namespace(&key.namespace).is_err()
            || is_named && !may(application_object(project, &key.namespace, &key.name))
        {
            return Err(denied());
        }
        let application = self
            .applications
            .get(key)
            .filter(|application| may(application.rbac_object()) && (!is_named || application.project() == project))
            .ok_or_else(|| if is_named { Application::not_found(&key.name) } else { denied() })?;
        self.project_for(&application)?;
        Ok(application)
    }

    /// The reply to a Create of what exists. Before 3.0 its destination has both the server and the name.
    fn recognized(&self, mut application: Application) -> Application {
        let destination = application.spec.get_or_insert_default().destination.get_or_insert_default();
        if let Some(cluster) = self.clusters.destination(destination).ok().filter(|_| self.release < Release(3, 0)) {
            (destination.server, destination.name) = (cluster.server.clone(), cluster.name.clone());
        }
        application
    }

    /// Takes spec, labels, annotations and finalizers from `submitted`, whatever its resource version.
    fn overwrite(&mut self, mut submitted: Application) -> Result<Application, Status> {
        let failed = during("error updating application");
        let current = self.applications.get(&submitted.key());
        let current = current.ok_or_else(|| failed(Application::not_found(submitted.name())))?;
        submitted.meta_mut().owner_references.clone_from(&current.meta().owner_references);
        let (status, operation) = (current.status.clone(), current.operation.clone());
        let updated = self.applications.replace(Application { status, operation, ..submitted }).map_err(failed)?;
        self.wake_for(&updated);
        Ok(Arc::unwrap_or_clone(updated))
    }
}

/// The simulator reads no cron schedule, so it knows only windows that deny at all times, by Application name.
fn is_closed_to_manual_syncs(project: &AppProject, application: &Application) -> bool {
    project.spec.or_empty().sync_windows.iter().any(|window| {
        (window.kind(), window.schedule(), window.manual_sync()) == ("deny", "* * * * *", false)
            && window.applications.iter().any(|pattern| glob(pattern, Object::name(application)))
    })
}

fn projects(query: &ApplicationQuery) -> &[String] {
    if query.project.is_empty() { &query.projects } else { &query.project }
}

fn filter(caller: Caller, query: &ApplicationQuery) -> Filter {
    Filter {
        caller,
        name: query.name().into(),
        namespace: query.app_namespace().into(),
        projects: projects(query).to_vec(),
        selector: parse_selector(query.selector()),
        floor: 0,
    }
}

/// From 3.0 on, the health of each resource is kept apart, and List does not fetch it.
fn listed(application: &Application, release: Release) -> Application {
    let mut application = application.clone();
    if release >= Release(3, 0) {
        application
            .status
            .iter_mut()
            .flat_map(|status| &mut status.resources)
            .for_each(|resource| resource.health = None);
    }
    application
}

fn cascade_finalizer(request: &ApplicationDeleteRequest) -> Result<Option<String>, Status> {
    match (request.cascade.unwrap_or(true), request.propagation_policy().to_lowercase().as_str()) {
        (false, "") => Ok(None),
        (false, _) => Err(Status::invalid_argument("cannot set propagation policy when cascading is disabled")),
        (true, "") => Ok(Some(CASCADE.into())),
        (true, policy @ ("foreground" | "background")) => Ok(Some(format!("{CASCADE}/{policy}"))),
        (true, _) => {
            Err(Status::invalid_argument(format!("invalid propagation policy: {}", request.propagation_policy())))
        }
    }
}
