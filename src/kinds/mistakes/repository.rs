//! Repositories and credential templates: a URL, and credentials that suit it.

use super::{
    cel::parameter,
    managed::is_applied,
    part::Part,
    rule::Rule,
    warnings::{half_of_pair, password_in_url},
};

const TYPES: [&str; 4] = ["", "git", "helm", "oci"];

pub fn rules() -> Vec<Rule> {
    let (url, kind) = (parameter("repo"), parameter("type"));
    // Argo CD tests only a repository that is in no project before it stores it.
    let is_tested = is_applied() & !parameter("project").has_text_or_reference();
    let is_helm_registry = kind.is_one_of(&["helm"]) & parameter("enableOCI").is_true();
    let tested = [
        Rule::on_value(&kind, !kind.is_one_of(&TYPES), "write git, helm or oci"),
        Rule::on_url(
            &url,
            is_helm_registry & url.matches(r"^\w+://[^/]"),
            "has a scheme, which Argo CD refuses with enableOCI; write it as registry.example.com/charts",
        ),
    ];
    url_rules("repo").into_iter().chain(tested.map(|rule| rule.only_if(is_tested.clone()))).collect()
}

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

pub fn review_template(template: &Part) -> Vec<String> {
    let mut warnings = review(template, "url");
    if template.at("url").text().contains('*') {
        warnings.push("url has a *, but Argo CD takes it as a prefix and not as a pattern; end it before the *".into());
    }
    warnings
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
