//! Argo CD as its administrator sees and changes it, past the network and its faults.

mod destinations;
mod trust;

use anyhow::Result;
use http_body_util::{BodyExt, Full};
use prost::Message;
use provider_argocd::mirror::Shape;
use serde_json::{Value, json};
use testbed::{
    simulator::Simulator,
    wire::{account::*, application::*, applicationset::*, cluster::*, project::*, repository::*, v1alpha1::*},
};
use tonic::body::Body;
use tower::ServiceExt;

pub use self::destinations::allowed_by_revision;
use crate::cast::{
    ACCOUNT, Kind, OURS, PROJECTS, REPOSITORIES, SERVERS, THEIR_REPOSITORY, THEIR_SERVER, THEIRS, TOKEN_IDS,
    TOKEN_MINUTES, Version,
};

/// The revision of an object that was edited by hand.
const TAMPERED: u32 = 999;

/// One of our objects as it is in Argo CD.
#[derive(Debug, Default, PartialEq)]
pub struct Found {
    pub version: Version,
    /// Its credential, or the `iat` of a token.
    pub secret: String,
}

#[derive(Clone)]
pub struct Admin {
    pub argocd: Simulator,
    token: String,
}

impl Admin {
    /// Sets up the projects, and beside each of our objects one of someone else's that a careless call would hit.
    pub async fn furnish(argocd: &Simulator) -> Self {
        argocd.add_account("root", None);
        let admin = Self { argocd: argocd.clone(), token: argocd.mint_token("root", 0) };
        admin.set_policy("");
        let spec = json!({"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}], "roles": [{"name": "r"}]});
        for name in PROJECTS {
            let project = Some(message("v1alpha1.AppProject", json!({"metadata": {"name": name}, "spec": spec})));
            admin.must("project.ProjectService/Create", ProjectCreateRequest { project, upsert: false }).await;
        }
        let token = ProjectTokenCreateRequest {
            project: "home".into(),
            role: "r".into(),
            id: THEIRS.into(),
            ..Default::default()
        };
        admin.must("project.ProjectService/CreateToken", token).await;
        let cluster = json!({"server": THEIR_SERVER, "name": "shared", "config": {"bearerToken": THEIRS}});
        admin
            .must(
                "cluster.ClusterService/Create",
                ClusterCreateRequest { cluster: Some(message("v1alpha1.Cluster", cluster)), upsert: false },
            )
            .await;
        let repo = Some(message(
            "v1alpha1.Repository",
            json!({"repo": THEIR_REPOSITORY.0, "project": THEIR_REPOSITORY.1, "password": THEIRS}),
        ));
        for write in [false, true] {
            let request = RepoCreateRequest { repo: repo.clone(), ..Default::default() };
            admin.must(&repository_method("Create", write), request).await;
        }
        argocd.add_account(ACCOUNT, None);
        let token = CreateTokenRequest { name: ACCOUNT.into(), id: THEIRS.into(), expires_in: 0 };
        admin.must("account.AccountService/CreateToken", token).await;
        admin.furnish_trust().await;
        let spec = json!({"project": "home", "source": {"repoURL": "https://git.test/apps", "path": "app"}, "destination": {"name": "in-cluster"}});
        let application = Some(message("v1alpha1.Application", json!({"metadata": {"name": THEIRS}, "spec": spec})));
        admin
            .must(
                "application.ApplicationService/Create",
                ApplicationCreateRequest { application, ..Default::default() },
            )
            .await;
        let spec = json!({"generators": [{"list": {"elementsYaml": "[]"}}], "template": {"metadata": {"name": "y"}, "spec": spec}});
        let applicationset =
            Some(message("v1alpha1.ApplicationSet", json!({"metadata": {"name": THEIRS}, "spec": spec})));
        let request = ApplicationSetCreateRequest { applicationset, ..Default::default() };
        admin.must("applicationset.ApplicationSetService/Create", request).await;
        admin
    }

    /// Replaces the policy lines of the provider's accounts.
    pub fn set_policy(&self, lines: &str) {
        self.argocd.set_policy(&format!("g, root, role:admin\n{lines}"));
    }

    /// All that is someone else's, to compare before and after.
    pub async fn bystanders(&self) -> String {
        let mut home = self.project("home").await.and_then(|project| project.spec);
        home.iter_mut()
            .flat_map(|spec| &mut spec.roles)
            .for_each(|role| role.jwt_tokens.retain(|token| token.id() == THEIRS));
        let app =
            self.application(THEIRS).map(|app| (app.metadata.map(|it| (it.uid, it.deletion_timestamp)), app.spec));
        let cluster = self.argocd.stored_cluster(THEIR_SERVER).map(|it| (it.name, it.labels, it.config));
        let set = self.set(THEIRS).await.map(|set| (set.metadata.map(|it| (it.uid, it.deletion_timestamp)), set.spec));
        let repositories = [false, true].map(|write| self.repository(write, THEIR_REPOSITORY.0, THEIR_REPOSITORY.1));
        format!(
            "{home:?} {app:?} {set:?} {cluster:?} {repositories:?} {:?} {}",
            self.account_token(THEIRS).await,
            self.their_trust()
        )
    }

    /// Our objects of one kind, at every place.
    pub async fn find(&self, kind: Kind) -> Vec<Found> {
        let found = |place, mark: &str, secret: &str| Found {
            version: Version { place, revision: mark.parse().unwrap_or(TAMPERED) },
            secret: secret.into(),
        };
        let token = |place, iat: i64, exp: i64| {
            found(place, &((exp - iat) / 60 - i64::from(TOKEN_MINUTES)).to_string(), &iat.to_string())
        };
        let mark = |spec: &ApplicationSpec| spec.info.first().map_or(String::new(), |info| info.value().into());
        match kind {
            Kind::Application => Vec::from_iter(
                self.application(OURS)
                    .and_then(|app| app.spec)
                    .map(|spec| found(usize::from(spec.project() == PROJECTS[1]), &mark(&spec), "")),
            ),
            Kind::ApplicationSet => Vec::from_iter(
                self.set(OURS).await.and_then(|set| set.spec?.template?.spec).map(|spec| found(0, &mark(&spec), "")),
            ),
            Kind::Project => Vec::from_iter(self.project(OURS).await.and_then(|it| it.spec).map(|spec| {
                found(0, Some(spec.description()).filter(|_| destinations::match_description(&spec)).unwrap_or(""), "")
            })),
            Kind::Cluster => Vec::from_iter(SERVERS.iter().enumerate().filter_map(|(place, server)| {
                let Cluster { labels, config, .. } = self.argocd.stored_cluster(server)?;
                Some(found(place, labels.get("revision").map_or("", |mark| mark), config?.bearer_token()))
            })),
            Kind::RepositoryCredentials
            | Kind::WriteRepositoryCredentials
            | Kind::RepositoryCertificate
            | Kind::GpgKey => {
                let at = |place| self.find_trust(kind, place).map(|(mark, secret)| found(place, &mark, &secret));
                (0..2).filter_map(at).collect()
            }
            Kind::AccountToken => {
                let mut all = Vec::new();
                for (place, id) in TOKEN_IDS.iter().enumerate() {
                    all.extend(self.account_token(id).await.map(|it| token(place, it.issued_at, it.expires_at)));
                }
                all
            }
            Kind::Repository | Kind::WriteRepository => {
                Vec::from_iter(REPOSITORIES.iter().enumerate().filter_map(|(place, (url, project))| {
                    self.repository(kind.is_write(), url, project)
                        .map(|entry| found(place, entry.name(), entry.password()))
                }))
            }
            Kind::Token => {
                let tokens =
                    self.project("home").await.and_then(|it| it.spec?.roles.pop()).unwrap_or_default().jwt_tokens;
                Vec::from_iter(TOKEN_IDS.iter().enumerate().filter_map(|(place, id)| {
                    tokens.iter().find(|it| it.id() == *id).map(|it| token(place, it.iat(), it.exp()))
                }))
            }
        }
    }

    /// Changes a field that the manifest declares, if the object is there.
    pub async fn tamper(&self, kind: Kind, place: usize) {
        let mark = Some(TAMPERED.to_string());
        match kind {
            Kind::Application => {
                let Some(mut app) = self.application(OURS) else { return };
                app.spec.as_mut().unwrap().info.clear();
                let request = ApplicationUpdateRequest { application: Some(app), validate: Some(false), project: None };
                self.may("application.ApplicationService/Update", request).await;
            }
            Kind::ApplicationSet => {
                let Some(mut set) = self.set(OURS).await else { return };
                set.metadata.as_mut().unwrap().resource_version = None;
                set.spec.as_mut().unwrap().template.as_mut().unwrap().spec.as_mut().unwrap().info.clear();
                let request = ApplicationSetCreateRequest { applicationset: Some(set), upsert: true, dry_run: false };
                self.may("applicationset.ApplicationSetService/Create", request).await;
            }
            Kind::Project => drop(self.edit_project(|project| project.spec.as_mut().unwrap().description = mark).await),
            Kind::Cluster => {
                let cluster = Some(Cluster { server: Some(SERVERS[place].into()), ..Default::default() });
                self.may(
                    "cluster.ClusterService/Update",
                    ClusterUpdateRequest { cluster, updated_fields: vec!["labels".into()], id: None },
                )
                .await;
            }
            Kind::RepositoryCredentials
            | Kind::WriteRepositoryCredentials
            | Kind::RepositoryCertificate
            | Kind::GpgKey => self.tamper_with_trust(kind, place).await,
            Kind::Repository | Kind::WriteRepository => {
                let (url, project) = REPOSITORIES[place];
                let Some(entry) = self.repository(kind.is_write(), url, project) else { return };
                self.may(
                    &repository_method("Update", kind.is_write()),
                    RepoUpdateRequest { repo: Some(Repository { name: mark, ..entry }) },
                )
                .await;
            }
            Kind::Token | Kind::AccountToken => self.remove(kind, place).await,
        }
    }

    pub async fn remove(&self, kind: Kind, place: usize) {
        let (name, (url, project)) = (OURS.to_owned(), REPOSITORIES[place]);
        match kind {
            Kind::Application => {
                self.may(
                    "application.ApplicationService/Delete",
                    ApplicationDeleteRequest { name: Some(name), ..Default::default() },
                )
                .await
            }
            Kind::ApplicationSet => {
                self.may(
                    "applicationset.ApplicationSetService/Delete",
                    ApplicationSetDeleteRequest { name, ..Default::default() },
                )
                .await
            }
            Kind::Project => self.may("project.ProjectService/Delete", ProjectQuery { name }).await,
            Kind::Cluster => {
                self.may(
                    "cluster.ClusterService/Delete",
                    ClusterQuery { server: SERVERS[place].into(), ..Default::default() },
                )
                .await
            }
            Kind::RepositoryCredentials
            | Kind::WriteRepositoryCredentials
            | Kind::RepositoryCertificate
            | Kind::GpgKey => self.remove_trust(kind, place).await,
            Kind::AccountToken => {
                let request = DeleteTokenRequest { name: ACCOUNT.into(), id: TOKEN_IDS[place].into() };
                self.may("account.AccountService/DeleteToken", request).await;
            }
            Kind::Repository | Kind::WriteRepository if self.repository(kind.is_write(), url, project).is_none() => {}
            Kind::Repository | Kind::WriteRepository => {
                let query = RepoQuery { repo: url.into(), app_project: project.into(), force_refresh: false };
                self.may(&repository_method("Delete", kind.is_write()), query).await;
            }
            Kind::Token => {
                let request = ProjectTokenDeleteRequest {
                    project: "home".into(),
                    role: "r".into(),
                    id: TOKEN_IDS[place].into(),
                    iat: -1,
                };
                self.may("project.ProjectService/DeleteToken", request).await;
            }
        }
    }

    /// Puts another controller's label on our Project, and returns the UID of the Project that got it.
    pub async fn label_project(&self) -> Option<String> {
        let label = |project: &mut AppProject| {
            drop(project.metadata.as_mut().unwrap().labels.insert(THEIRS.into(), "x".into()))
        };
        self.edit_project(label).await?.metadata?.uid
    }

    pub async fn has_lost_label(&self, uid: &str) -> bool {
        self.project(OURS)
            .await
            .and_then(|it| it.metadata)
            .is_some_and(|it| it.uid() == uid && !it.labels.contains_key(THEIRS))
    }

    async fn edit_project(&self, edit: impl FnOnce(&mut AppProject)) -> Option<AppProject> {
        let mut project = self.project(OURS).await?;
        edit(&mut project);
        self.call("project.ProjectService/Update", ProjectUpdateRequest { project: Some(project) }).await.ok()
    }

    async fn project(&self, name: &str) -> Option<AppProject> {
        self.call("project.ProjectService/Get", ProjectQuery { name: name.into() }).await.ok()
    }

    async fn set(&self, name: &str) -> Option<ApplicationSet> {
        self.call(
            "applicationset.ApplicationSetService/Get",
            ApplicationSetGetQuery { name: name.into(), ..Default::default() },
        )
        .await
        .ok()
    }

    fn repository(&self, write: bool, url: &str, project: &str) -> Option<Repository> {
        if write {
            self.argocd.stored_write_repository(url, project)
        } else {
            self.argocd.stored_repository(url, project)
        }
    }

    async fn account_token(&self, id: &str) -> Option<Token> {
        let request = GetAccountRequest { name: ACCOUNT.into() };
        let account: Account = self.call("account.AccountService/GetAccount", request).await.ok()?;
        account.tokens.into_iter().find(|token| token.id == id)
    }

    fn application(&self, name: &str) -> Option<Application> {
        let mut all = self.argocd.stored_applications().into_iter();
        all.find(|app| app.metadata.as_ref().is_some_and(|it| it.name() == name)).map(|app| (*app).clone())
    }

    async fn must(&self, method: &str, request: impl Message) {
        self.call::<()>(method, request).await.unwrap();
    }

    /// A call about an object that may have gone.
    async fn may(&self, method: &str, request: impl Message) {
        drop(self.call::<()>(method, request).await);
    }

    async fn call<Reply: Message + Default>(&self, method: &str, request: impl Message) -> Result<Reply> {
        let frame = [&[0][..], &(request.encoded_len() as u32).to_be_bytes(), &request.encode_to_vec()].concat();
        let request = http::Request::post(format!("/{method}"))
            .header("token", &self.token)
            .body(Body::new(Full::from(frame)))?;
        let (head, body) = self.argocd.service().oneshot(request).await?.into_parts();
        let reply = body.collect().await?.to_bytes();
        anyhow::ensure!(!reply.is_empty(), "{method}: {:?}", head.headers.get("grpc-message"));
        Ok(Reply::decode(&reply[5..])?)
    }
}

fn repository_method(verb: &str, write: bool) -> String {
    format!("repository.RepositoryService/{verb}{}Repository", if write { "Write" } else { "" })
}

fn message<T: Message + Default>(shape: &'static str, json: Value) -> T {
    Shape::named(shape).from_json(&json).unwrap().transcode_to().unwrap()
}
