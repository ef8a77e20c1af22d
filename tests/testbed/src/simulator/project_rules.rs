//! What makes a project valid, what it permits, and how it keeps its tokens.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use tonic::Status;

use super::{
    matching::{glob, parsed_url, path_glob},
    rbac::PROJECT_SCOPED,
    state::State,
    store::{Key, Object, is_word},
    views::{OrEmpty, text},
};
use crate::wire::{kubernetes::ObjectMeta, v1alpha1::*};

/// The regions of the time zone database. Any zone in one of them passes for known.
const REGIONS: [&str; 11] = [
    "Africa",
    "America",
    "Antarctica",
    "Arctic",
    "Asia",
    "Atlantic",
    "Australia",
    "Etc",
    "Europe",
    "Indian",
    "Pacific",
];

impl State {
    pub fn project(&self, name: &str) -> Option<Arc<AppProject>> {
        self.projects.get(&Key::new("", name))
    }
}

pub fn default_project() -> AppProject {
    let any = || text("*");
    AppProject {
        metadata: Some(ObjectMeta { name: text("default"), ..Default::default() }),
        spec: Some(AppProjectSpec {
            source_repos: vec!["*".into()],
            destinations: vec![ApplicationDestination { server: any(), namespace: any(), name: None }],
            cluster_resource_whitelist: vec![ClusterResourceRestrictionItem { group: any(), kind: any(), name: None }],
            ..Default::default()
        }),
        status: None,
    }
}

fn is_denial(pattern: &str) -> bool {
    pattern.starts_with('!')
}

fn matches(pattern: &str, value: &str, glob: fn(&str, &str) -> bool) -> bool {
    pattern.strip_prefix('!').map_or_else(|| pattern == "*" || glob(pattern, value), |denied| !glob(denied, value))
}

/// Whether Argo CD lets the project's Applications use the repository.
pub fn permits_source(project: &AppProjectSpec, url: &str) -> bool {
    let url = parsed_url(url);
    let is_match = |pattern: &String| {
        let (sign, pattern) = pattern.split_at(is_denial(pattern).into());
        matches(&format!("{sign}{}", parsed_url(pattern)), &url, path_glob)
    };
    project.source_repos.iter().any(is_match)
        && project.source_repos.iter().filter(|pattern| is_denial(pattern)).all(is_match)
}

/// Whether Argo CD lets the project's Applications deploy to that namespace of the cluster.
pub fn permits_destination(project: &AppProject, cluster: &Cluster, namespace: &str) -> bool {
    let spec = project.spec.or_empty();
    let mut is_permitted = false;
    for entry in &spec.destinations {
        let by_name = !cluster.name().is_empty() && matches(entry.name(), cluster.name(), glob);
        let by_server = matches(entry.server(), cluster.server(), glob);
        let by_namespace = matches(entry.namespace(), namespace, glob);
        if (by_name || by_server) && by_namespace {
            is_permitted = true;
        } else if (!by_name && is_denial(entry.name()))
            || (by_namespace && is_denial(entry.server()))
            || (by_server && is_denial(entry.namespace()))
        {
            return false;
        }
    }
    is_permitted && (!spec.permit_only_project_scoped_clusters() || cluster.project() == project.name())
}

pub fn issued_tokens<'a>(project: &'a AppProject, role: &str) -> &'a [JwtToken] {
    project.status.or_empty().jwt_tokens_by_role.get(role).map_or(&[], |tokens| &tokens.items)
}

/// The token with that id, or else any that was issued in that second.
pub fn find_token(tokens: &[JwtToken], id: &str, issued_at: i64) -> Option<usize> {
    let by_id = tokens.iter().position(|token| !id.is_empty() && token.id() == id);
    by_id.or_else(|| tokens.iter().position(|token| issued_at != -1 && token.iat() == issued_at))
}

/// Gives spec and status the union of their tokens, newest first, and forgets roles that are gone.
pub fn merge_tokens(project: &mut AppProject) {
    let mut issued = project.status.take().unwrap_or_default().jwt_tokens_by_role;
    let mut jwt_tokens_by_role = BTreeMap::new();
    for role in &mut project.spec.get_or_insert_default().roles {
        let mut by_id = BTreeMap::new();
        for mut token in issued.remove(role.name()).unwrap_or_default().items.into_iter().chain(role.jwt_tokens.clone())
        {
            if token.id().is_empty() {
                token.id = text(token.iat().to_string());
            }
            by_id.insert(token.id.clone(), token);
        }
        role.jwt_tokens = by_id.into_values().collect();
        role.jwt_tokens.sort_by_key(|token| Reverse(token.iat()));
        jwt_tokens_by_role.insert(role.name().to_owned(), JwtTokens { items: role.jwt_tokens.clone() });
    }
    project.status = Some(AppProjectStatus { jwt_tokens_by_role });
}

pub fn normalize(project: &mut AppProject) {
    let spec = project.spec.get_or_insert_default();
    for policy in spec.roles.iter_mut().flat_map(|role| &mut role.policies) {
        *policy = policy.split(',').map(|field| field.trim_matches(' ')).collect::<Vec<_>>().join(", ");
    }
    for window in &mut spec.sync_windows {
        if !window.time_zone().split_once('/').is_some_and(|(region, _)| REGIONS.contains(&region)) {
            window.time_zone = text("UTC");
        }
    }
}

fn repeated<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut seen = Vec::new();
    for item in items {
        if seen.contains(&item) {
            return Some(item);
        }
        seen.push(item);
    }
    None
}

pub fn validate(project: &AppProject) -> Result<(), Status> {
    let spec = project.spec.or_empty();
    validate_lists(spec).map_err(Status::invalid_argument)?;
    if let Some(name) = repeated(spec.roles.iter().map(ProjectRole::name)) {
        return Err(Status::already_exists(format!("role '{name}' already exists")));
    }
    spec.roles.iter().try_for_each(|role| validate_role(project.name(), role))?;
    if let Some(window) = repeated(&spec.sync_windows) {
        let (kind, schedule, duration) = (window.kind(), window.schedule(), window.duration());
        return Err(Status::already_exists(format!(
            "sync window with kind '{kind}', schedule '{schedule}', and duration '{duration}' already exists"
        )));
    }
    spec.sync_windows.iter().try_for_each(validate_window)
}

fn validate_lists(spec: &AppProjectSpec) -> Result<(), String> {
    let destinations = spec
        .destinations
        .iter()
        .flat_map(|entry| [("name", entry.name()), ("server", entry.server()), ("namespace", entry.namespace())]);
    let sources = spec.source_repos.iter().map(|url| ("source repository", url.as_str()));
    if let Some((field, _)) = destinations.chain(sources).find(|(_, pattern)| *pattern == "!*") {
        return Err(format!("{field} has an invalid format, '!*'"));
    }
    let accounts = &spec.destination_service_accounts;
    let is_malformed = |name: &&str| name.trim().is_empty() || name.contains(['!', '*', '[', ']', '{', '}', '\\', '/']);
    if let Some(name) = accounts.iter().map(|entry| entry.default_service_account()).find(is_malformed) {
        return Err(format!("defaultServiceAccount has an invalid format, '{name}'"));
    }
    let target = |entry: &ApplicationDestination| {
        format!("{}/{}", if entry.server().is_empty() { entry.name() } else { entry.server() }, entry.namespace())
    };
    let accounts = accounts.iter().map(|entry| format!("{}/{}", entry.server(), entry.namespace()));
    [
        ("destination", repeated(spec.destinations.iter().map(target))),
        ("source namespace", repeated(&spec.source_namespaces).cloned()),
        ("source repository", repeated(&spec.source_repos).cloned()),
        ("destinationServiceAccount", repeated(accounts)),
    ]
    .into_iter()
    .try_for_each(|(what, twice)| twice.map_or(Ok(()), |entry| Err(format!("{what} '{entry}' already added"))))
}

fn validate_role(project: &str, role: &ProjectRole) -> Result<(), Status> {
    let name = role.name();
    if !is_word(name, "-_") {
        return Err(Status::invalid_argument(format!(
            "invalid role name '{name}'. Must consist of alphanumeric characters, '-' or '_', \
             and must start and end with an alphanumeric character"
        )));
    }
    for (what, entries) in [("policy", &role.policies), ("group", &role.groups)] {
        if let Some(entry) = repeated(entries) {
            return Err(Status::already_exists(format!("{what} '{entry}' already exists for role '{name}'")));
        }
    }
    for policy in &role.policies {
        validate_policy(project, name, policy)
            .map_err(|cause| Status::invalid_argument(format!("invalid policy rule '{policy}': {cause}")))?;
    }
    for group in &role.groups {
        let unquoted = group.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let cause = match unquoted.unwrap_or(group) {
            name if name.trim().is_empty() => "is empty",
            name if name.contains(',') && unquoted.is_none() => "must be quoted",
            name if name.contains(['"', '\n', '\r', '\t']) => "contains invalid characters",
            _ => continue,
        };
        return Err(Status::invalid_argument(format!("group '{group}' {cause}")));
    }
    Ok(())
}

fn validate_policy(project: &str, role: &str, policy: &str) -> Result<(), String> {
    let ["p", subject, resource, action, object, effect] = *policy.split(", ").collect::<Vec<_>>() else {
        return Err("must be of the form: 'p, sub, res, act, obj, eft'".into());
    };
    let is_pattern =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "*_-.".contains(c));
    let within_project = object.strip_prefix(project).and_then(|rest| rest.strip_prefix('/'));
    if subject != format!("proj:{project}:{role}") {
        Err(format!("policy subject must be: 'proj:{project}:{role}', not '{subject}'"))
    } else if !PROJECT_SCOPED.contains(&resource) {
        let resources = "'applications', 'applicationsets', 'repositories', 'exec', 'logs' or 'clusters'";
        Err(format!("project resource must be: {resources}, not '{resource}'"))
    } else if !glob(r"{get,create,update,delete,sync,override,\*,action/*,update/*,delete/*}", action) {
        Err(format!("invalid action '{action}'"))
    } else if !within_project.is_some_and(|rest| rest.splitn(2, '/').all(is_pattern)) {
        let forms = format!("'{project}/*', '{project}[/<NAMESPACE>]/<APPNAME>' or '{project}/<APPNAME>'");
        Err(format!("object must be of form {forms}, not '{object}'"))
    } else if !matches!(effect, "allow" | "deny") {
        Err("effect must be: 'allow' or 'deny'".into())
    } else {
        Ok(())
    }
}

fn validate_window(window: &SyncWindow) -> Result<(), Status> {
    let (kind, schedule, duration) = (window.kind(), window.schedule(), window.duration());
    if !matches!(kind, "allow" | "deny") {
        Err(Status::unknown(format!("kind '{kind}' mismatch: can only be allow or deny")))
    } else if !is_schedule(schedule) {
        Err(Status::unknown(format!("cannot parse schedule '{schedule}'")))
    } else if duration.is_empty() || duration.parse::<kube::core::Duration>().is_err() {
        Err(Status::unknown(format!("cannot parse duration '{duration}': time: invalid duration {duration:?}")))
    } else if window.applications.is_empty() && window.namespaces.is_empty() && window.clusters.is_empty() {
        let needs = "requires one of application, cluster or namespace";
        Err(Status::out_of_range(format!("window '{kind}':'{schedule}':'{duration}' {needs}")))
    } else {
        Ok(())
    }
}

fn is_schedule(schedule: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    const DAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
    let limits: [(usize, usize, &[&str]); 5] =
        [(0, 59, &[]), (0, 23, &[]), (1, 31, &[]), (1, 12, &MONTHS), (0, 6, &DAYS)];
    let has_zone = schedule.starts_with("TZ=") || schedule.starts_with("CRON_TZ=");
    let fields = Vec::from_iter(schedule.split_whitespace().skip(has_zone.into()));
    let is_sound = |(field, (least, most, names)): (&&str, (usize, usize, &[&str]))| {
        let number = |text: &str| {
            let named = names.iter().position(|name| name.eq_ignore_ascii_case(text)).map(|index| index + least);
            named.or(text.parse().ok()).filter(|number| (least..=most).contains(number))
        };
        field.split(',').filter(|item| !item.is_empty()).all(|item| {
            let (range, step) = item.split_once('/').unwrap_or((item, "1"));
            let (from, to) = range.split_once('-').unwrap_or((range, range));
            let is_range =
                matches!(from, "*" | "?") || number(from).zip(number(to)).is_some_and(|(from, to)| from <= to);
            is_range && step.parse::<usize>().is_ok_and(|step| step > 0)
        })
    };
    fields.len() == limits.len() && fields.iter().zip(limits).all(is_sound)
}
