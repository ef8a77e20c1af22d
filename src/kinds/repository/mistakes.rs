//! What can never work in a Repository or a WriteRepository.

use crossplane_runtime::api::validation::{Rule, is_applied, parameter};

use crate::kinds::shared::repository_mistakes::{TYPES, url_rules};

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
