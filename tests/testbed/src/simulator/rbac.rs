//! Who may do what: the built-in roles, `policy.csv` and project roles.

use std::sync::LazyLock;

use tonic::Status;

use super::{
    NAMESPACE,
    accounts::{Caller, project_role_of},
    clock::rfc3339,
    matching::glob,
    shape::Release,
    state::State,
    store::Object,
    views::OrEmpty,
};
use crate::wire::v1alpha1::AppProject;

/// The resources whose objects begin with a project's name.
pub const PROJECT_SCOPED: [&str; 6] = ["applications", "applicationsets", "logs", "exec", "clusters", "repositories"];

static BUILT_IN: LazyLock<Policy> = LazyLock::new(|| built_in("role:readonly"));
static BUILT_IN_BEFORE_3_1: LazyLock<Policy> = LazyLock::new(|| built_in("role:admin"));

fn built_in(reader_of_sets: &str) -> Policy {
    let (write, in_project) = ("{create,update,delete}", "*/*");
    Policy::of([
        ["role:readonly", "{applications,logs}", "get", in_project],
        [reader_of_sets, "applicationsets", "get", in_project],
        ["role:readonly", "{clusters,repositories,write-repositories,projects,accounts}", "get", "*"],
        ["role:readonly", "{certificates,gpgkeys}", "get", "*"],
        ["role:admin", "{applications,applicationsets}", write, in_project],
        ["role:admin", "applications", "{sync,override}", in_project],
        ["role:admin", "{clusters,repositories,write-repositories,projects,certificates}", write, "*"],
        ["role:admin", "accounts", "update", "*"],
        ["role:admin", "gpgkeys", "{create,delete}", "*"],
        ["role:admin", "exec", "create", in_project],
    ])
    .and(Policy::parse(["g, role:admin, role:readonly", "g, admin, role:admin"]))
}

#[derive(Default)]
pub struct Policy {
    rules: Vec<Rule>,
    /// Pairs of a member and a role that it has.
    grants: Vec<(String, String)>,
}

struct Rule {
    subject: String,
    /// For the resource, the action and the object.
    patterns: [String; 3],
    allows: bool,
}

impl Rule {
    fn new([subject, patterns @ ..]: [&str; 4], allows: bool) -> Self {
        Self { subject: subject.into(), patterns: patterns.map(Into::into), allows }
    }
}

impl Policy {
    pub fn parse<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut policy = Self::default();
        for line in lines {
            let mut quoted = false;
            let fields = line.split(|character| {
                quoted ^= character == '"';
                character == ',' && !quoted
            });
            match *fields.map(|field| field.trim().trim_matches('"')).collect::<Vec<_>>() {
                ["p", subject, resource, action, object, effect @ ("allow" | "deny")] => {
                    policy.rules.push(Rule::new([subject, resource, action, object], effect == "allow"));
                }
                ["g", member, role] => policy.grants.push((member.into(), role.into())),
                _ => {}
            }
        }
        policy
    }

    fn of<'a>(allowed: impl IntoIterator<Item = [&'a str; 4]>) -> Self {
        Self { rules: allowed.into_iter().map(|fields| Rule::new(fields, true)).collect(), grants: Vec::new() }
    }

    fn and(mut self, other: Self) -> Self {
        self.rules.extend(other.rules);
        self.grants.extend(other.grants);
        self
    }

    fn of_project(project: &AppProject) -> Self {
        project.spec.or_empty().roles.iter().fold(Self::default(), |policy, role| {
            let subject = format!("proj:{}:{}", project.name(), role.name());
            let mut own = Self::of([[&subject, "projects", "get", project.name()]]);
            own.grants = role.groups.iter().map(|group| (group.clone(), subject.clone())).collect();
            policy.and(own).and(Self::parse(role.policies.iter().map(String::as_str)))
        })
    }
}

/// Whether a rule of the subject or its roles allows the request, and none denies it.
fn decide(policies: &[&Policy], subject: &str, request: [&str; 3]) -> bool {
    let mut subjects = vec![subject];
    while let Some((_, role)) = policies
        .iter()
        .flat_map(|policy| &policy.grants)
        .find(|(member, role)| subjects.contains(&member.as_str()) && !subjects.contains(&role.as_str()))
    {
        subjects.push(role);
    }
    let mut applicable = policies
        .iter()
        .flat_map(|policy| &policy.rules)
        .filter(|rule| subjects.contains(&rule.subject.as_str()))
        .filter(|rule| rule.patterns.iter().zip(request).all(|(pattern, value)| glob(pattern, value)))
        .peekable();
    applicable.peek().is_some() && applicable.all(|rule| rule.allows)
}

impl State {
    pub fn allows(&self, caller: &Caller, resource: &str, action: &str, object: &str) -> bool {
        let request = [resource, action, object];
        let built_in = if self.release >= Release(3, 1) { &*BUILT_IN } else { &*BUILT_IN_BEFORE_3_1 };
        let Some(subject) = caller.subject() else { return matches!(caller, Caller::Unchecked) };
        let project = match object.split_once('/') {
            _ if resource == "projects" => self.project(object),
            Some((project, _)) if PROJECT_SCOPED.contains(&resource) => self.project(project),
            _ => None,
        };
        if project.as_ref().zip(project_role_of(subject)).is_some_and(|(project, (own, _))| project.name() != own) {
            return false;
        }
        let roles = project.as_deref().map(Policy::of_project).unwrap_or_default();
        decide(&[built_in, &self.policy, &roles], subject, request)
    }

    /// Fails with the denial that says what was asked.
    pub fn enforce(&self, caller: &Caller, resource: &str, action: &str, object: &str) -> Result<(), Status> {
        if self.allows(caller, resource, action, object) {
            return Ok(());
        }
        let who = match caller {
            Caller::Anonymous | Caller::Unchecked => String::new(),
            Caller::Known { subject, issued_at } => format!(", sub: {subject}, iat: {}", rfc3339(*issued_at)),
        };
        Err(Status::permission_denied(format!("permission denied: {resource}, {action}, {object}{who}")))
    }
}

/// The denial that says nothing, which also stands for "absent".
pub fn denied() -> Status {
    Status::permission_denied("permission denied")
}

/// How policies name an Application or a set.
pub fn application_object(project: &str, namespace: &str, name: &str) -> String {
    match namespace {
        "" | NAMESPACE => format!("{project}/{name}"),
        _ => format!("{project}/{namespace}/{name}"),
    }
}

/// How policies name a cluster or a repository.
pub fn scoped_object(project: &str, url: &str) -> String {
    if project.is_empty() { url.into() } else { format!("{project}/{url}") }
}
