use anyhow::Result;

use crate::{ControlPlane, kubernetes::Access, net::Listener};

const NAMESPACE: &str = "kube-system";
const ACCOUNT: &str = "argocd-manager";

/// A cluster to register with Argo CD and to sync to: the testbed's own API server, under a URL of its own.
pub struct TargetCluster {
    plane: ControlPlane,
    relay: Listener,
    access: Access,
}

impl TargetCluster {
    pub(super) async fn open(plane: &ControlPlane) -> Result<Self> {
        let relay = Listener::relay(plane.admin().address).await?;
        let access = Access { address: relay.address(), ..plane.service_account(NAMESPACE, ACCOUNT).await? };
        plane.bind(NAMESPACE, ACCOUNT, "cluster-admin").await?;
        Ok(Self { plane: plane.clone(), relay, access })
    }

    pub fn url(&self) -> String {
        self.access.url()
    }

    /// Its address, CA and an administrator's token, also as a kubeconfig.
    pub fn access(&self) -> &Access {
        &self.access
    }

    /// A further token that the cluster accepts.
    pub async fn new_token(&self) -> Result<String> {
        Ok(self.plane.service_account(NAMESPACE, ACCOUNT).await?.token)
    }

    /// Makes the cluster dead to Argo CD.
    pub async fn cut_off(&self) {
        self.relay.cut_off().await;
    }

    pub async fn restore(&self) -> Result<()> {
        self.relay.restore().await
    }
}
