//! How the Applications of a set stand, for `readiness: Healthy`.
//!
//! The set's own status will not do. Its controller does not refresh it when only an Application's health changes,
//! an older one may leave out those that it has just made, and it names no generation. So after an edit it
//! still describes the Applications of the old spec.

use std::{
    collections::{BTreeMap, BTreeSet},
    slice,
    time::Duration,
};

use argocd_client::{
    Object, Presence, Standing,
    applications::{AppName, project_or_default},
    mirror,
    verdict::Verdict,
    wire::v1alpha1::{Application, ApplicationSet, ApplicationSpec},
};
use crossplane_runtime::api::{Failure, Result, StateKey, crd::schema_of, digest};
use prost::Message;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::OBJECT;
use crate::kinds::{
    application::{
        self,
        readiness::{self, Readiness},
    },
    shared::{Context, whole_spec::split_status},
};

/// A digest of the spec and of the names of the Applications, from when they were last seen to agree.
pub const GENERATED_FROM: StateKey<u64> = StateKey::new("generatedFrom");
pub const NOT_GENERATED: &str = "waiting for the ApplicationSet controller to apply the current spec";

/// How the fields begin that must be as generated. The sync policy is not one, since a progressive sync edits it.
const COMPARED: [&str; 3] = ["source", "destination", "project"];
/// A correction of the set waits for as long as its old generators run.
const GENERATE_DEADLINE: Duration = Duration::from_secs(60);

/// How many Applications the set has, and how many are ready. It is there only with readiness: Healthy.
#[derive(Serialize, JsonSchema)]
struct Counts {
    /// The number of its Applications.
    total: i64,
    /// The number of those that are ready.
    ready: i64,
    /// Both, as in 2/3.
    summary: String,
}

pub fn schema() -> Value {
    json!({"properties": {"applications": schema_of::<Counts>()}})
}

/// By the name of each Application.
type Specs = BTreeMap<String, ApplicationSpec>;

pub struct Census {
    /// By name: why each Application is not ready, if it is not. It is missing if they could not be listed.
    members: Option<BTreeMap<String, Option<String>>>,
    /// What the set's controller has yet to do, or why that is not known.
    backlog: Option<String>,
    pub generated_from: Option<u64>,
}

impl Census {
    /// It does not fail, since that would keep the set itself from being corrected.
    pub async fn take(cx: &Context<'_>, set: &Object<ApplicationSet>) -> Self {
        Self::try_take(cx, set).await.unwrap_or_else(|failure| {
            let backlog = Some(format!("cannot tell how its Applications stand: {failure}"));
            Self { members: None, backlog, generated_from: cx.state(GENERATED_FROM) }
        })
    }

    /// The generators run only if the spec or the Applications have changed since they last agreed.
    async fn try_take(cx: &Context<'_>, set: &Object<ApplicationSet>) -> Result<Self> {
        if let known @ Some(_) = cx.state(GENERATED_FROM) {
            let census = Self::survey(cx, &set.view, None).await?;
            if census.generated_from == known {
                return Ok(census);
            }
        }
        Self::survey(cx, &set.view, generate(cx, set).await?).await
    }

    async fn survey(cx: &Context<'_>, set: &ApplicationSet, generated: Option<Specs>) -> Result<Self> {
        let (name, server) = (AppName::of(set.metadata.as_ref()), &cx.connection.session.server);
        let listed = set.status.iter().flat_map(|status| &status.resources).map(|it| it.name().to_owned());
        let expected: BTreeSet<_> = listed.chain(generated.iter().flat_map(BTreeMap::keys).cloned()).collect();
        let placed = |app: &String| AppName { name: app.clone(), ..name.clone() };
        let maker = application::changes::maker_name(&name, server);
        // Before the first List, so that no change falls between the two.
        if cx.state(GENERATED_FROM).is_none() {
            follow(cx, slice::from_ref(&maker));
        }

        let (mut members, mut is_behind) = (BTreeMap::new(), false);
        let specs = generated.filter(|_| updates_apps(set)).unwrap_or_default();
        each_member(cx, set, |app| {
            let name = app.name().name;
            let is_outdated = specs.get(&name).zip(app.spec.as_ref()).is_some_and(deploys_otherwise);
            is_behind |= is_outdated;
            members.insert(name, if is_outdated { Some(NOT_GENERATED.to_owned()) } else { obstacle(&app) });
        })
        .await?;
        for missing in expected {
            members.entry(missing).or_insert_with(|| {
                is_behind = true;
                Some("it does not exist yet, or the account lacks `applications, get` for it".to_owned())
            });
        }
        follow(cx, &Vec::from_iter(members.keys().map(|app| placed(app).qualified(server)).chain([maker])));

        // Only Get tells which of its resources are unhealthy.
        if let Some((app, Some(why))) = members.iter_mut().find(|(_, why)| why.is_some())
            && !is_behind
            && let Presence::Present(app, _) = cx.connection.session.find_application(&placed(app), &[]).await?
        {
            *why = obstacle(&app.view).unwrap_or(std::mem::take(why));
        }
        let holds = |r#type| {
            set.status.iter().flat_map(|it| &it.conditions).any(|it| it.r#type() == r#type && it.status() == "True")
        };
        let backlog = if is_behind || !holds("ResourcesUpToDate") {
            Some(NOT_GENERATED.to_owned())
        } else {
            holds("RolloutProgressing").then(|| "a progressive sync is under way".to_owned())
        };
        let agreed = digest((set.spec.as_ref().map(Message::encode_to_vec), Vec::from_iter(members.keys())));
        Ok(Self { members: Some(members), backlog, generated_from: (!is_behind).then_some(agreed) })
    }

    /// Whether it waits for something that no Application's event may tell of.
    pub fn awaits_controller(&self) -> bool {
        self.backlog.is_some()
    }

    pub fn obstacle(&self) -> Option<String> {
        let members = self.members.iter().flatten();
        let mut unready = members.clone().filter_map(|(name, why)| Some((name, why.as_ref()?)));
        let Some((name, why)) = unready.next() else { return self.backlog.clone() };
        let (count, total) = (unready.count() + 1, members.count());
        let verb = if count == 1 { "is" } else { "are" };
        Some(format!("{count} of {total} Applications {verb} not ready; {name}: {why}"))
    }

    pub fn counts(&self) -> Option<Value> {
        let members = self.members.as_ref()?;
        let [total, ready] = [members.len(), members.values().filter(|it| it.is_none()).count()].map(|it| it as i64);
        Some(json!(Counts { total, ready, summary: format!("{ready}/{total}") }))
    }
}

/// Has the resource woken by the events of these Applications, on the watch that Application resources use.
pub fn follow(cx: &Context, members: &[String]) {
    cx.connection.follow_members(&cx.key, application::TYPES, members);
}

/// Visits the Applications that the set controls. A generator may put one into another project than the template's.
pub async fn each_member(
    cx: &Context<'_>,
    set: &ApplicationSet,
    mut visit: impl FnMut(Application) + Send,
) -> Result<()> {
    let name = AppName::of(set.metadata.as_ref());
    let template = set.spec.as_ref().and_then(|spec| spec.template.as_ref()?.spec.as_ref());
    let project = Some(project_or_default(template.map_or("", |spec| spec.project())));
    let project = project.filter(|project| !project.contains("{{") && !has_project_override(set));
    let consider = |Object { view: app, .. }: Object<Application>| {
        if app.generator() == Some(&name.name) && app.name().namespace == name.namespace {
            visit(app);
        }
    };
    Ok(cx.connection.session.each_application(project, consider).await?)
}

fn has_project_override(set: &ApplicationSet) -> bool {
    fn has_project(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(has_project),
            Value::Object(fields) => {
                value.pointer("/template/spec/project").is_some() || fields.values().any(has_project)
            }
            _ => false,
        }
    }
    let set = OBJECT.decode(&set.encode_to_vec()).map(|set| mirror::to_json(&set)).unwrap_or_default();
    set.pointer("/spec/generators").is_some_and(has_project)
}

/// The specs that the set stands for now. Asking takes the right to create the set.
async fn generate(cx: &Context<'_>, set: &Object<ApplicationSet>) -> Result<Option<Specs>> {
    if !cx.may_create() && !cx.may_update() {
        return Ok(None);
    }
    let set = split_status(OBJECT, set)?.0;
    let generating = tokio::time::timeout(GENERATE_DEADLINE, cx.connection.session.generate_applications(&set));
    match generating.await.map_err(|_| Failure::new(format!("its generators take over {GENERATE_DEADLINE:?}")))? {
        Ok(apps) => Ok(Some(apps.into_iter().map(|app| (app.name().name, app.spec.unwrap_or_default())).collect())),
        Err(error) if matches!(error.verdict(), Verdict::GoneOrHidden | Verdict::Unimplemented) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Whether the controller keeps the compared fields of an Application that exists in line with the template.
fn updates_apps(set: &ApplicationSet) -> bool {
    let Some(spec) = &set.spec else { return false };
    let policy = spec.sync_policy.as_ref().map_or("", |policy| policy.applications_sync());
    let rules = spec.ignore_application_differences.iter();
    let mut ignored = rules.flat_map(|rule| rule.json_pointers.iter().chain(&rule.jq_path_expressions));
    !ignored.any(|path| path.ends_with("spec") || COMPARED.iter().any(|field| path.contains(field)))
        && !["create-only", "create-delete"].contains(&policy)
}

fn deploys_otherwise((wanted, live): (&ApplicationSpec, &ApplicationSpec)) -> bool {
    let [wanted, live] = [wanted, live].map(|spec| application::SPEC.decode(&spec.encode_to_vec()));
    let differences = wanted.ok().zip(live.ok()).map(|(wanted, live)| mirror::diff(&wanted, &live));
    differences.iter().flatten().any(|path| COMPARED.iter().any(|it| path.starts_with(it)))
}

fn obstacle(app: &Application) -> Option<String> {
    let is_going = Standing::of(app.metadata.as_ref()) == Standing::Terminating;
    is_going.then(|| "Argo CD is deleting it".to_owned()).or_else(|| readiness::obstacle(app, Readiness::Healthy))
}
