//! The manifests of `examples/`, pointed at local servers.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{
    ArgoCd, ControlPlane, Kind,
    argocd::TargetCluster,
    eventually,
    kubernetes::{Object, read_manifests},
    provider, random_secret,
    repositories::{GitRepository, RepositoryServer},
    wire::{application::ApplicationQuery, applicationset::ApplicationSetListQuery},
};

const FOLDERS: [&str; 2] = ["cluster-scoped", "namespaced"];
/// The namespace of the namespaced examples.
const TEAM: &str = "shop";
const PROJECTS: [&str; 2] = ["platform", "shop"];
/// Each folder that the examples deploy, and the namespace that it goes to.
const WORKLOADS: [(&str, &str); 5] = [
    ("gateway", "platform-gateway"),
    ("monitoring", "platform-monitoring"),
    ("storefront", "shop-storefront"),
    ("cart", "shop-cart"),
    ("search", "shop-search"),
];
/// Stands for the host of the examples that Argo CD never contacts.
const UNUSED_HOST: &str = "git.invalid";
/// The account that logs in with a password, and one that is only minted a token.
const ACCOUNTS: [&str; 2] = ["crossplane", "shop-deployer"];

/// The examples, with the clusters, repositories and Secrets that they take for granted.
pub struct Examples {
    manifests: Vec<Value>,
    plane: ControlPlane,
    argocd: ArgoCd,
    clusters: [TargetCluster; 2],
    repositories: [RepositoryServer; 2],
    _git: GitRepository,
}

/// The examples once applied.
#[derive(Default)]
pub struct Applied {
    pub configs: Vec<Object>,
    /// The managed resources, each after those that it refers to.
    pub resources: Vec<Object>,
}

impl Applied {
    /// All of them, each before those that it needs.
    pub fn in_deletion_order(&self) -> impl Iterator<Item = &Object> {
        self.resources.iter().rev().chain(&self.configs)
    }
}

impl Examples {
    pub async fn prepare(plane: &ControlPlane, argocd: &ArgoCd) -> Result<Self> {
        let (git, password) = (GitRepository::new().await?, random_secret());
        for (folder, _) in WORKLOADS {
            git.commit_config_map(folder, folder, "deployed").await?;
        }
        let host = || RepositoryServer::open(&git, "argocd", &password);
        let (platform, shop) = (host().await?, host().await?);
        let (production, staging) = (argocd.target_cluster().await?, argocd.target_cluster().await?);

        let token = argocd.account("examples", &["g, examples, role:admin"]).await?;
        for namespace in [provider::NAMESPACE, TEAM] {
            plane.create_namespace(namespace).await?;
            plane.secret(namespace, "argocd", json!({"token": token, "ca.crt": argocd.ca_pem()})).await?;
            plane.secret(namespace, "git", json!({"password": password, "ca.crt": argocd.ca_pem()})).await?;
            plane.secret(namespace, "git-push", json!({"password": password})).await?;
        }
        let ([own, deployer], login) = (ACCOUNTS, random_secret());
        argocd.password_account(own, &login, &[]).await?;
        argocd.account(deployer, &[]).await?;
        plane.secret(provider::NAMESPACE, "argocd-login", json!({"password": login})).await?;
        let kubeconfig = production.access().kubeconfig();
        plane.secret(provider::NAMESPACE, "production", json!({"kubeconfig": kubeconfig})).await?;
        let access = staging.access();
        plane.secret(TEAM, "staging", json!({"token": access.token, "ca.crt": access.ca_pem})).await?;

        let mut manifests = read(&[
            ("argocd.example.com:443", argocd.address().to_string()),
            ("https://git.example.com/platform/manifests.git", platform.git_url()),
            ("https://git.example.com/shop/manifests.git", shop.git_url()),
            ("https://staging.example.com:6443", staging.url()),
            ("git.example.com", UNUSED_HOST.to_owned()),
        ])?;
        manifests.retain(|it| it["kind"].as_str().and_then(Kind::named).is_none_or(|kind| argocd.serves(kind)));
        Ok(Self {
            manifests,
            plane: plane.clone(),
            argocd: argocd.clone(),
            clusters: [production, staging],
            repositories: [platform, shop],
            _git: git,
        })
    }

    /// Applies every example with these labels added.
    pub async fn apply(&self, labels: &[(&str, &str)]) -> Result<Applied> {
        let mut applied = Applied::default();
        for mut manifest in self.manifests.iter().cloned() {
            for &(key, value) in labels {
                manifest["metadata"]["labels"][key] = value.into();
            }
            let is_managed = manifest.pointer("/spec/forProvider").is_some();
            let list = if is_managed { &mut applied.resources } else { &mut applied.configs };
            list.push(self.plane.objects().apply(&manifest).await?);
        }
        Ok(applied)
    }

    /// The ConfigMaps that the Applications deploy, generated ones included.
    async fn workloads(&self) -> Result<Vec<Object>> {
        let mut workloads = Vec::new();
        for (name, namespace) in WORKLOADS {
            workloads.push(self.plane.objects().object("v1", "ConfigMap", namespace, name).await?);
        }
        Ok(workloads)
    }

    /// Waits until Argo CD has deployed every workload.
    pub async fn deployed(&self) -> Result<()> {
        for workload in self.workloads().await? {
            workload.until("deployed", |it| it["data"]["value"] == "deployed").await?;
        }
        Ok(())
    }

    /// Waits until nothing that the examples made is left, in Argo CD or in the clusters.
    pub async fn nothing_left(&self) -> Result<()> {
        for workload in self.workloads().await? {
            workload.gone().await?;
        }
        eventually("Argo CD to hold nothing of the examples", || self.check_argocd_is_empty()).await
    }

    async fn check_argocd_is_empty(&self) -> Result<()> {
        let argocd = &self.argocd;
        for project in PROJECTS {
            ensure!(argocd.project(project).await?.is_none(), "the project {project} is left");
        }
        let query = ApplicationSetListQuery::default();
        let sets = argocd.admin().application_sets().list(query).await?.into_inner().items;
        let applications = argocd.admin().applications().list(ApplicationQuery::default()).await?.into_inner().items;
        let templates = sets.into_iter().filter_map(|set| set.spec?.template?.spec);
        for spec in templates.chain(applications.into_iter().filter_map(|application| application.spec)) {
            ensure!(!PROJECTS.contains(&spec.project()), "this is left: {spec:?}");
        }
        for url in self.clusters.iter().map(TargetCluster::url) {
            ensure!(argocd.cluster(&url).await?.is_none(), "the cluster {url} is left");
        }
        for url in self.repositories.iter().map(RepositoryServer::git_url) {
            ensure!(argocd.repository(&url, "").await?.is_none(), "the repository {url} is left");
            for project in PROJECTS {
                ensure!(argocd.stored.repository(true, &url, project).await?.is_none(), "{url} can still be written");
            }
        }
        for parameters in self.manifests.iter().map(|manifest| &manifest["spec"]["forProvider"]) {
            if let Some(url) = parameters["url"].as_str() {
                let left = [argocd.stored.template(false, url).await?, argocd.stored.template(true, url).await?];
                ensure!(left == [None, None], "a template for {url} is left");
            }
        }
        for algorithm in ["", "ssh-ed25519"] {
            ensure!(argocd.stored.certificate(UNUSED_HOST, algorithm).await?.is_none(), "a certificate is left");
        }
        Ok(())
    }
}

/// Every manifest, configs first and then as in [`Kind::ALL`], with each example address replaced by its local one.
fn read(addresses: &[(&str, String)]) -> Result<Vec<Value>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no workspace root")?;
    let mut manifests = Vec::<Value>::new();
    for folder in FOLDERS {
        for manifest in read_manifests(&root.join("examples").join(folder))? {
            let text = addresses.iter().fold(manifest.to_string(), |text, (from, to)| text.replace(from, to));
            ensure!(!text.contains("example.com"), "an example has an address with no local stand-in: {text}");
            manifests.push(serde_json::from_str(&text)?);
        }
    }
    manifests.sort_by_key(|manifest| Kind::ALL.iter().position(|kind| manifest["kind"] == kind.name()));
    Ok(manifests)
}
