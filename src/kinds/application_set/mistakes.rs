//! Mistakes in an ApplicationSet: in its generators, its template and its strategy.

use crossplane_runtime::api::validation::{Cel, Part, Rule, any, is_applied, parameter};
use serde_json::Value;

use crate::kinds::application::mistakes::{is_applied_whole, namespace_rule, review_spec};

const GENERATORS: [&str; 9] =
    ["list", "clusters", "git", "scmProvider", "clusterDecisionResource", "pullRequest", "matrix", "merge", "plugin"];

/// Fields of a template where braces can only be meant for the set. Helm's values may hold some of their own.
const TEMPLATED_FIELDS: [&str; 7] = [
    "metadata.name",
    "spec.destination.server",
    "spec.destination.name",
    "spec.destination.namespace",
    "spec.source.repoURL",
    "spec.source.path",
    "spec.source.targetRevision",
];

pub fn rules() -> Vec<Rule> {
    let (generators, generator) = (parameter("generators"), parameter("generators[i]"));
    let [git, matrix, merge] = ["git", "matrix", "merge"].map(|field| generator.at(field));
    let (project, policy) = (parameter("template.spec.project"), parameter("syncPolicy.applicationsSync"));
    let of_spec = [
        Rule::on(&generators, !generators.has_items(), "is missing; add one, such as list, clusters or git"),
        Rule::on(
            &generator,
            !any(GENERATORS.map(|field| generator.at(field).exists())),
            "is of no kind; give it one, such as list or git, or clusters: {} for every cluster",
        ),
        Rule::on(
            &git,
            git.exists() & !git.at("directories").has_items() & !git.at("files").has_items(),
            "looks for nothing; list its directories or its files",
        ),
        Rule::on(
            &matrix,
            matrix.exists() & Cel(format!("{} != 2", matrix.at("generators").count())),
            "needs exactly two generators; to combine three, make one of the two another matrix",
        ),
        Rule::on(
            &merge,
            merge.exists()
                & (Cel(format!("{} < 2", merge.at("generators").count())) | !merge.at("mergeKeys").has_items()),
            "has nothing to merge; give it two or more generators, and the mergeKeys that pair their items",
        ),
        Rule::on_value(
            &policy,
            policy.has_text() & !policy.is_one_of(&["create-only", "create-update", "create-delete", "sync"]),
            "write create-only, create-update, create-delete or sync",
        ),
    ];
    let templated_project = Rule::on_value(
        &project,
        is_applied() & project.contains("{{"),
        "Argo CD's API refuses a set whose project is templated. Name one project, or have a Composition make the \
         ApplicationSet as a Kubernetes object instead",
    );
    let of_spec = of_spec.into_iter().map(|rule| rule.only_if(is_applied_whole()));
    of_spec.chain([templated_project, namespace_rule("appsetNamespace")]).collect()
}

pub fn review(set: &Part) -> Vec<String> {
    let mut warnings = review_spec(&set.at("template.spec"));
    let mut fields = TEMPLATED_FIELDS.into_iter().map(|field| set.at("template").at(field));
    if let Some(field) = fields.find(|field| !set.at("goTemplate").is_set() && has_go_syntax(field.text())) {
        warnings.push(format!("{field} is a Go template, which Argo CD will not fill in; set goTemplate: true"));
    }
    for git in set.at("generators").items().iter().map(|generator| generator.at("git")) {
        let (files, directories) = (git.at("files"), git.at("directories"));
        if files.is_set() && directories.is_set() {
            warnings.push(format!("{files} is ignored, because {directories} wins; use a generator for each"));
        }
    }
    let spec = set.at("template.spec");
    let sources = spec.at("sources").items().into_iter().chain([spec.at("source")]);
    for values in sources.map(|source| source.at("helm.valuesObject")).filter(|values| is_altered(values.value)) {
        warnings.push(format!(
            "{values} holds a null or an integer above 2^53, which Argo CD drops or rounds in the Applications that it \
             generates; write these values as text in helm.values"
        ));
    }
    warnings.extend(unused_strategy(&set.at("strategy")));
    warnings
}

fn is_altered(values: &Value) -> bool {
    match values {
        Value::Object(entries) => entries.values().any(|value| value.is_null() || is_altered(value)),
        Value::Array(items) => items.iter().any(is_altered),
        Value::Number(number) => number.as_i128().is_some_and(|integer| integer.abs() > 1 << f64::MANTISSA_DIGITS),
        _ => false,
    }
}

fn has_go_syntax(text: &str) -> bool {
    text.split("{{").skip(1).any(|rest| rest.trim_start_matches(['-', ' ']).starts_with('.'))
}

fn unused_strategy(strategy: &Part) -> Option<String> {
    let (kind, steps) = (strategy.at("type"), strategy.at("rollingSync"));
    match kind.text() {
        "" if steps.is_set() => Some(format!("{steps} is ignored; set {kind} to RollingSync")),
        "" | "AllAtOnce" | "RollingSync" => None,
        other => Some(format!("{kind} is {other:?}, so no step waits for another; write RollingSync or AllAtOnce")),
    }
}
