//! The one place that reads meaning into Argo CD's refusals: by gRPC code, and by text only where it must.

use std::io;

use tonic::Code;

use super::{Error, Fault};

/// What an error says about the object of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The object that was asked for does not exist.
    NotFound,
    /// Argo CD's own RBAC said no. It says the same of a Cluster, Repository or Application that does not exist.
    GoneOrHidden,
    /// The Application exists, but its project is gone or no longer admits it.
    Stranded,
    /// A create without upsert passed every check, and found an object there that differs.
    ExistsAndDiffers,
    /// The Project's update would leave Applications outside its sources or destinations.
    WouldStrandApplications,
    /// Applications still use the Project.
    InUse,
    /// The operation had ended already.
    NoOperation,
    /// The URL is registered, but only in other projects.
    OnlyInOtherProjects,
    /// Someone else wrote the object first.
    Conflict,
    /// The server is too old to have the method.
    Unimplemented,
    /// The call or its answer was lost, so a write may have happened.
    Unanswered,
    /// Says nothing about the object.
    Unknown,
}

impl Error {
    /// What the error means.
    pub fn verdict(&self) -> Verdict {
        // Releases differ in which messages begin with a capital.
        let message = self.message().to_lowercase();
        let says = |text| message.contains(text);
        match self.code() {
            // Argo CD passes on Kubernetes' errors with their codes, such as NotFound for one of its ConfigMaps or
            // CRDs, and Forbidden for its own service account.
            Some(Code::NotFound) if names_a_missing_object(self.message()) => Verdict::NotFound,
            Some(Code::PermissionDenied) if says("permission denied") => Verdict::GoneOrHidden,
            Some(Code::InvalidArgument) if says("app is not allowed in project") => Verdict::Stranded,
            Some(Code::InvalidArgument) if says("spec is different") => Verdict::ExistsAndDiffers,
            Some(Code::InvalidArgument) if says("as a result of project update") => Verdict::WouldStrandApplications,
            Some(Code::InvalidArgument) if says("project is referenced by") => Verdict::InUse,
            Some(Code::InvalidArgument) if says("no operation is in progress") => Verdict::NoOperation,
            Some(Code::Unknown) if says("repository not found for url") => Verdict::OnlyInOtherProjects,
            Some(Code::Unknown) if message.starts_with("no such key") => Verdict::NotFound,
            // The cluster is stored by then.
            Some(_) if says("error setting cluster info in cache") => Verdict::Unanswered,
            Some(Code::Aborted) => Verdict::Conflict,
            Some(Code::Unimplemented) => Verdict::Unimplemented,
            Some(Code::Unavailable | Code::DeadlineExceeded | Code::Cancelled) => Verdict::Unanswered,
            None if matches!(self, Self::Interrupted | Self::Deadline(_) | Self::Unreachable { .. }) => {
                Verdict::Unanswered
            }
            _ => Verdict::Unknown,
        }
    }

    /// Whether a proxy may have ended a stream. Proxies reset it, or answer in Argo CD's place if that has not yet.
    pub fn may_be_a_cut(&self) -> bool {
        match self {
            Self::Interrupted => true,
            Self::Refused { code, .. } => {
                matches!(code, Code::Unavailable | Code::DeadlineExceeded | Code::Cancelled | Code::Internal)
            }
            // The others refuse the call, or say that there is no server to pass it to.
            Self::Unreachable { fault: Fault::NotGrpc { status, .. }, .. } => {
                matches!(status.as_u16(), 408 | 500 | 504..)
            }
            _ => false,
        }
    }

    /// Whether a write of a cluster failed in Argo CD's test of the connection to it, and so stored nothing.
    pub fn is_from_cluster(&self) -> bool {
        let is_untold = self.code() == Some(Code::Unauthenticated) && !self.is_token_rejected();
        is_untold || self.code().is_some() && self.message().contains(" server version: ")
    }

    /// Whether Argo CD built a reply and then found it too large to send.
    pub(super) fn passes_message_cap(&self) -> bool {
        self.code() == Some(Code::ResourceExhausted) && self.message().contains("larger than max")
    }

    /// Whether Argo CD passes on what a Git or Helm host said to it.
    pub(super) fn is_from_repository(&self) -> bool {
        matches!(self.code(), Some(Code::Unknown | Code::NotFound))
    }
}

/// Says what to do next in the standard library's terms, for callers that know no others: `Interrupted` is worth
/// trying again at once, and after `TimedOut` the call may have taken effect.
impl From<&Error> for io::ErrorKind {
    fn from(error: &Error) -> Self {
        match error.verdict() {
            Verdict::Conflict => Self::Interrupted,
            Verdict::Unanswered => Self::TimedOut,
            // A server that breaks down in the middle of a call has not refused it.
            _ if error.code() == Some(Code::Internal) => Self::TimedOut,
            _ => Self::Other,
        }
    }
}

fn names_a_missing_object(message: &str) -> bool {
    let names_any = |kinds: [&str; 2]| kinds.iter().any(|kind| message.contains(kind));
    message.ends_with("\" not found") && names_any([".argoproj.io \"", "cluster \""])
        || message.ends_with("' does not exist") && names_any(["account '", "token with id '"])
}

/// The cluster whose API a message says did not answer. Go words that as `Get "<url>": <cause>`.
pub(super) fn unreachable_cluster(message: &str) -> Option<&str> {
    message.match_indices(" \"https://").find_map(|(start, _)| {
        let (url, _) = message.get(start + 2..)?.split_once("\": ")?;
        let url = url.split('?').next()?;
        let is_api = |at: &usize| {
            let segment = url.get(at + 1..).and_then(|rest| rest.split('/').next());
            *at >= "https://".len() && matches!(segment, Some("api" | "apis" | "openapi" | "version"))
        };
        url.get(..url.match_indices('/').map(|(at, _)| at).find(is_api)?).filter(|server| server.len() <= 2048)
    })
}

/// The fields, by their names in Go, in which a create found the object that is there to differ.
pub(super) fn differing_fields(message: &str) -> Option<Vec<&str>> {
    let (_, fields) = message.split_once("difference in keys ")?;
    Some(fields.trim_matches('"').split(',').collect())
}

/// The resource, action and object that a PermissionDenied names, if it is of the long form.
pub(super) fn denied_right(message: &str) -> Option<[&str; 3]> {
    let (_, rest) = message.split_once("permission denied: ")?;
    let (resource, rest) = rest.split_once(", ")?;
    let (action, rest) = rest.split_once(", ")?;
    Some([resource, action, rest.rsplit_once(", sub: ").map_or(rest, |(object, _)| object)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(code: Code, message: &str) -> Verdict {
        Error::Refused { code, message: message.to_owned() }.verdict()
    }

    #[test]
    fn only_the_objects_own_absence_is_not_found() {
        assert_eq!(verdict(Code::NotFound, r#"appprojects.argoproj.io "x" not found"#), Verdict::NotFound);
        assert_eq!(verdict(Code::NotFound, r#"configmap "argocd-cm" not found"#), Verdict::Unknown);
        assert_eq!(verdict(Code::NotFound, "account 'ci' does not exist"), Verdict::NotFound);
        assert_eq!(verdict(Code::Unknown, "no such key: 0123456789ABCDEF"), Verdict::NotFound);
        assert_eq!(verdict(Code::Unknown, "No such key configured: 0123456789ABCDEF"), Verdict::NotFound);
        assert_eq!(verdict(Code::Unknown, "error parsing GPG key: no such key"), Verdict::Unknown);
        let no_crd = "the server could not find the requested resource (get appprojects.argoproj.io x)";
        assert_eq!(verdict(Code::NotFound, no_crd), Verdict::Unknown);
        assert_eq!(verdict(Code::Internal, r#"appprojects.argoproj.io "x" not found"#), Verdict::Unknown);
    }

    #[test]
    fn a_failure_after_a_cluster_was_stored_is_no_refusal() {
        assert_eq!(verdict(Code::Unknown, "error setting cluster info in cache: EOF"), Verdict::Unanswered);
    }

    #[test]
    fn a_failed_request_names_its_cluster() {
        for (url, server) in [
            ("https://api:6443/version?timeout=32s", Some("https://api:6443")),
            ("https://api/api/v1/namespaces/apis", Some("https://api")),
            ("https://rancher/k8s/clusters/c-1/openapi/v2", Some("https://rancher/k8s/clusters/c-1")),
            ("https://git/team/apps.git/info/refs?service=/api", None),
        ] {
            assert_eq!(unreachable_cluster(&format!("sync failed: Get {url:?}: dial tcp: i/o timeout")), server);
        }
    }

    #[test]
    fn a_denial_by_kubernetes_is_not_one_by_argo_cd() {
        assert_eq!(verdict(Code::PermissionDenied, "permission denied"), Verdict::GoneOrHidden);
        assert_eq!(
            verdict(Code::PermissionDenied, r#"secrets is forbidden: User "argocd" cannot list"#),
            Verdict::Unknown
        );
    }

    #[test]
    fn a_long_denial_gives_its_right_even_with_commas_in_the_object() {
        let message = "permission denied: repositories, update, https://h/a, b, sub: ci, iat: 2026-01-01T00:00:00Z";
        assert_eq!(denied_right(message), Some(["repositories", "update", "https://h/a, b"]));
        assert_eq!(denied_right("permission denied: projects, get, p"), Some(["projects", "get", "p"]));
        assert_eq!(denied_right("permission denied"), None);
    }
}
