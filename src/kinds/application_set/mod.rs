//! ApplicationSet: a template, and the generators that make Applications from it.

mod census;
mod changes;
mod import;
mod mistakes;

use std::time::Duration;

use argocd_client::{
    Object, Standing,
    applications::AppName,
    mirror::{DynamicMessage, Shape},
    wire::v1alpha1 as wire,
};
use crossplane_runtime::{
    api::{
        Definition, Marks, PrivateState, Result, Types,
        crd::{Column, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Forecast, Intent, Kind, Observation, ResourceContext},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::census::{Census, GENERATED_FROM, NOT_GENERATED};
use super::shared::{
    ArgoCdKind, Context,
    declaration::{Declaration, Edit, put, take},
    ignore::Ignored,
    import::Importer,
    targets,
    translate::{Live, observation},
    types,
    whole_spec::{app_name, declare, for_provider, in_project, split_status},
    workloads,
};
use crate::connection::{ChangeSource, Connection, Connections, Hashed};

const OBJECT: Shape = Shape::named("v1alpha1.ApplicationSet");
const SPEC: Shape = Shape::named("v1alpha1.ApplicationSetSpec");

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    /// The namespace of the ApplicationSet, if not Argo CD's own. Changing it names another set.
    appset_namespace: String,
    /// Dotted paths, such as template.spec.source.targetRevision, that are sent on create and then left to another
    /// writer.
    ignore_changes: Vec<String>,
    /// What Ready means. Exists: it is there. Generated, the default: Argo CD reports no error for it. Healthy:
    /// also, each of its Applications is made from the current spec and is Healthy, as an Application's readiness means it.
    readiness: Readiness,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
enum Readiness {
    Exists,
    #[default]
    Generated,
    Healthy,
}

pub struct Wanted {
    name: AppName,
    declaration: Declaration,
    ignored: Ignored,
    readiness: Readiness,
}

/// While the set's controller is behind, the next look is after half as long as that has lasted, within these bounds.
const RECHECK: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60));

/// A set, and its Applications if this pass has looked at them.
pub struct Seen {
    set: Live<wire::ApplicationSet>,
    census: Option<Census>,
}

impl Seen {
    fn written(set: Object<wire::ApplicationSet>) -> Self {
        Self { set: Live::written(set), census: None }
    }
}

pub struct ApplicationSet;

impl ArgoCdKind for ApplicationSet {
    const CHANGES: Option<&'static ChangeSource> = Some(&changes::SOURCE);
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for ApplicationSet {
    type Id = AppName;
    type Wanted = Wanted;
    type Live = Seen;

    const DEFINITION: &'static Definition = &Definition {
        types: types!("applicationsets", "ApplicationSet", "applicationsets"),
        description: "An Argo CD application set. Its whole spec is as declared here, but for the paths in ignoreChanges.",
        for_provider: || for_provider::<Parameters>(SPEC),
        at_provider: || Ok(with(Shape::named("v1alpha1.ApplicationSetStatus").schema()?, census::schema())),
        references: || targets::of_applications(SPEC),
        columns: &[
            Column::EXTERNAL_NAME,
            Column::text("PROJECT", ".spec.forProvider.template.spec.project"),
            Column::text("UP-TO-DATE", ".status.atProvider.conditions[?(@.type=='ResourcesUpToDate')].status"),
            Column::text("APPS-READY", ".status.atProvider.applications.summary"),
            Column::text("HEALTH", ".status.atProvider.health.status").wide(),
            Column { r#type: "integer", ..Column::text("APPLICATIONS", ".status.atProvider.resourcesCount") }.wide(),
        ],
        volatile: &["lastTransitionTime"],
        late_initialized: &[],
        moves: false,
    };

    const FOLLOWS: &'static [Types] = targets::MOVING;

    fn rules() -> Vec<Rule> {
        mistakes::rules()
    }

    fn review(manifest: &Part, _: &ResourceContext) -> Result<Vec<String>> {
        Ok(mistakes::review(manifest))
    }

    async fn identify(cx: &Context<'_>) -> Result<AppName> {
        app_name(cx, "appsetNamespace", &cx.parameters::<Parameters>()?.appset_namespace)
    }

    fn canonical(connection: &Connection, name: &AppName) -> String {
        name.qualified(&connection.session.server)
    }

    async fn want(cx: &Context<'_>, name: &AppName) -> Result<(Wanted, Intent)> {
        let Parameters { ignore_changes, readiness, .. } = cx.parameters()?;
        let declaration = declare(cx, OBJECT, SPEC, name)?;
        let mut declared = declaration.parts();
        // Argo CD merges a set's labels and annotations, so a key cannot be cleared and need not be remembered.
        declared.retain(|part| part.starts_with("/metadata/finalizers/"));
        let wanted =
            Wanted { name: name.clone(), declaration, ignored: Ignored::parse(SPEC, &ignore_changes)?, readiness };
        Ok((wanted, Intent { declared, ..Intent::default() }))
    }

    async fn observe(cx: &Context<'_>, name: &AppName) -> Result<Observation<Self::Live>> {
        let set = match observation(cx.connection.session.find_application_set(name).await?)? {
            Observation::Present(set) => set,
            Observation::Absent => return Ok(Observation::Absent),
            Observation::Denied(denial) => return Ok(Observation::Denied(denial)),
            Observation::Unconfirmed(doubt) => return Ok(Observation::Unconfirmed(doubt)),
        };
        if cx.parameters::<Parameters>()?.readiness != Readiness::Healthy || cx.is_deleting() || cx.is_planning() {
            census::follow(cx, &[]);
            return Ok(Observation::Present(Seen { set, census: None }));
        }
        Ok(Observation::Present(Seen { census: Some(Box::pin(Census::take(cx, &set.object)).await), set }))
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, Seen { set: live, census }: &Seen) -> Result<Assessment> {
        let (message, at_provider) = split_status(OBJECT, &live.object)?;
        let mut conditions = live.object.view.status.iter().flat_map(|status| &status.conditions);
        let error = conditions.find(|condition| condition.r#type() == "ErrorOccurred" && condition.status() == "True");
        let error = error.filter(|_| wanted.readiness != Readiness::Exists);
        let mut found = Assessment {
            drift: edit(cx, wanted, message)?.drift,
            hands_off: live.terminating(),
            not_ready: live.terminating().or(error.map(|error| format!("{}: {}", error.reason(), error.message()))),
            at_provider,
            external_name: wanted.name.name.clone(),
            state: PrivateState::default().with(GENERATED_FROM, census.as_ref().and_then(|it| it.generated_from)),
            digest: live.object.view.digest(),
            ..Assessment::default()
        };
        if wanted.readiness == Readiness::Healthy {
            let obstacle = census.as_ref().map_or(Some(NOT_GENERATED.to_owned()), Census::obstacle);
            found.not_ready = found.not_ready.or(obstacle);
            census.iter().filter_map(Census::counts).for_each(|it| put(&mut found.at_provider, "/applications", it));
            found.recheck = match census {
                None => Some(RECHECK.0),
                Some(census) => census
                    .awaits_controller()
                    .then(|| (cx.unready_for().unwrap_or_default() / 2).clamp(RECHECK.0, RECHECK.1)),
            };
        }
        Ok(found)
    }

    fn marks(live: &Self::Live) -> Option<Marks> {
        let set = &live.set.object.view;
        let app = set.spec.as_ref().and_then(|spec| spec.template.as_ref()?.spec.as_ref());
        let place = Some(in_project(app.map_or("", |app| app.project())));
        Some(Marks { uid: set.metadata.as_ref()?.uid().to_owned(), place })
    }

    fn place(resource: &ResourceContext) -> Result<Option<String>> {
        let manifest: Value = resource.parameters()?;
        Ok(Some(in_project(manifest.pointer("/template/spec/project").and_then(Value::as_str).unwrap_or_default())))
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Self::Live> {
        let set = OBJECT.from_json(&wanted.declaration.fresh())?;
        Ok(Seen::written(cx.connection.session.put_application_set(&wanted.name, &set, false).await?))
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, Seen { set: live, .. }: Seen) -> Result<Self::Live> {
        let mut edit = edit(cx, wanted, split_status(OBJECT, &live.object)?.0)?;
        take(&mut edit.target, "/metadata/resourceVersion");
        Ok(Seen::written(
            cx.connection.session.put_application_set(&wanted.name, &edit.message(&edit.target)?, true).await?,
        ))
    }

    async fn delete(cx: &Context<'_>, Seen { set: live, .. }: Seen) -> Result<Deletion> {
        if live.standing == Standing::Terminating {
            return Ok(Deletion::Waiting("waiting for Argo CD to delete the set's Applications".to_owned()));
        }
        cx.connection.session.delete_application_set(&AppName::of(live.object.view.metadata.as_ref())).await?;
        Ok(Deletion::Started)
    }

    fn forecast(cx: &Context<'_>, wanted: &Wanted, seen: Option<&Seen>) -> Result<Forecast> {
        let sides = seen.map(|seen| edit(cx, wanted, split_status(OBJECT, &seen.set.object)?.0)?.sides());
        Ok(Forecast { sides: sides.transpose()?, ..Forecast::default() })
    }

    async fn workloads(cx: &Context<'_>, seen: &Seen) -> Result<Vec<String>> {
        let (set, mut all) = (&seen.set.object.view, Vec::new());
        if !set.metadata.iter().flat_map(|metadata| &metadata.finalizers).any(|name| name == "orphan") {
            census::each_member(cx, set, |app| {
                all.extend(workloads::with_application(&app, &cx.connection.session.server))
            })
            .await?;
        }
        Ok(all)
    }
}

fn edit(cx: &Context, wanted: &Wanted, live: DynamicMessage) -> Result<Edit> {
    wanted.declaration.edit(live, &cx.record.declared, |target, live| wanted.ignored.keep(target, live))
}
