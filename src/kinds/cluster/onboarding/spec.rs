//! `config.serviceAccount`, as the manifest writes it and with its defaults filled in.

use std::collections::BTreeSet;

use crossplane_runtime::{
    api::{Failure, Result},
    managed::ResourceContext,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::objects::{AccountName, Scope};
use crate::kinds::{
    cluster::manifest,
    shared::{
        duration::{DAY, seconds},
        translate::object_name,
    },
};

const DEFAULT_LIFETIME: i64 = 7 * DAY;
/// Kubernetes issues no token for less.
const SHORTEST_LIFETIME: i64 = 10 * 60;
/// Each costs a call to the cluster at every poll.
const MOST_NAMESPACES: usize = 200;

/// Has the provider make a ServiceAccount on the cluster, and give Argo CD only its token, which the provider renews.
/// The kubeconfig's login, or the one here, is used to make the account, and Argo CD never gets it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceAccount {
    /// Its name. By default, argocd-manager. An account that the provider did not make is never taken over.
    name: String,
    /// Its namespace, which must exist. By default, kube-system.
    namespace: String,
    /// How long each token is valid: a whole number with s, m, h or d, of at least 10m. By default, 7d. The cluster
    /// may grant less.
    #[schemars(regex(pattern = r"^[0-9]+(s|m|h|d)$"))]
    token_lifetime: Option<String>,
    /// Renews a token that has reached this age. In any case, it is renewed after a third of its life.
    #[schemars(regex(pattern = r"^0*[1-9][0-9]*(s|m|h|d)$"))]
    renew_after: Option<String>,
    /// What Argo CD may do, in the Cluster's namespaces if it lists any, or else everywhere. By default, anything.
    rules: Option<Vec<PolicyRule>>,
}

/// A rule of a Kubernetes Role.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PolicyRule {
    /// The API groups. The core group is the empty string.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub api_groups: Vec<String>,
    /// The resources, by their plural names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<String>,
    /// Limits the rule to objects with these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_names: Vec<String>,
    /// Paths such as /version. A rule that has them is left out of a namespace's Role.
    #[serde(default, rename = "nonResourceURLs", skip_serializing_if = "Vec::is_empty")]
    pub non_resource_urls: Vec<String>,
    /// The verbs, such as get, list and watch.
    #[schemars(length(min = 1))]
    pub verbs: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    config: Config,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    service_account: Option<ServiceAccount>,
}

pub struct Spec {
    pub account: AccountName,
    pub scopes: BTreeSet<Scope>,
    pub rules: Vec<PolicyRule>,
    /// In seconds.
    pub lifetime: i64,
    pub renew_after: Option<i64>,
}

impl Spec {
    /// There is none unless the manifest asks for an account.
    pub fn read(resource: &ResourceContext) -> Result<Option<Self>> {
        let Some(written) = resource.parameters::<Parameters>()?.config.service_account else { return Ok(None) };
        let name = |field, name: &str, default| {
            object_name(&format!("config.serviceAccount.{field}"), if name.trim().is_empty() { default } else { name })
        };
        let account = AccountName {
            namespace: name("namespace", &written.namespace, "kube-system")?,
            name: name("name", &written.name, "argocd-manager")?,
        };
        let lifetime =
            seconds("config.serviceAccount.tokenLifetime", &written.token_lifetime)?.unwrap_or(DEFAULT_LIFETIME);
        if lifetime < SHORTEST_LIFETIME {
            return Err(Failure::new(
                "config.serviceAccount.tokenLifetime is under 10m, the least that Kubernetes grants",
            ));
        }
        let parameters: manifest::Parameters = resource.parameters()?;
        let namespaces =
            parameters.namespaces().map(|it| object_name("an item of namespaces", it).map(Scope::Namespace));
        let scopes: BTreeSet<_> = namespaces.collect::<Result<_>>()?;
        if scopes.len() > MOST_NAMESPACES {
            return Err(Failure::new(format!(
                "namespaces passes the limit of {MOST_NAMESPACES} for config.serviceAccount; leave it out, and limit \
                 the account by its rules"
            )));
        }
        Ok(Some(Self {
            account,
            scopes: if scopes.is_empty() { [Scope::Cluster].into() } else { scopes },
            rules: written.rules.unwrap_or_else(anything),
            lifetime,
            renew_after: seconds("config.serviceAccount.renewAfter", &written.renew_after)?,
        }))
    }
}

/// What `argocd cluster add` grants.
fn anything() -> Vec<PolicyRule> {
    let all = || vec!["*".to_owned()];
    vec![
        PolicyRule { api_groups: all(), resources: all(), verbs: all(), ..PolicyRule::default() },
        PolicyRule { non_resource_urls: all(), verbs: all(), ..PolicyRule::default() },
    ]
}
