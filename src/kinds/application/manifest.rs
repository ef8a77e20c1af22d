//! An Application's manifest, and all that it asks of Argo CD.

use argocd_client::applications::{AppName, Placed, project_or_default};
use crossplane_runtime::{
    api::{Failure, Result},
    managed::{Hold, Intent},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    OBJECT, SPEC,
    dependencies::{self, Dependency},
    readiness::Readiness,
    sync_choices::Choices,
    sync_request::SyncRequest,
    values::{self, ValuesFrom},
};
use crate::kinds::shared::{
    Context,
    declaration::{Declaration, fingerprint, take},
    ignore::Ignored,
    whole_spec::declare,
};

/// Declared before a Secret's values are first sent, and ever after, since Argo CD's history keeps them.
const HAD_SECRET_VALUES: &str = "/valuesFrom";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Parameters {
    /// The namespace of the Application, if not Argo CD's own. Changing it names another Application.
    pub app_namespace: String,
    #[schemars(skip)]
    pub project: Option<String>,
    /// Whether deleting the Application deletes its workloads. By default it does.
    pub delete_cascade: Option<bool>,
    /// How the workloads are deleted: foreground, the default, or background.
    delete_propagation_policy: Option<String>,
    /// Whether Argo CD renders the manifests before it accepts a new or changed spec. By default it does.
    validate: Option<bool>,
    /// Dotted paths, such as source.helm.parameters, that are sent on create and then left to another writer.
    ignore_changes: Vec<String>,
    /// What Ready means. Exists: it is there. Healthy, the default: Argo CD has compared the current spec and finds
    /// it healthy, with no error and no sync under way. Synced: it is also in sync.
    pub readiness: Readiness,
    /// Applications that must be Ready before this one is created, updated or synced on request, and that are deleted
    /// after it. It does not order Argo CD's automated syncs of new commits.
    #[schemars(length(max = 100))]
    pub depends_on: Vec<Dependency>,
    /// Helm values from Secrets and ConfigMaps. They merge in order, beneath helm.values or helm.valuesObject. Argo CD
    /// stores and shows the result in plain text.
    #[schemars(length(max = 100))]
    values_from: Vec<ValuesFrom>,
    /// How to make each sync that the annotation argocd.crossplane.io/sync-requested-at asks for. By itself it starts
    /// none.
    sync_request: Choices,
}

impl Parameters {
    pub fn propagation(&self) -> Result<Option<String>> {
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
    pub name: AppName,
    pub parameters: Parameters,
    pub declaration: Declaration,
    pub ignored: Ignored,
    /// Whether the spec is one that has not been applied before.
    pub is_new: bool,
    pub has_secret_values: bool,
    pub sync_request: SyncRequest,
    /// What a new spec or a requested sync must wait for.
    pub hold: Option<Hold>,
}

impl Wanted {
    pub async fn read(cx: &Context<'_>, name: &AppName) -> Result<(Self, Intent)> {
        let parameters: Parameters = cx.parameters()?;
        // Argo CD would object only when the Application is deleted.
        parameters.propagation()?;
        let mut declaration = declare(cx, OBJECT, SPEC, name)?;
        let mut app = declaration.fresh();
        let mut spec = take(&mut app, "/spec").unwrap_or_default();
        // A dependency holds back an edit of the labels too, which must then be told from their drift.
        let mut applied = if parameters.depends_on.is_empty() { spec.clone() } else { json!([spec, app]) };
        if !parameters.values_from.is_empty() {
            let versions = values::lay_under(&mut spec, &parameters.values_from, &cx.secrets).await?;
            applied = json!([applied, versions, cx.parameters::<Value>()?.get("valuesFrom")]);
            declaration.set("", "spec", spec);
        }
        let fingerprint = fingerprint(&applied);
        let is_new = cx.record.fingerprint.as_ref() != Some(&fingerprint);
        let has_secret_values =
            parameters.values_from.iter().any(ValuesFrom::is_secret) || cx.record.declared.contains(HAD_SECRET_VALUES);
        let mut declared = declaration.parts();
        declared.extend(has_secret_values.then(|| HAD_SECRET_VALUES.to_owned()));

        let ignored = Ignored::parse(SPEC, &parameters.ignore_changes)?;
        let sync_request = SyncRequest::read(cx, (&parameters.sync_request).into()).await?;
        let has_news = (is_new || sync_request.is_unsent()) && (cx.may_update() || cx.may_create());
        let hold = if has_news { dependencies::hold(cx, &parameters.depends_on, &fingerprint).await? } else { None };
        let sync_request = sync_request.held_by(hold.as_ref());
        let wanted = Self {
            name: name.clone(),
            parameters,
            declaration,
            ignored,
            is_new,
            has_secret_values,
            sync_request,
            hold,
        };
        Ok((wanted, Intent { declared, fingerprint: Some(fingerprint), replaces_hidden: false }))
    }

    pub fn place(&self) -> Placed<'_> {
        Placed { name: &self.name, project: project_or_default(self.parameters.project.as_deref().unwrap_or_default()) }
    }

    pub fn validates(&self) -> bool {
        self.parameters.validate != Some(false)
    }
}
