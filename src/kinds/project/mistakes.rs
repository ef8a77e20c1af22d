//! Mistakes in a Project: in its roles, and in the lists that say what it permits.

use crossplane_runtime::api::{
    Result,
    validation::{Cel, Part, Rule, is_applied, parameter},
};

use super::sync_windows;

const RESOURCE_LISTS: [&str; 4] = [
    "clusterResourceWhitelist",
    "clusterResourceBlacklist",
    "namespaceResourceWhitelist",
    "namespaceResourceBlacklist",
];

pub fn rules() -> Vec<Rule> {
    let (repository, role, policy) =
        (parameter("sourceRepos[i]"), parameter("roles[i].name"), parameter("roles[i].policies[j]"));
    let subject = format!("{}.replace(' ', '').split(',')[?1]", policy.value());
    let is_for_another = Cel(format!("{subject}.hasValue() && !{subject}.value().endsWith(':' + {})", role.value()));
    let own = [
        Rule::on_url(&repository, repository.is_repeated(), "repeats an earlier item; list each repository once"),
        Rule::on_value(
            &role,
            !role.matches("^[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$"),
            "use letters and digits, with - or _ only between them",
        ),
        Rule::on_value(&role, role.is_repeated(), "an earlier role has that name, so merge the two or rename one"),
        Rule::on_value(
            &policy,
            !policy.matches("^ *p *(,[^,]*){4}, *(allow|deny) *$"),
            "write six parts, as in \"p, proj:PROJECT:ROLE, applications, get, PROJECT/*, allow\"",
        ),
        Rule::on_value(
            &policy,
            role.exists() & is_for_another,
            "write its second part as proj:PROJECT:ROLE, with the name of the role that lists it",
        ),
    ];
    own.into_iter().chain(sync_windows::rules()).map(|rule| rule.only_if(is_applied())).collect()
}

pub fn review(project: &Part) -> Result<Vec<String>> {
    let mut warnings = sync_windows::review(project)?;
    warnings.extend(project.at("destinations").items().iter().filter_map(incomplete_destination));
    for entry in RESOURCE_LISTS.into_iter().flat_map(|list| project.at(list).items()) {
        warnings.extend(versioned_group(&entry.at("group")));
        warnings.extend(lower_case_kind(&entry.at("kind")));
    }
    Ok(warnings)
}

fn incomplete_destination(destination: &Part) -> Option<String> {
    // An optional reference may leave its field empty on purpose.
    let clusters = ["server", "serverRef", "serverSelector", "name", "nameRef", "nameSelector"];
    if !clusters.iter().any(|field| destination.at(field).exists()) {
        return Some(format!("{destination} matches no cluster; set its server or name, to \"*\" for any"));
    }
    (!destination.at("namespace").exists())
        .then(|| format!("{destination} matches no namespace; set its namespace, to \"*\" for any or \"\" for none"))
}

fn versioned_group(group: &Part) -> Option<String> {
    let meant = match group.text() {
        "v1" | "core" | "core/v1" => "",
        written => written.split_once('/')?.0,
    };
    Some(format!("{group} is {}, which matches no resource; write {meant:?}", group.value))
}

fn lower_case_kind(kind: &Part) -> Option<String> {
    kind.text().starts_with(|first: char| first.is_ascii_lowercase()).then(|| {
        format!(
            "{kind} is {}, which is not how kinds are spelt; write it as a manifest does, as in Namespace",
            kind.value
        )
    })
}
