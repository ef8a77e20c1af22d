//! When a config's token expires, and when to warn of that.

use argocd_client::Credentials;
use crossplane_runtime::api::{Expiry, Key};
use jiff::Timestamp;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

/// There is none for a token that never expires, or for credentials with which the provider gets its own tokens.
pub async fn of(credentials: &Credentials) -> Option<Expiry> {
    credentials.claims().await.and_then(|claims| Expiry::new("the token", claims.iat, claims.exp))
}

pub fn warning(expiry: &Expiry, now: Timestamp) -> Option<String> {
    let advice = "replace it before then, or the resources that use this config will stop syncing";
    (now >= expiry.warn_from).then(|| format!("the token expires at {}; {advice}", expiry.at))
}

/// The expiry of each config that has one.
#[derive(Clone, Default)]
pub struct ExpiryMetric(Family<[(&'static str, String); 3], Gauge>);

impl ExpiryMetric {
    pub fn register(&self, registry: &mut Registry) {
        let help = "When a config's token expires, in Unix seconds";
        registry.register("provider_argocd_config_token_expiry_timestamp_seconds", help, self.0.clone());
    }

    pub fn set(&self, config: &Key, at: Option<Timestamp>) {
        // Prometheus keeps `namespace` for that of the provider's pod.
        let labels = [("kind", config.api.kind), ("config_namespace", &config.namespace), ("config", &config.name)];
        let labels = labels.map(|(name, value)| (name, value.to_owned()));
        if let Some(at) = at {
            self.0.get_or_create(&labels).set(at.as_second());
        } else {
            self.0.remove(&labels);
        }
    }
}
