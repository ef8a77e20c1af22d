//! Repository: a Git, Helm or OCI source with its credentials, for all projects or for one.

use std::{fmt, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Context,
    config::{Connection, Connections, Sighted},
    declaration::{Declaration, Edit, check_supported, copy, put, take},
    hidden::{self, Form, Hidden, Readiness},
    schema,
    translate::{Live, connection_failure, observation, read_back},
    types,
};
use crate::{
    argocd::{Presence, repositories, wire::v1alpha1 as wire},
    crossplane::{
        Failure, Result, clock,
        crd::{Column, object, schema_of, with},
        kind::{Assessment, Definition, Deletion, Intent, Kind, Observation, Types},
        secrets::SecretKeyRef,
    },
    mirror::Shape,
};

pub const TYPES: Types = types!("repositories", "Repository", "repositories");
const OBJECT: Shape = Shape::named("v1alpha1.Repository");

/// Fields that replies show as they are stored.
const SHOWN: [&str; 4] = ["name", "enableLfs", "depth", "insecure"];
/// Fields that, in the reply for an entry without credentials, a matching credential template fills where empty.
const FILLED: [&str; 9] = [
    "type",
    "proxy",
    "noProxy",
    "githubAppID",
    "githubAppInstallationID",
    "githubAppEnterpriseBaseUrl",
    "azureServicePrincipalClientId",
    "azureServicePrincipalTenantId",
    "azureActiveDirectoryEndpoint",
];
/// Fields that, in such a reply, are the template's whatever is stored.
const INHERITED: [&str; 3] = ["enableOCI", "forceHttpBasicAuth", "useAzureWorkloadIdentity"];
/// Fields that replies never show.
const UNSHOWN: [&str; 4] =
    ["username", "insecureIgnoreHostKey", "insecureOCIForceHttp", "webhookManifestCacheWarmDisabled"];

/// A failed connection is tested again after half as long as it has been failing, within these bounds.
const RETEST: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(600));

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    /// The password or access token for HTTP.
    password_ref: Option<SecretKeyRef>,
    /// A bearer token for HTTP, as Bitbucket Data Center takes.
    bearer_token_ref: Option<SecretKeyRef>,
    /// The private key for SSH, in PEM.
    ssh_private_key_ref: Option<SecretKeyRef>,
    /// The TLS client certificate, in PEM.
    tls_client_cert_data_ref: Option<SecretKeyRef>,
    /// The key of the TLS client certificate, in PEM.
    tls_client_cert_key_ref: Option<SecretKeyRef>,
    /// The private key of the GitHub App, in PEM.
    github_app_private_key_ref: Option<SecretKeyRef>,
    /// The JSON key of a Google Cloud service account.
    gcp_service_account_key_ref: Option<SecretKeyRef>,
    /// The client secret of the Azure service principal.
    azure_service_principal_client_secret_ref: Option<SecretKeyRef>,
}

impl Credentials {
    /// Each field of Argo CD, its reference, and the form of its value.
    fn by_field(&self) -> [(&'static str, Option<&SecretKeyRef>, Form); 8] {
        [
            ("password", self.password_ref.as_ref(), Form::Text),
            ("bearerToken", self.bearer_token_ref.as_ref(), Form::Token),
            ("sshPrivateKey", self.ssh_private_key_ref.as_ref(), Form::Pem),
            ("tlsClientCertData", self.tls_client_cert_data_ref.as_ref(), Form::Pem),
            ("tlsClientCertKey", self.tls_client_cert_key_ref.as_ref(), Form::Pem),
            ("githubAppPrivateKey", self.github_app_private_key_ref.as_ref(), Form::Pem),
            ("gcpServiceAccountKey", self.gcp_service_account_key_ref.as_ref(), Form::Text),
            ("azureServicePrincipalClientSecret", self.azure_service_principal_client_secret_ref.as_ref(), Form::Text),
        ]
    }
}

/// The credentials whose Secret's version is shown in `atProvider`.
const VERSIONED: [&str; 5] =
    ["password", "sshPrivateKey", "tlsClientCertData", "tlsClientCertKey", "githubAppPrivateKey"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Id {
    repo: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    project: String,
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = if self.project.is_empty() { "" } else { " in project " };
        write!(f, "{}{scope}{}", self.repo, self.project)
    }
}

pub struct Wanted {
    id: Id,
    declaration: Declaration,
    hidden: Hidden,
    readiness: Readiness,
    secret_versions: Value,
}

impl Wanted {
    fn fresh(&self) -> Value {
        let mut entry = self.declaration.fresh();
        self.hidden.lay_over(&mut entry);
        entry
    }
}

pub struct Repository;

impl Kind<Connections> for Repository {
    type Id = Id;
    type Wanted = Wanted;
    type Live = Live<wire::Repository>;

    const DEFINITION: &'static Definition = &Definition {
        types: TYPES,
        description: "A repository that Argo CD may read. A field that the manifest has never declared is left as it is.",
        for_provider: || {
            let fields = [&["repo", "project"][..], &SHOWN, &FILLED, &INHERITED, &UNSHOWN].concat();
            let inherited = json!({"type": "boolean", "description": "Ignored: Argo CD works this out itself."});
            let own = with(schema_of::<Credentials>(), schema_of::<hidden::Parameters>());
            let own = with(own, json!({"required": ["repo"], "properties": {"inheritedCreds": inherited}}));
            Ok(with(schema::only(OBJECT, &fields)?, own))
        },
        at_provider: || {
            let versions = VERSIONED.into_iter().map(|field| (field, schema::secret_version())).collect();
            Ok(with(schema::only(OBJECT, &["connectionState"])?, object("", versions)))
        },
        references: || Ok(vec![schema::project_reference(Vec::new())]),
        columns: &[
            Column::text("CONNECTION", ".status.atProvider.connectionState.status"),
            Column::text("URL", ".spec.forProvider.repo"),
            Column::text("PROJECT", ".spec.forProvider.project"),
        ],
        volatile: &["attemptedAt"],
        late_initialized: &[],
        moves: true,
    };

    async fn identify(cx: &Context<'_>) -> Result<Id> {
        let Id { repo, project } = cx.parameters()?;
        match repo.trim() {
            "" => Err(Failure::new("repo is empty; set it to the repository's URL")),
            // Argo CD would store it, and then never find it again, not even to delete it.
            repo if repositories::has_stray_percent(repo) => {
                Err(Failure::new("repo has a % that two hex digits do not follow; write a percent sign as %25"))
            }
            repo => Ok(Id { repo: repo.to_owned(), project: project.trim().to_owned() }),
        }
    }

    fn canonical(_: &Connection, id: &Id) -> String {
        repositories::canonical(&id.repo, &id.project)
    }

    async fn want(cx: &Context<'_>, id: &Id) -> Result<(Wanted, Intent)> {
        let (manifest, parameters): (Value, hidden::Parameters) = (cx.parameters()?, cx.parameters()?);
        let mut declaration = Declaration::new(OBJECT, json!(id));
        declaration
            .set_fields("", Some(&manifest), |field| [&SHOWN[..], &FILLED, &INHERITED].concat().contains(&field));
        let mut hidden = Hidden::new(&parameters);
        for field in UNSHOWN {
            hidden.setting(&format!("/{field}"), manifest.get(field));
        }
        // So that the `insecure` they imply is cleared along with them.
        if implies_insecure(&manifest) && manifest.get("insecure").is_none() {
            declaration.set("", "insecure", false.into());
        }
        if manifest.get("useAzureWorkloadIdentity") == Some(&json!(true)) {
            hidden.authenticates();
        }
        let mut secret_versions = json!({});
        for (field, reference, form) in cx.parameters::<Credentials>()?.by_field() {
            let Some(secret) = cx.secrets.optional(&format!("{field}Ref"), reference).await? else { continue };
            hidden.secret(&format!("/{field}"), form.read(&secret)?.into(), &secret);
            hidden.authenticates();
            if VERSIONED.contains(&field) {
                put(&mut secret_versions, &format!("/{field}/secret/resourceVersion"), secret.resource_version.into());
            }
        }
        hidden.conceal_basic_auth(cx, "");
        let intent = hidden.intent(&declaration);
        let wanted = Wanted { id: id.clone(), declaration, hidden, readiness: parameters.readiness, secret_versions };
        check_supported(OBJECT, &wanted.fresh(), &cx.connection.session.server)?;
        Ok((wanted, intent))
    }

    async fn observe(cx: &Context<'_>, id: &Id) -> Result<Observation<Self::Live>> {
        let session = &cx.connection.session;
        observation(match session.find_repository(&id.repo, &id.project, false).await? {
            // Argo CD would go on reporting the failure for an hour.
            Presence::Present(entry, _) if !cx.is_deleting() && retest_in(cx, &entry.view) == Some(Duration::ZERO) => {
                session.find_repository(&id.repo, &id.project, true).await?
            }
            presence => presence,
        })
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let (entry, edit) = (&live.object.view, edit(cx, wanted, live)?);
        let mut at_provider = wanted.secret_versions.clone();
        copy(&edit.target, &mut at_provider, "/connectionState");
        Ok(Assessment {
            drift: edit.drift,
            renewal: wanted.hidden.renewal(cx).or_else(|| withdrawn(cx, wanted, entry).map(str::to_owned)),
            not_ready: connection_failure(entry.connection_state.as_ref())
                .filter(|_| wanted.readiness == Readiness::Connected),
            at_provider,
            external_name: wanted.id.repo.clone(),
            exports: [("repo".to_owned(), wanted.id.repo.clone())].into(),
            recheck: retest_in(cx, entry).map(|due| due.max(RETEST.0)),
            digest: entry.digest(),
            ..Assessment::default()
        })
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Self::Live> {
        let (session, Id { repo, project }) = (&cx.connection.session, &wanted.id);
        session.create_repository(repo, project, &OBJECT.from_json(&wanted.fresh())?).await?;
        read_back(session.find_repository(repo, project, false).await?)
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, live: Self::Live) -> Result<Self::Live> {
        let (session, entry, edit) = (&cx.connection.session, &live.object.view, edit(cx, wanted, &live)?);
        // An entry that inherits has no credentials to lose.
        if !entry.inherited_creds() {
            wanted.hidden.check_safe_to_send(cx, &edit.drift)?;
        }
        let (declared, mut target) = (wanted.fresh(), edit.target.clone());
        // Send back nothing that Argo CD only derived: it would then be stored.
        let is_ours = |field: &&&str| cx.record.owns_hidden || was_declared(cx, field);
        let derived = INHERITED.iter().chain(FILLED.iter().filter(is_ours));
        for field in derived.filter(|_| entry.inherited_creds()).chain(&UNSHOWN) {
            copy(&declared, &mut target, &format!("/{field}"));
        }
        // A shown `insecure` that stems from another flag would, once stored, switch off TLS verification for good.
        if declared.get("insecure").is_some() || may_inherit_insecure(entry) {
            copy(&declared, &mut target, "/insecure");
        }
        take(&mut target, "/inheritedCreds");
        wanted.hidden.lay_over(&mut target);
        put(&mut target, "/repo", repositories::escape(entry.repo()).into());
        session.update_repository(entry, &edit.message(&target)?).await?;
        read_back(session.find_repository(&wanted.id.repo, &wanted.id.project, true).await?)
    }

    async fn delete(cx: &Context<'_>, live: Self::Live) -> Result<Deletion> {
        cx.connection.session.delete_repository(&live.object.view).await?;
        Ok(Deletion::Done)
    }
}

fn edit(cx: &Context, wanted: &Wanted, live: &Live<wire::Repository>) -> Result<Edit> {
    let entry = &live.object.view;
    wanted.declaration.edit(OBJECT.decode(&live.object.bytes)?, &cx.record.declared, |target, live| {
        let is_empty = |target: &Value, field: &str| target.get(field).is_none_or(|value| value == "" || value == 0);
        if entry.inherited_creds() {
            let filled: Vec<_> = FILLED.into_iter().filter(|field| is_empty(target, field)).collect();
            INHERITED.iter().chain(&filled).for_each(|field| copy(live, target, &format!("/{field}")));
        }
        if is_empty(target, "type") {
            put(target, "/type", "git".into());
        }
        if entry.insecure() && (may_inherit_insecure(entry) || implies_insecure(&wanted.fresh())) {
            copy(live, target, "/insecure");
        }
    })
}

fn was_declared(cx: &Context, field: &str) -> bool {
    cx.record.declared.contains(&format!("/{field}"))
}

/// A field that has left the manifest, and is no drift only because a template's value could be showing in its place.
fn withdrawn(cx: &Context, wanted: &Wanted, entry: &wire::Repository) -> Option<&'static str> {
    let declared = wanted.declaration.fresh();
    FILLED.into_iter().find(|field| entry.inherited_creds() && was_declared(cx, field) && declared.get(field).is_none())
}

/// A template for a registry may allow plain HTTP, which replies show as `insecure`.
fn may_inherit_insecure(entry: &wire::Repository) -> bool {
    entry.inherited_creds() && entry.r#type() != "git"
}

/// Replies show `insecure` if any of three flags is set.
fn implies_insecure(entry: &Value) -> bool {
    ["insecureIgnoreHostKey", "insecureOCIForceHttp"].iter().any(|flag| entry.get(flag) == Some(&json!(true)))
}

/// How long until a failed connection is due for another test.
fn retest_in(cx: &Context, entry: &wire::Repository) -> Option<Duration> {
    let state = entry.connection_state.as_ref().filter(|state| connection_failure(Some(state)).is_some())?;
    cx.parameters::<hidden::Parameters>().ok().filter(|parameters| parameters.readiness == Readiness::Connected)?;
    let tested_ago = clock::now().as_second().saturating_sub(state.attempted_at.unwrap_or_default().seconds());
    let pause = (cx.unready_for().unwrap_or_default() / 2).clamp(RETEST.0, RETEST.1);
    Some(pause.saturating_sub(Duration::from_secs(tested_ago.try_into().unwrap_or_default())))
}
