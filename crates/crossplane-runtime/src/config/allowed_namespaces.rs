//! The namespaces whose resources may use a ClusterProviderConfig.

use serde::Deserialize;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use crate::{
    api::{Failure, Key, Result},
    controller::Engine,
};

/// Kubernetes accepts a CEL rule only if it can bound its cost.
const MOST_ENTRIES: usize = 1000;
const LONGEST_NAMESPACE: usize = 63;

/// Names or globs. With no list, every namespace is allowed.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Option<Vec<String>>")]
pub struct AllowedNamespaces(Option<Vec<WildMatch>>);

impl From<Option<Vec<String>>> for AllowedNamespaces {
    fn from(entries: Option<Vec<String>>) -> Self {
        Self(entries.map(|entries| entries.iter().map(|entry| WildMatch::new(entry)).collect()))
    }
}

impl AllowedNamespaces {
    pub fn schema() -> Value {
        json!({
            "type": "array",
            "description": "The namespaces whose resources may use this config, as names or as globs such as `team-*`. \
                Without the field, all may; with an empty list, none may. Any other resource is refused, also while it \
                is being deleted, and its external object stays.",
            "maxItems": MOST_ENTRIES,
            "items": {
                "type": "string",
                "maxLength": LONGEST_NAMESPACE,
                "x-kubernetes-validations": [{
                    "rule": "self.matches('^[a-z0-9*?]([-a-z0-9*?]*[a-z0-9*?])?$')",
                    "message": "this can match no namespace; write one name or glob in each entry, such as team-a or \
                        team-*, with only lower-case letters, digits, inner hyphens, * and ?",
                }],
            },
        })
    }

    pub fn admits(&self, resource: &Key) -> bool {
        self.0.as_ref().is_none_or(|globs| globs.iter().any(|glob| glob.matches(&resource.namespace)))
    }

    /// The refusal tells nothing of the config, which the resource's owner may have no right to read.
    pub fn check(&self, resource: &Key) -> Result<()> {
        if self.admits(resource) {
            return Ok(());
        }
        Err(Failure::new(format!(
            "it is closed to the namespace {}; have that added to its allowedNamespaces, or name another config in \
             providerConfigRef",
            resource.namespace
        )))
    }

    /// How many resources name the config and may use it. One that is refused loses nothing when the config goes.
    pub fn count_users(&self, engine: &Engine, config: &Key) -> usize {
        if self.0.is_none() {
            return engine.index.users(config);
        }
        engine.index.users_that(config, |user| self.admits(user))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::SECRET;

    #[test]
    fn an_entry_must_match_the_whole_namespace() {
        let namespaces = ["team", "team-a", "team-ab", "my-team-a"];
        for (list, expected) in [
            (json!(null), &namespaces[..]),
            (json!(["*"]), &namespaces),
            (json!([]), &[]),
            (json!(["team"]), &["team"]),
            (json!(["team-*"]), &["team-a", "team-ab"]),
            (json!(["team-?", "my-*-a"]), &["team-a", "my-team-a"]),
        ] {
            let allowed = AllowedNamespaces::deserialize(&list).unwrap();
            let admitted =
                namespaces.into_iter().filter(|namespace| allowed.admits(&Key::new(SECRET, namespace, "it")));
            assert_eq!(Vec::from_iter(admitted), expected, "{list}");
        }
    }
}
