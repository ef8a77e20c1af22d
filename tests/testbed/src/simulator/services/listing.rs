//! Lists and watches of Applications and sets.

use std::sync::Arc;

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::sync::mpsc;
use tonic::Status;

use super::{Reply, reply};
use crate::{
    simulator::{
        Simulator,
        accounts::Caller,
        application_rules::project_of,
        matching::selects,
        rbac::application_object,
        state::State,
        store::{Event, Object},
        views::OrEmpty,
    },
    wire::{
        kubernetes::LabelSelector,
        v1alpha1::{Application, ApplicationSet},
    },
};

pub type Events<E> = BoxStream<'static, Result<E, Status>>;

/// An object that belongs to a project.
pub trait InProject: Object {
    const RESOURCE: &str;

    fn project(&self) -> &str;

    fn rbac_object(&self) -> String {
        application_object(self.project(), self.meta().namespace(), self.name())
    }

    fn enforce(&self, state: &State, caller: &Caller, action: &str) -> Result<(), Status> {
        state.enforce(caller, Self::RESOURCE, action, &self.rbac_object())
    }
}

impl InProject for Application {
    const RESOURCE: &str = "applications";

    fn project(&self) -> &str {
        project_of(self.spec.or_empty())
    }
}

impl InProject for ApplicationSet {
    const RESOURCE: &str = "applicationsets";

    fn project(&self) -> &str {
        project_of(self.spec.or_empty().template.or_empty().spec.or_empty())
    }
}

/// What a caller asked to see. An empty part lets everything through.
pub struct Filter {
    pub caller: Caller,
    pub name: String,
    pub namespace: String,
    pub projects: Vec<String>,
    pub selector: LabelSelector,
    /// Objects with a lower resource version are left out.
    pub floor: u64,
}

impl Filter {
    pub fn admits<T: InProject>(&self, state: &State, object: &T) -> bool {
        let meta = object.meta();
        (self.name.is_empty() || self.name == meta.name())
            && (self.namespace.is_empty() || self.namespace == meta.namespace())
            && (self.projects.is_empty() || self.projects.iter().any(|project| project == object.project()))
            && meta.resource_version().parse().is_ok_and(|version: u64| version >= self.floor)
            && selects(&self.selector, &meta.labels)
            && state.allows(&self.caller, T::RESOURCE, "get", &object.rbac_object())
    }
}

impl Simulator {
    /// Streams `existing` as additions, and then the changes.
    pub(super) async fn stream<T: InProject, E: Send + 'static>(
        &self,
        filter: Filter,
        existing: Vec<Arc<T>>,
        mut changes: mpsc::Receiver<Event<T>>,
        event: fn(String, T) -> E,
    ) -> Reply<Events<E>> {
        let simulator = self.clone();
        let mut events = stream::iter(existing.into_iter().map(|object| ("ADDED", object)))
            .chain(stream::poll_fn(move |context| changes.poll_recv(context)))
            .filter(move |(_, object)| std::future::ready(filter.admits(&simulator.state(), object.as_ref())))
            .map(move |(kind, object)| Ok(event(kind.into(), Arc::unwrap_or_clone(object))))
            .boxed();
        // Argo CD sends no response headers until it has an event.
        let first = events.next().await;
        reply(stream::iter(first).chain(events).boxed())
    }
}
