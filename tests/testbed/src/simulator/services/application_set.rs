//! The ApplicationSet service.

use std::sync::Arc;

use tonic::{Request, Status};

use super::{
    Reply, during,
    listing::{Events, Filter, InProject},
    merge_metadata, reply, same_metadata,
};
use crate::{
    simulator::{
        Simulator,
        controllers::{Work, resource_status},
        matching::parse_selector,
        shape::Release,
        state::State,
        store::{Key, Object},
        views::OrEmpty,
    },
    wire::{
        applicationset::{application_set_service_server::ApplicationSetService, *},
        v1alpha1::{ApplicationSet, ApplicationSetGenerator, ApplicationSetList, ApplicationSetWatchEvent},
    },
};

#[tonic::async_trait]
impl ApplicationSetService for Simulator {
    type WatchStream = Events<ApplicationSetWatchEvent>;

    async fn get(&self, request: Request<ApplicationSetGetQuery>) -> Reply<ApplicationSet> {
        let (caller, ApplicationSetGetQuery { name, appset_namespace }) = self.open(request)?;
        let (state, key) = (self.state(), Key::new(&appset_namespace, &name));
        state.check_namespace(&key.namespace)?;
        let set = state.sets.get(&key).ok_or_else(|| {
            Status::not_found(format!("error getting ApplicationSet: applicationset.argoproj.io {name:?} not found"))
        })?;
        set.enforce(&state, &caller, "get")?;
        reply(Arc::unwrap_or_clone(set))
    }

    async fn list(&self, request: Request<ApplicationSetListQuery>) -> Reply<ApplicationSetList> {
        let (caller, ApplicationSetListQuery { projects, selector, appset_namespace: namespace }) =
            self.open(request)?;
        let filter =
            Filter { caller, name: String::new(), namespace, projects, selector: parse_selector(&selector), floor: 0 };
        let state = self.state();
        let items = state.sets.iter().map(Arc::as_ref).filter(|set| filter.admits(&state, *set)).cloned().collect();
        reply(ApplicationSetList { metadata: state.sets.list_meta(), items })
    }

    async fn create(&self, request: Request<ApplicationSetCreateRequest>) -> Reply<ApplicationSet> {
        let (caller, ApplicationSetCreateRequest { applicationset, upsert, dry_run }) = self.open(request)?;
        let mut state = self.state();
        let mut set = applicationset
            .map(|set| state.release.shaped(&set))
            .ok_or_else(|| Status::unknown("error creating ApplicationSets: ApplicationSets is nil in request"))?;
        let key = set.key();
        validate(&set).map_err(during("error validating ApplicationSets"))?;
        state.check_namespace(&key.namespace)?;
        set.enforce(&state, &caller, "create")?;
        check_project(&state, &set)?;

        if dry_run {
            let generated = state.generate(&set).map_err(Status::unknown);
            let generated = generated.map_err(during("unable to generate Applications of ApplicationSet"))?;
            set.status.get_or_insert_default().resources = generated.iter().map(resource_status).collect();
            return reply(state.release.shaped(&set));
        }
        state.sets.check_new(&set).map_err(during("error creating ApplicationSet"))?;
        let stored = match state.sets.get(&key) {
            None => state.sets.admit(ApplicationSet { status: None, ..set }),
            Some(existing) if existing.spec == set.spec && same_metadata(existing.as_ref(), &set) => existing,
            Some(existing) if upsert => {
                set.enforce(&state, &caller, "update")?;
                existing.enforce(&state, &caller, "update")?;
                merge_metadata(&mut set, &existing);
                set.status.clone_from(&existing.status);
                state.sets.replace(set).map_err(during("error updating ApplicationSets"))?
            }
            Some(_) => {
                return Err(Status::invalid_argument(
                    "existing ApplicationSet spec is different, use upsert flag to force update",
                ));
            }
        };
        state.workers.wake(Work::Set(key));
        reply(Arc::unwrap_or_clone(stored))
    }

    async fn generate(&self, request: Request<ApplicationSetGenerateRequest>) -> Reply<ApplicationSetGenerateResponse> {
        let (caller, request) = self.open(request)?;
        let state = self.state();
        let set = state.release.shaped(&request.application_set.unwrap_or_default());
        state.check_namespace(&set.key().namespace)?;
        validate(&set).map_err(during("error validating ApplicationSets"))?;
        set.enforce(&state, &caller, "create")?;
        check_project(&state, &set)?;
        let generated = state.generate(&set).map_err(Status::unknown);
        let applications = generated.map_err(during("unable to generate Applications of ApplicationSet"))?;
        reply(ApplicationSetGenerateResponse { applications })
    }

    async fn delete(&self, request: Request<ApplicationSetDeleteRequest>) -> Reply<ApplicationSetResponse> {
        let (caller, ApplicationSetDeleteRequest { name, appset_namespace }) = self.open(request)?;
        let (mut state, key) = (self.state(), Key::new(&appset_namespace, &name));
        let set = state.sets.get(&key).ok_or_else(|| ApplicationSet::not_found(&name));
        let set = set.map_err(during("error getting ApplicationSets"))?;
        set.enforce(&state, &caller, "delete")?;
        state.sets.delete(&key)?;
        state.collect_garbage(&set);
        state.workers.wake(Work::Set(key));
        reply(ApplicationSetResponse::default())
    }

    async fn watch(&self, request: Request<ApplicationSetWatchQuery>) -> Reply<Self::WatchStream> {
        if self.state().release < Release(3, 4) {
            return Err(Status::unimplemented("unknown method Watch for service applicationset.ApplicationSetService"));
        }
        let (caller, query) = self.open(request)?;
        let is_named = !query.name.is_empty();
        let filter = Filter {
            caller,
            name: query.name,
            namespace: if is_named { Key::new(&query.app_set_namespace, "").namespace } else { String::new() },
            projects: query.projects,
            selector: parse_selector(&query.selector),
            floor: query.resource_version.parse().unwrap_or(0),
        };
        let (existing, changes) = {
            let sets = &mut self.state().sets;
            (sets.iter().take_while(|_| is_named).cloned().collect(), sets.watch())
        };
        let event = |kind, set| ApplicationSetWatchEvent { r#type: Some(kind), application_set: Some(set) };
        self.stream(filter, existing, changes, event).await
    }
}

fn validate(set: &ApplicationSet) -> Result<(), Status> {
    if set.project().contains("{{") {
        return Err(Status::unknown(
            "the Argo CD API does not currently support creating ApplicationSets with templated `project` fields",
        ));
    }
    if set.spec.or_empty().generators.contains(&ApplicationSetGenerator::default()) {
        return Err(Status::unknown(format!("ApplicationSet {} contains unrecognized generators", set.name())));
    }
    Ok(())
}

fn check_project(state: &State, set: &ApplicationSet) -> Result<(), Status> {
    match set.spec.or_empty().template.or_empty().spec.or_empty().project() {
        "" => Err(Status::unknown(format!(
            "error checking create permissions for ApplicationSets {} : \
             error getting ApplicationSet's project \"\": resource name may not be empty",
            set.name()
        ))),
        project if state.project(project).is_none() => {
            Err(Status::invalid_argument(format!("ApplicationSet references project {project} which does not exist")))
        }
        _ => Ok(()),
    }
}
