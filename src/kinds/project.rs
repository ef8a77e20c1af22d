//! Project: which repositories and destinations a team's Applications may use, and the team's roles.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Context,
    config::{Connection, Connections, Sighted},
    declaration::{Declaration, Edit, Metadata, check_supported, copy, put, take},
    mistakes, repository, schema,
    translate::{Live, external_name, observation, some_of},
    types,
};
use crate::{
    argocd::{Standing, verdict::Verdict, wire::v1alpha1::AppProject},
    crossplane::{
        Failure, Result,
        crd::Column,
        kind::{Assessment, Definition, Deletion, Intent, Kind, Observation, Types},
        managed::{Reference, Subject},
    },
    mirror::{self, Shape},
};

pub const TYPES: Types = types!("projects", "Project", "projects");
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

impl Kind<Connections> for Project {
    type Id = String;
    type Wanted = Wanted;
    type Live = Live<AppProject>;

    const DEFINITION: &'static Definition = &Definition {
        types: TYPES,
        description: "An Argo CD project. A field that the manifest has never declared is left as it is.",
        for_provider: || schema::mirrored::<Parameters>(SPEC),
        at_provider: || Ok(Shape::named("v1alpha1.AppProjectStatus").schema()?),
        references: || {
            let repos = Reference {
                at: Vec::new(),
                field: "sourceRepos",
                many: true,
                target: repository::TYPES,
                export: "repo",
            };
            Ok(schema::destination_references(SPEC)?.into_iter().chain([repos]).collect())
        },
        columns: &[Column::EXTERNAL_NAME, Column::text("DESCRIPTION", ".spec.forProvider.description").wide()],
        volatile: &[],
        late_initialized: &[],
        moves: false,
    };

    fn review(subject: &Subject) -> Result<Vec<String>> {
        mistakes::review(subject)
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
            exports: [("name".to_owned(), wanted.name.clone())].into(),
            digest: live.object.view.digest(),
            ..Assessment::default()
        })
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
        // The Applications cannot move until the Project allows their new place, nor it while they are in the old.
        let current = OBJECT.decode(&live.object.bytes)?;
        let interim = edit.message(&allowing_both(&edit.target, &mirror::to_json(&current)))?;
        if !mirror::diff(&interim, &current).is_empty() {
            session.update_project(&wanted.name, &interim).await?;
        }
        Err(Failure::new(format!(
            "{refusal}; the Project allows its old and new sources and destinations until those Applications have moved"
        )))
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

/// `target`, widened to allow whatever `current` does: the rules that allow of both, and those that deny in both.
fn allowing_both(target: &Value, current: &Value) -> Value {
    let denies = |rule: &Value| {
        let negated = |value: &Value| value.as_str().is_some_and(|text| text.starts_with('!'));
        negated(rule) || rule.as_object().is_some_and(|destination| destination.values().any(negated))
    };
    // Through the message, so that equal rules are equal as JSON.
    let mut widened = OBJECT.from_json(target).map_or_else(|_| target.clone(), |message| mirror::to_json(&message));
    for list in ["/spec/sourceRepos", "/spec/destinations"] {
        let (new, old) = (items(&widened, list), items(current, list));
        let kept = new.iter().filter(|rule| !denies(rule) || old.contains(rule));
        let both = kept.chain(old.iter().filter(|rule| !denies(rule) && !new.contains(rule))).cloned().collect();
        put(&mut widened, list, both);
    }
    widened
}

fn items<'a>(object: &'a Value, list: &str) -> &'a [Value] {
    object.pointer(list).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interim_project_allows_both_and_is_its_own_interim() {
        let old =
            json!({"spec": {"sourceRepos": ["a", "!x", "!y"], "destinations": [{"server": "s", "namespace": "a"}]}});
        let new = json!({"spec": {"sourceRepos": ["b", "!y", "!z"], "destinations": [{"server": "s", "namespace": "a", "name": ""}]}});
        let interim = allowing_both(&new, &old);
        assert_eq!(interim["spec"]["sourceRepos"], json!(["b", "!y", "a"]));
        assert_eq!(interim["spec"]["destinations"], old["spec"]["destinations"]);
        assert_eq!(allowing_both(&new, &interim), interim);
    }
}
