//! Mistakes in a Cluster: in its address and its way to log in.

use crossplane_runtime::api::validation::{Part, Rule, any, is_applied, may_create, parameter};

use crate::kinds::shared::warnings::{half_of_pair, ignored_choices, password_in_url};

/// Argo CD reaches its own cluster with its pod's settings, whatever the entry says.
const IN_CLUSTER: &str = "https://kubernetes.default.svc";

/// The ways to log in, of which Argo CD uses the first that it finds. A client certificate goes with any of them.
const LOGINS: [&str; 3] = ["awsAuthConfig", "execProviderConfig", "bearerTokenSecretRef"];

pub fn rules() -> Vec<Rule> {
    let (server, config, tls) = (parameter("server"), parameter("config"), parameter("config.tlsClientConfig"));
    let has_kubeconfig = config.at("kubeconfigSecretRef").exists();
    let logins = LOGINS.into_iter().chain(["passwordSecretRef", "tlsClientConfig.keyDataSecretRef"]);
    let has_login = any(logins.map(|login| config.at(login).exists()));
    let is_remote = server.has_text() & !server.contains(IN_CLUSTER);
    let has_authority = tls.at("caData").has_bytes() | tls.at("caDataSecretRef").exists();
    vec![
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
    if config.at("kubeconfigSecretRef").exists() {
        return warnings;
    }
    warnings.extend(ignored_choices(&LOGINS.map(|login| config.at(login))));
    let tls = config.at("tlsClientConfig");
    warnings.extend(half_of_pair(&tls.at("certDataSecretRef"), &tls.at("keyDataSecretRef")));
    warnings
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
