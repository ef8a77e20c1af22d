//! How the Applications of a set stand, for `readiness: Healthy`.
//!
//! The set's own status will not do. Its controller does not refresh it when only an Application's health changes,
//! and it names no generation, so after an edit it still describes the Applications of the old spec.

use std::collections::{BTreeMap, BTreeSet};

use argocd_client::{
    Object, Presence, Standing,
    applications::{AppName, project_or_default},
    mirror,
    verdict::Verdict,
    wire::v1alpha1::{Application, ApplicationSet, ApplicationSpec},
};
use crossplane_runtime::api::{Result, StateKey, crd::schema_of, digest};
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

/// A digest of the last spec that the Applications were seen to have been made from.
pub const GENERATED_FROM: StateKey<u64> = StateKey::new("generatedFrom");
pub const NOT_GENERATED: &str = "waiting for the ApplicationSet controller to apply the current spec";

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

pub struct Census {
    /// By name: why each Application is not ready, if it is not.
    members: BTreeMap<String, Option<String>>,
    /// What the set's controller has yet to do.
    backlog: Option<&'static str>,
    pub generated_from: Option<u64>,
}

impl Census {
    pub async fn take(cx: &Context<'_>, object: &Object<ApplicationSet>) -> Result<Self> {
        let (set, name) = (&object.view, AppName::of(object.view.metadata.as_ref()));
        let spec = digest(set.spec.as_ref().map(Message::encode_to_vec));
        let generated = if cx.state(GENERATED_FROM) == Some(spec) { None } else { generate(cx, object).await? };
        let listed = set.status.iter().flat_map(|status| &status.resources).map(|it| it.name().to_owned());
        let expected: BTreeSet<_> = listed.chain(generated.iter().flat_map(BTreeMap::keys).cloned()).collect();

        let (mut members, mut is_behind) = (BTreeMap::new(), false);
        each_member(cx, set, |app| {
            let name = app.name().name;
            let wanted = generated.as_ref().and_then(|generated| generated.get(&name)).filter(|_| updates_apps(set));
            let is_outdated =
                wanted.zip(app.spec.as_ref()).is_some_and(|(wanted, spec)| deploys_otherwise(wanted, spec));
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
        let qualified = |app: &String| AppName { name: app.clone(), ..name.clone() };
        let server = &cx.connection.session.server;
        follow(cx, &Vec::from_iter(members.keys().map(|app| qualified(app).qualified(server))));

        // Only Get tells which of its resources are unhealthy.
        if let Some((app, Some(why))) = members.iter_mut().find(|(_, why)| why.is_some())
            && !is_behind
            && let Presence::Present(app, _) = cx.connection.session.find_application(&qualified(app), &[]).await?
        {
            *why = obstacle(&app.view).unwrap_or(std::mem::take(why));
        }
        let holds = |r#type| {
            set.status.iter().flat_map(|it| &it.conditions).any(|it| it.r#type() == r#type && it.status() == "True")
        };
        let backlog = if is_behind || !holds("ResourcesUpToDate") {
            Some(NOT_GENERATED)
        } else {
            holds("RolloutProgressing").then_some("a progressive sync is under way")
        };
        Ok(Self { members, backlog, generated_from: (!is_behind).then_some(spec) })
    }

    /// Whether it waits for something that no Application's event may tell of.
    pub fn awaits_controller(&self) -> bool {
        self.backlog.is_some()
    }

    pub fn obstacle(&self) -> Option<String> {
        let mut unready = self.members.iter().filter_map(|(name, why)| Some((name, why.as_ref()?)));
        let Some((name, why)) = unready.next() else { return self.backlog.map(str::to_owned) };
        let (count, total) = (unready.count() + 1, self.members.len());
        Some(format!(
            "{count} of {total} Applications {} not ready; {name}: {why}",
            if count == 1 { "is" } else { "are" }
        ))
    }

    pub fn counts(&self) -> Value {
        let (total, ready) =
            (self.members.len() as i64, self.members.values().filter(|it| it.is_none()).count() as i64);
        json!(Counts { total, ready, summary: format!("{ready}/{total}") })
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

/// The specs that the set stands for now, by name, unless Argo CD will not say.
async fn generate(cx: &Context<'_>, set: &Object<ApplicationSet>) -> Result<Option<BTreeMap<String, ApplicationSpec>>> {
    match cx.connection.session.generate_applications(&split_status(OBJECT, set)?.0).await {
        Ok(apps) => Ok(Some(apps.into_iter().map(|app| (app.name().name, app.spec.unwrap_or_default())).collect())),
        Err(error) if error.verdict() == Verdict::Unanswered => Err(error.into()),
        // It takes the right to create the set, and a generator that fails shows in the set's conditions.
        Err(_) => Ok(None),
    }
}

/// Whether the controller brings every field of an Application that exists into line with the template.
fn updates_apps(set: &ApplicationSet) -> bool {
    let Some(spec) = &set.spec else { return false };
    let policy = spec.sync_policy.as_ref().map_or("", |policy| policy.applications_sync());
    spec.ignore_application_differences.is_empty() && !["create-only", "create-delete"].contains(&policy)
}

/// The sync policy does not count, since a progressive sync edits it.
fn deploys_otherwise(wanted: &ApplicationSpec, live: &ApplicationSpec) -> bool {
    let [wanted, live] = [wanted, live].map(|spec| application::SPEC.decode(&spec.encode_to_vec()));
    let differences = wanted.ok().zip(live.ok()).map(|(wanted, live)| mirror::diff(&wanted, &live));
    differences.iter().flatten().any(|path| ["source", "destination", "project"].iter().any(|it| path.starts_with(it)))
}

fn obstacle(app: &Application) -> Option<String> {
    let is_going = Standing::of(app.metadata.as_ref()) == Standing::Terminating;
    is_going.then(|| "Argo CD is deleting it".to_owned()).or_else(|| readiness::obstacle(app, Readiness::Healthy))
}
