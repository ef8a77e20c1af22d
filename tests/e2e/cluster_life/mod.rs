//! A cluster's life: it is onboarded, its credentials run out, it dies, moves and is retired.

mod crashes;
mod expiry;
mod kubeconfigs;
mod liveness;
mod moves;
mod onboarding;
mod retiring;
mod whole;

use testbed::{ControlPlane, provider};

use crate::support::*;

/// All that an account has when it may act on the whole cluster.
const CLUSTER_WIDE: [&str; 5] =
    ["ServiceAccount kube-system", "Role kube-system", "RoleBinding kube-system", "ClusterRole", "ClusterRoleBinding"];

impl Scene {
    /// Applies the Cluster `$name` from the Secret `$name-<secret>`, after a merge patch of its `forProvider`.
    async fn register(&self, secret: &str, patch: Value) -> Result<Object> {
        let config = json!({"kubeconfigSecretRef": self.secret_ref(&format!("$name-{secret}"), "kubeconfig")});
        let fields = merged(json!({"name": self.name, "labels": {"fleet": self.name}, "config": config}), patch);
        self.apply_json(json!({"kind": "Cluster", "spec": {"forProvider": fields}})).await
    }

    /// The same with the account `$name`, after a merge patch of `config.serviceAccount`.
    async fn onboard(&self, secret: &str, account: Value) -> Result<Object> {
        self.register(secret, json!({"config": {"serviceAccount": merged(json!({"name": self.name}), account)}})).await
    }

    /// Puts a new address into the kubeconfig of the Secret `$name-<secret>`.
    async fn readdress(&self, secret: &str, from: &str, to: &str) -> Result<()> {
        let name = format!("$name-{secret}");
        let kubeconfig = self.secret_value(&name, "kubeconfig").await?.replace(from, to);
        self.secret(&name, &[("kubeconfig", &kubeconfig)]).await.map(drop)
    }

    /// Applies a set that deploys the ConfigMap `addon` to the scene's clusters, after a merge patch.
    async fn deploy_addon(&self, patch: Value) -> Result<Object> {
        self.git.commit_config_map("addon", "addon", "first").await?;
        let spec = json!({
            "project": "default",
            "source": {"repoURL": self.git.url(), "path": "addon"},
            "destination": {"server": "{{server}}", "namespace": self.name},
            "syncPolicy": {"automated": {}, "syncOptions": ["CreateNamespace=true"]},
        });
        let fields = json!({
            "generators": [{"clusters": {"selector": {"matchLabels": {"fleet": self.name}}}}],
            "template": {"metadata": {"name": "{{name}}-addon"}, "spec": spec},
        });
        self.apply_json(json!({"kind": "ApplicationSet", "spec": {"forProvider": merged(fields, patch)}})).await
    }

    /// Waits for a ConfigMap in the scene's namespace, and returns it with its UID.
    async fn deployed(&self, plane: &ControlPlane, name: &str) -> Result<(Object, Value)> {
        let workload = plane.objects().object("v1", "ConfigMap", &self.name, name).await?;
        let uid = workload.until("its creation", |_| true).await?["metadata"]["uid"].take();
        Ok((workload, uid))
    }

    /// The bearer token that Argo CD has for a cluster.
    async fn token_for(&self, url: &str) -> Result<String> {
        let config = self.argocd.stored.cluster(url).await?.and_then(|it| it.config).context("it is not registered")?;
        Ok(config.bearer_token().to_owned())
    }

    /// Waits until Argo CD has another token than the one that it has now, and returns that.
    async fn next_token(&self, url: &str) -> Result<String> {
        let before = self.token_for(url).await?;
        eventually("a new token", || async {
            Some(self.token_for(url).await?).filter(|it| *it != before).context("none")
        })
        .await
    }

    /// The URL that an Application deploys to.
    async fn server_of(&self, application: &str) -> Result<String> {
        let application = self.argocd.application(&self.expand(application)).await?.context("it is absent")?;
        Ok(application.spec.and_then(|spec| spec.destination).unwrap_or_default().server().to_owned())
    }

    /// The Secret in which the provider keeps a Cluster's tokens.
    async fn ledger_of(&self, cluster: &Object) -> Result<Object> {
        let name = format!("provider-argocd-{}", cluster.get().await?["metadata"]["uid"].as_str().context("no UID")?);
        self.plane.objects().object("v1", "Secret", provider::NAMESPACE, &name).await
    }
}

/// Waits until an account has just these objects.
async fn has_made(plane: &ControlPlane, account: &str, namespaces: &[&str], expected: &[&str]) -> Result<()> {
    let expected = Vec::from_iter(expected.iter().map(ToString::to_string));
    becomes(&format!("the objects of {account}"), expected, || plane.made_for(account, namespaces)).await
}

async fn has_no_warning(resource: &Object, reason: &str) -> Result<()> {
    let events = resource.events().await?;
    ensure!(events.iter().all(|event| !event.reason.contains(reason)), "{events:#?}");
    Ok(())
}
