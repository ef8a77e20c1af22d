//! Steps that the tests of several kinds share.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use testbed::{Kind, eventually, keys::claims, kubernetes::Object};

use super::{Scene, Specimen};

impl Scene {
    /// Applies a resource called `$name-{suffix}`.
    pub async fn declare(&self, kind: Kind, suffix: &str, for_provider: Value) -> Result<Object> {
        let metadata = json!({"name": format!("{}-{suffix}", self.name)});
        self.apply_json(json!({"kind": kind.name(), "metadata": metadata, "spec": {"forProvider": for_provider}})).await
    }

    /// Waits until a connection Secret holds a JWT other than `earlier`, and Argo CD accepts it.
    pub async fn working_jwt(&self, secret: &str, earlier: &str) -> Result<String> {
        eventually("a new JWT that works", || async {
            let jwt = self.secret_value(secret, "token").await?;
            ensure!(jwt != earlier, "the Secret holds the earlier one");
            ensure!(self.argocd.accepts(&jwt).await?, "Argo CD does not accept {}", claims(&jwt)?);
            Ok(jwt)
        })
        .await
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
