//! Gets an account's token to Argo CD, also while all else about the resource fails or waits.

use argocd_client::{Presence, wire::v1alpha1::Cluster};
use crossplane_runtime::api::Result;
use serde_json::{Value, json};

use super::{
    cannot_issue,
    ledger::{Account, Ledger},
    renew,
    spec::Spec,
};
use crate::kinds::{
    cluster::OBJECT,
    shared::{Context, declaration::put},
};

impl Account {
    pub fn has_undelivered_token(&self) -> bool {
        self.token.as_ref().is_some_and(|token| !token.delivered)
    }

    /// Puts the token into a cluster's entry.
    pub fn lay_over(&self, cluster: &mut Value) {
        self.token.iter().for_each(|token| put(cluster, "/config/bearerToken", token.value.as_str().into()));
    }

    /// Notes that Argo CD has the token. If that cannot be stored, the next pass only sends it again.
    pub async fn note_delivery(&mut self, cx: &Context<'_>) {
        self.token.iter_mut().for_each(|token| token.delivered = true);
        (self.in_use, self.displaced) = (self.token.as_ref().map(|token| token.term), false);
        let note = |accounts: &mut Vec<Account>| {
            for known in accounts.iter_mut().filter(|known| known.site.server == self.site.server) {
                if known.name == self.name {
                    known.clone_from(self);
                } else {
                    (known.in_use, known.displaced) = (None, true);
                }
            }
        };
        if let Err(failure) = Ledger::edit(cx, note).await {
            tracing::debug!(resource = %cx.key, %failure, "cannot note that Argo CD has the token");
        }
    }
}

/// Renews the token that an entry has, if that is due, and changes nothing else.
pub async fn keep_alive(cx: &Context<'_>, cluster: &Cluster) -> Result<()> {
    let Some(spec) = Spec::read(cx)?.filter(|_| cx.has_extras() && cx.may_update()) else { return Ok(()) };
    let Some(mut account) = Ledger::read(cx).await?.in_use_at(cluster.server()).cloned() else { return Ok(()) };
    renew(cx, &spec, &mut account).await.map_err(|error| cannot_issue(&error))?;
    Ledger::put(cx, &account).await?;
    if account.has_undelivered_token() {
        let mut entry = json!({"server": cluster.server(), "config": account.site.config});
        account.lay_over(&mut entry);
        let fields = ("config".to_owned(), Vec::new());
        cx.connection.session.update_cluster(cluster, &OBJECT.from_json(&entry)?, fields).await?;
        account.note_delivery(cx).await;
    }
    Ok(())
}

/// Makes a write. If it fails, as an edit with a typo does for as long as it stands, the tokens in use are kept alive.
pub async fn sustaining<T>(cx: &Context<'_>, write: impl Future<Output = Result<T>>) -> Result<T> {
    let written = write.await;
    if written.is_err() && cx.has_extras() {
        for server in cx.record.superseded.iter().chain([&cx.record.id]).filter_map(Value::as_str) {
            if let Ok(Presence::Present(entry, _)) = cx.connection.session.find_cluster(server, &[]).await
                && let Err(failure) = Box::pin(keep_alive(cx, &entry.view)).await
            {
                tracing::debug!(resource = %cx.key, failure = cx.secrets.redact(&failure.to_string()), "cannot renew a token");
            }
        }
    }
    written
}
