use anyhow::{Result, ensure};

use crate::{ControlPlane, eventually, kubernetes::Access, net::Listener};

const NAMESPACE: &str = "kube-system";

/// A cluster to register with Argo CD and to sync to: an API server, under a URL and with an account of its own.
pub struct TargetCluster {
    pub plane: ControlPlane,
    account: String,
    relay: Listener,
    access: Access,
}

impl TargetCluster {
    pub(super) async fn open(plane: &ControlPlane) -> Result<Self> {
        let account = format!("admin-{:08x}", fastrand::u32(..));
        let relay = Listener::relay(plane.admin().address).await?;
        let access = Access { address: relay.address(), ..plane.service_account(NAMESPACE, &account).await? };
        plane.bind(NAMESPACE, &account, "cluster-admin").await?;
        Ok(Self { plane: plane.clone(), account, relay, access })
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
        Ok(self.plane.service_account(NAMESPACE, &self.account).await?.token)
    }

    /// Ends the administrator's tokens, and waits until the cluster refuses them.
    pub async fn revoke(&self) -> Result<()> {
        self.plane.objects().object("v1", "ServiceAccount", NAMESPACE, &self.account).await?.remove().await?;
        eventually("the token to be refused", || async {
            ensure!(!self.plane.accepts(&self.access.token).await?, "it still works");
            Ok(())
        })
        .await
    }

    /// Makes the cluster dead to Argo CD.
    pub async fn cut_off(&self) {
        self.relay.cut_off().await;
    }

    pub async fn restore(&self) -> Result<()> {
        self.relay.restore().await
    }
}
