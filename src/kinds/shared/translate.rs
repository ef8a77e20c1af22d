//! From Argo CD's terms to Crossplane's.

use std::fmt::Display;

use argocd_client::{Object, Presence, Standing, wire::v1alpha1::ConnectionState};
use crossplane_runtime::{
    api::{Failure, Result, StateKey},
    managed::Observation,
};

use super::Context;

/// An Argo CD object that was just seen.
pub struct Live<T> {
    pub object: Object<T>,
    pub standing: Standing,
}

impl<T> Live<T> {
    /// The reply to our own write.
    pub fn written(object: Object<T>) -> Self {
        Self { object, standing: Standing::Ordinary }
    }

    /// Why the object is neither written nor ready, if Argo CD is deleting it.
    pub fn terminating(&self) -> Option<String> {
        (self.standing == Standing::Terminating).then(|| "Argo CD is deleting the object".to_owned())
    }
}

pub fn observation<T>(presence: Presence<T>) -> Result<Observation<Live<T>>> {
    Ok(match presence {
        Presence::Present(object, standing) => Observation::Present(Live { object, standing }),
        Presence::NotFound | Presence::Unlisted => Observation::Absent,
        Presence::Denied(denial) => Observation::Denied(Failure::new(denial)),
        Presence::Unconfirmed(denial) => Observation::Unconfirmed(Failure::new(denial)),
        Presence::Stranded { cause } => return Err(stranded(&cause)),
    })
}

fn stranded(cause: &str) -> Failure {
    Failure::new(format!(
        "the Application is stranded ({cause}); recreate the project, with the Application's namespace in its \
         sourceNamespaces if that is not Argo CD's own"
    ))
}

/// The object that a write was just acknowledged for. If we cannot see it, repeating the write would not help.
pub fn read_back<T>(presence: Result<Presence<T>, argocd_client::Error>) -> Result<Live<T>> {
    match observation(presence.map_err(unshown)?).map_err(unshown)? {
        Observation::Present(live) => Ok(live),
        Observation::Absent => Err(unshown("it is not listed yet")),
        Observation::Denied(denial) | Observation::Unconfirmed(denial) => Err(unshown(denial)),
    }
}

/// A failure after an acknowledged write, which must not pass for a refusal of that write.
pub fn unshown(cause: impl Display) -> Failure {
    Failure::Unanswered(format!("Argo CD accepted the object but does not show it: {cause}"))
}

/// The project that an Application or a Cluster was last seen in.
pub const LAST_PROJECT: StateKey<String> = StateKey::new("project");

/// The projects that an object may be in: where it was `last` seen, and where the manifest wants it.
pub fn likely_projects<'a>(
    cx: &'a Context,
    last: Option<&'a str>,
    wanted: Option<&'a str>,
    otherwise: &'a str,
) -> Vec<&'a str> {
    // Once it is being deleted it will not move, so rights in a project that it never reached do not matter.
    if let Some(project) = &cx.deleted_in {
        return vec![project];
    }
    let mut projects: Vec<_> = last.into_iter().chain(wanted).collect();
    projects.dedup();
    if projects.is_empty() { vec![otherwise] } else { projects }
}

/// Argo CD's message, if a cluster's or a repository's connection has failed.
pub fn connection_failure(state: Option<&ConnectionState>) -> Option<String> {
    state.filter(|state| state.status() == "Failed").map(|state| format!("the connection failed: {}", state.message()))
}

/// A name that Argo CD could keep an object under. For others it would answer with a puzzling denial.
pub fn object_name(field: &str, name: &str) -> Result<String> {
    let name = name.trim();
    let is_label = |label: &str| {
        let plain = label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        plain && !label.is_empty() && !label.starts_with('-') && !label.ends_with('-')
    };
    if name.len() <= 253 && name.split('.').all(is_label) {
        return Ok(name.to_owned());
    }
    Err(Failure::new(format!("{field} is {name:?}; use at most 253 lower-case letters, digits, '-' and '.'")))
}

/// The Argo CD name of a Project, an Application or an ApplicationSet.
pub fn external_name(cx: &Context) -> Result<String> {
    object_name("the annotation crossplane.io/external-name", cx.external_name())
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    match names.split_at_checked(3) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
