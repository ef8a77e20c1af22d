use std::net::SocketAddr;

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use kube::{Client, Config, config::KubeConfigOptions};
use serde_json::json;

use crate::runtime;

/// Where an API server is, and who we are to it.
#[derive(Clone)]
pub struct Access {
    pub address: SocketAddr,
    pub ca_pem: String,
    pub token: String,
    pub namespace: String,
}

impl Access {
    pub fn url(&self) -> String {
        format!("https://{}", self.address)
    }

    /// The text of a kubeconfig file.
    pub fn kubeconfig(&self) -> String {
        let cluster = json!({"server": self.url(), "certificate-authority-data": BASE64_STANDARD.encode(&self.ca_pem)});
        let context = json!({"cluster": "testbed", "user": "testbed", "namespace": self.namespace});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "testbed", "cluster": cluster}],
            "users": [{"name": "testbed", "user": {"token": self.token}}],
            "contexts": [{"name": "testbed", "context": context}],
            "current-context": "testbed",
        });
        serde_saphyr::to_string(&config).expect("JSON can be written as YAML")
    }

    /// A client that may be used from any runtime.
    pub async fn client(&self) -> Result<Client> {
        let kubeconfig = kube::config::Kubeconfig::from_yaml(&self.kubeconfig())?;
        let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
        // Otherwise the user's HTTPS_PROXY would be asked for a loopback address.
        config.proxy_url = None;
        let namespace = self.namespace.clone();
        runtime::run(async move {
            let inner = Client::try_from(config)?;
            let service = tower::service_fn(move |request| {
                let inner = inner.clone();
                runtime::run(async move { inner.send(request).await })
            });
            Ok(Client::new(service, namespace))
        })
        .await
    }
}
