//! The spec that a Project has while its Applications move.
//!
//! Argo CD lets no Application move until its Project allows the new place, and no Project drop a place that is in
//! use. An interim spec breaks that deadlock. It lets no source deploy to a destination where both the old and the
//! new spec forbid that, and in all else it is as strict as both.

mod limits;
mod pattern;
mod places;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use self::places::Rule;

const SCOPED_CLUSTERS_ONLY: &str = "permitOnlyProjectScopedClusters";

#[derive(Debug)]
pub struct Interim {
    pub spec: Value,
    /// The parts of the old spec that stay, and may keep Applications out of a place that the new spec allows.
    pub in_the_way: Vec<String>,
}

/// The interim between two specs, or else the fields that have no value that is safe under both.
pub fn between(old: &Value, new: &Value) -> Result<Interim, Vec<String>> {
    let (mut spec, mut in_the_way, mut irreconcilable) = (Map::new(), Vec::new(), Vec::new());
    for field in BTreeSet::from_iter([old, new].into_iter().filter_map(Value::as_object).flat_map(Map::keys)) {
        let [before, after] = [old, new].map(|spec| spec.get(field).unwrap_or(&Value::Null));
        let value = match field.as_str() {
            "sourceRepos" | "destinations" => {
                let read = if field == "sourceRepos" { Rule::source } else { Rule::destination };
                let joined = places::join(items(before), items(after), read);
                in_the_way.extend(joined.in_the_way.iter().map(|entry| format!("{entry} in {field}")));
                Some(joined.entries.into())
            }
            SCOPED_CLUSTERS_ONLY => {
                in_the_way.extend((*before == true && *after != true).then(|| field.clone()));
                Some((*before == true || *after == true).into())
            }
            _ => limits::stricter(field, before, after),
        };
        match value {
            Some(value) => drop(spec.insert(field.clone(), value)),
            None => irreconcilable.push(field.clone()),
        }
    }
    if mixes_places(old, new) {
        irreconcilable.push("sourceRepos".to_owned());
    }
    if irreconcilable.is_empty() { Ok(Interim { spec: spec.into(), in_the_way }) } else { Err(irreconcilable) }
}

/// Whether a source of only one spec might reach a destination of only the other, if both lists were joined.
fn mixes_places(old: &Value, new: &Value) -> bool {
    let has_all = |outer: &Value, inner: &Value, field, read| {
        let [outer, inner] = [outer, inner].map(|spec| spec.get(field).map(items).unwrap_or_default());
        places::contains(outer, inner, read)
    };
    [(old, new), (new, old)].into_iter().any(|(one, other)| {
        !has_all(other, one, "sourceRepos", Rule::source as fn(&Value) -> Rule)
            && !has_all(one, other, "destinations", Rule::destination)
    })
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text<'a>(entry: &'a Value, field: &str) -> &'a str {
    entry.get(field).and_then(Value::as_str).unwrap_or_default()
}
