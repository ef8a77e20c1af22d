//! Repository and WriteRepository: a Git, Helm or OCI source with its credentials, for all projects or for one.

mod changes;
mod import;
mod mistakes;
mod moves;
mod retest;

use std::fmt;

use argocd_client::{
    Presence,
    mirror::Shape,
    repositories::{self, Access, Repositories},
    verdict::Verdict,
    wire::v1alpha1 as wire,
};
use crossplane_runtime::{
    api::{
        Definition, Failure, Result,
        crd::{Column, schema_of, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Forecast, Intent, Kind, Observation, ResourceContext},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shared::{
    ArgoCdKind, Context,
    declaration::{Declaration, Edit, check_supported, copy, put, take},
    expiry,
    hidden::{self, Hidden},
    import::Importer,
    repository_access, repository_mistakes, schema, targets,
    translate::{Live, connection_failure, observation, read_back},
    types,
};
use crate::connection::{ChangeSource, Connection, Connections, Hashed};

const OBJECT: Shape = Shape::named("v1alpha1.Repository");
const URL: Column = Column::text("URL", ".spec.forProvider.repo");
const PROJECT: Column = Column::text("PROJECT", ".spec.forProvider.project");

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

/// The oldest release that is known to hold a Repository and a WriteRepository of one URL and project.
const TWINS_SINCE: (u32, u32) = (3, 5);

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

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Parameters {
    /// What Ready means. Exists: it is there. Connected, the default: its connection has not failed, and its
    /// credentials have not expired.
    readiness: Readiness,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
enum Readiness {
    Exists,
    #[default]
    Connected,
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

const READABLE: Definition = Definition {
    types: targets::REPOSITORY,
    description: "A repository that Argo CD may read. A field that the manifest has never declared is left as it is.",
    for_provider: || {
        let inherited = json!({"type": "boolean", "description": "Ignored: Argo CD works this out itself."});
        Ok(with(with(fields()?, schema_of::<Parameters>()), json!({"properties": {"inheritedCreds": inherited}})))
    },
    at_provider: || Ok(with(schema::only(OBJECT, &["connectionState"])?, repository_access::status())),
    references: || Ok(vec![targets::project(Vec::new())]),
    columns: &[
        Column::text("CONNECTION", ".status.atProvider.connectionState.status"),
        URL,
        PROJECT,
        Column::text("TYPE", ".spec.forProvider.type").wide(),
        Column::text("MESSAGE", ".status.atProvider.connectionState.message").wide(),
    ],
    volatile: &["attemptedAt"],
    late_initialized: &[],
    moves: true,
};

/// It has no connection state: what Argo CD reports as such is that of reading from the same URL.
const WRITABLE: Definition = Definition {
    types: types!("repositories", "WriteRepository", "writerepositories"),
    description: "A repository that Argo CD's source hydrator may push to, with the credentials for that.",
    for_provider: fields,
    at_provider: || Ok(repository_access::status()),
    columns: &[URL, PROJECT],
    ..READABLE
};

fn fields() -> Result<Value> {
    let fields = [&["repo", "project"][..], &SHOWN, &FILLED, &INHERITED, &UNSHOWN].concat();
    Ok(with(with(schema::only(OBJECT, &fields)?, repository_access::parameters()), json!({"required": ["repo"]})))
}

pub type Repository = Entry<false>;
pub type WriteRepository = Entry<true>;

pub struct Entry<const WRITE: bool>;

impl<const WRITE: bool> Entry<WRITE> {
    fn entries<'a>(cx: &Context<'a>) -> Repositories<'a> {
        cx.connection.session.repositories(if WRITE { Access::Write } else { Access::Read })
    }
}

impl<const WRITE: bool> ArgoCdKind for Entry<WRITE> {
    const CHANGES: Option<&'static ChangeSource> = if WRITE { None } else { Some(&changes::SOURCE) };
    const IMPORT: Option<&'static Importer> = Some(if WRITE { &import::WRITTEN } else { &import::READ });
}

impl<const WRITE: bool> Kind<Connections> for Entry<WRITE> {
    type Id = Id;
    type Wanted = Wanted;
    type Live = Live<wire::Repository>;

    const DEFINITION: &'static Definition = if WRITE { &WRITABLE } else { &READABLE };

    fn rules() -> Vec<Rule> {
        mistakes::rules()
    }

    fn review(manifest: &Part, _: &ResourceContext) -> Result<Vec<String>> {
        Ok(repository_mistakes::review(manifest, "repo"))
    }

    async fn identify(cx: &Context<'_>) -> Result<Id> {
        let Id { repo, project } = cx.parameters()?;
        Ok(Id {
            repo: repository_access::url("repo", "the repository's URL", &repo)?,
            project: project.trim().to_owned(),
        })
    }

    fn canonical(_: &Connection, id: &Id) -> String {
        repositories::canonical(&id.repo, &id.project)
    }

    async fn want(cx: &Context<'_>, id: &Id) -> Result<(Wanted, Intent)> {
        let (manifest, Parameters { readiness }): (Value, _) = (cx.parameters()?, cx.parameters()?);
        let mut declaration = Declaration::new(OBJECT, json!(id));
        declaration
            .set_fields("", Some(&manifest), |field| [&SHOWN[..], &FILLED, &INHERITED].concat().contains(&field));
        let mut hidden = Hidden::new(&cx.parameters()?);
        for field in UNSHOWN {
            hidden.setting(&format!("/{field}"), manifest.get(field));
        }
        // So that the `insecure` they imply is cleared along with them.
        if implies_insecure(&manifest) && manifest.get("insecure").is_none() {
            declaration.set("", "insecure", false.into());
        }
        let secret_versions = repository_access::read_credentials(cx, &manifest, &mut hidden).await?;
        let intent = hidden.intent(&declaration);
        let wanted = Wanted { id: id.clone(), declaration, hidden, readiness, secret_versions };
        check_supported(OBJECT, &wanted.fresh(), &cx.connection.session.server)?;
        Ok((wanted, intent))
    }

    async fn observe(cx: &Context<'_>, id: &Id) -> Result<Observation<Self::Live>> {
        let presence = Self::entries(cx).find(&id.repo, &id.project, false).await;
        let presence = presence.map_err(|error| if WRITE { without_hydrator(cx, error) } else { error.into() })?;
        observation(if WRITE { presence } else { retest::if_due(cx, presence).await? })
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let (entry, edit) = (&live.object.view, edit(cx, wanted, live)?);
        let mut at_provider = wanted.secret_versions.clone();
        if !WRITE {
            copy(&edit.target, &mut at_provider, "/connectionState");
        }
        let found = Assessment {
            drift: edit.drift,
            renewal: wanted.hidden.renewal(cx).or_else(|| withdrawn(cx, wanted, entry).map(str::to_owned)),
            not_ready: connection_failure(entry.connection_state.as_ref())
                .filter(|_| !WRITE && wanted.readiness == Readiness::Connected),
            at_provider,
            external_name: wanted.id.repo.clone(),
            outputs: vec![(targets::REPO, wanted.id.repo.clone())],
            recheck: retest::pause(cx, entry).filter(|_| !WRITE),
            digest: entry.digest().filter(|_| !WRITE),
            ..Assessment::default()
        };
        Ok(expiry::report(found, wanted.hidden.expiry(cx), wanted.readiness == Readiness::Connected))
    }

    fn hidden_loss(live: &Self::Live) -> Option<String> {
        (!live.object.view.inherited_creds()).then(hidden::loss)
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Self::Live> {
        let (entries, Id { repo, project }) = (Self::entries(cx), &wanted.id);
        let created = entries.create(repo, project, &OBJECT.from_json(&wanted.fresh())?).await;
        created.map_err(|error| beside_twin(cx, error))?;
        read_back(entries.find(repo, project, false).await)
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, live: Self::Live) -> Result<Self::Live> {
        let (entries, entry, edit) = (Self::entries(cx), &live.object.view, edit(cx, wanted, &live)?);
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
        entries.update(entry, &edit.message(&target)?).await?;
        read_back(match entries.find(&wanted.id.repo, &wanted.id.project, false).await {
            Ok(presence) if !WRITE => retest::after_update(cx, presence).await,
            found => found,
        })
    }

    async fn delete(cx: &Context<'_>, live: Self::Live) -> Result<Deletion> {
        let (entries, entry) = (Self::entries(cx), &live.object.view);
        if !WRITE
            && !cx.is_deleting()
            && let Some(obstacle) = moves::obstacle(cx, entry).await?
        {
            return Ok(Deletion::Waiting(obstacle));
        }
        // Had it gone, a project's entry would be deleted. A replica may still show it, even after our own delete.
        if entry.project().is_empty() {
            tokio::time::sleep(repository_access::REPLICA_LAG).await;
            let Presence::Present(..) = entries.find(entry.repo(), "", false).await? else {
                return Err(Failure::Restart("the entry went before it could be deleted"));
            };
        }
        entries.delete(entry).await?;
        Ok(Deletion::Done)
    }

    fn forecast(cx: &Context<'_>, wanted: &Wanted, live: Option<&Self::Live>) -> Result<Forecast> {
        let sides = live.map(|live| edit(cx, wanted, live)?.sides()).transpose()?;
        Ok(Forecast { sides, outputs: vec![(targets::REPO, wanted.id.repo.clone())], ..Forecast::default() })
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

/// Says what else can be in the way of an entry that was not found.
fn beside_twin(cx: &Context, error: argocd_client::Error) -> Failure {
    if error.verdict() != Verdict::ExistsAndDiffers || cx.connection.session.server.release() >= TWINS_SINCE {
        return error.into();
    }
    Failure::new(format!(
        "{error}; this Argo CD may be unable to hold both a Repository and a WriteRepository with one repo and \
         project, so if it has the other, write one of them with .git and one without"
    ))
}

/// Says what to do about a server that has no write repositories.
fn without_hydrator(cx: &Context, error: argocd_client::Error) -> Failure {
    if error.verdict() != Verdict::Unimplemented {
        return error.into();
    }
    Failure::new(format!(
        "WriteRepository needs Argo CD 2.14 with its source hydrator on, but the server is {} ({error}); set \
         hydrator.enabled in argocd-cmd-params-cm, or upgrade Argo CD",
        cx.connection.session.server.version
    ))
}
