//! The fields of an interim spec that limit what may be done in its places.
//!
//! They hold in the old places and the new alike, so each must be as strict as in both specs. Otherwise a team that
//! moves from production to a sandbox, and gains rights there, would have those rights in production meanwhile.

use serde_json::{Value, json};

use super::{items, pattern::Pattern, text};

/// The value of a spec's field that allows only what both values do, if one can be written. Absent is `null`.
pub fn stricter(field: &str, old: &Value, new: &Value) -> Option<Value> {
    let (before, after) = (items(old), items(new));
    let entries = match field {
        _ if old == new => return Some(new.clone()),
        "description" | "orphanedResources" => return Some(new.clone()),
        "clusterResourceBlacklist" | "namespaceResourceBlacklist" => union(before, after),
        "clusterResourceWhitelist" => common_resources(before, after)?,
        // These two limit nothing while they are empty.
        "namespaceResourceWhitelist" | "signatureKeys" if before.is_empty() || after.is_empty() => union(before, after),
        "namespaceResourceWhitelist" => common_resources(before, after).filter(|both| !both.is_empty())?,
        "signatureKeys" => Some(shared(before, after)).filter(|both| !both.is_empty())?,
        "sourceNamespaces" => common_texts(before, after, |namespace| vec![namespace])?,
        "roles" => roles(before, after)?,
        "syncWindows" => windows(before, after)?,
        "destinationServiceAccounts" => service_accounts(before, after)?,
        _ => return None,
    };
    Some(entries.into())
}

fn union(old: &[Value], new: &[Value]) -> Vec<Value> {
    old.iter().chain(new.iter().filter(|entry| !old.contains(entry))).cloned().collect()
}

fn shared(old: &[Value], new: &[Value]) -> Vec<Value> {
    old.iter().filter(|entry| new.contains(entry)).cloned().collect()
}

fn unshared<'a>(one: &'a [Value], other: &'a [Value]) -> impl Iterator<Item = &'a Value> {
    one.iter().filter(|entry| !other.contains(entry))
}

/// The rows of globs that match just what both lists of rows do, unless two of them overlap in a way that no glob says.
fn common<'a>(old: &[Vec<&'a str>], new: &[Vec<&'a str>]) -> Option<Vec<Vec<&'a str>>> {
    // A source namespace between slashes is a regular expression.
    let pattern = |text: &str| if text.starts_with('/') { Pattern::Opaque(text.into()) } else { Pattern::glob(text) };
    let covers = |outer: &str, inner: &str| pattern(outer).covers(&pattern(inner));
    let narrower = |(a, b): (&&'a str, &&'a str)| if covers(a, b) { Some(*b) } else { covers(b, a).then_some(*a) };
    let mut both = Vec::new();
    for row in old {
        let may_meet = |other: &&Vec<&str>| !row.iter().zip(*other).any(|(a, b)| pattern(a).is_apart_from(&pattern(b)));
        let overlaps: Vec<Option<Vec<_>>> =
            new.iter().filter(may_meet).map(|other| row.iter().zip(other).map(narrower).collect()).collect();
        let stays_whole = overlaps.iter().flatten().any(|overlap| overlap == row);
        for overlap in if stays_whole { vec![row.clone()] } else { overlaps.into_iter().collect::<Option<_>>()? } {
            if !both.contains(&overlap) {
                both.push(overlap);
            }
        }
    }
    Some(both)
}

fn common_resources(old: &[Value], new: &[Value]) -> Option<Vec<Value>> {
    let [old, new] = [old, new].map(|entries| {
        let row = |entry| match text(entry, "name") {
            "" => vec![text(entry, "group"), text(entry, "kind"), "*"],
            name => vec![text(entry, "group"), text(entry, "kind"), name],
        };
        Vec::from_iter(entries.iter().map(row))
    });
    let entry = |row: Vec<&str>| {
        let fields = ["group", "kind", "name"].into_iter().zip(row);
        Value::from_iter(fields.filter(|field| *field != ("name", "*") && !field.1.is_empty()))
    };
    Some(common(&old, &new)?.into_iter().map(entry).collect())
}

/// As [`common`], for texts that `split` parts at their commas, if they have any.
fn common_texts(old: &[Value], new: &[Value], split: fn(&str) -> Vec<&str>) -> Option<Vec<Value>> {
    let [old, new] = [old, new].map(|texts| Vec::from_iter(texts.iter().filter_map(Value::as_str).map(split)));
    Some(common(&old, &new)?.into_iter().map(|row| row.join(", ").into()).collect())
}

/// The roles of both specs, with the members and the rights that they have in both.
fn roles(old: &[Value], new: &[Value]) -> Option<Vec<Value>> {
    let namesake = |role, roles: &[Value]| roles.iter().find(|it| text(it, "name") == text(role, "name")).cloned();
    let groups = |role: &Value| role.get("groups").map(items).unwrap_or_default().to_vec();
    let mut both = Vec::new();
    for role in old.iter().chain(new.iter().filter(|role| namesake(role, old).is_none())) {
        let [before, mut after] = [old, new].map(|roles| namesake(role, roles).unwrap_or_default());
        let [(denied, allowed), (denies, allows)] = [&before, &after].map(denies_and_allows);
        let (denies, members) = (union(&denied, &denies), shared(&groups(&before), &groups(&after)));
        // A deny also binds what a member may do by other roles, so leaving a member out would widen that.
        if !denies.is_empty() && members.len() < union(&groups(&before), &groups(&after)).len() {
            return None;
        }
        if let Some(fields) = after.as_object_mut().filter(|_| !before.is_null()) {
            let allows = common_texts(&allowed, &allows, |policy| policy.split(", ").collect())?;
            fields.insert("policies".into(), [allows, denies].concat().into());
            fields.insert("groups".into(), members.into());
            both.push(after);
        }
    }
    Some(both)
}

fn denies_and_allows(role: &Value) -> (Vec<Value>, Vec<Value>) {
    let policies = role.get("policies").map(items).unwrap_or_default().iter().filter_map(Value::as_str);
    let respaced = policies.map(|policy| Vec::from_iter(policy.split(',').map(str::trim)).join(", "));
    respaced.map(Value::from).partition(|policy| policy.as_str().is_some_and(|policy| policy.ends_with(", deny")))
}

/// Only a plain deny window is sure to narrow. An allow window, or one that lets some syncs through, can do either.
fn windows(old: &[Value], new: &[Value]) -> Option<Vec<Value>> {
    let zoned = |window: &Value| {
        let mut window = window.clone();
        window.as_object_mut().map(|fields| fields.entry("timeZone").or_insert(json!("UTC")));
        window
    };
    let [old, new] = [old, new].map(|windows| Vec::from_iter(windows.iter().map(zoned)));
    let only_denies = |window: &Value| {
        text(window, "kind") == "deny" && ["manualSync", "syncOverrun"].iter().all(|flag| window.get(flag).is_none())
    };
    unshared(&old, &new).chain(unshared(&new, &old)).all(only_denies).then(|| union(&old, &new))
}

/// The first match counts, so both lists can stand together only where they agree on every destination that they share.
fn service_accounts(old: &[Value], new: &[Value]) -> Option<Vec<Value>> {
    let agree = |one: &Value, other: &Value| {
        let is_apart = |field| Pattern::glob(text(one, field)).is_apart_from(&Pattern::glob(text(other, field)));
        text(one, "defaultServiceAccount") == text(other, "defaultServiceAccount")
            || is_apart("server")
            || is_apart("namespace")
    };
    let fits = |one, other: &[Value]| unshared(one, other).all(|entry| other.iter().all(|it| agree(entry, it)));
    (shared(old, new) == shared(new, old) && fits(old, new) && fits(new, old)).then(|| union(old, new))
}
