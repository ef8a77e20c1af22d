use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::PACKAGES;
use crate::{
    ControlPlane, PATIENCE,
    kubernetes::{Access, Object},
    provider::NAMESPACE,
    within,
};

/// Each pass over a revision checks and then writes megabytes of definitions.
const PASS: Duration = PATIENCE.saturating_mul(3);

/// A provider's revision whose pod Crossplane has asked for. With no kubelet, running it is up to the test.
pub struct Revision {
    pub pod_spec: Value,
    /// The pod's ServiceAccount.
    pub account: Access,
    plane: ControlPlane,
    provider: Object,
    revision: Object,
    replica_set: Object,
}

impl Revision {
    pub(super) async fn of(plane: &ControlPlane, provider: Object, package: &str) -> Result<Self> {
        let objects = plane.objects();
        let text = |value: &Value| value.as_str().map(str::to_owned).context("a name is missing");
        let replica_set = within(PASS, &format!("a ReplicaSet of {package}"), || async {
            let sets = objects.list("apps/v1", "ReplicaSet", NAMESPACE, "").await?;
            let found =
                sets.into_iter().find(|set| set["spec"]["template"]["spec"]["containers"][0]["image"] == package);
            let provider = provider.get().await?;
            found.with_context(|| format!("the Provider is {provider:#}"))
        })
        .await?;
        let template = &replica_set["spec"]["template"];
        let name = text(&template["metadata"]["labels"]["pkg.crossplane.io/revision"])?;
        Ok(Self {
            pod_spec: template["spec"].clone(),
            account: plane.service_account(NAMESPACE, &text(&template["spec"]["serviceAccountName"])?).await?,
            plane: plane.clone(),
            provider,
            revision: objects.object(PACKAGES, "ProviderRevision", "", &name).await?,
            replica_set: objects
                .object("apps/v1", "ReplicaSet", NAMESPACE, &text(&replica_set["metadata"]["name"])?)
                .await?,
        })
    }

    /// Reports the pod as ready, as a kubelet would, and waits until the Provider is healthy.
    pub async fn become_healthy(&self) -> Result<()> {
        let status = json!({"status": {"replicas": 1, "readyReplicas": 1, "availableReplicas": 1}});
        self.replica_set.patch_status(status).await?;
        // Crossplane 2.3 lists a new object without its kind until the next pass, which turning healthy causes.
        // Until then it makes no role for the object, and would not let go of it in a swap.
        within(PASS, "the revision to list the kind of each object", || async {
            let status = self.revision.get().await?["status"].take();
            let objects = status["objectRefs"].as_array().context("it lists none")?;
            ensure!(objects.iter().all(|object| object["kind"] != ""), "its conditions are {:#}", status["conditions"]);
            Ok(())
        })
        .await?;
        // Crossplane 1 has one condition for the revision and its pod.
        let is_healthy =
            |it: &Value| it["status"] == "True" && (it["type"] == "RuntimeHealthy" || it["type"] == "Healthy");
        let has_healthy_pod = |it: &Value| it["status"]["conditions"].as_array().into_iter().flatten().any(is_healthy);
        self.revision.until("a healthy pod", has_healthy_pod).await?;
        self.provider.condition("Healthy", "True", "").await.map(drop)
    }

    /// The ClusterRole that the RBAC manager has made for the pod.
    pub async fn role(&self) -> Result<Value> {
        let name = format!("crossplane:provider:{}:system", self.revision.name());
        let role = self.plane.objects().object("rbac.authorization.k8s.io/v1", "ClusterRole", "", &name).await?;
        role.until("its rules", |role| role["rules"].is_array()).await
    }
}
