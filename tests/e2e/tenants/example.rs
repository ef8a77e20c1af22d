//! The team of `examples/tenants/payments` can run its Application, and can touch no other.

use std::fs;

use testbed::{kubernetes::parse_manifests, provider};

use super::{admission_policy, assert_refused, examples, kubectl};
use crate::support::*;

/// The example, under a name of the scene's and pointed at its servers.
struct Tenant<'a> {
    scene: &'a Scene,
    name: String,
}

impl<'a> Tenant<'a> {
    /// Does the platform team's part. The scene's own config stands for the platform's.
    async fn admit(scene: &'a Scene) -> Result<Self> {
        let tenant = Self { scene, name: scene.expand("$name-payments") };
        let (name, maps) = (&tenant.name, tenant.read("argocd-account.yaml")?);
        assert_eq!(maps[0]["data"], json!({format!("accounts.{name}"): "apiKey"}));
        let policy = maps[1]["data"][format!("policy.{name}.csv")].as_str().context("no policy")?;
        let token = scene.argocd.account(name, &[policy]).await?;
        let metadata = json!({"namespace": provider::NAMESPACE, "name": format!("argocd-{name}")});
        let entries = json!({"token": token, "ca.crt": scene.argocd.ca_pem()});
        scene.apply_json(json!({"kind": "Secret", "metadata": metadata, "stringData": entries})).await?;

        admission_policy::enforce(scene).await?;
        for mut manifest in tenant.read("platform.yaml")? {
            if manifest["kind"] == "Project" {
                manifest["spec"]["providerConfigRef"]["name"] = scene.name.clone().into();
                scene.apply_json(manifest).await?.ready().await?;
            } else {
                scene.apply_json(manifest).await?;
            }
        }
        Ok(tenant)
    }

    fn read(&self, file: &str) -> Result<Vec<Value>> {
        let text = fs::read_to_string(examples().join("tenants/payments").join(file))?
            .replace("https://git.example.com/payments/manifests.git", &self.scene.git.url())
            .replace("argocd.example.com:443", &self.scene.proxy.address().to_string())
            .replace("payments", &self.name);
        let mut manifests = parse_manifests(&text)?;
        manifests.iter_mut().for_each(|it| it["metadata"]["labels"][SCENE_LABEL] = self.scene.name.clone().into());
        Ok(manifests)
    }

    /// Runs kubectl as a member of the team.
    async fn run(&self, verb: &str, manifest: &Value) -> Result<String> {
        kubectl(self.scene, &[verb, "--as=ada", &format!("--as-group={}", self.name)], manifest).await
    }

    /// Applies the example's Application after a merge patch.
    async fn apply(&self, patch: Value) -> Result<Object> {
        let mut manifest = self.read("application.yaml")?.remove(0);
        merge(&mut manifest, patch);
        self.run("apply", &manifest).await?;
        let name = manifest["metadata"]["name"].as_str().context("no name")?;
        let api_version = Scope::Namespaced.api_version("Application")?;
        self.scene.plane.objects().object(&api_version, "Application", &self.name, name).await
    }
}

#[tokio::test]
async fn the_team_runs_its_application_within_its_project() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.git.commit_config_map("checkout", "checkout", "deployed").await?;
    let tenant = Tenant::admit(&scene).await?;
    let app = tenant.apply(json!({})).await?;
    app.ready().await?;
    let workload =
        scene.plane.objects().object("v1", "ConfigMap", &format!("{}-prod", tenant.name), "checkout").await?;
    workload.until("deployed", |it| it["data"]["value"] == "deployed").await?;

    tenant.apply(json!({"spec": {"forProvider": {"destination": {"namespace": scene.name}}}})).await?;
    app.not_synced("allowed destinations").await?;
    tenant.apply(json!({"spec": {"forProvider": {"revisionHistoryLimit": 3}}})).await?.ready().await?;

    for mut manifest in tenant.read("platform.yaml")? {
        assert_refused(tenant.run("delete", &manifest).await, "Forbidden");
        if manifest["kind"] == "ClusterProviderConfig" {
            let own = json!({
                "kind": "ProviderConfig", "metadata": {"namespace": tenant.name}, "spec": {"allowedNamespaces": null},
            });
            merge(&mut manifest, own);
            assert_refused(tenant.run("create", &manifest).await, "Forbidden");
        }
    }

    tenant.run("delete", &tenant.read("application.yaml")?[0]).await?;
    app.gone().await?;
    assert_eq!(scene.argocd.application(app.name()).await?, None);
    workload.gone().await
}

#[tokio::test]
async fn the_team_can_neither_take_nor_delete_an_application_that_it_did_not_make() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.git.commit_config_map("checkout", "checkout", "deployed").await?;
    let tenant = Tenant::admit(&scene).await?;
    let mighty = json!({"allowedNamespaces": [scene.name]});
    scene.apply_config(ConfigKind::ClusterWide, "$name", mighty).await?;

    // Made by hand, so that no other resource's claim protects them.
    let plant = async |name: &str, project: &str| {
        let destination = json!({"namespace": format!("{}-prod", tenant.name)});
        let spec = scene.app_parameters(json!({"project": project, "destination": destination}));
        let name = scene.expand(name);
        scene.argocd.create("ApplicationService/Create", json!({"metadata": {"name": name}, "spec": spec})).await?;
        anyhow::Ok(name)
    };
    let state = async |name: &str| {
        let app = scene.argocd.application(name).await?.context("it has gone")?;
        anyhow::Ok((app.metadata.map(|it| (it.uid, it.deletion_timestamp)), app.spec))
    };
    let (theirs, by_hand) = (plant("$name-theirs", "default").await?, plant("$name-by-hand", &tenant.name).await?);

    for (attempt, target, project, config, refusal) in [
        ("into-its-project", &theirs, &*tenant.name, &tenant.name, "create failed"),
        ("in-their-project", &theirs, "default", &tenant.name, "applications, get, default/"),
        ("by-their-config", &theirs, "default", &scene.name, "it is closed to the namespace"),
        ("made-by-hand", &by_hand, &tenant.name, &tenant.name, "adoption"),
    ] {
        let before = state(target).await?;
        let metadata = json!({"name": attempt, "annotations": {"crossplane.io/external-name": target}});
        let parameters = json!({"project": project, "adoption": "Always"});
        let spec = json!({"providerConfigRef": {"name": config}, "forProvider": parameters});
        let taker = tenant.apply(json!({"metadata": metadata, "spec": spec})).await?;
        taker.not_synced(refusal).await?;

        taker.delete().await?;
        let is_held_back = eventually("the deletion to end or be refused", || async {
            let Some(taker) = taker.find().await? else { return Ok(false) };
            ensure!(taker["status"].to_string().contains("To orphan"), "it is {taker:#}");
            Ok(true)
        });
        if is_held_back.await? {
            taker.patch(json!({"spec": {"managementPolicies": ["Observe"]}})).await?;
            taker.gone().await?;
        }
        assert_eq!(state(target).await?, before, "{attempt}");
    }
    assert_eq!(scene.proxy.calls_to("ApplicationService/Delete").len(), 0);
    Ok(())
}
