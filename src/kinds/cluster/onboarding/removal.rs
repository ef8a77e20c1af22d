//! Removes the accounts and roles that Argo CD no longer uses.

use std::collections::BTreeSet;

use crossplane_runtime::{
    api::{Result, clock},
    managed::{Extras, ResourceContext},
};
use serde_json::Value;

use super::{
    ledger::{Account, Ledger},
    objects::{Object, Scope, is_ours, uid},
    spec::Spec,
};
use crate::{
    connection::Connections,
    kinds::{
        cluster::{
            config::{self, Config},
            target::{Error, Site, Target, has_plain_login},
        },
        shared::translate::some_of,
    },
};

/// What came of an attempt to remove something.
enum Outcome {
    /// It has gone, or was given up.
    Over,
    /// The account is the one that is still in use, under another address.
    Shared,
    Waiting(String),
}

pub async fn clear(connections: &Connections, resource: &ResourceContext) -> Result<Extras> {
    let spec = if resource.is_deleting() { None } else { Spec::read(resource)? };
    let is_kept = |it: &Account| spec.as_ref().is_some_and(|spec| it.is(&resource.record.canonical, &spec.account));
    let (mut kept, others): (Vec<_>, Vec<_>) = Ledger::read(resource).await?.accounts.into_iter().partition(is_kept);
    let (mut kept, mut waits) = (kept.pop(), Vec::new());
    let mut remaining = Vec::new();
    for mut account in others {
        let (scopes, kept_uid) = (account.scopes.clone(), kept.as_ref().map(|it| &*it.uid));
        // Without Delete, a move leaves the old entry in Argo CD, and that goes on using its account.
        if !resource.may_delete() && account.site.server != resource.record.canonical {
            let Account { name, site: Site { server, .. }, .. } = account;
            let message =
                format!("{} is left for the old entry of {server}, but nothing renews its token", name.account());
            resource.warn("LeftCredentials", message);
            continue;
        }
        match remove(connections, resource, &mut account, &scopes, Part::Whole { kept_uid }).await {
            Outcome::Over => {}
            Outcome::Shared => kept.iter_mut().for_each(|kept| kept.scopes.extend(scopes.clone())),
            Outcome::Waiting(why) => {
                waits.push(why);
                remaining.push(account);
            }
        }
    }
    if let Some((account, spec)) = kept.as_mut().zip(spec.as_ref()).filter(|(it, spec)| it.scopes != spec.scopes) {
        let surplus = &account.scopes - &spec.scopes;
        match remove(connections, resource, account, &surplus, Part::Roles).await {
            Outcome::Waiting(why) => waits.push(why),
            _ => (account.scopes, account.failing_since) = (spec.scopes.clone(), None),
        }
    }
    if spec.is_none() && remaining.is_empty() {
        return Ok(Extras::Gone);
    }
    Ledger::edit(resource, |accounts| *accounts = remaining.into_iter().chain(kept).collect()).await?;
    Ok(if waits.is_empty() { Extras::InUse } else { Extras::Waiting(waits.join(". ")) })
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Roles,
    Whole { kept_uid: Option<&'a str> },
}

async fn remove(
    connections: &Connections,
    resource: &ResourceContext,
    account: &mut Account,
    scopes: &BTreeSet<Scope>,
    part: Part<'_>,
) -> Outcome {
    let login = manifests_login(resource, &account.site).await;
    let mut target = account.visit(resource, connections.cluster_clients()).with("the manifest's login", login);
    let mut objects = Vec::from_iter(scopes.iter().map(|scope| account.name.role(scope)));
    if let Part::Whole { kept_uid } = part {
        // The account may have been made again under the other address, so a stored UID that differs proves nothing.
        if let Some(kept_uid) = kept_uid {
            if kept_uid == account.uid {
                return Outcome::Shared;
            }
            match target.get(&account.name.account().path()).await {
                Ok(Some(live)) if uid(&live) == kept_uid => return Outcome::Shared,
                Ok(_) => {}
                Err(error) => {
                    objects.push(account.name.account());
                    return fail(connections, resource, account, &objects, &error);
                }
            }
        }
        // Last, since its token may be all that we have.
        objects.push(account.name.account());
    }
    let (mut refused, mut refusal) = (Vec::new(), None);
    for (position, object) in objects.iter().enumerate() {
        match delete(&mut target, resource, object).await {
            Ok(()) => {}
            Err(error @ Error::Refused(..)) => {
                refused.push(object.clone());
                refusal = Some(error);
            }
            Err(error) => return fail(connections, resource, account, objects.split_at(position).1, &error),
        }
    }
    refusal.map_or(Outcome::Over, |error| fail(connections, resource, account, &refused, &error))
}

async fn delete(target: &mut Target<'_>, resource: &ResourceContext, object: &Object) -> Result<(), Error> {
    match target.get(&object.path()).await? {
        Some(live) if is_ours(&live, resource) => object.delete(target, &live).await,
        _ => Ok(()),
    }
}

/// Waits for a cluster that does not answer, for a while. Waiting would not help with one that refuses.
fn fail(
    connections: &Connections,
    resource: &ResourceContext,
    account: &mut Account,
    left: &[Object],
    error: &Error,
) -> Outcome {
    let (now, patience) = (clock::now(), connections.dead_cluster_patience);
    let (names, server) = (some_of(&Vec::from_iter(left.iter().map(Object::to_string))), &account.site.server);
    let failing_for = now.duration_since(*account.failing_since.get_or_insert(now)).unsigned_abs();
    if failing_for < patience && !matches!(error, Error::Refused(..)) {
        return Outcome::Waiting(format!("waiting for up to {patience:?} to remove {names} from {server}: {error}"));
    }
    let message = format!("Gave up removing {names} from {server}; delete them if they are still there: {error}");
    resource.warn("AbandonedServiceAccount", resource.secrets.redact(&message));
    Outcome::Over
}

/// The manifest's login, if it can still be read and may be for this cluster.
async fn manifests_login(resource: &ResourceContext, site: &Site) -> Option<Value> {
    let mut config = Config::read(resource).await.ok()?;
    let (login, server) = (config.take_login(), config::server(resource).await.ok()??);
    Some(login).filter(|login| has_plain_login(login) && site.may_be(&Site { server, config: config.values }))
}
