//! Onboarding: an account on the cluster, whose token is all that Argo CD gets.
//!
//! An account is in the ledger before it is made, and a token before Argo CD gets it. So a crash at any point leaks
//! nothing, and leaves Argo CD with a token that works.

mod delivery;
mod ledger;
mod objects;
mod removal;
mod spec;
mod token;

use std::time::Duration;

use crossplane_runtime::{
    api::{Expiry, Failure, Result},
    managed::Assessment,
};
use http::StatusCode;
use serde_json::Value;

pub use self::{
    delivery::{keep_alive, sustaining},
    ledger::Account,
    removal::clear,
    spec::ServiceAccount,
};
use self::{ledger::Ledger, spec::Spec, token::Token};
use super::{
    config::Config,
    target::{Error, Site, has_plain_login},
};
use crate::kinds::shared::Context;

/// What the cluster says of the account, when that asks with its own token.
enum Standing {
    Sound,
    /// The account or a role is missing or differs.
    Differs,
    /// The token is dead.
    Rejected(Error),
    Unreachable(Error),
}

pub struct Onboarding {
    spec: Spec,
    /// As the ledger has it, but at the manifest's site.
    account: Account,
    standing: Standing,
    /// The manifest's login, or why it cannot be read.
    login: Result<Value>,
    /// The end of the token that Argo CD has, which may be another account's.
    expiry: Option<Expiry>,
}

/// The recorded server, if the account there can do without the manifest's Secrets.
pub async fn recorded_server(cx: &Context<'_>) -> Option<String> {
    let (spec, server) = (Spec::read(cx).ok()??, cx.record.id.as_str().filter(|_| cx.has_extras())?);
    let ledger = Ledger::read(cx).await.ok()?;
    ledger.accounts.iter().any(|it| it.is(server, &spec.account) && it.token.is_some()).then(|| server.to_owned())
}

impl Onboarding {
    /// The config that Argo CD is to have but for an account's token, and the account if the manifest asks for one.
    pub async fn read(cx: &Context<'_>, server: &str) -> Result<(Config, Option<Self>)> {
        let Some(spec) = Spec::read(cx)? else { return Ok((Config::read(cx).await?, None)) };
        let ledger = Ledger::read(cx).await?;
        let (known, expiry) =
            (ledger.resume(server, &spec.account), ledger.in_use_at(server).and_then(Account::expiry));
        let (config, login) = match (Config::read(cx).await, &known) {
            (Ok(mut config), _) => {
                let login = config.take_login();
                (config, Ok(login))
            }
            // A Secret that has gone or is broken must not stop the renewals.
            (Err(failure), Some(Account { site, token: Some(_), .. })) => {
                (Config { values: site.config.clone(), ..Config::default() }, Err(failure))
            }
            (Err(failure), _) => return Err(failure),
        };
        let site = Site { server: server.to_owned(), config: config.values.clone() };
        let account = match known {
            Some(known) => Account { site, ..known },
            None => Account::new(site, spec.account.clone()),
        };
        let standing = match check(cx, &spec, &account).await {
            Ok(true) => Standing::Sound,
            Ok(false) | Err(Error::Refused(_, StatusCode::FORBIDDEN)) => Standing::Differs,
            Err(error @ Error::Refused(..)) => Standing::Rejected(error),
            Err(error) => Standing::Unreachable(error),
        };
        Ok((config, Some(Self { spec, account, standing, login, expiry })))
    }

    pub fn unreachable(&self) -> Option<String> {
        if let Standing::Unreachable(error) = &self.standing { Some(error.to_string()) } else { None }
    }

    /// Why Argo CD can do nothing on the cluster, if that is so.
    pub fn rejection(&self) -> Option<String> {
        if let Standing::Rejected(error) = &self.standing { Some(error.to_string()) } else { None }
    }

    /// Adds what is due, and returns the token's expiry. `tended` is the account after this pass's write, if any.
    pub fn assess(&self, tended: Option<&Account>, found: &mut Assessment) -> Option<Expiry> {
        match &self.standing {
            Standing::Differs | Standing::Rejected(_) if tended.is_none() => {
                found.drift.push("config.serviceAccount".to_owned())
            }
            Standing::Unreachable(error) => found.failure = Some(format!("cannot check the account: {error}")),
            _ => {}
        }
        if let Err(failure) = &self.login {
            found.failure.get_or_insert(format!("{failure}. The account's token is renewed all the same"));
        }
        if let Some(token) = &tended.unwrap_or(&self.account).token {
            let due_in = token.due_in(&self.spec);
            if due_in <= 0 || !token.delivered {
                found.renewal.get_or_insert("the account's token".to_owned());
            }
            // A token that stays overdue, as the policies may have it, is left to the poll.
            found.deadline =
                (due_in > 0 || tended.is_some()).then(|| Duration::from_secs(due_in.max(1).unsigned_abs()));
        }
        tended.map_or(self.expiry.clone(), Account::expiry)
    }

    /// Renews the token if that is due, and makes the account and its roles as the manifest says.
    ///
    /// The first does not depend on the second, which may need a login that has expired.
    pub async fn tend(&self, cx: &Context<'_>) -> Result<Account> {
        let mut account = self.account.clone();
        let (mut needs_making, mut needs_token) = match &self.standing {
            Standing::Unreachable(error) => return Err(Failure::new(error)),
            Standing::Sound => (false, false),
            Standing::Differs => (true, account.token.is_none()),
            Standing::Rejected(_) => (true, true),
        };
        if !needs_token {
            match renew(cx, &self.spec, &mut account).await {
                Ok(()) => {}
                Err(Error::Refused(..)) => (needs_making, needs_token) = (true, true),
                Err(error) => return Err(cannot_issue(&error)),
            }
        }
        let made = if needs_making { self.make(cx, &mut account, needs_token).await } else { Ok(()) };
        // An account that was never begun is not worth remembering.
        if !account.scopes.is_empty() {
            Ledger::put(cx, &account).await?;
        }
        made.map(|()| account)
    }

    async fn make(&self, cx: &Context<'_>, account: &mut Account, needs_token: bool) -> Result<()> {
        let login = self.login.clone().ok().filter(has_plain_login);
        // After a move or a change of name, the account that was there before may be all that is left to log in with.
        let mut others = Ledger::read(cx).await?.accounts;
        others.retain(|it| !it.is(&account.site.server, &account.name) && it.site.may_be(&account.site));
        let earlier =
            others.iter().filter_map(|it| it.token.as_ref()).max_by_key(|it| it.term.issued).map(Token::login);
        if login.is_none() && earlier.is_none() && account.token.is_none() {
            return Err(Failure::new(
                "config.serviceAccount needs a token or a client certificate to make the account with, since the \
                 provider runs no command; put one in the kubeconfig, or set config.bearerTokenSecretRef",
            ));
        }
        let target = account.visit(cx, cx.connection.cluster_clients());
        let target = &mut target.with("the manifest's login", login).with("the earlier account's token", earlier);
        account.name.account().claim(target, cx).await?;
        account.scopes.extend(self.spec.scopes.iter().cloned());
        Ledger::put(cx, account).await?;

        let uid = objects::ensure_account(target, cx, &self.spec).await?;
        if account.uid != uid {
            (account.uid, account.token) = (uid, None);
        }
        let needs_token = needs_token || account.token.is_none();
        // At a new address, an account that has its roles needs only a token. It may lack the right to read them all.
        let has_only_moved = others.iter().any(|it| it.uid == account.uid);
        if !has_only_moved {
            objects::ensure_roles(target, cx, &self.spec, &account.uid).await?;
        }
        if needs_token {
            let token = Token::request(target, cx, &account.name, self.spec.lifetime).await;
            account.token = Some(token.map_err(|error| cannot_issue(&error))?);
        }
        if has_only_moved && !check(cx, &self.spec, account).await.unwrap_or(false) {
            objects::ensure_roles(target, cx, &self.spec, &account.uid).await?;
        }
        Ok(())
    }
}

/// Only with the account's own token, which cannot get one for a namesake that has replaced it.
async fn renew(cx: &Context<'_>, spec: &Spec, account: &mut Account) -> Result<(), Error> {
    if account.token.as_ref().is_some_and(|token| token.due_in(spec) <= 0) {
        let target = &mut account.visit(cx, cx.connection.cluster_clients());
        account.token = Some(Token::request(target, cx, &account.name, spec.lifetime).await?);
    }
    Ok(())
}

/// Whether the account and its roles are as they should be. It can read a role only while it is bound to it.
async fn check(cx: &Context<'_>, spec: &Spec, account: &Account) -> Result<bool, Error> {
    let mut target = account.visit(cx, cx.connection.cluster_clients());
    if account.token.is_none()
        || target.get(&account.name.account().path()).await?.is_none_or(|live| objects::uid(&live) != account.uid)
    {
        return Ok(false);
    }
    for scope in &spec.scopes {
        let role = target.get(&account.name.role(scope).path()).await?;
        if role.is_none_or(|role| role.get("rules") != Some(&objects::rules(spec, scope))) {
            return Ok(false);
        }
    }
    // After a move, a role can be there before this address has listed it.
    Ok(account.scopes.is_superset(&spec.scopes))
}

fn cannot_issue(error: &Error) -> Failure {
    Failure::new(format!("cannot get a token for the account: {error}"))
}
