//! Puts back what release 0.1 left in Argo CD and in Kubernetes, from the files beside this one.

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jiff::Timestamp;
use testbed::{
    kubernetes::parse_manifests,
    wire::{
        account::CreateTokenRequest, application::ApplicationCreateRequest,
        applicationset::ApplicationSetCreateRequest, certificate::RepositoryCertificateCreateRequest,
        cluster::ClusterCreateRequest, gpgkey::GnuPgPublicKeyCreateRequest, project::*,
        repocreds::RepoCredsCreateRequest, repository::RepoCreateRequest,
    },
};

use super::{digest, secret_version};
use crate::support::*;

/// Replaces the scene's config too. The provider must not be running.
pub async fn plant(scene: &Scene) -> Result<()> {
    let config = scene.config().await?;
    config.patch(json!({"metadata": {"finalizers": null}})).await?;
    config.remove().await?;
    if scene.scope == Scope::Namespaced {
        let held = json!({"metadata": {"finalizers": ["argocd.crossplane.io/in-use"]}});
        scene.object("Secret", "$name").await?.patch(held).await?;
    }
    scene.define("argocd", &scene.proxy.address().to_string());
    scene.define("normal_git", scene.git.url().to_lowercase().trim_end_matches(".git"));
    scene.define("password", &scene.token);
    scene.define("password_version", &secret_version(scene, "$name").await?);
    scene.define("cluster_token", &scene.cluster.access().token);
    scene.define("cluster_ca", &BASE64_STANDARD.encode(&scene.cluster.access().ca_pem));
    scene.define("cluster_version", &secret_version(scene, "$name-cluster").await?);

    let file = match scene.scope {
        Scope::Cluster => include_str!("released_cluster_scoped.yaml"),
        Scope::Namespaced => include_str!("released_namespaced.yaml"),
    };
    for entry in parse_manifests(file)? {
        // Each step defines variables for the next.
        let part = |name: &str| {
            let with_numbers = entry[name].to_string().replace(r#""$iat""#, "$iat").replace(r#""$exp""#, "$exp");
            serde_json::from_str::<Value>(&scene.expand(&with_numbers))
        };
        if let Some(method) = entry["method"].as_str() {
            let sent = part("sent")?;
            // Argo CD validates against caches, which may lack what was just created.
            eventually(method, || send(scene, method, &sent)).await?;
        }
        if let Some(text) = entry["digested"].as_str() {
            scene.define("digest", &digest(&scene.expand(text)));
        }
        let resource = store(scene, part("resource")?).await?.get().await?;
        scene.define("uid", resource["metadata"]["uid"].as_str().context("no UID")?);
        for dependant in part("dependants")?.as_array().into_iter().flatten() {
            store(scene, dependant.clone()).await?;
        }
    }
    Ok(())
}

async fn store(scene: &Scene, mut manifest: Value) -> Result<Object> {
    let status = manifest.as_object_mut().and_then(|manifest| manifest.remove("status"));
    let object = scene.plane.objects().apply(&manifest).await?;
    if let Some(status) = status {
        object.patch_status(json!({"status": status})).await?;
    }
    Ok(object)
}

/// Makes a call as the release made it.
async fn send(scene: &Scene, method: &str, sent: &Value) -> Result<()> {
    let admin = scene.argocd.admin();
    let [name, project, role, id] =
        ["name", "project", "role", "id"].map(|field| sent[field].as_str().unwrap_or_default().to_owned());
    let (expires_in, sent) = (sent["expiresIn"].as_i64().unwrap_or_default(), sent.clone());
    match method {
        "AccountService/CreateToken" => {
            let request = CreateTokenRequest { name, id, expires_in };
            define_token(scene, &admin.accounts().create_token(request).await?.into_inner().token)?;
        }
        "ProjectService/CreateToken" => {
            let request = ProjectTokenCreateRequest { project, role, id, expires_in, ..Default::default() };
            define_token(scene, &admin.projects().create_token(request).await?.into_inner().token)?;
        }
        "ApplicationService/Create" => {
            let application = Some(wire_message("Application", sent)?);
            admin.applications().create(ApplicationCreateRequest { application, ..Default::default() }).await?;
        }
        "ApplicationSetService/Create" => {
            let applicationset = Some(wire_message("ApplicationSet", sent)?);
            admin
                .application_sets()
                .create(ApplicationSetCreateRequest { applicationset, ..Default::default() })
                .await?;
        }
        "CertificateService/CreateCertificate" => {
            let certificates = Some(wire_message("RepositoryCertificateList", sent)?);
            let request = RepositoryCertificateCreateRequest { certificates, upsert: false };
            admin.certificates().create_certificate(request).await?;
        }
        "ClusterService/Create" => {
            let cluster = Some(wire_message("Cluster", sent)?);
            admin.clusters().create(ClusterCreateRequest { cluster, upsert: false }).await?;
        }
        "GPGKeyService/Create" => {
            let publickey = Some(wire_message("GnuPGPublicKey", sent)?);
            admin.gpg_keys().create(GnuPgPublicKeyCreateRequest { publickey, upsert: false }).await?;
        }
        "ProjectService/Create" => {
            let project = Some(wire_message("AppProject", sent)?);
            admin.projects().create(ProjectCreateRequest { project, upsert: false }).await?;
        }
        "RepoCredsService/CreateRepositoryCredentials" => {
            let request = RepoCredsCreateRequest { creds: Some(wire_message("RepoCreds", sent)?), upsert: false };
            admin.repo_creds().create_repository_credentials(request).await?;
        }
        "RepoCredsService/CreateWriteRepositoryCredentials" => {
            let request = RepoCredsCreateRequest { creds: Some(wire_message("RepoCreds", sent)?), upsert: false };
            admin.repo_creds().create_write_repository_credentials(request).await?;
        }
        "RepositoryService/CreateRepository" => {
            let request = RepoCreateRequest { repo: Some(wire_message("Repository", sent)?), ..Default::default() };
            admin.repositories().create_repository(request).await?;
        }
        "RepositoryService/CreateWriteRepository" => {
            let request = RepoCreateRequest { repo: Some(wire_message("Repository", sent)?), ..Default::default() };
            admin.repositories().create_write_repository(request).await?;
        }
        _ => panic!("the release made no call to {method}"),
    }
    Ok(())
}

fn define_token(scene: &Scene, jwt: &str) -> Result<()> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1).context("it is no JWT")?)?;
    let claims: Value = serde_json::from_slice(&claims)?;
    for claim in ["iat", "exp"] {
        let seconds = claims[claim].as_i64().context(claim)?;
        scene.define(claim, &seconds.to_string());
        scene.define(&format!("{claim}_time"), &Timestamp::from_second(seconds)?.to_string());
    }
    scene.define("jwt", &BASE64_STANDARD.encode(jwt));
    Ok(())
}
