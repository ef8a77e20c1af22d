//! What release 0.14 of the Go provider leaves in Kubernetes and in Argo CD, for runs that do not have it.

use base64::{Engine, prelude::BASE64_STANDARD};
use testbed::wire::project::ProjectTokenResponse;

use crate::support::*;

/// The id that Argo CD makes up for a token that is given none.
const MADE_UP_ID: &str = "6f1f3c0e-51a4-4b0c-9d55-0c2a8e7b7d19";

pub async fn plant(scene: &Scene, password: &str) -> Result<()> {
    scene.define("ca", &BASE64_STANDARD.encode(&scene.cluster.access().ca_pem));
    scene.define("made_up_id", MADE_UP_ID);
    let jwt = fill_argo_cd(scene, password).await?;
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/takeover/left_behind.yaml"))?;
    for mut manifest in testbed::kubernetes::parse_manifests(&scene.expand(&text))? {
        let status = manifest.as_object_mut().and_then(|manifest| manifest.remove("status"));
        manifest["metadata"]["finalizers"] = json!(["finalizer.managedresource.crossplane.io"]);
        let resource = scene.apply_json(manifest).await?;
        resource.patch_status(json!({"status": status})).await?;
        let resource = resource.get().await?;
        add_usage(scene, &resource).await?;
        if let Some(secret) = resource["spec"]["writeConnectionSecretToRef"]["name"].as_str() {
            let metadata = json!({"name": secret, "ownerReferences": controlled_by(&resource)});
            let data = if secret == "renewed" { json!({"token": jwt}) } else { json!({}) };
            let r#type = "connection.crossplane.io/v1alpha1";
            scene
                .apply_json(json!({"kind": "Secret", "metadata": metadata, "type": r#type, "stringData": data}))
                .await?;
        }
    }
    Ok(())
}

async fn add_usage(scene: &Scene, resource: &Value) -> Result<()> {
    let Value::Object(metadata) = &resource["metadata"] else { bail!("no metadata") };
    let labels = json!({"crossplane.io/provider-config": scene.name});
    let usage = json!({
        "kind": "ProviderConfigUsage",
        "metadata": {"name": metadata["uid"], "labels": labels, "ownerReferences": controlled_by(resource)},
        "providerConfigRef": {"name": scene.name},
        "resourceRef": {"apiVersion": resource["apiVersion"], "kind": resource["kind"], "name": metadata["name"]},
    });
    scene.apply_json(usage).await.map(drop)
}

/// Returns the one JWT that the Go provider has published.
async fn fill_argo_cd(scene: &Scene, password: &str) -> Result<String> {
    let (argocd, name, server) = (&scene.argocd, &scene.name, scene.cluster.url());
    let [repo, edge, ca] = ["$repo", "$name-edge", "$ca"].map(|text| scene.expand(text));
    let config = json!({"bearerToken": scene.cluster.access().token, "tlsClientConfig": {"caData": ca}});
    argocd.create("ClusterService/Create", json!({"server": server, "name": edge, "config": config})).await?;
    let entry = json!({"repo": repo, "username": "ci", "password": password});
    argocd.create("RepositoryService/CreateRepository", entry).await?;

    let role = json!({"name": "ci", "policies": [scene.expand("p, proj:$name:ci, applications, get, $name/*, allow")]});
    let project =
        json!({"sourceRepos": [repo], "destinations": [{"server": server, "namespace": "*"}], "roles": [role]});
    scene.plant_project(name, project).await?;
    scene.plant_project("$name-interrupted", json!({})).await?;

    let source = json!({"repoURL": repo, "path": "app"});
    let spec = json!({
        "project": name, "source": source, "destination": {"server": server, "namespace": name},
        "syncPolicy": {"automated": {"prune": true}},
    });
    let application = json!({"metadata": {"name": name}, "spec": spec});
    // Argo CD validates against caches, which may lack what was just created.
    eventually("the Application", || argocd.create("ApplicationService/Create", application.clone())).await?;
    let spec = json!({"project": name, "source": source, "destination": {"name": edge}});
    let template = json!({"metadata": {"name": format!("{name}-generated")}, "spec": spec});
    let spec = json!({"generators": [{"list": {"elements": []}}], "template": template});
    argocd.create("ApplicationSetService/Create", json!({"metadata": {"name": name}, "spec": spec})).await?;

    let mut jwt = String::new();
    for (id, expires_in) in [("unpublished", 0), (MADE_UP_ID, 0), ("renewed", 2 * 24 * 60 * 60)] {
        let request = json!({"project": name, "role": "ci", "id": id, "expiresIn": expires_in});
        jwt = argocd.call::<ProjectTokenResponse>("ProjectService/CreateToken", request).await?.token;
    }
    Ok(jwt)
}
