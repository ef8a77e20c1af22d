//! Creates and updates a cluster's entry, after the account whose token goes into it.

use std::collections::BTreeSet;

use crossplane_runtime::api::{Failure, Result};

use super::{OBJECT, Seen, config::PARTS, edit, handover, manifest::Wanted, onboarding::Account};
use crate::kinds::shared::{
    Context,
    declaration::take,
    translate::{Live, read_back},
};

pub async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Seen> {
    let (session, mut entry) = (&cx.connection.session, wanted.fresh());
    check_handover(cx, wanted).await?;
    let mut account = tend(cx, wanted).await?;
    account.iter().for_each(|account| account.lay_over(&mut entry));
    session.create_cluster(&wanted.server, &wanted.project, &OBJECT.from_json(&entry)?).await?;
    if let Some(account) = &mut account {
        account.note_delivery(cx).await;
    }
    let entry = read_back(session.find_cluster(&wanted.server, &[&wanted.project]).await)?;
    Ok(Seen::new(cx, entry, account).await)
}

pub async fn update(cx: &Context<'_>, wanted: &Wanted, seen: Seen) -> Result<Seen> {
    let (edit, cluster) = (edit(cx, wanted, &seen.entry)?, &seen.entry.object.view);
    if edit.drift.iter().any(|path| path == "name") {
        check_handover(cx, wanted).await?;
    }
    let mut account = tend(cx, wanted).await?;
    let mut fields: BTreeSet<_> = edit.drift.iter().filter_map(|path| path.split(['.', '[']).next()).collect();
    if wanted.hidden.renewal(cx).is_some() || account.as_ref().is_some_and(Account::has_undelivered_token) {
        fields.insert("config");
    }
    let mut target = edit.target.clone();
    if fields.contains("config") {
        let changes: Vec<_> = edit.drift.iter().filter(|path| path.starts_with("config")).cloned().collect();
        wanted.hidden.check_safe_to_send(cx, &changes)?;
        // Older servers show some of the hidden parts, in part. An account's token replaces every other login.
        let is_stale =
            |(part, _, is_shown): &&(&str, _, bool)| !is_shown || account.is_some() && *part == "/awsAuthConfig";
        PARTS.iter().filter(is_stale).for_each(|(part, ..)| drop(take(&mut target, &format!("/config{part}"))));
        wanted.hidden.lay_over(&mut target);
        account.iter().for_each(|account| account.lay_over(&mut target));
    }
    let mut fields = fields.into_iter().map(str::to_owned);
    let Some(first) = fields.next() else { return Ok(Seen { account, ..seen }) };
    let object =
        cx.connection.session.update_cluster(cluster, &edit.message(&target)?, (first, fields.collect())).await?;
    if let Some(account) = &mut account {
        account.note_delivery(cx).await;
    }
    Ok(Seen::new(cx, Live { object, ..seen.entry }, account).await)
}

/// An account that falls short keeps the entry as it is: Argo CD gives up on a whole cluster if it lacks the rights for
/// one of its namespaces.
async fn tend(cx: &Context<'_>, wanted: &Wanted) -> Result<Option<Account>> {
    let Some(onboarding) = &wanted.onboarding else { return Ok(None) };
    Box::pin(onboarding.tend(cx)).await.map(Some)
}

async fn check_handover(cx: &Context<'_>, wanted: &Wanted) -> Result<()> {
    handover::check(cx, &OBJECT.from_json(&wanted.declaration.fresh())?.transcode_to().map_err(Failure::new)?).await
}
