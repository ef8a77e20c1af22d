//! An Application's sync options, of which Argo CD skips any that it does not know letter for letter.

use crossplane_runtime::api::validation::Part;

use crate::kinds::shared::spelling::nearest;

const SWITCH: &[&str] = &["true", "false"];
const GUARD: &[&str] = &["true", "false", "confirm"];

/// The options that Argo CD reads from an Application. A value that only restates the default is no mistake.
const OPTIONS: [(&str, &[&str]); 13] = [
    ("ApplyOutOfSyncOnly", SWITCH),
    ("ClientSideApplyMigration", SWITCH),
    ("CreateNamespace", SWITCH),
    ("Delete", GUARD),
    ("FailOnSharedResource", SWITCH),
    ("Prune", GUARD),
    ("PruneLast", SWITCH),
    ("PrunePropagationPolicy", &["foreground", "background", "orphan"]),
    ("Replace", SWITCH),
    ("RespectIgnoreDifferences", SWITCH),
    ("ServerSideApply", SWITCH),
    ("SkipDryRunOnMissingResource", SWITCH),
    ("Validate", SWITCH),
];

/// `spec` is an Application's.
pub fn review(spec: &Part) -> Vec<String> {
    let (list, metadata) = (spec.at("syncPolicy.syncOptions"), spec.at("syncPolicy.managedNamespaceMetadata"));
    let options = list.items();
    let mut warnings = Vec::from_iter(options.iter().filter(|option| !option.is_templated()).filter_map(unknown));
    let may_create_namespace = options.iter().any(|it| it.text() == "CreateNamespace=true" || it.is_templated());
    if metadata.is_set() && !may_create_namespace {
        warnings.push(format!("{metadata} has no effect by itself; add CreateNamespace=true to {list}"));
    }
    warnings
}

fn unknown(option: &Part) -> Option<String> {
    let written = option.text();
    let (name, value) = written.split_once(['=', ':']).unwrap_or((written, ""));
    let meant = nearest(name.trim(), OPTIONS.map(|(name, _)| name));
    let advice = match OPTIONS.into_iter().find(|(name, _)| Some(*name) == meant) {
        Some((name, values)) => match nearest(value.trim(), values) {
            Some(value) if written == format!("{name}={value}") => return None,
            Some(value) => format!("write {name}={value}"),
            None => {
                format!("write {}", Vec::from_iter(values.iter().map(|value| format!("{name}={value}"))).join(" or "))
            }
        },
        None if name == "Force" => "put it in a resource's annotation argocd.argoproj.io/sync-options".to_owned(),
        None => "remove it".to_owned(),
    };
    Some(format!("{option} is {written:?}, which Argo CD ignores; {advice}"))
}
