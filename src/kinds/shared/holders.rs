//! What keeps a Cluster's or a Repository's old entry after a move: whatever still names its old address.

use std::collections::BTreeSet;

use crossplane_runtime::api::{Key, Output};

use super::{Context, targets, translate::some_of};

/// The resources that refer to the moved one and have yet to follow it from this value.
///
/// Projects are left out. One can follow only after its Applications, and some of those move only once the entry goes.
pub fn followers(cx: &Context, output: Output, old: &str) -> Vec<Key> {
    cx.followers(output, old).into_iter().filter(|key| !targets::PROJECT.contains(&key.api)).collect()
}

/// What to wait for, if anything. Applications are named as Argo CD names them.
pub fn obstacle(applications: &[String], followers: &[Key]) -> Option<String> {
    if !applications.is_empty() {
        let names = some_of(applications);
        return Some(format!("Applications {names} still use it; give them the new address, or a reference"));
    }
    let names = Vec::from_iter(BTreeSet::from_iter(followers.iter().map(Key::to_string)));
    (!names.is_empty()).then(|| format!("waiting for {} to follow", some_of(&names)))
}
