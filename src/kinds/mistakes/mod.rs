//! Mistakes in manifests, told as early as they can be.
//!
//! Each file has one subject's `rules`, which the API server applies to what can never work, and its `review`, which
//! the provider applies to what works but is probably not meant.

mod application;
mod application_set;
mod cel;
mod cluster;
mod config;
mod managed;
mod part;
mod project;
mod repository;
mod rule;
mod spelling;
mod sync_options;
mod sync_windows;
mod token;
mod trust;
mod warnings;

use serde_json::Value;

use self::part::Part;
use crate::crossplane::{Failure, Result, managed::Subject};

/// The CRD, with the rules that refuse at apply what can never work.
pub fn with_rules(mut crd: Value) -> Result<Value> {
    let kind = crd.pointer("/spec/names/kind").and_then(Value::as_str).unwrap_or_default().to_owned();
    let namespaced = crd.pointer("/spec/scope").is_some_and(|scope| scope == "Namespaced");
    let mut rules = match kind.as_str() {
        "Application" => application::rules(),
        "ApplicationSet" => application_set::rules(),
        "Cluster" => cluster::rules(),
        "Project" => project::rules(),
        "Repository" | "WriteRepository" => repository::rules(),
        "RepositoryCredentials" | "WriteRepositoryCredentials" => repository::url_rules("url"),
        "RepositoryCertificate" => trust::certificate_rules(),
        "GPGKey" => trust::gpg_key_rules(),
        "Token" => token::role_rules(),
        "AccountToken" => token::account_rules(),
        "ProviderConfig" | "ClusterProviderConfig" => config::rules(namespaced),
        _ => return Ok(crd),
    };
    let spec = crd.pointer_mut("/spec/versions/0/schema/openAPIV3Schema/properties/spec");
    let spec = spec.ok_or_else(|| Failure::new(format!("the CRD of {kind} has no spec")))?;
    if managed::bound_policies(spec) {
        rules.extend(managed::rules(namespaced));
    }
    rules.iter().try_for_each(|rule| rule.add_to(spec))?;
    Ok(crd)
}

/// What works, but probably not as it was meant. It is an error if Argo CD would do something else than it says.
pub fn review(subject: &Subject) -> Result<Vec<String>> {
    // A manifest that is never applied may say anything.
    if !subject.may_create() && !subject.may_update() {
        return Ok(Vec::new());
    }
    let parameters: Value = subject.parameters()?;
    let manifest = Part::root(&parameters);
    Ok(match subject.key.api.kind {
        "Application" => application::review(&manifest),
        "ApplicationSet" => application_set::review(&manifest),
        "Cluster" => cluster::review(&manifest),
        "Project" => project::review(&manifest)?,
        "Repository" | "WriteRepository" => repository::review(&manifest, "repo"),
        "RepositoryCredentials" | "WriteRepositoryCredentials" => repository::review_template(&manifest),
        "Token" | "AccountToken" => token::review(&manifest, subject),
        _ => Vec::new(),
    })
}
