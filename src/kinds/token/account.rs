//! AccountToken: one that acts as a local account.

use std::fmt;

use argocd_client::Denial;
use crossplane_runtime::{
    api::{Definition, Failure, Result, crd::Column, validation::Rule},
    managed::Observation,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EXPIRY, Holder, ID, Id, Listed, at_provider, for_provider, mistakes};
use crate::kinds::shared::{Context, types};

/// All accounts' tokens are in one Secret, which each write replaces.
const LOCK: &str = "accounts";

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    /// The local account that the token acts as. It needs the capability apiKey.
    account: String,
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "account {}", self.account)
    }
}

impl Account {
    /// Argo CD lets every account manage its own tokens, so its policy can prevent neither of these.
    async fn check_config(&self, cx: &Context<'_>, id: &str) -> Result<()> {
        let connection = cx.connection;
        if connection.is_lent {
            // A token that is refused now may be accepted by the next call, as it is during its renewal.
            let lender = connection.session.account().await?.ok_or_else(|| Failure::new(Denial::TokenNotAccepted))?;
            if lender == self.account {
                return Err(Failure::new(format!(
                    "{self} is the ClusterProviderConfig's own, whose credentials a namespace may not have; use a \
                     ProviderConfig of this namespace or a cluster-scoped AccountToken"
                )));
            }
        }
        let Some(own) = connection.claims().await else { return Ok(()) };
        let is_in_use = |holder: &Self, id: &str| own.jti == id && own.sub == holder.subject();
        let mut replaced = cx.record.superseded.iter().filter_map(|old| Id::<Self>::deserialize(old).ok());
        if is_in_use(self, id) && (cx.may_create() || cx.is_deleting())
            || replaced.any(|old| is_in_use(&old.holder, &old.id))
        {
            return Err(Failure::new(
                "the ProviderConfig uses this very token, so revoking it, as even a renewal does, would lock it out; \
                 name a config that logs in with a password",
            ));
        }
        Ok(())
    }
}

/// The id under which the token was last seen. Unlike an export, it is kept while the token is missing.
fn last_id<'a>(cx: &'a Context) -> &'a str {
    &cx.record.external_name
}

/// How many ids came before one that we chose. They are the resource's UID, and then that with `-1`, `-2` and so on.
fn ordinal(uid: &str, id: &str) -> Option<u64> {
    match id.strip_prefix(uid)? {
        "" => Some(0),
        suffix => suffix.strip_prefix('-')?.parse().ok(),
    }
}

impl Holder for Account {
    const DEFINITION: &'static Definition = &Definition {
        types: types!("accounts", "AccountToken", "accounttokens"),
        description: "A token for a local account. Its JWT is published under the key token of the connection Secret.",
        for_provider: for_provider::<Self>,
        at_provider,
        references: || Ok(Vec::new()),
        columns: &[Column::text("ACCOUNT", ".spec.forProvider.account"), EXPIRY],
        volatile: &[],
        late_initialized: &[ID.0],
        moves: true,
    };

    const RULES: fn() -> Vec<Rule> = mistakes::account_rules;

    fn read(cx: &Context) -> Result<Self> {
        match cx.parameters::<Self>()?.account.trim() {
            "" => Err(Failure::new("account is empty; set it to the name of a local account of Argo CD")),
            account => Ok(Self { account: account.to_owned() }),
        }
    }

    fn canonical(&self) -> String {
        format!("{:?}", self.account)
    }

    fn subject(&self) -> String {
        format!("{}:apiKey", self.account)
    }

    /// Minting under a revoked id would bring its JWTs back to life, so an id that we chose gives way to the next.
    async fn current_id(&self, cx: &Context<'_>, named: String) -> Result<String> {
        let last = last_id(cx);
        let number = match (ordinal(cx.uid(), &named), ordinal(cx.uid(), last)) {
            // The manifest may lag behind. One that is ahead asks for a new id.
            (Some(asked), Some(reached)) if asked <= reached => reached,
            _ => return Ok(named),
        };
        let is_revoked = cx.may_create() && matches!(self.find(cx, last).await?, Observation::Absent);
        Ok(if is_revoked { format!("{}-{}", cx.uid(), number.saturating_add(1)) } else { last.to_owned() })
    }

    async fn find(&self, cx: &Context<'_>, id: &str) -> Result<Observation<Listed>> {
        self.check_config(cx, id).await?;
        let account = cx.connection.session.find_account(&self.account).await?.unwrap_or_default();
        let suspended = match account.capabilities.iter().any(|capability| capability == "apiKey") {
            _ if !account.enabled => Some(format!("{self} is disabled in argocd-cm")),
            false => Some(format!("{self} lacks the capability apiKey in argocd-cm")),
            true => None,
        };
        Ok(account.tokens.iter().find(|token| token.id == id).map_or(Observation::Absent, |token| {
            Observation::Present(Listed { iat: token.issued_at, exp: token.expires_at, suspended })
        }))
    }

    /// A new password voids the account's tokens, and only using one shows it.
    async fn is_void(cx: &Context<'_>, jwt: &str) -> Result<bool> {
        Ok(!cx.connection.accepts(jwt).await?)
    }

    async fn mint(&self, cx: &Context<'_>, id: &str, expires_in: i64, renew: bool) -> Result<String> {
        let was_revoked = !renew && last_id(cx) == id;
        if was_revoked && ordinal(cx.uid(), id).is_some() {
            return Err(Failure::Restart("the token went during this pass, and the next one chooses another id"));
        }
        let (session, _alone) = (&cx.connection.session, cx.connection.lock(LOCK).await);
        if renew {
            session.delete_account_token(&self.account, id).await?;
        }
        let jwt = session.create_account_token(&self.account, id, expires_in).await?;
        if was_revoked && cx.record.superseded.is_empty() {
            let warning =
                format!("Token {id} had gone and is back, so its earlier JWTs work again; change id to end them");
            cx.warn("RevivedToken", warning);
        }
        Ok(jwt)
    }

    async fn revoke(&self, cx: &Context<'_>, id: &str) -> Result<()> {
        let _alone = cx.connection.lock(LOCK).await;
        Ok(cx.connection.session.delete_account_token(&self.account, id).await?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_ids_made_from_the_uid_count_as_chosen_by_us() {
        assert_eq!(["u-7", "u-7-1", "u-7-12"].map(|id| ordinal("u-7", id)), [Some(0), Some(1), Some(12)]);
        assert_eq!(["", "ci", "u-71", "u-7-ci"].map(|id| ordinal("u-7", id)), [None; 4]);
    }
}
