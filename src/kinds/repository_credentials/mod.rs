//! RepositoryCredentials and WriteRepositoryCredentials: credentials for every repository under one URL.

mod import;

use std::fmt;

use argocd_client::{
    Object, Presence,
    mirror::Shape,
    repositories::{Access, is_parsable, normalize},
    templates::{Offer, Templates, WRITE_TEMPLATES_SINCE},
    verdict::Verdict,
    wire::v1alpha1::RepoCreds,
};
use crossplane_runtime::{
    api::{
        Definition, Failure, Result,
        crd::{Column, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Intent, Kind, Observation, ResourceContext},
};
use prost::Message;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shared::{
    ArgoCdKind, Context,
    declaration::{Declaration, Edit, check_supported, copy},
    expiry,
    hidden::{self, Hidden},
    import::Importer,
    repository_access, repository_mistakes, schema,
    translate::{Live, observation, read_back},
    types,
};
use crate::connection::{Connection, Connections};

const OBJECT: Shape = Shape::named("v1alpha1.RepoCreds");
const FOUND_BY_CREATE: Failure = Failure::Restart("the template is there already, and the next pass judges it");

/// The fields beside the URL that are no credentials. Of these, Argo CD tells only of the username.
const SETTINGS: [&str; 14] = [
    "username",
    "type",
    "proxy",
    "noProxy",
    "enableOCI",
    "insecureOCIForceHttp",
    "forceHttpBasicAuth",
    "githubAppID",
    "githubAppInstallationID",
    "githubAppEnterpriseBaseUrl",
    "useAzureWorkloadIdentity",
    "azureServicePrincipalClientId",
    "azureServicePrincipalTenantId",
    "azureActiveDirectoryEndpoint",
];

const READ: Definition = Definition {
    types: types!("repositories", "RepositoryCredentials", "repositorycredentials"),
    description: "Credentials for every repository that has none of its own and whose URL begins with this one.",
    for_provider: || {
        let fields = schema::only(OBJECT, &[&["url"][..], &SETTINGS].concat())?;
        Ok(with(with(fields, repository_access::parameters()), json!({"required": ["url"]})))
    },
    at_provider: || Ok(repository_access::status()),
    references: || Ok(Vec::new()),
    columns: &[Column::text("URL", ".spec.forProvider.url"), Column::text("USERNAME", ".spec.forProvider.username")],
    volatile: &[],
    late_initialized: &[],
    moves: true,
};

const WRITTEN: Definition = Definition {
    types: types!("repositories", "WriteRepositoryCredentials", "writerepositorycredentials"),
    description: "Credentials that the source hydrator pushes with, to every repository whose URL begins with this one.",
    ..READ
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Id {
    url: String,
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the credential template for {}", self.url)
    }
}

pub struct Wanted {
    url: String,
    declaration: Declaration,
    hidden: Hidden,
    secret_versions: Value,
}

impl Wanted {
    fn fresh(&self) -> Value {
        let mut template = self.declaration.fresh();
        self.hidden.lay_over(&mut template);
        template
    }

    fn edit(&self, cx: &Context, live: &Live<RepoCreds>) -> Result<Edit> {
        let live = OBJECT.decode(&live.object.bytes)?;
        self.declaration.edit(live, &cx.record.declared, |target, live| copy(live, target, "/url"))
    }
}

pub type RepositoryCredentials = Template<false>;
pub type WriteRepositoryCredentials = Template<true>;

pub struct Template<const WRITE: bool>;

impl<const WRITE: bool> Template<WRITE> {
    fn templates<'a>(cx: &Context<'a>) -> Templates<'a> {
        cx.connection.session.templates(if WRITE { Access::Write } else { Access::Read })
    }

    async fn probe(cx: &Context<'_>, url: &str) -> Result<Option<Live<RepoCreds>>> {
        let manifest: Value = cx.parameters()?;
        let username = manifest.get("username").and_then(Value::as_str).unwrap_or_default();
        Ok(Self::templates(cx).probe(url, username).await?.map(live))
    }

    /// A write template cannot be read, so looking for one takes a create.
    async fn observe_unlisted(cx: &Context<'_>, id: &Id) -> Result<Observation<Live<RepoCreds>>> {
        let doubt = |doubt| Ok(Observation::Unconfirmed(Failure::new(doubt)));
        if !cx.is_deleting() && !cx.may_create() {
            return match Self::templates(cx).find(&id.url).await? {
                Presence::Unlisted => doubt(
                    "Argo CD lists a write template only if it has a password and a read template has the same URL; \
                     to find any other, add Create to managementPolicies",
                ),
                presence => observation(presence),
            };
        }
        // What an interrupted probe leaves is only cleared away if the resource has recorded the URL by then.
        // But Argo CD accepts the create of a template that it has, which would pass another's off as ours.
        if !cx.is_deleting() && cx.record.declared.is_empty() && cx.record.id == json!(id) && !cx.forbids_adoption() {
            return doubt("Argo CD does not show write templates");
        }
        Ok(Self::probe(cx, &id.url).await?.map_or(Observation::Absent, Observation::Present))
    }

    /// Looks once more, straight before a call that would hit a broader template if this one had gone.
    async fn confirm(cx: &Context<'_>, url: &str) -> Result<()> {
        let is_there = if WRITE {
            Self::probe(cx, url).await?.is_some()
        } else {
            tokio::time::sleep(repository_access::REPLICA_LAG).await;
            matches!(Self::templates(cx).find(url).await?, Presence::Present(..))
        };
        is_there.then_some(()).ok_or(Failure::Restart("the template has gone since it was observed"))
    }

    async fn written(cx: &Context<'_>, wanted: &Wanted) -> Result<Live<RepoCreds>> {
        if WRITE {
            let sent = OBJECT.from_json(&wanted.declaration.fresh())?;
            return Ok(live(sent.transcode_to().map_err(Failure::new)?));
        }
        read_back(Self::templates(cx).find(&wanted.url).await)
    }
}

fn live(view: RepoCreds) -> Live<RepoCreds> {
    Live::written(Object { bytes: view.encode_to_vec().into(), view })
}

impl<const WRITE: bool> ArgoCdKind for Template<WRITE> {
    const IMPORT: Option<&'static Importer> = Some(if WRITE { &import::WRITTEN } else { &import::READ });
}

impl<const WRITE: bool> Kind<Connections> for Template<WRITE> {
    type Id = Id;
    type Wanted = Wanted;
    type Live = Live<RepoCreds>;

    const DEFINITION: &'static Definition = if WRITE { &WRITTEN } else { &READ };

    fn rules() -> Vec<Rule> {
        repository_mistakes::url_rules("url")
    }

    fn review(manifest: &Part, _: &ResourceContext) -> Result<Vec<String>> {
        let mut warnings = repository_mistakes::review(manifest, "url");
        if manifest.at("url").text().contains('*') {
            warnings
                .push("url has a *, but Argo CD takes it as a prefix and not as a pattern; end it before the *".into());
        }
        Ok(warnings)
    }

    async fn identify(cx: &Context<'_>) -> Result<Id> {
        let url = repository_access::url("url", "the start of the repositories' URLs", &cx.parameters::<Id>()?.url)?;
        if !is_parsable(&url) {
            return Err(Failure::new(
                "url is not one that Argo CD can parse, so it could never list or delete the template; write it as \
                 scheme://host:port/path, with a number for any port, or as user@host:path",
            ));
        }
        Ok(Id { url })
    }

    fn canonical(_: &Connection, Id { url }: &Id) -> String {
        // A probe cannot tell another spelling from a broader URL.
        if WRITE { url.clone() } else { normalize(url) }
    }

    async fn want(cx: &Context<'_>, id: &Id) -> Result<(Wanted, Intent)> {
        let (server, (major, minor)) = (&cx.connection.session.server, WRITE_TEMPLATES_SINCE);
        if !Self::templates(cx).are_supported() {
            return Err(Failure::new(format!(
                "WriteRepositoryCredentials needs Argo CD {major}.{minor}, but the server is {}, which would store \
                 them as credentials for reading; use a WriteRepository or upgrade Argo CD",
                server.version
            )));
        }
        let manifest: Value = cx.parameters()?;
        let mut declaration = Declaration::new(OBJECT, json!({}));
        declaration.set("", "url", id.url.as_str().into());
        declaration.set_fields("", Some(&manifest), |field| field == "username");
        let mut hidden = Hidden::new(&cx.parameters()?);
        for field in SETTINGS {
            hidden.setting(&format!("/{field}"), manifest.get(field));
        }
        let secret_versions = repository_access::read_credentials(cx, &manifest, &mut hidden).await?;
        let intent = hidden.intent(&declaration);
        let wanted = Wanted { url: id.url.clone(), declaration, hidden, secret_versions };
        check_supported(OBJECT, &wanted.fresh(), server)?;
        Ok((wanted, intent))
    }

    async fn observe(cx: &Context<'_>, id: &Id) -> Result<Observation<Self::Live>> {
        match Self::templates(cx) {
            templates if !templates.are_supported() => Ok(Observation::Absent),
            _ if WRITE => Self::observe_unlisted(cx, id).await,
            templates => observation(templates.find(&id.url).await?),
        }
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let found = Assessment {
            drift: wanted.edit(cx, live)?.drift,
            renewal: wanted.hidden.renewal(cx),
            hands_off: (WRITE && !cx.may_create())
                .then(|| "updating a write template also needs the policy Create".to_owned()),
            at_provider: wanted.secret_versions.clone(),
            external_name: wanted.url.clone(),
            ..Assessment::default()
        };
        Ok(expiry::report(found, wanted.hidden.expiry(cx), true))
    }

    fn hidden_loss(_: &Self::Live) -> Option<String> {
        Some(hidden::loss())
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Self::Live> {
        // As in an imported manifest whose template has gone.
        if !wanted.hidden.is_declared() {
            if WRITE && Self::probe(cx, &wanted.url).await?.is_some() {
                return Err(FOUND_BY_CREATE);
            }
            return Err(Failure::new(format!(
                "Argo CD lacks this template, and one without credentials would hide those of any broader one; {}",
                hidden::WAY_OUT
            )));
        }
        match Self::templates(cx).create(&wanted.url, &OBJECT.from_json(&wanted.fresh())?).await {
            Ok(Offer::Taken) => Self::written(cx, wanted).await,
            Ok(Offer::Occupied { .. }) if WRITE => Err(FOUND_BY_CREATE),
            Ok(Offer::Covered) => Err(Failure::new(
                "another write template covers this URL, and Argo CD adds none beneath it; delete that one first, \
                 or write url exactly as it has it",
            )),
            Err(error) if error.verdict() != Verdict::ExistsAndDiffers => Err(error.into()),
            _ => Err(Failure::new(
                "Argo CD has another entry under this URL: a Repository in no project, or a template that it does not \
                 list; delete that, or shorten url",
            )),
        }
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, live: Self::Live) -> Result<Self::Live> {
        let (url, edit) = (live.object.view.url(), wanted.edit(cx, &live)?);
        wanted.hidden.check_safe_to_send(cx, &edit.drift)?;
        let mut target = edit.target.clone();
        wanted.hidden.lay_over(&mut target);
        Self::confirm(cx, url).await?;
        Self::templates(cx).update(url, &edit.message(&target)?).await?;
        Self::written(cx, wanted).await
    }

    async fn delete(cx: &Context<'_>, live: Self::Live) -> Result<Deletion> {
        let url = live.object.view.url();
        Self::confirm(cx, url).await?;
        Self::templates(cx).delete(url).await?;
        Ok(Deletion::Done)
    }
}
