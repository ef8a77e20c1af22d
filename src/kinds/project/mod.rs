//! Project: which repositories and destinations a team's Applications may use, and the team's roles.

mod changes;
mod import;
mod interim;
mod mistakes;
mod sync_windows;

use std::collections::BTreeMap;

use argocd_client::{
    Standing,
    mirror::{self, Shape},
    verdict::Verdict,
    wire::v1alpha1::AppProject,
};
use crossplane_runtime::{
    api::{
        Definition, Failure, Marks, Reference, Result, Types,
        crd::Column,
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Forecast, Intent, Kind, Observation, ResourceContext},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::shared::{
    ArgoCdKind, Context,
    declaration::{Declaration, Edit, Metadata, check_supported, copy, put, take},
    import::Importer,
    schema, targets,
    translate::{Live, external_name, observation, some_of},
};
use crate::connection::{ChangeSource, Connection, Connections, Hashed};

const OBJECT: Shape = Shape::named("v1alpha1.AppProject");
const SPEC: Shape = Shape::named("v1alpha1.AppProjectSpec");

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    /// Labels of the Argo CD object. Keys that others add are left alone.
    project_labels: BTreeMap<String, String>,
    /// Annotations of the Argo CD object. Keys that others add are left alone.
    annotations: BTreeMap<String, String>,
    /// Finalizers of the Argo CD object. Those that others add are left alone.
    finalizers: Vec<String>,
}

pub struct Wanted {
    name: String,
    declaration: Declaration,
}

pub struct Project;

impl ArgoCdKind for Project {
    const CHANGES: Option<&'static ChangeSource> = Some(&changes::SOURCE);
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for Project {
    type Id = String;
    type Wanted = Wanted;
    type Live = Live<AppProject>;

    const DEFINITION: &'static Definition = &Definition {
        types: targets::PROJECT,
        description: "An Argo CD project. A field that the manifest has never declared is left as it is.",
        for_provider: || schema::mirrored::<Parameters>(SPEC),
        at_provider: || Ok(Shape::named("v1alpha1.AppProjectStatus").schema()?),
        references: || {
            let repos = Reference {
                many: true,
                ..Reference::new(Vec::new(), "sourceRepos", targets::REPOSITORY, targets::REPO)
            };
            Ok(targets::of_destinations(SPEC)?.into_iter().chain([repos]).collect())
        },
        columns: &[Column::EXTERNAL_NAME, Column::text("DESCRIPTION", ".spec.forProvider.description").wide()],
        volatile: &[],
        late_initialized: &[],
        moves: false,
    };

    const FOLLOWS: &'static [Types] = targets::MOVING;

    fn rules() -> Vec<Rule> {
        mistakes::rules()
    }

    fn review(manifest: &Part, _: &ResourceContext) -> Result<Vec<String>> {
        mistakes::review(manifest)
    }

    async fn identify(cx: &Context<'_>) -> Result<String> {
        external_name(cx)
    }

    fn canonical(_: &Connection, name: &String) -> String {
        name.clone()
    }

    async fn want(cx: &Context<'_>, name: &String) -> Result<(Wanted, Intent)> {
        let Parameters { project_labels: labels, annotations, finalizers } = cx.parameters()?;
        let mut declaration = Declaration::new(OBJECT, json!({"metadata": {"name": name}}));
        declaration.set_fields("/spec", Some(&cx.parameters()?), |field| SPEC.has_path(&[field]).unwrap_or_default());
        declaration.set_metadata(&Metadata { labels, annotations, finalizers });
        check_supported(OBJECT, &declaration.fresh(), &cx.connection.session.server)?;
        let intent = Intent { declared: declaration.parts(), ..Intent::default() };
        Ok((Wanted { name: name.clone(), declaration }, intent))
    }

    async fn observe(cx: &Context<'_>, name: &String) -> Result<Observation<Self::Live>> {
        observation(cx.connection.session.find_project(name).await?)
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let mut edit = edit(cx, wanted, live)?;
        Ok(Assessment {
            drift: edit
                .drift
                .iter()
                .map(|path| path.strip_prefix("labels").map_or(path.clone(), |key| format!("projectLabels{key}")))
                .collect(),
            hands_off: live.terminating(),
            not_ready: live.terminating(),
            at_provider: take(&mut edit.target, "/status").unwrap_or(json!({})),
            external_name: wanted.name.clone(),
            outputs: vec![(targets::NAME, wanted.name.clone())],
            digest: live.object.view.digest(),
            ..Assessment::default()
        })
    }

    fn marks(live: &Self::Live) -> Option<Marks> {
        Some(Marks { uid: live.object.view.metadata.as_ref()?.uid().to_owned(), place: None })
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Self::Live> {
        let mut project = wanted.declaration.fresh();
        carry_tokens(&mut project, &Value::Null);
        Ok(Live::written(cx.connection.session.create_project(&wanted.name, &OBJECT.from_json(&project)?).await?))
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, live: Self::Live) -> Result<Self::Live> {
        let (session, edit) = (&cx.connection.session, edit(cx, wanted, &live)?);
        let refusal = match session.update_project(&wanted.name, &edit.message(&edit.target)?).await {
            Err(error) if error.verdict() == Verdict::WouldStrandApplications => error,
            updated => return Ok(Live::written(updated?)),
        };
        let meanwhile = enter_interim(cx, wanted, &edit, &live).await?;
        Err(Failure::new(format!("{refusal}; {meanwhile}")))
    }

    async fn delete(cx: &Context<'_>, live: Self::Live) -> Result<Deletion> {
        let (session, metadata) = (&cx.connection.session, live.object.view.metadata.unwrap_or_default());
        match live.standing {
            Standing::BuiltIn => return Ok(Deletion::Kept),
            Standing::Terminating => {
                return Ok(Deletion::Waiting("waiting for Argo CD to finalize the project".to_owned()));
            }
            Standing::Ordinary => {}
        }
        // Argo CD itself counts only the Applications in its own namespace, and would strand the others.
        let mut apps = Vec::new();
        session
            .each_application(Some(metadata.name()), |app| apps.push(app.view.name().qualified(&session.server)))
            .await?;
        if !apps.is_empty() {
            return Ok(Deletion::Waiting(format!("waiting for the project's Applications to go: {}", some_of(&apps))));
        }
        match session.delete_project(metadata.name()).await {
            Ok(()) if metadata.finalizers.is_empty() => Ok(Deletion::Done),
            Ok(()) => Ok(Deletion::Started),
            Err(error) if error.verdict() == Verdict::InUse => {
                Ok(Deletion::Waiting(format!("waiting for the project's Applications to go: {}", error.message())))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn forecast(cx: &Context<'_>, wanted: &Wanted, live: Option<&Self::Live>) -> Result<Forecast> {
        let mut sides = live.map(|live| edit(cx, wanted, live)?.sides()).transpose()?;
        for side in sides.iter_mut().flatten() {
            take(side, "/labels").into_iter().for_each(|labels| put(side, "/projectLabels", labels));
        }
        Ok(Forecast { sides, outputs: vec![(targets::NAME, wanted.name.clone())], ..Forecast::default() })
    }
}

fn edit(cx: &Context, wanted: &Wanted, live: &Live<AppProject>) -> Result<Edit> {
    wanted.declaration.edit(OBJECT.decode(&live.object.bytes)?, &cx.record.declared, carry_tokens)
}

/// Gives each role the tokens that it has now. A manifest's list is ignored: sending it could revive a revoked one.
fn carry_tokens(target: &mut Value, live: &Value) {
    for role in target.pointer_mut("/spec/roles").and_then(Value::as_array_mut).into_iter().flatten() {
        let issued = items(live, "/spec/roles").iter().find(|issued| issued.get("name") == role.get("name"));
        copy(issued.unwrap_or(&Value::Null), role, "/jwtTokens");
    }
}

/// Gives the Project the spec under which its Applications can move, if there is a safe one, and says how it stands.
async fn enter_interim(cx: &Context<'_>, wanted: &Wanted, edit: &Edit, live: &Live<AppProject>) -> Result<String> {
    const UNCHANGED: &str = "the Project stays as it is until those Applications have moved";
    let current = OBJECT.decode(&live.object.bytes)?;
    // Both through the message, so that equal entries are equal as JSON.
    let [old, new] = [&current, &edit.message(&edit.target)?]
        .map(|project| take(&mut mirror::to_json(project), "/spec").unwrap_or_default());
    let interim = match interim::between(&old, &new) {
        Ok(interim) => interim,
        Err(fields) => {
            let fields = fields.join(" and ");
            return Ok(format!(
                "{UNCHANGED}, since no value of {fields} is safe under both its old and its new spec; change \
                 {fields} in a separate step"
            ));
        }
    };
    let mut project = edit.target.clone();
    put(&mut project, "/spec", interim.spec);
    let project = edit.message(&project)?;
    if !mirror::diff(&project, &current).is_empty() {
        match cx.connection.session.update_project(&wanted.name, &project).await {
            Err(error)
                if matches!(error.verdict(), Verdict::WouldStrandApplications | Verdict::Unknown)
                    && error.code().is_some() =>
            {
                return Ok(format!(
                    "{UNCHANGED}, since Argo CD also refuses a spec that joins the old and the new without allowing \
                     what both forbid ({}); first declare a spec that allows both their old and their new place",
                    error.message()
                ));
            }
            updated => drop(updated?),
        }
    }
    let allows = "the Project allows its old and new sources and destinations until those Applications have moved";
    Ok(match &interim.in_the_way[..] {
        [] => allows.to_owned(),
        kept => format!(
            "{allows}, but keeps {}, without which it might allow what both specs forbid; if that keeps them from \
             moving, first declare a spec that allows both their old and their new place",
            some_of(kept)
        ),
    })
}

fn items<'a>(object: &'a Value, list: &str) -> &'a [Value] {
    object.pointer(list).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
