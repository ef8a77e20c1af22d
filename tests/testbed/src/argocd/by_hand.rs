//! What an administrator sees and does in Argo CD, behind the provider's back.
//!
//! An Application or ApplicationSet outside the control-plane namespace is named `namespace/name`.

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::time::timeout;
use tonic::{Code, Response, Status};

use super::{Admin, ArgoCd};
use crate::{
    PATIENCE, eventually,
    wire::{
        account::{Account, Token},
        application::{ApplicationQuery, ApplicationUpdateRequest},
        applicationset::ApplicationSetGetQuery,
        certificate::RepositoryCertificateCreateRequest,
        cluster::{ClusterQuery, ClusterUpdateRequest},
        project::{ProjectQuery, ProjectUpdateRequest},
        repository::RepoQuery,
        session::GetUserInfoRequest,
        v1alpha1::*,
    },
};

impl Admin {
    pub async fn application(&self, name: &str) -> Result<Option<Application>> {
        let (namespace, name) = qualify(name);
        let query = ApplicationQuery { name: Some(name), app_namespace: Some(namespace), ..Default::default() };
        match self.channel.applications().get(query.clone()).await {
            // Only List shows an Application whose project is gone.
            Err(status) if status.code() == Code::InvalidArgument => {
                Ok(self.channel.applications().list(query).await?.into_inner().items.pop())
            }
            reply => found(reply),
        }
    }

    pub async fn application_set(&self, name: &str) -> Result<Option<ApplicationSet>> {
        let (appset_namespace, name) = qualify(name);
        found(self.channel.application_sets().get(ApplicationSetGetQuery { name, appset_namespace }).await)
    }

    pub async fn project(&self, name: &str) -> Result<Option<AppProject>> {
        found(self.channel.projects().get(ProjectQuery { name: name.into() }).await)
    }

    /// The entry for a server, without its credentials. Fails if there are duplicates.
    pub async fn cluster(&self, server: &str) -> Result<Option<Cluster>> {
        let all = self.channel.clusters().list(ClusterQuery::default()).await?.into_inner().items;
        at_most_one(all.into_iter().filter(|cluster| cluster.server() == server))
    }

    /// The entry spelt `url` in `project` (empty for none), without its credentials. Fails if there are duplicates.
    pub async fn repository(&self, url: &str, project: &str) -> Result<Option<Repository>> {
        let all = self.channel.repositories().list_repositories(RepoQuery::default()).await?.into_inner().items;
        at_most_one(all.into_iter().filter(|entry| entry.repo() == url && entry.project() == project))
    }

    pub async fn edit_application(&self, name: &str, edit: impl FnOnce(&mut Application)) -> Result<()> {
        let mut application = self.application(name).await?.with_context(|| format!("no Application {name}"))?;
        edit(&mut application);
        let request = ApplicationUpdateRequest { application: Some(application), validate: Some(false), project: None };
        self.channel.applications().update(request).await?;
        Ok(())
    }

    /// Has Argo CD compare an Application now, and not in some minutes. It needs the application controller.
    pub async fn refresh_application(&self, name: &str) -> Result<Application> {
        let (namespace, name) = qualify(name);
        let query = ApplicationQuery {
            name: Some(name),
            app_namespace: Some(namespace),
            refresh: Some("hard".into()),
            ..Default::default()
        };
        Ok(timeout(PATIENCE, self.channel.applications().get(query)).await??.into_inner())
    }

    /// `edit` runs again if another writer gets in between.
    pub async fn edit_project(&self, name: &str, edit: impl Fn(&mut AppProject)) -> Result<()> {
        loop {
            let mut project = self.project(name).await?.with_context(|| format!("no Project {name}"))?;
            edit(&mut project);
            match self.channel.projects().update(ProjectUpdateRequest { project: Some(project) }).await {
                Err(status) if status.code() == Code::Aborted => {}
                reply => return Ok(reply.map(drop)?),
            }
        }
    }

    /// Changes one field of a cluster.
    pub async fn edit_cluster(&self, server: &str, field: &str, edit: impl FnOnce(&mut Cluster)) -> Result<()> {
        let mut cluster = self.cluster(server).await?.with_context(|| format!("no cluster {server}"))?;
        edit(&mut cluster);
        let request = ClusterUpdateRequest { cluster: Some(cluster), updated_fields: vec![field.into()], id: None };
        Ok(self.channel.clusters().update(request).await.map(drop)?)
    }

    pub async fn add_project(&self, name: &str, spec: Value) -> Result<()> {
        self.create("ProjectService/Create", json!({"metadata": {"name": name}, "spec": spec})).await
    }

    /// Adds a project that allows every source and destination.
    pub async fn add_open_project(&self, name: &str, roles: &[&str]) -> Result<()> {
        let roles = Value::from_iter(roles.iter().map(|role| json!({"name": role})));
        let anywhere = json!([{"server": "*", "namespace": "*"}]);
        self.add_project(name, json!({"sourceRepos": ["*"], "destinations": anywhere, "roles": roles})).await
    }

    /// Removes an Application at once, and leaves its workloads.
    pub async fn delete_application(&self, name: &str) -> Result<()> {
        let (namespace, name) = qualify(name);
        self.send("ApplicationService/Delete", json!({"name": name, "appNamespace": namespace, "cascade": false})).await
    }

    pub async fn delete_application_set(&self, name: &str) -> Result<()> {
        let (namespace, name) = qualify(name);
        self.send("ApplicationSetService/Delete", json!({"name": name, "appsetNamespace": namespace})).await
    }

    pub async fn delete_project(&self, name: &str) -> Result<()> {
        self.send("ProjectService/Delete", json!({"name": name})).await
    }

    pub async fn delete_cluster(&self, server: &str) -> Result<()> {
        self.send("ClusterService/Delete", json!({"server": server})).await
    }

    pub async fn delete_repository(&self, write: bool, url: &str, project: &str) -> Result<()> {
        let method = format!("RepositoryService/Delete{}Repository", twin(write));
        self.send(&method, json!({"repo": escaped(url), "appProject": project})).await
    }

    /// Adds or replaces a credential template, whose username is `by-hand`.
    pub async fn add_template(&self, write: bool, url: &str, password: &str) -> Result<()> {
        let request = json!({"creds": {"url": url, "username": "by-hand", "password": password}, "upsert": true});
        self.send(&format!("RepoCredsService/Create{}RepositoryCredentials", twin(write)), request).await
    }

    pub async fn delete_template(&self, write: bool, url: &str) -> Result<()> {
        let method = format!("RepoCredsService/Delete{}RepositoryCredentials", twin(write));
        self.send(&method, json!({"url": escaped(url)})).await
    }

    /// Adds or replaces a host's entry. It tries again if another test's write gets in between.
    pub async fn add_certificate(&self, entry: RepositoryCertificate) -> Result<()> {
        let certificates = Some(RepositoryCertificateList { metadata: None, items: vec![entry] });
        let request = RepositoryCertificateCreateRequest { certificates, upsert: true };
        let add = || async { Ok(self.channel.certificates().create_certificate(request.clone()).await.map(drop)?) };
        eventually("Argo CD to take the certificate", add).await
    }

    /// Deletes every entry of the hosts that match a glob.
    pub async fn delete_certificates(&self, hosts: &str) -> Result<()> {
        let delete = || self.send("CertificateService/DeleteCertificate", json!({"hostNamePattern": hosts}));
        eventually("Argo CD to delete the certificates", delete).await
    }

    /// No other call about GPG keys may be under way.
    pub async fn add_gpg_key(&self, armour: &str) -> Result<()> {
        self.create("GPGKeyService/Create", json!({"keyData": armour})).await
    }

    pub async fn delete_gpg_key(&self, id: &str) -> Result<()> {
        self.send("GPGKeyService/Delete", json!({"keyID": id})).await
    }

    pub async fn account_tokens(&self, account: &str) -> Result<Vec<Token>> {
        Ok(self.call::<Account>("AccountService/GetAccount", json!({"name": account})).await?.tokens)
    }

    /// The id and the time of issue of each token that a project's roles list.
    pub async fn project_tokens(&self, project: &str) -> Result<Vec<(String, i64)>> {
        let roles = self.project(project).await?.and_then(|it| it.spec).context("no Project")?.roles;
        Ok(roles.iter().flat_map(|role| &role.jwt_tokens).map(|token| (token.id().to_owned(), token.iat())).collect())
    }

    /// Whether Argo CD takes this account or project token for a login.
    pub async fn accepts(&self, token: &str) -> Result<bool> {
        Ok(self.channel.with_token(token).sessions().get_user_info(GetUserInfoRequest {}).await?.into_inner().logged_in)
    }
}

/// A URL as Argo CD wants it in a request that REST would put in the path.
pub fn escaped(url: &str) -> String {
    utf8_percent_encode(url, NON_ALPHANUMERIC).to_string()
}

fn twin(write: bool) -> &'static str {
    if write { "Write" } else { "" }
}

fn qualify(name: &str) -> (String, String) {
    let (namespace, name) = name.split_once('/').unwrap_or((ArgoCd::NAMESPACE, name));
    (namespace.to_owned(), name.to_owned())
}

/// Nothing is hidden from the administrator, so a denial means absence.
fn found<T>(reply: Result<Response<T>, Status>) -> Result<Option<T>> {
    match reply {
        Ok(reply) => Ok(Some(reply.into_inner())),
        Err(status) if matches!(status.code(), Code::NotFound | Code::PermissionDenied) => Ok(None),
        Err(status) => Err(status.into()),
    }
}

fn at_most_one<T: std::fmt::Debug>(mut entries: impl Iterator<Item = T>) -> Result<Option<T>> {
    match (entries.next(), entries.next()) {
        (Some(first), Some(second)) => bail!("Argo CD holds duplicates: {first:?} and {second:?}"),
        (entry, _) => Ok(entry),
    }
}
