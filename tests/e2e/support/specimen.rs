//! A resource of any kind behind one interface, for tests that put every kind through the same faults.

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
pub use testbed::Kind;
use testbed::{
    eventually,
    keys::{gpg_key, gpg_key_id, host_entry, host_parameters},
    kubernetes::Object,
    wire::{
        kubernetes::ObjectMeta,
        project::ProjectCreateRequest,
        v1alpha1::{AppProject, AppProjectSpec, ApplicationDestination, ProjectRole},
    },
};

use super::{IN_CLUSTER, Scene};

/// What a resource declares. Its Argo CD object should be at `place`, and show `revision`.
#[derive(Clone, Debug)]
pub struct Specimen {
    pub kind: Kind,
    /// Also that of a token's role or account, and of its connection Secret.
    pub name: String,
    /// An Application's or a repository's project, a Cluster's server, a template's URL, a certificate's host, a GPG
    /// key's seed, or a token's id if it declares one.
    pub place: String,
    /// Kept in some field that can be edited. For a Token that is its lifetime, so that a new revision renews it.
    pub revision: u32,
}

/// What Argo CD holds of a specimen.
#[derive(Debug, PartialEq)]
pub struct Stored {
    /// Empty for the kinds that have none.
    pub uid: String,
    revision: String,
}

impl Specimen {
    /// A Token's role must be in the project `$name`, which [`Scene::open_project`] can make.
    pub fn new(kind: Kind, name: &str, place: &str) -> Self {
        Self { kind, name: name.to_owned(), place: place.to_owned(), revision: 1 }
    }

    pub async fn apply(&self, scene: &Scene) -> Result<Object> {
        let (place, revision) = (&self.place, self.revision());
        let app = json!({
            "project": place,
            "source": {"repoURL": scene.git.url(), "path": "app"},
            "destination": {"server": IN_CLUSTER, "namespace": scene.name},
        });
        let mut spec = json!({});
        spec["forProvider"] = match self.kind {
            Kind::Application => {
                let mut app = app;
                (app["info"], app["readiness"]) = (json!([{"name": "revision", "value": revision}]), json!("Exists"));
                app
            }
            Kind::ApplicationSet => json!({
                "generators": [{"list": {"elements": []}}],
                "template": {"metadata": {"name": revision}, "spec": app},
                "readiness": "Exists",
            }),
            Kind::Cluster => json!({"server": place, "name": self.name, "labels": {"revision": revision}, "config": {
                "bearerTokenSecretRef": scene.secret_ref("$name-cluster", "token"),
                "tlsClientConfig": {"caDataSecretRef": scene.secret_ref("$name-cluster", "ca.crt")},
            }}),
            Kind::Project => json!({"description": revision}),
            Kind::RepositoryCertificate => host_parameters(place, self.revision),
            Kind::GpgKey => json!({"keyData": gpg_key(place.parse()?, &revision)}),
            Kind::RepositoryCredentials | Kind::WriteRepositoryCredentials => {
                json!({"url": place, "username": revision, "passwordRef": scene.secret_ref("$name", "token")})
            }
            Kind::Repository | Kind::WriteRepository => json!({
                "repo": scene.git.url(), "project": place, "name": revision,
                "username": "robot", "passwordRef": scene.secret_ref("$name", "token"),
            }),
            Kind::Token | Kind::AccountToken => {
                spec["writeConnectionSecretToRef"] = json!({"name": self.name});
                if scene.scope == super::Scope::Cluster {
                    spec["writeConnectionSecretToRef"]["namespace"] = json!(scene.name);
                }
                let mut token = match self.kind {
                    Kind::Token => json!({"project": scene.name, "role": self.name, "expiresIn": revision}),
                    _ => json!({"account": self.name, "expiresIn": revision}),
                };
                if !place.is_empty() {
                    token["id"] = json!(place);
                }
                token
            }
        };
        scene.apply_json(json!({"kind": self.kind.name(), "metadata": {"name": self.name}, "spec": spec})).await
    }

    pub async fn resource(&self, scene: &Scene) -> Result<Object> {
        scene.object(&self.kind.name(), &self.name).await
    }

    /// The object at this specimen's place. Fails if there are two, or if it lacks its credentials.
    pub async fn stored(&self, scene: &Scene) -> Result<Option<Stored>> {
        let (argocd, name, place) = (&scene.argocd, &self.name, &self.place);
        let stored = |metadata: Option<ObjectMeta>, revision: Option<String>| Stored {
            uid: metadata.and_then(|it| it.uid).unwrap_or_default(),
            revision: revision.unwrap_or_default(),
        };
        Ok(match self.kind {
            Kind::Application => argocd.application(name).await?.and_then(|app| {
                let mut spec = app.spec.filter(|spec| spec.project() == place)?;
                Some(stored(app.metadata, spec.info.pop().and_then(|info| info.value)))
            }),
            Kind::ApplicationSet => (argocd.application_set(name).await?)
                .map(|set| stored(set.metadata, set.spec.and_then(|spec| spec.template?.metadata?.name))),
            Kind::Project => {
                argocd.project(name).await?.map(|it| stored(it.metadata, it.spec.and_then(|spec| spec.description)))
            }
            Kind::Cluster => {
                let Some(mut cluster) = argocd.cluster(place).await? else { return Ok(None) };
                let token = argocd.stored_cluster(place).await?.and_then(|it| it.config?.bearer_token);
                ensure!(token.as_ref() == Some(&scene.cluster.access().token), "{name} has another token");
                Some(stored(None, cluster.labels.remove("revision")))
            }
            Kind::RepositoryCertificate => {
                let declared = host_entry(place, self.revision);
                let data = argocd.stored_certificate(place, declared.cert_sub_type()).await?;
                data.map(|data| stored(None, (data.as_bytes() == declared.cert_data()).then(|| self.revision())))
            }
            Kind::GpgKey => {
                let seed = place.parse()?;
                let armour = argocd.stored_gpg_key(&gpg_key_id(seed)).await?;
                let is_declared = |armour: String| armour.trim() == gpg_key(seed, &self.revision()).trim();
                armour.map(|armour| stored(None, is_declared(armour).then(|| self.revision())))
            }
            Kind::RepositoryCredentials | Kind::WriteRepositoryCredentials => {
                let Some(template) = argocd.stored_template(self.kind.is_write(), place).await? else {
                    return Ok(None);
                };
                ensure!(template.password() == scene.token, "{name} has another password");
                Some(stored(None, template.username))
            }
            Kind::AccountToken => {
                // The simulator also lists the token that the testbed minted along with the account.
                let mut tokens = argocd.account_tokens(name).await?;
                tokens.retain(|token| token.expires_at - token.issued_at < 12 * 3600);
                ensure!(tokens.len() <= 1, "{name} has several tokens: {tokens:?}");
                let token = tokens.first().filter(|token| place.is_empty() || token.id == *place);
                token.map(|token| stored(None, Some(format!("{}h", (token.expires_at - token.issued_at) / 3600))))
            }
            Kind::Repository | Kind::WriteRepository => {
                let entry = match self.kind {
                    Kind::Repository => argocd.stored_repository(&scene.git.url(), place).await?,
                    _ => argocd.stored_write_repository(&scene.git.url(), place).await?,
                };
                let Some(entry) = entry else { return Ok(None) };
                ensure!(entry.password() == scene.token, "{name} has another password");
                Some(stored(None, entry.name))
            }
            Kind::Token => {
                let roles = argocd.project(&scene.name).await?.and_then(|it| it.spec).context("no project")?.roles;
                let tokens = roles.into_iter().find(|role| role.name() == name).context("no role")?.jwt_tokens;
                ensure!(tokens.len() <= 1, "{name} has several tokens: {tokens:?}");
                let token = tokens.first().filter(|token| place.is_empty() || token.id() == place);
                token.map(|token| stored(None, Some(format!("{}h", (token.exp() - token.iat()) / 3600))))
            }
        })
    }

    /// Waits until the resource is Ready and Argo CD holds what it declares. A Token's Secret must hold a working JWT.
    pub async fn arrived(&self, scene: &Scene) -> Result<Stored> {
        self.resource(scene).await?.ready().await?;
        eventually(&format!("Argo CD to hold {self:?}"), || async {
            let stored = self.stored(scene).await?.context("it is absent")?;
            ensure!(stored.revision == self.revision(), "it is {stored:?}");
            if self.kind.is_token() {
                let secret = scene.object("Secret", &self.name).await?.get().await?;
                let jwt = BASE64_STANDARD.decode(secret["data"]["token"].as_str().context("no JWT is published")?)?;
                ensure!(scene.argocd.accepts(str::from_utf8(&jwt)?).await?, "the published JWT is dead");
            }
            Ok(stored)
        })
        .await
    }

    /// Waits until the resource has gone, and fails if it went before its object.
    pub async fn departed(&self, scene: &Scene) -> Result<()> {
        self.resource(scene).await?.gone().await?;
        // A real Argo CD answers from caches, which lag. What a released resource leaves behind never goes.
        eventually(&format!("Argo CD to lack {self:?}"), || async {
            ensure!(self.stored(scene).await?.is_none(), "its resource was released all the same");
            Ok(())
        })
        .await?;
        self.unpublished(scene).await
    }

    /// Waits until a token's connection Secret has gone.
    pub async fn unpublished(&self, scene: &Scene) -> Result<()> {
        if self.kind.is_token() { scene.object("Secret", &self.name).await?.gone().await } else { Ok(()) }
    }

    fn revision(&self) -> String {
        format!("{}h", self.revision)
    }
}

impl Scene {
    /// A specimen of each kind that this Argo CD has, all called `$name-it`, and what they need. Apply one at a time.
    pub async fn one_of_each_kind(&self) -> Result<Vec<Specimen>> {
        let name = self.expand("$name-it");
        self.open_project("$name", &[&name]).await?;
        self.argocd.account(&name, &[]).await?;
        let place = |kind| match kind {
            Kind::Cluster => "$server",
            Kind::Token | Kind::AccountToken => "fixed",
            Kind::RepositoryCredentials | Kind::WriteRepositoryCredentials => "https://$name.test/team",
            Kind::RepositoryCertificate => "$name.test",
            Kind::GpgKey => "7",
            _ => "$name",
        };
        let is_served = |kind: &Kind| *kind != Kind::WriteRepositoryCredentials || self.argocd.at_least(3, 2);
        let kinds = Kind::ALL.into_iter().filter(is_served);
        Ok(kinds.map(|kind| Specimen::new(kind, &name, &self.expand(place(kind)))).collect())
    }

    /// Makes by hand a project that allows every source and destination.
    pub async fn open_project(&self, name: &str, roles: &[&str]) -> Result<()> {
        let any = || Some("*".to_owned());
        let spec = AppProjectSpec {
            source_repos: vec!["*".into()],
            destinations: vec![ApplicationDestination { server: any(), namespace: any(), name: None }],
            roles: roles
                .iter()
                .map(|role| ProjectRole { name: Some(self.expand(role)), ..Default::default() })
                .collect(),
            ..Default::default()
        };
        let metadata = ObjectMeta { name: Some(self.expand(name)), ..Default::default() };
        let project = Some(AppProject { metadata: Some(metadata), spec: Some(spec), status: None });
        self.argocd.admin().projects().create(ProjectCreateRequest { project, upsert: false }).await?;
        Ok(())
    }
}
