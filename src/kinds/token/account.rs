//! AccountToken: one that acts as a local account.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EXPIRY, Holder, Listed, at_provider, for_provider};
use crate::{
    argocd::Claims,
    crossplane::{
        Failure, Result, clock,
        crd::Column,
        kind::{Definition, Observation},
    },
    kinds::{Context, types},
};

/// All accounts' tokens are in one Secret, which each write replaces.
const LOCK: &str = "accounts";
/// How many seconds it may take until every replica of Argo CD accepts a new JWT.
const SETTLING: i64 = 5;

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
        if connection.is_lent && connection.session.account().await?.as_ref() == Some(&self.account) {
            return Err(Failure::new(format!(
                "{self} is the ClusterProviderConfig's own, whose credentials a namespace may not have; use a \
                 ProviderConfig of this namespace or a cluster-scoped AccountToken"
            )));
        }
        let is_in_use = connection.claims().await.is_some_and(|own| own.jti == id && own.sub == self.subject());
        if is_in_use && cx.may_create() && !cx.is_deleting() {
            return Err(Failure::new(
                "the ProviderConfig uses this very token, so a renewal would lock it out; name a config that logs in \
                 with a password",
            ));
        }
        Ok(())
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
        late_initialized: &["id"],
        moves: true,
    };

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
    async fn is_void(cx: &Context<'_>, jwt: &str, claims: &Claims) -> Result<bool> {
        let is_settled = clock::now().as_second().saturating_sub(claims.iat) >= SETTLING;
        Ok(is_settled && !cx.connection.accepts(jwt).await?)
    }

    async fn mint(&self, cx: &Context<'_>, id: &str, expires_in: i64, renew: bool) -> Result<String> {
        let (session, _alone) = (&cx.connection.session, cx.connection.lock(LOCK).await);
        if renew {
            session.delete_account_token(&self.account, id).await?;
        }
        Ok(session.create_account_token(&self.account, id, expires_in).await?)
    }

    async fn revoke(&self, cx: &Context<'_>, id: &str) -> Result<()> {
        let _alone = cx.connection.lock(LOCK).await;
        Ok(cx.connection.session.delete_account_token(&self.account, id).await?)
    }
}
