//! Application: what to deploy, from where and to where.

pub(crate) mod changes;
mod dependencies;
mod deployed;
mod import;
mod manifest;
pub(super) mod mistakes;
pub(super) mod readiness;
mod redaction;
mod sync_choices;
mod sync_options;
mod sync_request;
mod values;

use std::borrow::Cow;

use argocd_client::{
    Object, Presence, Standing,
    applications::{AppName, Placed, project_or_default},
    mirror::{self, DynamicMessage, Shape},
    verdict::Verdict,
    wire::v1alpha1 as wire,
};
use bytes::Bytes;
use crossplane_runtime::{
    api::{
        Definition, Failure, HealthField, Marks, PrivateState, Result, Types,
        crd::{Column, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Forecast, Hold, Intent, Kind, Observation, ResourceContext},
};
use prost::Message;
use serde_json::{Value, json};

use self::{
    changes::RawApplication,
    manifest::{Parameters, Wanted},
};
use super::shared::{
    ArgoCdKind, Context,
    declaration::{Edit, copy, put},
    import::Importer,
    targets,
    translate::{LAST_PROJECT, Live, likely_projects, observation},
    types,
    whole_spec::{app_name, for_provider, in_project, split_status},
    workloads,
};
use crate::connection::{ChangeSource, Connection, Connections, Hashed};

pub use self::readiness::deletion_error;

pub const TYPES: Types = types!("applications", "Application", "applications");
const OBJECT: Shape = Shape::named("v1alpha1.Application");
pub(super) const SPEC: Shape = Shape::named("v1alpha1.ApplicationSpec");
const STATUS: Shape = Shape::named("v1alpha1.ApplicationStatus");

pub struct Application;

impl ArgoCdKind for Application {
    const CHANGES: Option<&'static ChangeSource> = Some(&changes::SOURCE);
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for Application {
    type Id = AppName;
    type Wanted = Wanted;
    type Live = Live<wire::Application>;

    const DEFINITION: &'static Definition = &Definition {
        types: TYPES,
        description: "An Argo CD application. Its whole spec is as declared here, but for the paths in ignoreChanges.",
        for_provider: || for_provider::<Parameters>(SPEC),
        at_provider: || {
            // The Go provider's schema has its reference fields here too.
            let open = json!({"properties": {"destination": {"x-kubernetes-preserve-unknown-fields": true}}});
            let own = json!({"sync": {"properties": {"comparedTo": open}}, "syncRequest": sync_request::schema()});
            Ok(with(with(STATUS.bare_schema()?, deployed::schema()), json!({"properties": own})))
        },
        references: || targets::of_applications(SPEC),
        columns: &[
            Column::text("HEALTH", ".status.atProvider.health.status"),
            Column::text("SYNC-STATUS", ".status.atProvider.sync.status"),
            Column::text("PROJECT", ".spec.forProvider.project"),
            Column::text("SERVER", ".spec.forProvider.destination.server"),
            Column::EXTERNAL_NAME.wide(),
            Column::text("CLUSTER", ".spec.forProvider.destination.name").wide(),
            Column::text("TARGET-NAMESPACE", ".spec.forProvider.destination.namespace").wide(),
            Column::text("REVISION", ".status.atProvider.sync.revision").wide(),
            Column::text("REQUESTED-SYNC", ".status.atProvider.syncRequest.phase").wide(),
            Column::text("DEPLOYED", ".status.atProvider.deployed.targetRevision").wide(),
        ],
        volatile: &["reconciledAt", "observedAt", "lastTransitionTime", "retryCount"],
        late_initialized: &[],
        moves: false,
    };

    const HEALTH: Option<&'static HealthField> = Some(&readiness::HEALTH);
    const FOLLOWS: &'static [Types] = targets::MOVING;

    fn rules() -> Vec<Rule> {
        mistakes::rules()
    }

    fn review(manifest: &Part, _: &ResourceContext) -> Result<Vec<String>> {
        Ok(mistakes::review(manifest))
    }

    async fn identify(cx: &Context<'_>) -> Result<AppName> {
        app_name(cx, "appNamespace", &cx.parameters::<Parameters>()?.app_namespace)
    }

    fn canonical(connection: &Connection, name: &AppName) -> String {
        name.qualified(&connection.session.server)
    }

    async fn want(cx: &Context<'_>, name: &AppName) -> Result<(Wanted, Intent)> {
        Box::pin(Wanted::read(cx, name)).await
    }

    async fn observe(cx: &Context<'_>, name: &AppName) -> Result<Observation<Self::Live>> {
        // A List lacks the health of resources, which tells what a deletion would take along.
        if cx.is_planning()
            && !cx.is_deleting()
            && let Some(presence) = cx.connection.find_listed_application(name).await?
        {
            return observation(presence);
        }
        let (session, parameters) = (&cx.connection.session, cx.parameters::<Parameters>()?);
        // Without a cascade, the delete that was just made has removed it, unless it has another's finalizer.
        let last = cx.state(LAST_PROJECT);
        if let Some(project) = cx.deleted_in.as_deref().or(last.as_deref())
            && cx.has_just_deleted()
            && !cx.is_planning()
            && parameters.delete_cascade == Some(false)
            && session.has_left_cache(&Placed { name, project }).await?
        {
            return observation(Presence::Unlisted);
        }
        let projects =
            likely_projects(cx, last.as_deref(), parameters.project.as_deref().map(project_or_default), "default");
        observation(match projects[..] {
            [project] if is_first_try(cx) => session.glance_for_application(&Placed { name, project }).await?,
            _ => session.find_application(name, &projects).await?,
        })
    }

    fn decode(object: &[u8]) -> Option<Self::Live> {
        let object = Object::<wire::Application>::decode(Bytes::copy_from_slice(object)).ok()?;
        // The controller files a lost project under one of these, and only a Get tells that it is stranded.
        let mut conditions = object.view.status.iter().flat_map(|status| &status.conditions);
        let may_be_stranded = conditions
            .any(|it| ["InvalidSpecError", "UnknownError"].contains(&it.r#type()) && it.message().contains("project"));
        (!may_be_stranded).then(|| Live { standing: Standing::of(object.view.metadata.as_ref()), object })
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let (message, mut at_provider) = split_status(OBJECT, &live.object)?;
        let mut app = Cow::Borrowed(&live.object.view);
        if wanted.has_secret_values {
            redaction::hide_values(app.to_mut(), &mut at_provider, &wanted.declaration.fresh(), &cx.secrets);
        }
        let app = &*app;
        let drift = edit(cx, wanted, message)?.drift;
        // Under a spec that was applied before, a difference is drift, and its repair waits for nothing.
        let hold = wanted.hold.clone().filter(|_| wanted.is_new && !drift.is_empty() && cx.may_update());
        let generated = app.generator().map(|set| format!("ApplicationSet {set} generates this Application"));
        let mut found = Assessment {
            drift,
            hands_off: live.terminating().or(generated).or(hold.as_ref().map(|hold| hold.why.clone())),
            hold,
            not_ready: live.terminating().or_else(|| readiness::obstacle(app, wanted.parameters.readiness)),
            at_provider: deployed::added_to(at_provider, app),
            external_name: wanted.name.name.clone(),
            state: PrivateState::default().with(LAST_PROJECT, app.project().to_owned()),
            digest: RawApplication::decode(live.object.bytes.clone()).ok().and_then(|raw| raw.digest()),
            version: changes::version(app.metadata.as_ref()),
            ..Assessment::default()
        };
        wanted.sync_request.assess(app, wanted.parameters.readiness, &mut found);
        found.hold = found.hold.or_else(|| cx.mistake_in_dependencies());
        Ok(found)
    }

    fn whereabouts(live: &Self::Live) -> Option<String> {
        Some(live.object.view.project().to_owned())
    }

    fn marks(live: &Self::Live) -> Option<Marks> {
        let app = &live.object.view;
        Some(Marks { uid: app.metadata.as_ref()?.uid().to_owned(), place: Some(in_project(app.project())) })
    }

    fn place(resource: &ResourceContext) -> Result<Option<String>> {
        Ok(Some(in_project(&resource.parameters::<Parameters>()?.project.unwrap_or_default())))
    }

    fn hold_on_create(wanted: &Wanted) -> Option<Hold> {
        wanted.hold.clone().filter(|_| wanted.is_new)
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Self::Live> {
        let (app, place) = (for_creation(wanted.declaration.fresh())?, wanted.place());
        match cx.connection.session.create_application(&place, &app, wanted.validates()).await {
            Err(error) if error.verdict() == Verdict::ExistsAndDiffers && is_first_try(cx) => {
                Err(Failure::Restart("a glance missed the Application"))
            }
            created => Ok(Live::written(created?)),
        }
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, live: Self::Live) -> Result<Self::Live> {
        let has_drifted = !edit(cx, wanted, split_status(OBJECT, &live.object)?.0)?.drift.is_empty();
        let live = if has_drifted { repair(cx, wanted, live).await? } else { live };
        let (app, session) = (&live.object.view, &cx.connection.session);
        let Some(note) = wanted.sync_request.due(app, &Self::assess(cx, wanted, &live)?) else { return Ok(live) };
        let place = Placed { name: &wanted.name, project: app.project() };
        cx.stop_if_moved()?;
        let synced = session.sync_application_with(&place, note, &wanted.sync_request.choices).await;
        let refused =
            |error| Failure::from(error).reworded(|cause| format!("cannot start the requested sync: {cause}"));
        Ok(Live::written(synced.map_err(refused)?))
    }

    async fn delete(cx: &Context<'_>, live: Self::Live) -> Result<Deletion> {
        let (session, app, parameters) = (&cx.connection.session, &live.object.view, cx.parameters::<Parameters>()?);
        if app.generator().is_some() {
            return Ok(Deletion::Kept);
        }
        let place = Placed { name: &app.name(), project: app.project() };
        let cascade = parameters.delete_cascade != Some(false);
        let must_stop_cascade = !cascade && app.cascades();
        if live.standing != Standing::Terminating || must_stop_cascade {
            session.delete_application(&place, cascade, parameters.propagation()?.as_deref()).await?;
            return Ok(Deletion::Started);
        }
        // Argo CD deletes nothing while a sync runs, and one that is retried without limit never ends.
        let obstacle = if readiness::is_syncing(app) {
            session.terminate_operation(&place).await.err().map(|error| format!("cannot stop its sync: {error}"))
        } else {
            readiness::deletion_error(app).map(|condition| condition.message().to_owned())
        };
        let waiting = "waiting for Argo CD to delete the Application's workloads";
        Ok(Deletion::Waiting(obstacle.map_or(waiting.to_owned(), |obstacle| format!("{waiting}: {obstacle}"))))
    }

    fn forecast(cx: &Context<'_>, wanted: &Wanted, live: Option<&Self::Live>) -> Result<Forecast> {
        let request = &wanted.sync_request;
        Ok(Forecast {
            sides: live.map(|live| edit(cx, wanted, split_status(OBJECT, &live.object)?.0)?.sides()).transpose()?,
            unshown: if wanted.has_secret_values && live.is_some() { &["helm.valuesObject"] } else { &[] },
            operation: request.is_unsent().then(|| sync_choices::describe(&request.choices)),
            ..Forecast::default()
        })
    }

    async fn workloads(cx: &Context<'_>, live: &Self::Live) -> Result<Vec<String>> {
        let cascades = cx.parameters::<Parameters>()?.delete_cascade != Some(false);
        Ok(if cascades { workloads::of(&live.object.view, &cx.connection.session.server) } else { Vec::new() })
    }
}

/// A new resource's object gets only a glance. If that misses it, the create is refused and the next pass looks properly.
fn is_first_try(cx: &Context) -> bool {
    let is_new = cx.record.declared.is_empty() && cx.state(LAST_PROJECT).is_none();
    is_new && cx.may_create() && !cx.is_deleting() && !cx.is_planning()
}

async fn repair(cx: &Context<'_>, wanted: &Wanted, live: Live<wire::Application>) -> Result<Live<wire::Application>> {
    if wanted.is_new && wanted.validates() && cx.may_create() {
        validate(cx, wanted, &live.object).await?;
    }
    // Nothing guards this write against another, so it follows its read as closely as it can.
    let session = &cx.connection.session;
    let fresh = session.find_application(&wanted.name, &[live.object.view.project()]).await?;
    let Presence::Present(app, Standing::Ordinary) = fresh else {
        return Err(Failure::Restart("the Application went during its validation"));
    };
    let edit = edit(cx, wanted, split_status(OBJECT, &app)?.0)?;
    let now = Placed { name: &wanted.name, project: app.view.project() };
    cx.stop_if_moved()?;
    Ok(Live::written(session.update_application(&now, &edit.message(&edit.target)?).await?))
}

/// Has Argo CD render the new spec, by a create that cannot succeed: "it exists and differs" means that it is valid.
async fn validate(cx: &Context<'_>, wanted: &Wanted, live: &Object<wire::Application>) -> Result<()> {
    let mut probe = wanted.declaration.fresh();
    put(&mut probe, "/spec", edit(cx, wanted, split_status(OBJECT, live)?.0)?.target.get("spec").cloned().into());
    match cx.connection.session.create_application(&wanted.place(), &for_creation(probe)?, true).await {
        // An account that may only update cannot ask. Readiness will show what Argo CD makes of the spec.
        Ok(_) | Err(argocd_client::Error::Denied(_)) => Ok(()),
        Err(error) if error.verdict() == Verdict::ExistsAndDiffers => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// The Application with its source as Argo CD will store it. Argo CD drops a blank `helm`, `kustomize` or `directory`,
/// but validates first, and then takes each for a choice of tool.
fn for_creation(mut app: Value) -> Result<DynamicMessage> {
    let mut stored = OBJECT.from_json(&json!({}))?;
    mirror::merge(&OBJECT.from_json(&app)?, &mut stored);
    copy(&mirror::to_json(&stored), &mut app, "/spec/source");
    Ok(OBJECT.from_json(&app)?)
}

fn edit(cx: &Context, wanted: &Wanted, live: DynamicMessage) -> Result<Edit> {
    wanted.declaration.edit(live, &cx.record.declared, |target, live| wanted.ignored.keep(target, live))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blank_tool_is_not_sent_for_validation() {
        let source =
            json!({"path": "p", "helm": {"releaseName": "x"}, "kustomize": {}, "directory": {"recurse": false}});
        let sent = mirror::to_json(&for_creation(json!({"spec": {"project": "default", "source": source}})).unwrap());
        assert_eq!(sent["spec"], json!({"project": "default", "source": {"path": "p", "helm": {"releaseName": "x"}}}));
    }
}
