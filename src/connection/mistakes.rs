//! What can never work in a ProviderConfig or a ClusterProviderConfig.

use crossplane_runtime::api::validation::{Rule, setting};

pub fn rules(namespaced: bool) -> Vec<Rule> {
    let (address, plain_text) = (setting("serverAddr"), setting("plainText").is_true());
    let (certificate, key) = (setting("clientCertSecretRef"), setting("clientKeySecretRef"));
    let from_secret = setting("serverAddrSecretRef");
    let mut rules = vec![
        Rule::on(&address, !address.exists() & !from_secret.exists(), "is missing; set it, or serverAddrSecretRef"),
        Rule::on(
            &from_secret,
            address.exists() & from_secret.exists(),
            "is set beside serverAddr; remove one of the two",
        ),
        Rule::on_url(
            &address,
            address.matches(r"(?i)^\s*http://") & !plain_text.clone(),
            "starts with http://, but plainText is not true; set it, or use https://",
        ),
        Rule::on_url(
            &address,
            address.matches(r"(?i)^\s*https://") & plain_text,
            "starts with https://, but plainText is true; remove one of the two",
        ),
        Rule::on_url(
            &address,
            address.matches(r"[^:/]/+[^/\s]"),
            "has a path; write host:port, and put the path in grpcWebRootPath",
        ),
        Rule::on(&key, certificate.exists() & !key.exists(), "is missing; set it beside clientCertSecretRef"),
        Rule::on(&certificate, key.exists() & !certificate.exists(), "is missing; set it beside clientKeySecretRef"),
        source_needs("Secret", "secretRef"),
    ];
    // A namespaced config may not use these sources at all, so advice on completing them would mislead.
    if !namespaced {
        rules.extend([source_needs("Environment", "env"), source_needs("Filesystem", "fs")]);
    }
    rules
}

fn source_needs(source: &str, field: &str) -> Rule {
    let field = setting("credentials").at(field);
    let is_missing = setting("credentials.source").is_one_of(&[source]) & !field.exists();
    Rule::on(&field, is_missing, &format!("is missing; set it, since credentials.source is {source}"))
}
