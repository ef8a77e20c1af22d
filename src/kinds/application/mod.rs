//! Application: what to deploy, from where and to where.

pub(crate) mod changes;
mod import;
pub(super) mod mistakes;
mod readiness;
mod sync_options;
mod sync_request;

use argocd_client::{
    Object, Presence, Standing,
    applications::{AppName, Placed, project_or_default},
    mirror::{self, DynamicMessage, Shape},
    verdict::Verdict,
    wire::v1alpha1 as wire,
};
use crossplane_runtime::{
    api::{
        Definition, Failure, HealthField, Marks, PrivateState, Result, Types,
        crd::{Column, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Intent, Kind, Observation, ResourceContext},
};
use prost::Message;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::{changes::RawApplication, readiness::Readiness, sync_request::SyncRequest};
use super::shared::{
    ArgoCdKind, Context,
    declaration::{Declaration, Edit, copy, fingerprint, put},
    ignore::Ignored,
    import::Importer,
    targets,
    translate::{LAST_PROJECT, Live, likely_projects, observation},
    types,
    whole_spec::{app_name, declare, for_provider, in_project, split_status},
};
use crate::connection::{ChangeSource, Connection, Connections, Hashed};

pub use self::readiness::deletion_error;

pub const TYPES: Types = types!("applications", "Application", "applications");
const OBJECT: Shape = Shape::named("v1alpha1.Application");
const SPEC: Shape = Shape::named("v1alpha1.ApplicationSpec");
const STATUS: Shape = Shape::named("v1alpha1.ApplicationStatus");

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    /// The namespace of the Application, if not Argo CD's own. Changing it names another Application.
    app_namespace: String,
    #[schemars(skip)]
    project: Option<String>,
    /// Whether deleting the Application deletes its workloads. By default it does.
    delete_cascade: Option<bool>,
    /// How the workloads are deleted: foreground, the default, or background.
    delete_propagation_policy: Option<String>,
    /// Whether Argo CD renders the manifests before it accepts a new or changed spec. By default it does.
    validate: Option<bool>,
    /// Dotted paths, such as source.helm.parameters, that are sent on create and then left to another writer.
    ignore_changes: Vec<String>,
    /// What Ready means. Exists: it is there. Healthy, the default: Argo CD has compared the current spec and finds
    /// it healthy, with no error and no sync under way. Synced: it is also in sync.
    readiness: Readiness,
}

impl Parameters {
    fn propagation(&self) -> Result<Option<String>> {
        let Some(written) = &self.delete_propagation_policy else { return Ok(None) };
        let policy = written.trim().to_lowercase();
        match policy.as_str() {
            "" => Ok(None),
            "foreground" | "background" => Ok(Some(policy)),
            _ => Err(Failure::new(format!("deletePropagationPolicy is {written:?}; use foreground or background"))),
        }
    }
}

pub struct Wanted {
    name: AppName,
    parameters: Parameters,
    declaration: Declaration,
    ignored: Ignored,
    /// Whether the spec is one that has not been applied before.
    is_new: bool,
    sync_request: SyncRequest,
}

impl Wanted {
    fn place(&self) -> Placed<'_> {
        Placed { name: &self.name, project: project_or_default(self.parameters.project.as_deref().unwrap_or_default()) }
    }

    fn validates(&self) -> bool {
        self.parameters.validate != Some(false)
    }
}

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
            Ok(with(STATUS.bare_schema()?, json!({"properties": own})))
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
        let parameters: Parameters = cx.parameters()?;
        // Argo CD would object only when the Application is deleted.
        parameters.propagation()?;
        let declaration = declare(cx, OBJECT, SPEC, name)?;
        let spec = fingerprint(declaration.fresh().get("spec").unwrap_or(&Value::Null));
        let is_new = cx.record.fingerprint.as_ref() != Some(&spec);
        let intent = Intent { declared: declaration.parts(), fingerprint: Some(spec), replaces_hidden: false };
        let ignored = Ignored::parse(SPEC, &parameters.ignore_changes)?;
        let sync_request = SyncRequest::read(cx).await?;
        Ok((Wanted { name: name.clone(), parameters, declaration, ignored, is_new, sync_request }, intent))
    }

    async fn observe(cx: &Context<'_>, name: &AppName) -> Result<Observation<Self::Live>> {
        let parameters: Parameters = cx.parameters()?;
        let last = cx.state(LAST_PROJECT);
        let projects =
            likely_projects(cx, last.as_deref(), parameters.project.as_deref().map(project_or_default), "default");
        let session = &cx.connection.session;
        observation(match projects[..] {
            [project] if is_first_try(cx) => session.glance_for_application(&Placed { name, project }).await?,
            _ => session.find_application(name, &projects).await?,
        })
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let app = &live.object.view;
        let (message, at_provider) = split_status(OBJECT, &live.object)?;
        let generated = app.generator().map(|set| format!("ApplicationSet {set} generates this Application"));
        let mut found = Assessment {
            drift: edit(cx, wanted, message)?.drift,
            hands_off: live.terminating().or(generated),
            not_ready: live.terminating().or_else(|| readiness::obstacle(app, wanted.parameters.readiness)),
            at_provider,
            external_name: wanted.name.name.clone(),
            state: PrivateState::default().with(LAST_PROJECT, app.project().to_owned()),
            digest: RawApplication::decode(live.object.bytes.clone()).ok().and_then(|raw| raw.digest()),
            ..Assessment::default()
        };
        wanted.sync_request.assess(app, wanted.parameters.readiness, &mut found);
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
        let synced = session.sync_application(&Placed { name: &wanted.name, project: app.project() }, note).await;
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
}

/// A new resource's object gets only a glance. If that misses it, the create is refused and the next pass looks properly.
fn is_first_try(cx: &Context) -> bool {
    cx.record.declared.is_empty() && cx.state(LAST_PROJECT).is_none() && cx.may_create() && !cx.is_deleting()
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
