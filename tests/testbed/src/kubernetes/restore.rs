//! Writes custom resources straight into etcd, as a restore from a snapshot does. That is many times faster than the
//! API, and keeps each object's UID and status.

use anyhow::{Context, Result};
use base64::prelude::*;
use serde_json::{Value, json};

use super::ControlPlane;
use crate::net::http;

/// etcd takes at most 128 writes in one transaction.
const BATCH: usize = 100;

impl ControlPlane {
    /// Stores cluster-scoped objects of the type `<group>/<plural>`. Each is JSON text, without a resource version.
    pub async fn restore(&self, collection: &str, objects: impl Iterator<Item = String>) -> Result<()> {
        let write = |object: String| {
            let parsed: Value = serde_json::from_str(&object)?;
            let name = parsed["metadata"]["name"].as_str().context("an object has no name")?;
            let [key, value] = [format!("/registry/{collection}/{name}"), object].map(|it| BASE64_STANDARD.encode(it));
            anyhow::Ok(json!({"requestPut": {"key": key, "value": value}}))
        };
        let mut writes = objects.map(write).peekable();
        while writes.peek().is_some() {
            let batch = writes.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?;
            http::post(self.etcd_address(), "/v3/kv/txn", json!({"success": batch}).to_string()).await?;
        }
        Ok(())
    }
}
