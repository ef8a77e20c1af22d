//! A Cluster's manifest, and the entry that it asks Argo CD for.

use std::collections::BTreeMap;

use crossplane_runtime::api::{
    Result,
    crd::{schema_of, with},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    OBJECT,
    config::{self, Config, PARTS, Purpose, SERVER_NAME},
    liveness::{self, Readiness},
    onboarding::Onboarding,
};
use crate::kinds::shared::{
    Context,
    declaration::{Declaration, check_supported},
    hidden::{self, Hidden},
    schema, targets,
};

const FIELDS: [&str; 8] =
    ["server", "name", "namespaces", "project", "shard", "clusterResources", "labels", "annotations"];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Parameters {
    #[schemars(skip)]
    name: String,
    #[schemars(skip)]
    pub project: Option<String>,
    #[schemars(skip)]
    namespaces: Option<Vec<String>>,
    #[schemars(skip)]
    labels: BTreeMap<String, String>,
    #[schemars(skip)]
    annotations: BTreeMap<String, String>,
    /// What Ready means. Exists: it is there. Connected, the default: its credentials have not expired, and Argo CD
    /// has not failed to connect. Reachable: it also answers the provider, which asks at each poll.
    pub readiness: Readiness,
    /// Whether deleting the Cluster first has ApplicationSets delete their Applications on it, with the workloads.
    pub drain: bool,
}

pub fn schema() -> Result<Value> {
    let own = with(schema_of::<Parameters>(), json!({"properties": {"config": config::schema()?}}));
    Ok(with(with(schema::only(OBJECT, &FIELDS)?, own), schema_of::<hidden::Parameters>()))
}

impl Parameters {
    /// As Argo CD stores them.
    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        let listed = self.namespaces.iter().flatten().flat_map(|listed| listed.split(','));
        listed.map(str::trim).filter(|namespace| !namespace.is_empty())
    }
}

pub struct Wanted {
    pub server: String,
    pub project: String,
    pub declaration: Declaration,
    pub hidden: Hidden,
    pub readiness: Readiness,
    pub kubeconfig_version: Option<String>,
    pub onboarding: Option<Onboarding>,
    /// Why the cluster does not answer the provider, if that was to be found out.
    pub unreachable: Option<String>,
}

impl Wanted {
    pub async fn read(cx: &Context<'_>, server: &str) -> Result<Self> {
        let (mut parameters, manifest): (Parameters, Value) = (cx.parameters()?, cx.parameters()?);
        let mut declaration = Declaration::new(OBJECT, json!({"server": server}));
        declaration.set_fields("", Some(&manifest), |field| ["project", "shard", "clusterResources"].contains(&field));
        // A name that is the cluster's last URL is Argo CD's default, late-initialised, and follows a move.
        if !parameters.name.is_empty() && Some(parameters.name.as_str()) != cx.output(targets::SERVER) {
            declaration.set("", "name", parameters.name.as_str().into());
        }
        if parameters.namespaces.is_some() {
            declaration.set("", "namespaces", parameters.namespaces().collect());
        }
        // Argo CD keeps these two for itself and never shows them.
        parameters.labels.remove("argocd.argoproj.io/secret-type");
        parameters.annotations.remove("managed-by");
        declaration.set_keys("/labels", &parameters.labels);
        declaration.set_keys("/annotations", &parameters.annotations);

        let (config, onboarding) = Onboarding::read(cx, server).await?;
        let unreachable = match &onboarding {
            _ if parameters.readiness != Readiness::Reachable || cx.is_planning() => None,
            Some(onboarding) => onboarding.unreachable(),
            None => liveness::probe(cx, server, &config.values).await,
        };
        let mut wanted = Self {
            server: server.to_owned(),
            project: parameters.project.unwrap_or_default(),
            declaration,
            hidden: Hidden::new(&cx.parameters()?),
            readiness: parameters.readiness,
            kubeconfig_version: config.kubeconfig_version.clone(),
            onboarding,
            unreachable,
        };
        wanted.declare(cx, &config);
        check_supported(OBJECT, &wanted.fresh(), &cx.connection.session.server)?;
        Ok(wanted)
    }

    pub fn fresh(&self) -> Value {
        let mut cluster = self.declaration.fresh();
        self.hidden.lay_over(&mut cluster);
        cluster
    }

    fn declare(&mut self, cx: &Context, config: &Config) {
        for (part, purpose, is_shown) in PARTS {
            let Some(value) = config.values.pointer(part) else { continue };
            let is_shown = is_shown && (part != SERVER_NAME || cx.connection.session.server.release() >= (3, 4));
            let pointer = format!("/config{part}");
            match (pointer.rsplit_once('/'), config.sources.get(part)) {
                (Some((parent, key)), _) if is_shown => self.declaration.set(parent, key, value.clone()),
                (_, Some(source)) => self.hidden.secret(&pointer, value.clone(), source),
                _ => self.hidden.setting(&pointer, Some(value)),
            }
            if purpose == Purpose::Credential && value != "" && *value != json!({}) {
                self.hidden.authenticates();
            }
        }
        if self.onboarding.is_some() {
            self.hidden.leave_login_to("serviceAccount");
        }
        self.hidden.conceal_basic_auth(cx, "/config");
    }
}
