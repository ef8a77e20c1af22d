//! A resource of any kind, made from its fixture, for tests that put every kind through the same faults.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{
    Kind,
    argocd::Admin,
    becomes, eventually,
    fixtures::{Instance, Site, Stored},
    kubernetes::{Object, merged},
};

use super::Scene;

/// What a resource declares. Its Argo CD object should be at `place`, and show `revision`.
#[derive(Clone, Debug)]
pub struct Specimen {
    pub kind: Kind,
    /// Also that of a token's role or account, and of its connection Secret.
    pub name: String,
    /// Each kind's fixture says what this is.
    pub place: String,
    pub revision: u32,
}

impl Specimen {
    /// A Token's role must be in the project `$name`, which [`Scene::open_project`] can make.
    pub fn new(kind: Kind, name: &str, place: &str) -> Self {
        Self { kind, name: name.to_owned(), place: place.to_owned(), revision: 1 }
    }

    pub async fn apply(&self, scene: &Scene) -> Result<Object> {
        scene.apply_json(self.manifest(scene)).await
    }

    pub fn manifest(&self, scene: &Scene) -> Value {
        let mut spec = if self.kind.traits().is_token { scene.connection_secret(&self.name) } else { json!({}) };
        spec["forProvider"] = self.kind.parameters(&scene.instance(&self.name, &self.place, self.revision));
        json!({"kind": self.kind.name(), "metadata": {"name": self.name}, "spec": spec})
    }

    pub async fn resource(&self, scene: &Scene) -> Result<Object> {
        scene.object(self.kind.name(), &self.name).await
    }

    /// The UID and the revision of the object at this place. Fails if there are two, or if it lacks its credentials.
    pub async fn stored(&self, scene: &Scene) -> Result<Option<Stored>> {
        let instance = scene.instance(&self.name, &self.place, self.revision);
        let Some(Stored { uid, revision, credential, .. }) = self.kind.stored(&instance).await? else {
            return Ok(None);
        };
        let declared = if self.kind == Kind::Cluster { &scene.cluster.access().token } else { &scene.token };
        ensure!(!self.kind.traits().has_credential || credential == *declared, "{self:?} has another credential");
        Ok(Some(Stored { uid, revision, ..Stored::default() }))
    }

    /// Waits until the resource is Ready and Argo CD holds what it declares. A Token's Secret must hold a working JWT.
    pub async fn arrived(&self, scene: &Scene) -> Result<Stored> {
        self.resource(scene).await?.ready().await?;
        eventually(&format!("Argo CD to hold {self:?}"), || async {
            let stored = self.stored(scene).await?.context("it is absent")?;
            ensure!(stored.revision == self.revision, "it is {stored:?}");
            if self.kind.traits().is_token {
                let jwt = scene.secret_value(&self.name, "token").await?;
                ensure!(scene.argocd.accepts(&jwt).await?, "the published JWT is dead");
            }
            Ok(stored)
        })
        .await
    }

    /// Waits until the resource has gone, and fails if it went before its object.
    pub async fn departed(&self, scene: &Scene) -> Result<()> {
        self.resource(scene).await?.gone().await?;
        // A real Argo CD answers from caches, which lag. What a released resource leaves behind never goes.
        becomes(&format!("the object of the released {self:?}"), None, || self.stored(scene)).await?;
        self.unpublished(scene).await
    }

    /// Waits until a token's connection Secret has gone.
    pub async fn unpublished(&self, scene: &Scene) -> Result<()> {
        if self.kind.traits().is_token { scene.object("Secret", &self.name).await?.gone().await } else { Ok(()) }
    }
}

impl Scene {
    /// An object in this scene's Argo CD, for a fixture to work on.
    pub fn instance(&self, name: &str, place: &str, revision: u32) -> Instance {
        let site = Site {
            admin: Admin::clone(&self.argocd),
            name: self.name.clone(),
            repository: self.git.url(),
            password: self.secret_ref("$name", "token"),
            cluster_config: json!({
                "bearerTokenSecretRef": self.secret_ref("$name-cluster", "token"),
                "tlsClientConfig": {"caDataSecretRef": self.secret_ref("$name-cluster", "ca.crt")},
            }),
            token_minutes: (0, 60),
            is_offline: false,
        };
        Instance { site: site.into(), name: self.expand(name), place: self.expand(place), revision }
    }

    /// Makes the projects and the account that the fixtures expect of a specimen called `$name-it`.
    pub async fn prepare_site(&self) -> Result<()> {
        self.open_project("$name", &["$name-it"]).await?;
        self.open_project("$name-new", &[]).await?;
        self.argocd.account(&self.expand("$name-it"), &[]).await.map(drop)
    }

    /// A specimen of each kind that this Argo CD has, all called `$name-it`, and what they need. Apply one at a time.
    pub async fn one_of_each_kind(&self) -> Result<Vec<Specimen>> {
        self.prepare_site().await?;
        let specimen =
            |kind: Kind| Specimen::new(kind, &self.expand("$name-it"), &self.expand(kind.traits().places[0]));
        Ok(Kind::ALL.into_iter().filter(|kind| self.argocd.serves(*kind)).map(specimen).collect())
    }

    /// The `forProvider` of an Application of the folder `app` in the project `default`, after a merge patch.
    pub fn app_parameters(&self, patch: Value) -> Value {
        let parameters = Kind::Application.parameters(&self.instance("$name", "default", 1));
        merged(merged(parameters, json!({"info": null, "readiness": null})), patch)
    }

    /// Applies the Application `$name` with [`Scene::app_parameters`].
    pub async fn application(&self, patch: Value) -> Result<Object> {
        self.apply_json(json!({"kind": "Application", "spec": {"forProvider": self.app_parameters(patch)}})).await
    }

    /// Makes by hand a project that allows every source and destination.
    pub async fn open_project(&self, name: &str, roles: &[&str]) -> Result<()> {
        let roles = Vec::from_iter(roles.iter().map(|role| self.expand(role)));
        self.argocd.add_open_project(&self.expand(name), &Vec::from_iter(roles.iter().map(String::as_str))).await
    }
}
