//! The ApplicationSet controller.

use std::collections::BTreeSet;

use super::Work;
use crate::{
    simulator::{
        Role,
        application_rules::{CASCADE, REFRESH, project_of},
        state::State,
        store::{Key, Object},
        views::{OrEmpty, text},
    },
    wire::{kubernetes::Time, v1alpha1::*},
};

/// The annotations of a generated Application that belong to others.
const PRESERVED: [&str; 3] = [REFRESH, "argocd.argoproj.io/hydrate", "notified.notifications.argoproj.io"];

/// The reason and the message of an `ErrorOccurred` condition.
type Failure = (&'static str, String);

const GENERATION_FAILED: &str = "ApplicationGenerationFromParamsError";

impl State {
    pub(super) fn reconcile_set(&mut self, key: &Key) {
        let Some(set) = self.sets.get(key).filter(|_| self.is_running(Role::SetController)) else { return };
        let mut members = self.members(&set);
        if set.is_terminating() {
            self.sets.edit(key, |set| set.meta_mut().finalizers.retain(|finalizer| finalizer != CASCADE));
            return self.collect_garbage(&set);
        }
        let failure = match self.generate(&set) {
            Ok(desired) => self.converge(&set, desired, &mut members),
            Err(cause) => Some((GENERATION_FAILED, cause)),
        };
        let members = members.iter().filter_map(|member| self.applications.get(member));
        let resources: Vec<_> = members.map(|member| resource_status(&member)).collect();
        let now = self.clock.time();
        self.sets.edit(key, |set| {
            let status = set.status.get_or_insert_default();
            let (health, message) = match &failure {
                Some((_, cause)) => ("Degraded", cause.as_str()),
                None => ("Healthy", "All applications have been generated successfully"),
            };
            status.health = Some(HealthStatus { status: text(health), message: text(message), ..Default::default() });
            status.conditions = conditions(&status.conditions, failure, now);
            status.resources_count = Some(resources.len() as i64);
            status.resources = resources;
        });
    }

    /// Deletes the Applications of a set that is gone, as the Kubernetes garbage collector does.
    pub fn collect_garbage(&mut self, set: &ApplicationSet) {
        if self.sets.get(&set.key()).is_none() {
            self.members(set).into_iter().for_each(|member| self.delete_member(member));
        }
    }

    fn members(&self, set: &ApplicationSet) -> BTreeSet<Key> {
        let listed = set.status.or_empty().resources.iter().map(|member| Key::new(member.namespace(), member.name()));
        listed
            .filter(|key| self.applications.get(key).is_some_and(|member| owner_of(&member) == set.meta().uid))
            .collect()
    }

    fn delete_member(&mut self, key: Key) {
        if self.applications.get(&key).is_some_and(|member| !member.is_terminating())
            && self.applications.delete(&key).is_ok()
        {
            self.workers.wake(Work::Application(key));
        }
    }

    fn converge(
        &mut self,
        set: &ApplicationSet,
        desired: Vec<Application>,
        members: &mut BTreeSet<Key>,
    ) -> Option<Failure> {
        let (mut wanted, mut failure) = (BTreeSet::new(), None);
        for application in desired {
            let (key, spec) = (application.key(), application.spec.or_empty());
            let invalid = if !wanted.insert(key.clone()) {
                Some(format!("ApplicationSet {} contains applications with duplicate name: {}", set.name(), key.name))
            } else if self.project(project_of(spec)).is_none() {
                Some(format!("application references project {} which does not exist", project_of(spec)))
            } else {
                let destination = self.clusters.destination(spec.destination.or_empty());
                destination.err().map(|cause| format!("application destination spec is invalid: {cause}"))
            };
            let outcome = match invalid {
                Some(cause) => Err(("ApplicationValidationError", cause)),
                None => self.put_member(set, application).map_err(|cause| ("UpdateApplicationError", cause)),
            };
            members.extend(outcome.is_ok().then_some(key));
            failure = outcome.err().or(failure);
        }
        members.difference(&wanted).for_each(|unwanted| self.delete_member(unwanted.clone()));
        failure
    }

    fn put_member(&mut self, set: &ApplicationSet, mut desired: Application) -> Result<(), String> {
        let key = desired.key();
        let Some(current) = self.applications.get(&key) else {
            self.applications.check_new(&desired).map_err(|error| error.message().to_owned())?;
            self.applications.admit(desired);
            self.workers.wake(Work::Application(key));
            return Ok(());
        };
        if owner_of(&current).is_some_and(|owner| owner != set.meta().uid()) {
            return Err(format!("Object {}/{} is already owned by another controller", key.namespace, key.name));
        }
        let preserved = set.spec.or_empty().preserved_fields.clone().unwrap_or_default();
        let (meta, theirs) = (desired.meta_mut(), current.meta());
        let is_preserved = |name: &String| PRESERVED.contains(&name.as_str()) || preserved.annotations.contains(name);
        meta.annotations.extend(theirs.annotations.clone().into_iter().filter(|(name, _)| is_preserved(name)));
        meta.labels.extend(theirs.labels.clone().into_iter().filter(|(name, _)| preserved.labels.contains(name)));
        let is_same = (&meta.labels, &meta.annotations) == (&theirs.labels, &theirs.annotations)
            && (&meta.finalizers, &meta.owner_references) == (&theirs.finalizers, &theirs.owner_references)
            && desired.spec == current.spec;
        if is_same || current.is_terminating() {
            return Ok(());
        }
        let (status, operation) = (current.status.clone(), current.operation.clone());
        self.applications
            .replace(Application { status, operation, ..desired })
            .map_err(|error| error.message().to_owned())?;
        self.workers.wake(Work::Application(key));
        Ok(())
    }
}

fn owner_of(application: &Application) -> Option<String> {
    application.meta().owner_references.iter().find(|owner| owner.controller())?.uid.clone()
}

/// How a set's status lists one of its Applications.
pub fn resource_status(application: &Application) -> ResourceStatus {
    let status = application.status.or_empty();
    let health = status.health.as_ref().and_then(|health| health.status.clone());
    ResourceStatus {
        group: text("argoproj.io"),
        version: text("v1alpha1"),
        kind: text(Application::KIND),
        namespace: Some(application.key().namespace),
        name: text(application.name()),
        status: status.sync.as_ref().and_then(|sync| sync.status.clone()),
        health: Some(HealthStatus { status: health, ..Default::default() }),
        ..Default::default()
    }
}

fn conditions(former: &[ApplicationSetCondition], failure: Option<Failure>, now: Time) -> Vec<ApplicationSetCondition> {
    let has_failed = failure.is_some();
    let (reason, message) =
        failure.unwrap_or(("ApplicationSetUpToDate", "All applications have been generated successfully".into()));
    let generated = if reason == GENERATION_FAILED {
        ("ParametersGenerated", false, "ErrorOccurred", message.as_str())
    } else {
        ("ParametersGenerated", true, "ParametersGenerated", "Successfully generated parameters for all Applications")
    };
    let up_to_date =
        ("ResourcesUpToDate", !has_failed, if has_failed { "ErrorOccurred" } else { reason }, message.as_str());
    [("ErrorOccurred", has_failed, reason, message.as_str()), generated, up_to_date]
        .map(|(kind, holds, reason, message)| {
            let same = former.iter().find(|same| same.r#type() == kind && same.message() == message);
            ApplicationSetCondition {
                r#type: text(kind),
                status: text(if holds { "True" } else { "False" }),
                reason: text(reason),
                message: text(message),
                last_transition_time: same.and_then(|same| same.last_transition_time).or(Some(now)),
            }
        })
        .into()
}
