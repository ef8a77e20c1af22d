//! Core/v1 events. kube's recorder writes to `events.k8s.io`, which Crossplane does not grant.

use serde_json::json;

use super::Kubernetes;
use crate::api::{ApiType, Key, Metadata, annotations::EXTERNAL_NAME, clock, shorten};

const EVENT: &ApiType = &ApiType { kind: "Event", namespaced: true, group: "", version: "v1", plural: "events" };
const MESSAGE_LIMIT: usize = 1024;

#[derive(Clone, Debug, Hash)]
#[doc(hidden)]
pub struct Event {
    pub warning: bool,
    pub reason: &'static str,
    pub message: String,
}

#[doc(hidden)]
impl Event {
    pub fn normal(reason: &'static str, message: impl ToString) -> Self {
        Self { warning: false, reason, message: message.to_string() }
    }

    pub fn warning(reason: &'static str, message: impl ToString) -> Self {
        Self { warning: true, reason, message: message.to_string() }
    }

    /// Logs the event and files it under the object. Events are a courtesy, so a failure stops nothing.
    pub async fn record(&self, kubernetes: &Kubernetes, key: &Key, about: &Metadata) {
        let message = shorten(&self.message, MESSAGE_LIMIT);
        if self.warning {
            tracing::warn!(resource = %key, reason = self.reason, "{message}");
        } else {
            tracing::info!(resource = %key, reason = self.reason, "{message}");
        }
        let now = clock::now_rfc3339();
        let annotations = about.annotation(EXTERNAL_NAME).map(|name| json!({"external-name": name}));
        let body = json!({
            "metadata": {"annotations": annotations},
            "involvedObject": {
                "apiVersion": key.api.api_version(), "kind": key.api.kind,
                "namespace": key.namespace, "name": key.name, "uid": about.uid,
            },
            "type": if self.warning { "Warning" } else { "Normal" },
            "reason": self.reason,
            "message": message,
            "source": {"component": format!("managed/{}", key.api.kind.to_lowercase())},
            "count": 1, "firstTimestamp": now, "lastTimestamp": now,
        });
        let namespace = if key.namespace.is_empty() { "default" } else { &key.namespace };
        let name = format!("{}.{:x}", about.uid, clock::now().as_nanosecond());
        if let Err(error) = kubernetes.create(&Key::new(EVENT, namespace, &name), body).await {
            tracing::debug!(resource = %key, %error, "cannot record an event");
        }
    }
}
