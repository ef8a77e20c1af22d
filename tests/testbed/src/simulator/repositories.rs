//! Registered repositories and credential templates.

use std::collections::BTreeMap;

use super::{matching::normal_url, views::text};
use crate::wire::v1alpha1::{ConnectionState, RepoCreds, Repository};

/// A project and a normalised URL.
type Identity = (String, String);

#[derive(Default)]
pub struct Repositories {
    entries: BTreeMap<Identity, Repository>,
    connections: BTreeMap<Identity, ConnectionState>,
    /// By normalised URL.
    pub templates: BTreeMap<String, RepoCreds>,
}

fn identity(url: &str, project: &str) -> Identity {
    (project.into(), normal_url(url))
}

impl Repositories {
    pub fn registered(&self, url: &str, project: &str) -> Option<&Repository> {
        self.entries.get(&identity(url, project))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Repository> {
        self.entries.values()
    }

    pub fn put(&mut self, repository: Repository) {
        let identity = identity(repository.repo(), repository.project());
        self.entries.insert(identity, Repository { inherited_creds: Some(false), ..repository });
    }

    pub fn remove(&mut self, repository: &Repository) {
        let identity = identity(repository.repo(), repository.project());
        self.entries.remove(&identity);
        self.connections.remove(&identity);
    }

    /// The outcome of the last connection test, which outlives updates.
    pub fn connection(&self, repository: &Repository) -> Option<&ConnectionState> {
        self.connections.get(&identity(repository.repo(), repository.project()))
    }

    pub fn set_connection(&mut self, repository: &Repository, state: ConnectionState) {
        self.connections.insert(identity(repository.repo(), repository.project()), state);
    }

    /// The template with the longest URL that begins this one.
    pub fn template_for(&self, url: &str) -> Option<(&String, &RepoCreds)> {
        let url = normal_url(url);
        self.templates.iter().rfind(|(prefix, _)| url.starts_with(*prefix))
    }

    /// How an Application of the project reaches a URL, registered or not.
    pub fn for_source(&self, url: &str, project: &str) -> Repository {
        let registered = self.registered(url, project).or_else(|| self.registered(url, "")).cloned();
        self.inheriting(registered.unwrap_or_else(|| Repository { repo: text(url), ..Default::default() }))
    }

    /// The repository, with its template's settings if it has no credentials of its own.
    pub fn inheriting(&self, mut repository: Repository) -> Repository {
        let Some((_, template)) = self.template_for(repository.repo()).filter(|_| !has_credentials(&repository)) else {
            return repository;
        };
        macro_rules! fill {
            ($($field:ident),*) => {$(
                if repository.$field.clone().unwrap_or_default() == Repository::default().$field() {
                    repository.$field = template.$field.clone();
                }
            )*};
        }
        fill!(username, password, bearer_token, ssh_private_key, tls_client_cert_data, tls_client_cert_key);
        fill!(github_app_private_key, github_app_id, github_app_installation_id, github_app_enterprise_base_url);
        fill!(azure_service_principal_client_id, azure_service_principal_client_secret);
        fill!(azure_service_principal_tenant_id, azure_active_directory_endpoint);
        fill!(gcp_service_account_key, proxy, no_proxy, r#type);
        Repository {
            enable_oci: template.enable_oci,
            insecure_oci_force_http: template.insecure_oci_force_http,
            force_http_basic_auth: template.force_http_basic_auth,
            use_azure_workload_identity: template.use_azure_workload_identity,
            inherited_creds: Some(true),
            ..repository
        }
    }
}

pub fn has_credentials(repository: &Repository) -> bool {
    let credentials = [
        repository.username(),
        repository.password(),
        repository.bearer_token(),
        repository.ssh_private_key(),
        repository.tls_client_cert_data(),
        repository.github_app_private_key(),
        repository.azure_service_principal_client_secret(),
    ];
    repository.use_azure_workload_identity() || credentials.iter().any(|value| !value.is_empty())
}

pub fn with_default_type(mut repository: Repository) -> Repository {
    if repository.r#type().is_empty() {
        repository.r#type = text("git");
    }
    repository
}

/// The repository as replies show it.
pub fn redacted(repository: Repository) -> Repository {
    Repository {
        insecure: Some(
            repository.insecure() || repository.insecure_ignore_host_key() || repository.insecure_oci_force_http(),
        ),
        username: None,
        password: None,
        bearer_token: None,
        ssh_private_key: None,
        tls_client_cert_data: None,
        tls_client_cert_key: None,
        github_app_private_key: None,
        gcp_service_account_key: None,
        azure_service_principal_client_secret: None,
        insecure_ignore_host_key: None,
        insecure_oci_force_http: None,
        webhook_manifest_cache_warm_disabled: None,
        ..with_default_type(repository)
    }
}
