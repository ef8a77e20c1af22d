//! Steps that the tests of several kinds share.

use std::fmt::Debug;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use testbed::{Kind, eventually, kubernetes::Object};

use super::{Scene, specimen::Specimen};

/// Waits until `read` gives `expected`.
pub async fn becomes<T: PartialEq + Debug, F: Future<Output = Result<T>>>(
    what: &str,
    expected: T,
    read: impl Fn() -> F,
) -> Result<()> {
    eventually(&format!("{what} to be {expected:?}"), || async {
        let found = read().await?;
        ensure!(found == expected, "it is {found:?}");
        Ok(())
    })
    .await
}

impl Scene {
    /// Applies a resource called `$name-{suffix}`.
    pub async fn declare(&self, kind: Kind, suffix: &str, for_provider: Value) -> Result<Object> {
        let metadata = json!({"name": format!("{}-{suffix}", self.name)});
        self.apply_json(json!({"kind": kind.name(), "metadata": metadata, "spec": {"forProvider": for_provider}})).await
    }

    /// Fails if a call came while the proxy was still delaying the one before it.
    pub fn assert_one_at_a_time(&self, method: &str) {
        let calls = self.proxy.calls_to(method);
        let delayed = Vec::from_iter(calls.iter().filter_map(|call| Some(call.at..call.at + call.delay?)));
        assert!(delayed.len() > 1 && delayed.windows(2).all(|pair| pair[0].end <= pair[1].start), "{delayed:#?}");
    }

    /// Deletes a resource while the account has no rights, and sees that it stays until they are back.
    pub async fn delete_while_denied(&self, specimen: &Specimen, lacking: &str) -> Result<()> {
        let resource = specimen.resource(self).await?;
        self.set_policy(&[]).await?;
        resource.delete().await?;
        let message = resource.not_synced("To orphan the external object instead").await?;
        ensure!(message.contains(&self.expand(&format!("`p, $name, {lacking}, allow`"))), "{message}");
        ensure!(specimen.stored(self).await?.is_some(), "the object has gone");
        self.restore_policy().await?;
        specimen.departed(self).await
    }
}
