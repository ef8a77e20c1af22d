//! The mistakes that repositories and credential templates share: in a URL, and in credentials that should suit it.

use crossplane_runtime::api::validation::{Part, Rule, is_applied, parameter};

use super::warnings::{half_of_pair, password_in_url};

pub const TYPES: [&str; 4] = ["", "git", "helm", "oci"];

pub fn url_rules(field: &str) -> Vec<Rule> {
    let url = parameter(field);
    vec![
        Rule::on_url(&url, url.is_blank(), "is empty; set it to a URL"),
        Rule::on_url(
            &url,
            url.matches("%([^[:xdigit:]]|.[^[:xdigit:]]|.?$)"),
            "has a % that two hex digits do not follow; write a percent sign as %25",
        ),
        Rule::on_url(
            &url,
            is_applied() & url.matches(r"^ssh://[^/\[]*:\d*[^\d/@][^/@]*(/|$)"),
            "has a path where ssh:// takes a port; write ssh://git@host/path or git@host:path",
        ),
    ]
}

pub fn review(entry: &Part, url_field: &str) -> Vec<String> {
    let [url, kind, ssh_key, password] = [url_field, "type", "sshPrivateKeyRef", "passwordRef"].map(|it| entry.at(it));
    let mut warnings = Vec::from_iter(password_in_url(&url));
    if !TYPES.contains(&kind.text()) {
        warnings.push(format!("{kind} is {}, which Argo CD does not know; write git, helm or oci", kind.value));
    }
    let address = url.text().trim();
    if ssh_key.exists() && (address.starts_with("https://") || address.starts_with("http://")) {
        warnings.push(format!("{ssh_key} is not used over HTTP; write {url} as git@host:path, or use {password}"));
    }
    if password.exists() && (address.starts_with("ssh://") || address.starts_with("git@")) {
        warnings.push(format!("{password} is not used over SSH, and hides any key; use {ssh_key} in its place"));
    }
    warnings.extend(half_of_pair(&entry.at("tlsClientCertDataRef"), &entry.at("tlsClientCertKeyRef")));
    let (app_key, app) = (entry.at("githubAppPrivateKeyRef"), entry.at("githubAppID"));
    if app_key.exists() && !app.is_set() {
        warnings.push(format!("{app_key} is not used without {app}; set that too"));
    }
    warnings
}
