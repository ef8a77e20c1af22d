//! ApplicationSet: a template, and the generators that make Applications from it.

mod changes;
mod import;
mod mistakes;

use argocd_client::{
    Standing,
    applications::AppName,
    mirror::{DynamicMessage, Shape},
    wire::v1alpha1 as wire,
};
use crossplane_runtime::{
    api::{
        Definition, Marks, Result, Types,
        crd::Column,
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Intent, Kind, Observation, ResourceContext},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::shared::{
    ArgoCdKind, Context,
    declaration::{Declaration, Edit, take},
    ignore::Ignored,
    import::Importer,
    targets,
    translate::{Live, observation},
    types,
    whole_spec::{app_name, declare, for_provider, in_project, split_status},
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
    /// What Ready means. Exists: it is there. Generated, the default: Argo CD reports no error for it.
    readiness: Readiness,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
enum Readiness {
    Exists,
    #[default]
    Generated,
}

pub struct Wanted {
    name: AppName,
    declaration: Declaration,
    ignored: Ignored,
    readiness: Readiness,
}

pub struct ApplicationSet;

impl ArgoCdKind for ApplicationSet {
    const CHANGES: Option<&'static ChangeSource> = Some(&changes::SOURCE);
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for ApplicationSet {
    type Id = AppName;
    type Wanted = Wanted;
    type Live = Live<wire::ApplicationSet>;

    const DEFINITION: &'static Definition = &Definition {
        types: types!("applicationsets", "ApplicationSet", "applicationsets"),
        description: "An Argo CD application set. Its whole spec is as declared here, but for the paths in ignoreChanges.",
        for_provider: || for_provider::<Parameters>(SPEC),
        at_provider: || Ok(Shape::named("v1alpha1.ApplicationSetStatus").schema()?),
        references: || targets::of_applications(SPEC),
        columns: &[
            Column::EXTERNAL_NAME,
            Column::text("PROJECT", ".spec.forProvider.template.spec.project"),
            Column::text("UP-TO-DATE", ".status.atProvider.conditions[?(@.type=='ResourcesUpToDate')].status"),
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
        observation(cx.connection.session.find_application_set(name).await?)
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let (message, at_provider) = split_status(OBJECT, &live.object)?;
        let mut conditions = live.object.view.status.iter().flat_map(|status| &status.conditions);
        let error = conditions.find(|condition| condition.r#type() == "ErrorOccurred" && condition.status() == "True");
        let error = error.filter(|_| wanted.readiness == Readiness::Generated);
        Ok(Assessment {
            drift: edit(cx, wanted, message)?.drift,
            hands_off: live.terminating(),
            not_ready: live.terminating().or(error.map(|error| format!("{}: {}", error.reason(), error.message()))),
            at_provider,
            external_name: wanted.name.name.clone(),
            digest: live.object.view.digest(),
            ..Assessment::default()
        })
    }

    fn marks(live: &Self::Live) -> Option<Marks> {
        let set = &live.object.view;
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
        Ok(Live::written(cx.connection.session.put_application_set(&wanted.name, &set, false).await?))
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, live: Self::Live) -> Result<Self::Live> {
        let mut edit = edit(cx, wanted, split_status(OBJECT, &live.object)?.0)?;
        take(&mut edit.target, "/metadata/resourceVersion");
        Ok(Live::written(
            cx.connection.session.put_application_set(&wanted.name, &edit.message(&edit.target)?, true).await?,
        ))
    }

    async fn delete(cx: &Context<'_>, live: Self::Live) -> Result<Deletion> {
        if live.standing == Standing::Terminating {
            return Ok(Deletion::Waiting("waiting for Argo CD to delete the set's Applications".to_owned()));
        }
        cx.connection.session.delete_application_set(&AppName::of(live.object.view.metadata.as_ref())).await?;
        Ok(Deletion::Started)
    }
}

fn edit(cx: &Context, wanted: &Wanted, live: DynamicMessage) -> Result<Edit> {
    wanted.declaration.edit(live, &cx.record.declared, |target, live| wanted.ignored.keep(target, live))
}
