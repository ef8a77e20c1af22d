//! Argo CD's rights, and the message that says which one an account lacks.

use std::fmt;

/// One thing that Argo CD's RBAC may allow.
#[derive(Clone, Debug, PartialEq)]
pub struct Right {
    /// A kind as the policy names it, such as `clusters`.
    pub resource: String,
    /// A verb, such as `get`.
    pub action: String,
    /// The object as the policy names it, such as `shop/storefront`.
    pub object: String,
}

/// Why a call was denied.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant's fields are the account that called and the right that it needed")]
pub enum Denial {
    /// The token is wrong, expired or revoked.
    TokenNotAccepted,
    /// The policy does not grant the right.
    Lacks { account: String, right: Right },
    /// `CanI` said no, but it misjudges a bare URL on newer servers.
    Unverifiable { account: String, right: Right },
    /// `CanI` said yes, so the cause is not the policy.
    DespitePolicy { account: String, right: Right },
}

impl Right {
    /// The right to do `action` to one `object`.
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
    pub(crate) fn is_misjudged(&self, release: (u32, u32)) -> bool {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::denied_right;
    use proptest::prelude::Strategy;
    use testbed::noise::{for_all, texts};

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
        for_all(20_000, texts(&pieces, 7).prop_filter("an object", |it| !it.is_empty()), |object| {
            let message = format!("permission denied: clusters, get, {object}, sub: ci, iat: 2026-01-01T00:00:00Z");
            assert_eq!(denied_right(&message), Some(["clusters", "get", &object]));

            let line = Right::new("clusters", "get", &object).policy_line("ci");
            let unquoted: String = line.split('"').step_by(2).collect();
            assert_eq!(unquoted.split(',').count(), 6, "{line}");
            let unescaped = line.replace(r"\\", "").replace(r"\*", "").replace(r"\?", "");
            assert!(!unescaped.contains(['*', '?', '\n', '\r']), "{line}");
        });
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
