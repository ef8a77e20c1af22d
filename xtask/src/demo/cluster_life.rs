//! A second cluster is onboarded, gets an add-on, outlives its kubeconfig, moves and is drained.

use anyhow::{Context, Result};
use serde_json::json;
use testbed::{ControlPlane, becomes, eventually, provider::NAMESPACE, repositories::GitRepository};

use super::{Demo, detail};

const ACCOUNT: &str = "argocd-manager";
const MANIFESTS: &str = "
apiVersion: cluster.argocd.crossplane.io/v1alpha1
kind: Cluster
metadata: {name: edge}
spec:
  forProvider:
    name: edge
    labels: {tier: edge}
    drain: true
    config:
      kubeconfigSecretRef: {namespace: crossplane-system, name: edge, key: kubeconfig}
      serviceAccount: {}
---
apiVersion: applicationsets.argocd.crossplane.io/v1alpha1
kind: ApplicationSet
metadata: {name: edge-agents}
spec:
  forProvider:
    generators: [{clusters: {selector: {matchLabels: {tier: edge}}}}]
    template:
      metadata: {name: '{{name}}-agent'}
      spec:
        project: default
        source: {repoURL: '$git', path: agent}
        destination: {server: '{{server}}', namespace: default}
        syncPolicy: {automated: {}}
";

impl Demo {
    pub(super) async fn cluster_life(&self) -> Result<()> {
        let argocd = &self.argocd;
        self.progress.step("Starting a second API server, and onboarding it from an administrator's kubeconfig");
        let (remote, git) = (ControlPlane::launch_whole().await?, GitRepository::new().await?);
        let (first, second) = (argocd.target_cluster_on(&remote).await?, argocd.target_cluster_on(&remote).await?);
        git.commit_config_map("agent", "agent", "deployed").await?;
        self.plane.secret(NAMESPACE, "edge", json!({"kubeconfig": first.access().kubeconfig()})).await?;
        let applied = self.plane.objects().apply_yaml(&MANIFESTS.replace("$git", &git.url())).await?;
        let [cluster, set] = applied.try_into().ok().context("expected two manifests")?;
        cluster.ready().await?;
        detail(&format!("the provider made: {}", remote.made_for(ACCOUNT, &[]).await?.join(", ")));
        let agent = argocd.plane_of(&first).objects().object("v1", "ConfigMap", "default", "agent").await?;
        agent.until("deployed", |_| true).await?;
        detail("Argo CD has only that account's token, and a set has deployed an add-on");

        self.progress.step("Revoking the kubeconfig, and asking for tokens of an hour");
        first.revoke().await?;
        cluster.edit(json!({"config": {"serviceAccount": {"tokenLifetime": "1h"}}})).await?;
        cluster.event("Updated the account's token").await?;
        cluster.ready().await?;
        detail(&format!(
            "the account renewed itself, until {}",
            cluster.get().await?["status"]["atProvider"]["expiresAt"]
        ));

        self.progress.step("Moving the cluster to another address");
        cluster.edit(json!({"config": {"kubeconfigOverrides": {"server": second.url()}}})).await?;
        let old = first.url();
        becomes("the old entry", None, || argocd.cluster(&old)).await?;
        eventually("the add-on's Application to follow", || async {
            let destination = argocd.application("edge-agent").await?.and_then(|it| it.spec?.destination);
            destination.filter(|it| it.server() == second.url()).context("it has not")
        })
        .await?;
        agent.get().await?;
        detail(&format!("the add-on stayed, its Application followed to {}, and {old} is unregistered", second.url()));

        self.progress.step("Deleting the Cluster, which drains it");
        cluster.remove().await?;
        agent.gone().await?;
        becomes("the account's objects", 0, || async { Ok(remote.made_for(ACCOUNT, &[]).await?.len()) }).await?;
        detail("the add-on, the entry and the account are gone");
        set.remove().await
    }
}
