//! Mistakes in a Cluster: in its address and its way to log in.

use argocd_client::clusters::{IN_CLUSTER, normalize};
use crossplane_runtime::{
    api::validation::{Part, Rule, any, is_applied, may_create, parameter},
    managed::ResourceContext,
};

use super::NAMESAKES;
use crate::kinds::shared::{
    targets,
    warnings::{half_of_pair, ignored_choices, password_in_url},
};

/// The ways to log in, of which Argo CD uses the first that it finds. A client certificate goes with any of them.
const LOGINS: [&str; 3] = ["awsAuthConfig", "execProviderConfig", "bearerTokenSecretRef"];

pub fn rules() -> Vec<Rule> {
    let (server, config, tls) = (parameter("server"), parameter("config"), parameter("config.tlsClientConfig"));
    let has_kubeconfig = config.at("kubeconfigSecretRef").exists();
    let logins = LOGINS.into_iter().chain(["passwordSecretRef", "tlsClientConfig.keyDataSecretRef"]);
    let has_login = any(logins.map(|login| config.at(login).exists()));
    // Argo CD reaches its own cluster with its pod's settings, whatever the entry says.
    let is_remote = server.has_text() & !server.contains(IN_CLUSTER);
    let has_authority = tls.at("caData").has_bytes() | tls.at("caDataSecretRef").exists();
    let (account, overrides) = (config.at("serviceAccount"), config.at("kubeconfigOverrides"));
    vec![
        Rule::on(
            &overrides,
            overrides.exists() & !has_kubeconfig.clone(),
            "needs config.kubeconfigSecretRef; without one, set server and config.tlsClientConfig.serverName",
        ),
        Rule::on(
            &account,
            account.exists() & (config.at("awsAuthConfig").exists() | config.at("execProviderConfig").exists()),
            "is set beside awsAuthConfig or execProviderConfig, which only Argo CD can run; remove one of the two",
        ),
        Rule::on(
            &account,
            account.exists() & !has_kubeconfig.clone() & !has_login.clone(),
            "needs a login to make the account with; set config.kubeconfigSecretRef or config.bearerTokenSecretRef",
        ),
        // A rule cannot see the external name. Without a login, the manifest is taken to look a cluster up by it.
        Rule::on(
            &server,
            may_create() & has_login & !server.has_text() & !has_kubeconfig.clone(),
            "is missing; set it or config.kubeconfigSecretRef. To find a registered cluster by its external name \
             instead, set managementPolicies to [Observe, Update]",
        ),
        Rule::on(
            &tls,
            is_applied() & is_remote & !has_kubeconfig & tls.at("insecure").is_true() & has_authority,
            "has both insecure: true and a certificate authority, which Kubernetes' client refuses; remove one",
        ),
    ]
}

pub fn review(cluster: &Part) -> Vec<String> {
    let (config, mut warnings) = (cluster.at("config"), Vec::from_iter(password_in_url(&cluster.at("server"))));
    if config.at("serviceAccount").exists()
        && cluster.at("namespaces").is_set()
        && cluster.at("clusterResources").is_set()
    {
        let why = "clusterResources is true, but with namespaces config.serviceAccount gets only Roles, which cannot \
                   cover such resources; remove one of the two, or bind the account to a ClusterRole yourself";
        warnings.push(why.to_owned());
    }
    warnings.extend(ignored_choices(&LOGINS.map(|login| config.at(login))));
    let tls = config.at("tlsClientConfig");
    warnings.extend(half_of_pair(&tls.at("certDataSecretRef"), &tls.at("keyDataSecretRef")));
    warnings
}

/// The warnings that rest on what the last pass saw.
pub fn review_entry(cluster: &Part, resource: &ResourceContext) -> Vec<String> {
    let namesakes = resource.state(NAMESAKES).zip(resource.output(targets::NAME)).map(|(others, name)| {
        format!(
            "name {name:?} is also that of {others}, so Applications that go by that name have no cluster; rename one \
             of them"
        )
    });
    let written = normalize(cluster.at("server").text());
    let is_ignored = |used: &&str| cluster.at("config.kubeconfigSecretRef").exists() && !["", *used].contains(&written);
    let ignored = resource.output(targets::SERVER).filter(is_ignored).map(|used| {
        format!("server is ignored, because the kubeconfig gives {used}; remove it, or set config.kubeconfigOverrides.server")
    });
    namesakes.into_iter().chain(ignored).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Not among the end-to-end tests, where Argo CD would call AWS.
    #[test]
    fn a_token_beside_a_login_to_aws_is_told_to_be_ignored() {
        let cluster = json!({"config": {"awsAuthConfig": {"clusterName": "a"}, "bearerTokenSecretRef": {"name": "b"}}});
        let warning =
            "config.bearerTokenSecretRef is ignored, because config.awsAuthConfig wins; remove one of the two";
        assert_eq!(review(&Part::root(&cluster)), [warning]);
    }
}
