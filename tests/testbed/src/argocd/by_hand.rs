//! What an administrator sees and does in Argo CD, behind the provider's back.
//!
//! An Application or ApplicationSet outside the control-plane namespace is named `namespace/name`.

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::time::timeout;
use tonic::{Code, Response, Status};

use super::ArgoCd;
use crate::wire::{
    account::{GetAccountRequest, Token},
    application::{ApplicationDeleteRequest, ApplicationQuery, ApplicationUpdateRequest},
    applicationset::{ApplicationSetDeleteRequest, ApplicationSetGetQuery},
    certificate::{RepositoryCertificateCreateRequest, RepositoryCertificateQuery},
    cluster::ClusterQuery,
    gpgkey::{GnuPgPublicKeyCreateRequest, GnuPgPublicKeyQuery},
    project::{ProjectQuery, ProjectUpdateRequest},
    repocreds::{RepoCredsCreateRequest, RepoCredsDeleteRequest},
    repository::RepoQuery,
    session::GetUserInfoRequest,
    v1alpha1::{
        AppProject, Application, ApplicationSet, Cluster, GnuPgPublicKey, RepoCreds, Repository, RepositoryCertificate,
        RepositoryCertificateList,
    },
};
use crate::{PATIENCE, eventually};

impl ArgoCd {
    pub async fn application(&self, name: &str) -> Result<Option<Application>> {
        let (namespace, name) = qualify(name);
        let query = ApplicationQuery { name: Some(name), app_namespace: Some(namespace), ..Default::default() };
        match self.admin().applications().get(query.clone()).await {
            // Only List shows an Application whose project is gone.
            Err(status) if status.code() == Code::InvalidArgument => {
                Ok(self.admin().applications().list(query).await?.into_inner().items.pop())
            }
            reply => found(reply),
        }
    }

    pub async fn application_set(&self, name: &str) -> Result<Option<ApplicationSet>> {
        let (appset_namespace, name) = qualify(name);
        found(self.admin().application_sets().get(ApplicationSetGetQuery { name, appset_namespace }).await)
    }

    pub async fn project(&self, name: &str) -> Result<Option<AppProject>> {
        found(self.admin().projects().get(ProjectQuery { name: name.into() }).await)
    }

    /// The entry for a server, without its credentials. Fails if there are duplicates.
    pub async fn cluster(&self, server: &str) -> Result<Option<Cluster>> {
        let all = self.admin().clusters().list(ClusterQuery::default()).await?.into_inner().items;
        at_most_one(all.into_iter().filter(|cluster| cluster.server() == server))
    }

    /// The entry spelt `url` in `project` (empty for none), without its credentials. Fails if there are duplicates.
    pub async fn repository(&self, url: &str, project: &str) -> Result<Option<Repository>> {
        let all = self.admin().repositories().list_repositories(RepoQuery::default()).await?.into_inner().items;
        at_most_one(all.into_iter().filter(|entry| entry.repo() == url && entry.project() == project))
    }

    pub async fn edit_application(&self, name: &str, edit: impl FnOnce(&mut Application)) -> Result<()> {
        let mut application = self.application(name).await?.with_context(|| format!("no Application {name}"))?;
        edit(&mut application);
        let request = ApplicationUpdateRequest { application: Some(application), validate: Some(false), project: None };
        self.admin().applications().update(request).await?;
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
        Ok(timeout(PATIENCE, self.admin().applications().get(query)).await??.into_inner())
    }

    /// `edit` runs again if another writer gets in between.
    pub async fn edit_project(&self, name: &str, edit: impl Fn(&mut AppProject)) -> Result<()> {
        loop {
            let mut project = self.project(name).await?.with_context(|| format!("no Project {name}"))?;
            edit(&mut project);
            match self.admin().projects().update(ProjectUpdateRequest { project: Some(project) }).await {
                Err(status) if status.code() == Code::Aborted => {}
                reply => return Ok(reply.map(drop)?),
            }
        }
    }

    /// Removes an Application at once, and leaves its workloads.
    pub async fn delete_application(&self, name: &str) -> Result<()> {
        let (namespace, name) = qualify(name);
        let request = ApplicationDeleteRequest {
            name: Some(name),
            app_namespace: Some(namespace),
            cascade: Some(false),
            ..Default::default()
        };
        self.admin().applications().delete(request).await?;
        Ok(())
    }

    pub async fn delete_application_set(&self, name: &str) -> Result<()> {
        let (appset_namespace, name) = qualify(name);
        self.admin().application_sets().delete(ApplicationSetDeleteRequest { name, appset_namespace }).await?;
        Ok(())
    }

    pub async fn delete_project(&self, name: &str) -> Result<()> {
        self.admin().projects().delete(ProjectQuery { name: name.into() }).await?;
        Ok(())
    }

    pub async fn delete_cluster(&self, server: &str) -> Result<()> {
        self.admin().clusters().delete(ClusterQuery { server: server.into(), ..Default::default() }).await?;
        Ok(())
    }

    pub async fn delete_repository(&self, url: &str, project: &str) -> Result<()> {
        let repo = utf8_percent_encode(url, NON_ALPHANUMERIC).to_string();
        let query = RepoQuery { repo, app_project: project.into(), ..Default::default() };
        self.admin().repositories().delete_repository(query).await?;
        Ok(())
    }

    /// Adds or replaces a credential template, whose username is `by-hand`.
    pub async fn add_template(&self, write: bool, url: &str, password: &str) -> Result<()> {
        let [url, username, password] = [url, "by-hand", password].map(|text| Some(text.to_owned()));
        let creds = Some(RepoCreds { url, username, password, ..Default::default() });
        let (mut templates, request) = (self.admin().repo_creds(), RepoCredsCreateRequest { creds, upsert: true });
        match write {
            true => templates.create_write_repository_credentials(request).await?,
            false => templates.create_repository_credentials(request).await?,
        };
        Ok(())
    }

    pub async fn delete_template(&self, write: bool, url: &str) -> Result<()> {
        let request = RepoCredsDeleteRequest { url: utf8_percent_encode(url, NON_ALPHANUMERIC).to_string() };
        match write {
            true => self.admin().repo_creds().delete_write_repository_credentials(request).await?,
            false => self.admin().repo_creds().delete_repository_credentials(request).await?,
        };
        Ok(())
    }

    /// Adds or replaces a host's entry. It tries again if another test's write gets in between.
    pub async fn add_certificate(&self, entry: RepositoryCertificate) -> Result<()> {
        let certificates = Some(RepositoryCertificateList { metadata: None, items: vec![entry] });
        let request = RepositoryCertificateCreateRequest { certificates, upsert: true };
        let add = || async { Ok(self.admin().certificates().create_certificate(request.clone()).await.map(drop)?) };
        eventually("Argo CD to take the certificate", add).await
    }

    /// Deletes every entry of the hosts that match a glob.
    pub async fn delete_certificates(&self, hosts: &str) -> Result<()> {
        let query = RepositoryCertificateQuery { host_name_pattern: hosts.into(), ..Default::default() };
        let delete = || async { Ok(self.admin().certificates().delete_certificate(query.clone()).await.map(drop)?) };
        eventually("Argo CD to delete the certificates", delete).await
    }

    /// No other call about GPG keys may be under way.
    pub async fn add_gpg_key(&self, armour: &str) -> Result<()> {
        let publickey = Some(GnuPgPublicKey { key_data: Some(armour.into()), ..Default::default() });
        self.admin().gpg_keys().create(GnuPgPublicKeyCreateRequest { publickey, upsert: false }).await?;
        Ok(())
    }

    pub async fn delete_gpg_key(&self, id: &str) -> Result<()> {
        self.admin().gpg_keys().delete(GnuPgPublicKeyQuery { key_id: id.into() }).await?;
        Ok(())
    }

    pub async fn account_tokens(&self, account: &str) -> Result<Vec<Token>> {
        Ok(self.admin().accounts().get_account(GetAccountRequest { name: account.into() }).await?.into_inner().tokens)
    }

    /// Whether Argo CD takes this account or project token for a login.
    pub async fn accepts(&self, token: &str) -> Result<bool> {
        Ok(self.caller(token).sessions().get_user_info(GetUserInfoRequest {}).await?.into_inner().logged_in)
    }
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
