//! Reads what Argo CD's replies hide out of its Secrets and ConfigMaps.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{Api, api::ListParams};
use serde_json::Value;

use crate::{
    ArgoCd, ControlPlane,
    argocd::Storage,
    wire::v1alpha1::{
        AwsAuthConfig, Cluster, ClusterConfig, ExecProviderConfig, RepoCreds, Repository, TlsClientConfig,
    },
};

type Fields = BTreeMap<String, String>;

pub struct Stored {
    secrets: Api<Secret>,
    config_maps: Api<ConfigMap>,
}

impl Stored {
    pub fn new(plane: &ControlPlane) -> Self {
        Self {
            secrets: Api::namespaced(plane.client(), ArgoCd::NAMESPACE),
            config_maps: Api::namespaced(plane.client(), ArgoCd::NAMESPACE),
        }
    }

    async fn entry(&self, config_map: &str, key: &str) -> Result<Option<String>> {
        Ok(self.config_maps.get(config_map).await?.data.and_then(|mut data| data.remove(key)))
    }

    async fn find(&self, secret_type: &str, identity: &[(&str, &str)]) -> Result<Option<Fields>> {
        let selector = format!("argocd.argoproj.io/secret-type={secret_type}");
        let secrets = self.secrets.list(&ListParams::default().labels(&selector)).await?;
        let matches = |fields: &Fields| {
            identity.iter().all(|&(key, value)| fields.get(key).map(String::as_str).unwrap_or_default() == value)
        };
        Ok(secrets.into_iter().map(fields).find(matches))
    }
}

#[tonic::async_trait]
impl Storage for Stored {
    async fn cluster(&self, server: &str) -> Result<Option<Cluster>> {
        let Some(mut fields) = self.find("cluster", &[("server", server)]).await? else { return Ok(None) };
        let config = serde_json::from_str(&fields.remove("config").unwrap_or_default())?;
        Ok(Some(Cluster {
            server: fields.remove("server"),
            name: fields.remove("name"),
            project: fields.remove("project"),
            config: Some(cluster_config(&config)?),
            ..Default::default()
        }))
    }

    async fn repository(&self, write: bool, url: &str, project: &str) -> Result<Option<Repository>> {
        let secret_type = if write { "repository-write" } else { "repository" };
        Ok(self.find(secret_type, &[("url", url), ("project", project)]).await?.map(|mut fields| Repository {
            repo: fields.remove("url"),
            name: fields.remove("name"),
            project: fields.remove("project"),
            username: fields.remove("username"),
            password: fields.remove("password"),
            bearer_token: fields.remove("bearerToken"),
            ssh_private_key: fields.remove("sshPrivateKey"),
            tls_client_cert_data: fields.remove("tlsClientCertData"),
            tls_client_cert_key: fields.remove("tlsClientCertKey"),
            github_app_private_key: fields.remove("githubAppPrivateKey"),
            gcp_service_account_key: fields.remove("gcpServiceAccountKey"),
            azure_service_principal_client_secret: fields.remove("azureServicePrincipalClientSecret"),
            ..Default::default()
        }))
    }

    async fn template(&self, write: bool, url: &str) -> Result<Option<RepoCreds>> {
        let found = self.find(if write { "repo-write-creds" } else { "repo-creds" }, &[("url", url)]).await?;
        Ok(found.map(|mut fields| RepoCreds {
            url: fields.remove("url"),
            username: fields.remove("username"),
            password: fields.remove("password"),
            proxy: fields.remove("proxy"),
            ..Default::default()
        }))
    }

    async fn certificate(&self, host: &str, algorithm: &str) -> Result<Option<String>> {
        if algorithm.is_empty() {
            return self.entry("argocd-tls-certs-cm", host).await;
        }
        let known_hosts = self.entry("argocd-ssh-known-hosts-cm", "ssh_known_hosts").await?.unwrap_or_default();
        Ok(known_hosts.lines().find_map(|line| line.strip_prefix(&format!("{host} {algorithm} "))).map(String::from))
    }

    async fn gpg_key(&self, id: &str) -> Result<Option<String>> {
        self.entry("argocd-gpg-keys-cm", id).await
    }
}

fn fields(secret: Secret) -> Fields {
    secret.data.into_iter().flatten().map(|(key, value)| (key, String::from_utf8_lossy(&value.0).into())).collect()
}

fn cluster_config(config: &Value) -> Result<ClusterConfig> {
    let text = |value: &Value| value.as_str().map(String::from);
    let bytes = |value: &Value| value.as_str().map(|encoded| BASE64_STANDARD.decode(encoded)).transpose();
    let tls = &config["tlsClientConfig"];
    Ok(ClusterConfig {
        username: text(&config["username"]),
        password: text(&config["password"]),
        bearer_token: text(&config["bearerToken"]),
        proxy_url: text(&config["proxyUrl"]),
        disable_compression: config["disableCompression"].as_bool(),
        tls_client_config: Some(TlsClientConfig {
            insecure: tls["insecure"].as_bool(),
            server_name: text(&tls["serverName"]),
            cert_data: bytes(&tls["certData"])?,
            key_data: bytes(&tls["keyData"])?,
            ca_data: bytes(&tls["caData"])?,
        }),
        aws_auth_config: config.get("awsAuthConfig").map(|aws| AwsAuthConfig {
            cluster_name: text(&aws["clusterName"]),
            role_arn: text(&aws["roleARN"]),
            profile: text(&aws["profile"]),
        }),
        exec_provider_config: config.get("execProviderConfig").map(|exec| ExecProviderConfig {
            command: text(&exec["command"]),
            args: serde_json::from_value(exec["args"].clone()).unwrap_or_default(),
            env: serde_json::from_value(exec["env"].clone()).unwrap_or_default(),
            api_version: text(&exec["apiVersion"]),
            install_hint: text(&exec["installHint"]),
            provide_cluster_info: exec["provideClusterInfo"].as_bool(),
            ..Default::default()
        }),
    })
}
