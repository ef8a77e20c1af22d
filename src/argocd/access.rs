//! What a PermissionDenied comes down to: a token that is not accepted, a missing policy line, or absence.

use std::fmt;

use super::{
    Error, Presence, Session,
    verdict::{Verdict, denied_right},
    wire::account::{CanIRequest, account_service},
};

/// One thing that Argo CD's RBAC may allow.
#[derive(Clone, Debug, PartialEq)]
pub struct Right {
    pub resource: String,
    pub action: String,
    pub object: String,
}

#[derive(Clone, Debug)]
pub enum Denial {
    TokenNotAccepted,
    Lacks {
        account: String,
        right: Right,
    },
    /// `CanI` said no, but it misjudges a bare URL on newer servers.
    Unverifiable {
        account: String,
        right: Right,
    },
    /// `CanI` said yes, so the cause is not the policy.
    DespitePolicy {
        account: String,
        right: Right,
    },
}

impl Right {
    pub fn new(resource: &str, action: &str, object: &str) -> Self {
        Self { resource: resource.to_owned(), action: action.to_owned(), object: object.to_owned() }
    }

    /// A right on a cluster or a repository, which a project may scope.
    pub fn on_url(resource: &str, action: &str, project: &str, url: &str) -> Self {
        Self::new(resource, action, &if project.is_empty() { url.to_owned() } else { format!("{project}/{url}") })
    }

    /// The line that grants this right and no more: the object is a glob in a CSV file.
    fn policy_line(&self, account: &str) -> String {
        let mut pattern = String::new();
        for character in self.object.chars() {
            match character {
                '*' | '?' | '[' | ']' | '{' | '}' | '\\' => pattern.extend(['\\', character]),
                _ if character.is_control() => pattern.extend(character.escape_default()),
                _ => pattern.push(character),
            }
        }
        // Certificates and GPG keys are asked about with no object, which a policy line cannot leave out.
        if pattern.is_empty() {
            pattern.push('*');
        }
        if pattern.contains([',', '"']) {
            pattern = format!("\"{}\"", pattern.replace('"', "\"\""));
        }
        format!("p, {account}, {}, {}, {pattern}, allow", self.resource, self.action)
    }

    /// Since 3.4.4, `CanI` reads `https://host` as project, empty namespace and name, and drops one slash.
    fn is_misjudged(&self, release: (u32, u32)) -> bool {
        release >= (3, 4)
            && self.resource != "write-repositories"
            && matches!(self.object.split('/').collect::<Vec<_>>()[..], [_, "", _])
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TokenNotAccepted => f.write_str(
                "the token is not accepted by Argo CD: it is wrong, expired or revoked; check the ProviderConfig's credentials",
            ),
            Self::Lacks { account, right } => {
                write!(f, "Argo CD denies account {account}; it lacks the policy line `{}`", right.policy_line(account))
            }
            Self::Unverifiable { account, right } => write!(
                f,
                "Argo CD shows account {account} no such object, so either it is gone or the account lacks the policy \
                 line `{}`. A rule that names a bare URL cannot be confirmed; one that names * can",
                right.policy_line(account)
            ),
            Self::DespitePolicy { account, right } => write!(
                f,
                "Argo CD denies account {account} though its policy allows {} on {} {}; the namespace may not be \
                 enabled in Argo CD, or Argo CD may be unable to read from Kubernetes",
                right.action, right.resource, right.object
            ),
        }
    }
}

impl Session {
    pub(super) async fn can(&self, right: &Right) -> Result<bool, Error> {
        let Right { resource, action, object: subresource } = right.clone();
        Ok(self.client.call(account_service::CAN_I, &CanIRequest { resource, action, subresource }).await?.value
            == "yes")
    }

    /// Why a call that needed `right` was denied. Argo CD's message, where it names a right, knows better.
    pub(super) async fn denial(&self, error: &Error, right: Right) -> Result<Denial, Error> {
        let Some(account) = self.account().await? else { return Ok(Denial::TokenNotAccepted) };
        Ok(match denied_right(error.message()) {
            Some([resource, action, object]) => Denial::Lacks { account, right: Right::new(resource, action, object) },
            None if !right.is_misjudged(self.server.release()) && self.can(&right).await? => {
                Denial::DespitePolicy { account, right }
            }
            None => Denial::Lacks { account, right },
        })
    }

    /// Asks beforehand, for work that must not be begun unless it can be finished.
    pub(super) async fn require(&self, right: Right) -> Result<(), Error> {
        if self.can(&right).await? {
            return Ok(());
        }
        let account = self.account().await?;
        Err(Error::Denied(account.map_or(Denial::TokenNotAccepted, |account| Denial::Lacks { account, right })))
    }

    /// Makes a call that needs `right`, and turns a denial into one that says what is missing.
    pub(super) async fn needing<T>(
        &self,
        right: Right,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        match call.await {
            Err(error) if error.verdict() == Verdict::GoneOrHidden => {
                Err(Error::Denied(self.denial(&error, right).await?))
            }
            result => result,
        }
    }

    /// Looks for an object with `search`, which lists. It is absent only if we could have seen it under each right.
    ///
    /// Rights are checked on both sides of the listing, so that one granted or withdrawn meanwhile proves nothing.
    pub(super) async fn prove<T>(
        &self,
        rights: &[Right],
        search: impl Future<Output = Result<Option<Presence<T>>, Error>>,
    ) -> Result<Presence<T>, Error> {
        let before = self.visibility(rights).await?;
        match (search.await?, before) {
            (Some(present), _) => Ok(present),
            (None, Presence::Unlisted) => self.visibility(rights).await,
            (None, hidden) => Ok(hidden),
        }
    }

    async fn visibility<T>(&self, rights: &[Right]) -> Result<Presence<T>, Error> {
        let Some(account) = self.account().await? else { return Ok(Presence::Denied(Denial::TokenNotAccepted)) };
        let mut doubt = None;
        for right in rights {
            if self.can(right).await? {
                continue;
            }
            let (account, right) = (account.clone(), right.clone());
            if !right.is_misjudged(self.server.release()) {
                return Ok(Presence::Denied(Denial::Lacks { account, right }));
            }
            doubt = Some(Denial::Unverifiable { account, right });
        }
        Ok(doubt.map_or(Presence::Unlisted, Presence::Unconfirmed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_policy_line_grants_no_more_than_the_one_object() {
        let line = |object| Right::new("repositories", "get", object).policy_line("ci");
        assert_eq!(line("team/https://h/r"), "p, ci, repositories, get, team/https://h/r, allow");
        assert_eq!(line(""), "p, ci, repositories, get, *, allow");
        assert_eq!(line("https://h/*"), r"p, ci, repositories, get, https://h/\*, allow");
        assert_eq!(line("x, allow\np, ci"), r#"p, ci, repositories, get, "x, allow\np, ci", allow"#);
    }

    #[test]
    fn whatever_a_denial_names_is_read_back_whole_and_suggested_as_one_rule() {
        let pieces =
            ["a", "/", "*", "?", "\\", ", ", ",", "\"", "\n", "\r", "é", ", sub: ", "permission denied: ", "allow"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let object: String = (0..random.usize(1..8)).map(|_| random.choice(pieces).unwrap()).collect();
            let message = format!("permission denied: clusters, get, {object}, sub: ci, iat: 2026-01-01T00:00:00Z");
            assert_eq!(denied_right(&message), Some(["clusters", "get", &object]));

            let line = Right::new("clusters", "get", &object).policy_line("ci");
            let unquoted: String = line.split('"').step_by(2).collect();
            assert_eq!(unquoted.split(',').count(), 6, "{line}");
            let unescaped = line.replace(r"\\", "").replace(r"\*", "").replace(r"\?", "");
            assert!(!unescaped.contains(['*', '?', '\n', '\r']), "{line}");
        }
    }

    #[test]
    fn only_a_bare_url_on_a_new_server_is_misjudged() {
        let misjudged = |project, url, release| Right::on_url("clusters", "get", project, url).is_misjudged(release);
        assert!(misjudged("", "https://h:6443", (3, 5)));
        assert!(!misjudged("", "https://h:6443", (2, 14)));
        assert!(!misjudged("team", "https://h:6443", (3, 5)));
        assert!(!misjudged("", "https://h/path", (3, 5)));
    }
}
