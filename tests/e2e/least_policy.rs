//! The policy lines in `docs/argocd-account.md` are enough for each kind, and none of them is spare.
//!
//! The account starts with no right, and gets a line only once the provider has asked for it.

use testbed::keys::{gpg_key, host_parameters};

use crate::support::*;

const PAGE: &str = include_str!("../../docs/argocd-account.md");

/// The lines under the heading `kind`, for the scene's account.
fn documented(kind: &str) -> Vec<String> {
    let section = PAGE.lines().skip_while(|line| *line != format!("### {kind}")).skip(1);
    let lines = section.take_while(|line| !line.starts_with('#')).filter(|line| line.starts_with("p, "));
    lines.map(|line| line.replace("crossplane", "$name")).collect()
}

struct Grants<'a> {
    scene: &'a Scene,
    given: Vec<String>,
    withheld: Vec<String>,
}

impl Grants<'_> {
    /// Grants what `resource` asks for, until it is synced or has gone.
    async fn see_through(&mut self, resource: &Object) -> Result<()> {
        while let Some(index) = eventually("success, or a request for a line", || self.request(resource)).await? {
            self.given.push(self.withheld.remove(index));
            self.scene.set_policy(&Vec::from_iter(self.given.iter().map(String::as_str))).await?;
            // Spares the wait for a retry. It fails if a retry came first, and the resource has gone.
            let _ = resource.patch(json!({"metadata": {"labels": {"lines": self.given.len().to_string()}}})).await;
        }
        Ok(())
    }

    /// The withheld line whose resource and action the resource's `Synced` condition quotes.
    async fn request(&self, resource: &Object) -> Result<Option<usize>> {
        let Some(object) = resource.find().await? else { return Ok(None) };
        let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
        let synced = conditions.find(|condition| condition["type"] == "Synced").context("no pass yet")?;
        let is_current = synced["observedGeneration"] == object["metadata"]["generation"];
        if is_current && synced["status"] == "True" && object["metadata"]["deletionTimestamp"].is_null() {
            return Ok(None);
        }
        let message = synced["message"].as_str().unwrap_or_default();
        let is_quoted = |line: &String| {
            let right: String = line.split_inclusive(',').take(4).collect();
            message.contains(&self.scene.expand(&right))
        };
        self.withheld.iter().position(is_quoted).map(Some).with_context(|| format!("it says {synced}"))
    }
}

async fn live_a_life(scene: &Scene, kind: &str, for_provider: &str, change: Value) -> Result<()> {
    let mut grants = Grants { scene, given: Vec::new(), withheld: documented(kind) };
    ensure!(!grants.withheld.is_empty(), "the page has no lines for {kind}");
    scene.set_policy(&[]).await?;
    let resource = scene.apply(&format!("{{kind: {kind}, spec: {{forProvider: {for_provider}}}}}")).await?;
    grants.see_through(&resource).await?;
    let writes = scene.proxy.writes().len();
    resource.edit(change).await?;
    grants.see_through(&resource).await?;
    ensure!(scene.proxy.writes()[writes..].iter().any(|call| call.succeeded()), "the change was not sent");
    resource.delete().await?;
    grants.see_through(&resource).await?;
    assert_eq!(grants.withheld, [""; 0], "{kind} did without these");
    Ok(())
}

const APPLICATION: &str =
    "{project: default, source: {repoURL: '$git', path: app}, destination: {server: '$in_cluster', namespace: $name}}";

#[tokio::test]
async fn an_application_needs_just_its_documented_lines() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    live_a_life(&scene, "Application", APPLICATION, json!({"source": {"targetRevision": "main"}})).await
}

#[tokio::test]
async fn an_application_set_needs_just_its_documented_lines() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let generators = "[{list: {elements: [{region: north}]}}]";
    let set = format!("{{generators: {generators}, template: {{metadata: {{name: $name}}, spec: {APPLICATION}}}}}");
    live_a_life(&scene, "ApplicationSet", &set, json!({"goTemplate": true})).await
}

#[tokio::test]
async fn a_cluster_and_a_repository_need_just_their_documented_lines() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let cluster = "{name: $name, config: {kubeconfigSecretRef: {name: $name-cluster, key: kubeconfig}}}";
    live_a_life(&scene, "Cluster", cluster, json!({"labels": {"tier": "edge"}})).await?;
    live_a_life(&scene, "Repository", "{repo: '$git'}", json!({"name": "manifests"})).await
}

#[tokio::test]
async fn a_project_and_a_token_need_just_their_documented_lines() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    live_a_life(&scene, "Project", "{description: first}", json!({"description": "second"})).await?;

    scene.restore_policy().await?;
    scene.apply("{kind: Project, spec: {forProvider: {roles: [{name: ci}]}}}").await?.ready().await?;
    live_a_life(&scene, "Token", "{project: $name, role: ci}", json!({"expiresIn": "1h"})).await
}

#[tokio::test]
async fn templates_and_a_write_repository_need_just_their_documented_lines() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let template = "{url: 'https://$name.test/team', username: first, dropCredentials: true}";
    let change = json!({"username": "second"});
    live_a_life(&scene, "RepositoryCredentials", template, change.clone()).await?;
    live_a_life(&scene, "WriteRepository", "{repo: '$git', username: first}", change.clone()).await?;
    if scene.argocd.at_least(3, 2) {
        live_a_life(&scene, "WriteRepositoryCredentials", template, change).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_certificate_and_an_account_token_need_just_their_documented_lines() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let [first, second] = [1, 2].map(|revision| host_parameters(&scene.expand("$name.test"), revision));
    live_a_life(&scene, "RepositoryCertificate", &first.to_string(), second).await?;
    scene.argocd.account(&scene.expand("$name-other"), &[]).await?;
    live_a_life(&scene, "AccountToken", "{account: $name-other}", json!({"expiresIn": "1h"})).await
}

#[tokio::test]
async fn a_gpg_key_needs_just_its_documented_lines() -> Result<()> {
    let scene = Scene::exclusive(Scope::Namespaced).await?;
    let [first, second] = ["First", "Second"].map(|owner| json!({"keyData": gpg_key(31, owner)}));
    live_a_life(&scene, "GPGKey", &first.to_string(), second).await
}
