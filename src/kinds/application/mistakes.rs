//! Mistakes in an Application: in its sources, its destination and its sync policy.

use crossplane_runtime::api::validation::{Cel, Field, Part, Rule, any, is_applied, parameter};

use super::sync_options;
use crate::kinds::shared::warnings::{ignored_choices, password_in_url};

const TOOLS: [&str; 4] = ["helm", "kustomize", "directory", "plugin"];

/// Whether the spec is sent as it is written. With `ignoreChanges`, Argo CD's own copy may make up for what it lacks.
pub fn is_applied_whole() -> Cel {
    is_applied() & !parameter("ignoreChanges").has_items()
}

/// The rule for the field that names the namespace of an Application or an ApplicationSet.
pub fn namespace_rule(field: &str) -> Rule {
    let namespace = parameter(field);
    Rule::on_value(&namespace, namespace.matches(r"[^-.a-z0-9\s]"), "use lower-case letters, digits and hyphens")
}

pub fn rules() -> Vec<Rule> {
    let [source, sources, hydrator, destination] =
        ["source", "sources", "sourceHydrator", "destination"].map(parameter);
    let [by_server, by_name] = ["server", "name"].map(|field| destination.at(field).has_text_or_reference());
    let (item, name) = (parameter("sources[i]"), parameter("sources[i].name"));
    let (dry_source, branch) = (hydrator.at("drySource.repoURL"), hydrator.at("syncSource.targetBranch"));
    let mut rules = vec![
        Rule::on(
            &source,
            !any([source.exists(), sources.has_items(), hydrator.exists()]),
            "is missing; say what to deploy in source, sources or sourceHydrator",
        ),
        Rule::on(
            &destination,
            !(by_server.clone() | by_name.clone()),
            "names no cluster; set its server or its name, or a reference or selector for one of them",
        ),
        Rule::on(&destination, by_server & by_name, "names its cluster both by server and by name; remove one"),
        Rule::on_value(&name, name.is_repeated(), "an earlier source has that name, so rename one"),
        Rule::on(
            &dry_source,
            hydrator.exists() & !dry_source.has_text_or_reference(),
            "is missing; set it to the repository to render from",
        ),
        Rule::on(&branch, hydrator.exists() & !branch.has_text(), "is missing; set it to the branch to deploy from"),
    ];
    // Argo CD looks only at the first that it finds of sourceHydrator, sources and source.
    let only_source = source.exists() & !sources.has_items() & !hydrator.exists();
    rules.extend(source_rules(&source, &["path", "chart"]).map(|rule| rule.only_if(only_source.clone())));
    rules.extend(source_rules(&item, &["path", "chart", "ref"]).map(|rule| rule.only_if(!hydrator.exists())));

    let propagation = parameter("deletePropagationPolicy");
    let is_unknown = propagation.exists() & !propagation.matches(r"(?i)^\s*(foreground|background)?\s*$");
    let values = parameter("valuesFrom[i]");
    let [secret, config_map] = ["secretKeyRef", "configMapKeyRef"].map(|field| values.at(field).exists());
    let own = [
        namespace_rule("appNamespace"),
        Rule::on_value(&propagation, is_unknown, "write foreground or background"),
        Rule::on(&values, Cel(format!("({secret} == {config_map})")), "needs either secretKeyRef or configMapKeyRef"),
    ];
    rules.into_iter().map(|rule| rule.only_if(is_applied_whole())).chain(own).collect()
}

/// `contents` are the fields of which the source needs one.
fn source_rules(source: &Field, contents: &[&str]) -> [Rule; 4] {
    let (url, revision) = (source.at("repoURL"), source.at("targetRevision"));
    [
        Rule::on(&url, !url.has_text_or_reference(), "is missing; set it, repoURLRef or repoURLSelector"),
        Rule::on(
            source,
            !any(contents.iter().map(|field| source.at(field).has_text())),
            &format!(
                "says nothing to deploy; set its {}, with path: . for the repository's root",
                contents.join(" or ")
            ),
        ),
        Rule::on(
            &revision,
            source.at("chart").has_text() & !revision.has_text(),
            "is missing; set it to the chart's version, or to a range such as 1.*",
        ),
        Rule::on(
            source,
            !parameter("validate").is_false() & has_several_tools(source),
            "has settings for several tools; keep one of helm, kustomize, directory and plugin",
        ),
    ]
}

/// Argo CD drops a tool whose settings are blank, so each counts only with one of its usual settings.
fn has_several_tools(source: &Field) -> Cel {
    let texts = |fields: &[&str]| any(fields.iter().map(|field| source.at(field).has_text()));
    let lists = |fields: &[&str]| any(fields.iter().map(|field| source.at(field).has_items()));
    let tools = [
        texts(&["helm.releaseName", "helm.values"]) | lists(&["helm.valueFiles", "helm.parameters"]),
        texts(&["kustomize.namePrefix", "kustomize.nameSuffix"]) | lists(&["kustomize.images", "kustomize.patches"]),
        source.at("directory.recurse").is_true(),
        source.at("plugin").exists(),
    ];
    let deploys = texts(&["path", "chart"]);
    deploys & Cel(format!("({} > 1)", tools.map(|is_used| format!("({is_used} ? 1 : 0)")).join(" + ")))
}

pub fn review(application: &Part) -> Vec<String> {
    let mut warnings = review_spec(application);
    let (options, namespace) = (application.at("syncPolicy.syncOptions"), application.at("destination.namespace"));
    if options.items().iter().any(|option| option.text() == "CreateNamespace=true") && !namespace.is_set() {
        warnings.push(format!("{options} has CreateNamespace=true, but no namespace is named; set {namespace}"));
    }
    warnings
}

/// What holds for an ApplicationSet's template too, which a generator may add to.
pub fn review_spec(spec: &Part) -> Vec<String> {
    let mut warnings = sync_options::review(spec);
    let choices = ["sourceHydrator", "sources", "source"].map(|field| spec.at(field));
    warnings.extend(ignored_choices(&choices));
    let [_, sources, source] = choices;
    let sources = sources.items();
    for source in sources.iter().chain([&source]) {
        warnings.extend(review_source(source));
    }
    warnings.extend(sources.iter().chain([&source]).flat_map(|source| undefined_refs(source, &sources)));
    for field in ["duration", "maxDuration"] {
        warnings.extend(unreadable_backoff(&spec.at("syncPolicy.retry.backoff").at(field)));
    }
    let pointers = spec.at("ignoreDifferences").items().into_iter().flat_map(|it| it.at("jsonPointers").items());
    for pointer in pointers.filter(|it| !it.text().starts_with('/') && !it.is_templated()) {
        warnings.push(format!("{pointer} is {}, which matches no field; write it as /spec/replicas", pointer.value));
    }
    warnings
}

fn review_source(source: &Part) -> Vec<String> {
    let mut warnings = Vec::from_iter(password_in_url(&source.at("repoURL")));
    let (values, object) = (source.at("helm.values"), source.at("helm.valuesObject"));
    if values.is_set() && object.exists() {
        warnings.push(format!("{values} is ignored, because {object} wins; merge the two into one"));
    }
    let (chart, path) = (source.at("chart"), source.at("path"));
    let is_plain = !chart.is_templated() && !source.at("repoURL").text().starts_with("oci://");
    if is_plain && chart.is_set() && !["", "."].contains(&path.text()) {
        warnings.push(format!("{path} is ignored, because {chart} wins; for a chart in Git, set only the path"));
    }
    let tools = Vec::from_iter(TOOLS.into_iter().filter(|tool| source.at(tool).is_set()));
    if tools.len() > 1 {
        warnings.push(format!("{source} has {}, but Argo CD renders with one tool; keep one", tools.join(" and ")));
    }
    warnings
}

/// Value files such as `$values/prod.yaml`, where no source has `ref: values`.
fn undefined_refs(source: &Part, sources: &[Part]) -> Vec<String> {
    let undefined = |file: &Part| {
        let (name, _) = file.text().strip_prefix('$')?.split_once('/')?;
        // Argo CD fills in its build variables here as well.
        let is_variable = name.starts_with("ARGOCD_") || name.starts_with("KUBE_") || name.contains('{');
        let defines = |source: &Part| source.at("ref").text() == name || source.at("ref").is_templated();
        (!is_variable && !sources.iter().any(defines))
            .then(|| format!("{file} reads from ${name}, which is not defined; give an item of sources ref: {name}"))
    };
    source.at("helm.valueFiles").items().iter().filter_map(undefined).collect()
}

fn unreadable_backoff(duration: &Part) -> Option<String> {
    let text = duration.text();
    let is_readable = text.is_empty() || text.parse::<i64>().is_ok() || text.parse::<kube::core::Duration>().is_ok();
    (!is_readable && !duration.is_templated())
        .then(|| format!("{duration} is {text:?}, so a failed sync cannot be retried; write it as 5s, 3m or 1h"))
}
