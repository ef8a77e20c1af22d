//! The accounts that a resource may have made, each with its latest token. It is a stored format.
//!
//! Argo CD never shows a token again, and only that token can get the next one once the kubeconfig has expired.

use std::collections::BTreeSet;

use crossplane_runtime::{
    api::{Expiry, Failure, Result},
    managed::ResourceContext,
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    objects::{AccountName, Scope},
    token::{Term, Token},
};
use crate::{
    connection::ClusterClients,
    kinds::cluster::target::{Site, Target},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// There are several while the resource moves to another address or account.
    pub accounts: Vec<Account>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub site: Site,
    #[serde(flatten)]
    pub name: AccountName,
    /// Empty until the cluster has shown it. It tells whether two addresses lead to one account.
    pub uid: String,
    /// Wherever it may have a role.
    pub scopes: BTreeSet<Scope>,
    pub token: Option<Token>,
    /// That of the account's token which Argo CD last accepted, unless it has since accepted another account's.
    pub in_use: Option<Term>,
    /// Whether it has, with no attempt since to go back to this account.
    pub displaced: bool,
    /// Since when the cluster has not answered the attempts to remove something.
    pub failing_since: Option<Timestamp>,
}

impl Account {
    pub fn new(site: Site, name: AccountName) -> Self {
        let (uid, scopes) = Default::default();
        Self { site, name, uid, scopes, token: None, in_use: None, displaced: false, failing_since: None }
    }

    pub fn expiry(&self) -> Option<Expiry> {
        self.in_use?.expiry()
    }

    pub fn is(&self, server: &str, name: &AccountName) -> bool {
        self.site.server == server && self.name == *name
    }

    /// A visit as the account itself.
    pub fn visit<'a>(&self, resource: &'a ResourceContext, clients: ClusterClients) -> Target<'a> {
        Target::new(resource, clients, &self.site).with("the account's token", self.token.as_ref().map(Token::login))
    }
}

impl Ledger {
    pub async fn read(resource: &ResourceContext) -> Result<Self> {
        let Some(stored) = resource.read_extras().await? else { return Ok(Self::default()) };
        // The parser's own message might quote a token.
        let ledger: Self = serde_json::from_slice(&stored).map_err(|_| {
            Failure::new("the provider's Secret for this Cluster's account is damaged; delete that Secret")
        })?;
        for Account { site, token, .. } in &ledger.accounts {
            let proxy = site.config.get("proxyUrl").and_then(Value::as_str).and_then(|url| url.rsplit_once('@'));
            let password = proxy.and_then(|(login, _)| login.rsplit(':').next());
            token.iter().map(|token| &*token.value).chain(password).for_each(|it| resource.secrets.conceal(it));
        }
        Ok(ledger)
    }

    /// Stores the account in place of what was known of it.
    pub async fn put(resource: &ResourceContext, account: &Account) -> Result<()> {
        Self::edit(resource, |accounts| {
            match accounts.iter_mut().find(|it| it.is(&account.site.server, &account.name)) {
                Some(known) => known.clone_from(account),
                None => accounts.push(account.clone()),
            }
        })
        .await
    }

    /// Writes only if that changes something.
    pub async fn edit(resource: &ResourceContext, change: impl FnOnce(&mut Vec<Account>)) -> Result<()> {
        let before = Self::read(resource).await?;
        let mut after = before.clone();
        change(&mut after.accounts);
        if after == before {
            return Ok(());
        }
        resource.write_extras(serde_json::to_vec(&after).map_err(Failure::new)?).await
    }

    /// The account whose token Argo CD has for a server.
    pub fn in_use_at(&self, server: &str) -> Option<&Account> {
        self.accounts.iter().find(|account| account.site.server == server && account.in_use.is_some())
    }

    /// The account that is to be used from now on. Its token is sent again if Argo CD may have another account's.
    pub fn resume(&self, server: &str, name: &AccountName) -> Option<Account> {
        let mut account = self.accounts.iter().find(|it| it.is(server, name))?.clone();
        let is_rival =
            |it: &Account| it.site.server == server && it.name != *name && it.token.is_some() && !it.displaced;
        if std::mem::take(&mut account.displaced) || self.accounts.iter().any(is_rival) {
            account.token.iter_mut().for_each(|token| token.delivered = false);
        }
        Some(account)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn stored(name: &str, delivered: bool, displaced: bool) -> Value {
        json!({
            "site": {"server": "https://edge", "config": {"tlsClientConfig": {"caData": "Y2E="}}},
            "namespace": "kube-system", "name": name, "uid": "1", "scopes": ["cluster", {"namespace": "shop"}],
            "token": {"value": "a.b.c", "issued": 5, "life": 3600, "askedFor": 7200, "delivered": delivered},
            "inUse": (delivered && !displaced).then(|| json!({"issued": 5, "life": 3600})),
            "displaced": displaced, "failingSince": null,
        })
    }

    #[test]
    fn the_stored_form_opens_whole() {
        let sample = json!({"accounts": [stored("a", true, false)]});
        assert_eq!(json!(Ledger::deserialize(&sample).unwrap()), sample);
    }

    #[test]
    fn a_rename_that_is_taken_back_sends_the_first_token_again() {
        let is_sent_again = |accounts: [Value; 2]| {
            let ledger = Ledger::deserialize(json!({"accounts": accounts})).unwrap();
            ledger.resume("https://edge", &ledger.accounts[0].name).unwrap().has_undelivered_token()
        };
        assert!(is_sent_again([stored("a", true, true), stored("b", true, false)]));
        // The provider died before it could note that Argo CD has the second token.
        assert!(is_sent_again([stored("a", true, false), stored("b", false, false)]));
        assert!(!is_sent_again([stored("a", true, false), stored("b", true, true)]));
    }
}
