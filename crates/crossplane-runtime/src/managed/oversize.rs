//! Cuts an observation that is too large for Kubernetes to store.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::api::conditions::Condition;

pub const STATUS_COMPLETE: &str = "StatusComplete";
/// etcd takes 1.5 MiB by default, for the whole object with its spec and its managed fields.
const BUDGET_BYTES: usize = 256 << 10;
/// A smaller part is kept or dropped whole. It may be a number, which cannot be halved.
const SMALLEST_PART_BYTES: usize = 4 << 10;

/// Shortens the largest lists and texts until `observed` is within the budget, and says which, if any.
pub fn cut(observed: &mut Value) -> Option<Condition> {
    let mut fields = BTreeSet::new();
    while size(observed) > BUDGET_BYTES {
        fields.insert(halve_largest(observed, "atProvider".to_owned()));
    }
    let fields = Vec::from_iter(fields).join(", ");
    let why = format!("the status is too large for Kubernetes to store, so it has only the start of {fields}");
    (!fields.is_empty()).then(|| Condition::new(STATUS_COMPLETE, false, "TooLarge").because(&why))
}

/// Follows the largest parts down to one that no part of its own dominates, halves that, and returns its path.
fn halve_largest(value: &mut Value, path: String) -> String {
    let whole = size(value);
    match value {
        Value::Object(fields) => {
            // Small fields, such as a health, are what people read. Only an object of very many loses any.
            let largest = fields.iter_mut().max_by_key(|(_, part)| size(part));
            match largest.filter(|(_, part)| size(part) > SMALLEST_PART_BYTES.max(whole / 100)) {
                Some((name, part)) => return halve_largest(part, format!("{path}.{name}")),
                None => *fields = fields.clone().into_iter().take(fields.len() / 2).collect(),
            }
        }
        Value::Array(items) => match items.iter_mut().find(|item| size(item) > SMALLEST_PART_BYTES.max(whole / 2)) {
            Some(item) => return halve_largest(item, format!("{path}[]")),
            None => items.truncate(items.len() / 2),
        },
        Value::String(text) => text.truncate(text.floor_char_boundary(text.len() / 2)),
        _ => {}
    }
    path
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_largest_parts_are_cut_and_named_and_the_rest_is_kept() {
        let resources = vec![json!({"kind": "ConfigMap", "name": "x".repeat(200)}); 3000];
        let conditions = json!([{"type": "Error", "message": "é".repeat(400_000)}]);
        let mut observed = json!({"health": {"status": "Healthy"}, "resources": resources, "conditions": conditions});
        let message = cut(&mut observed).unwrap().message.unwrap();
        assert!(message.ends_with("start of atProvider.conditions[].message, atProvider.resources"), "{message}");
        assert!((BUDGET_BYTES / 2..=BUDGET_BYTES).contains(&size(&observed)));
        assert_eq!([&observed["health"]["status"], &observed["conditions"][0]["type"]], ["Healthy", "Error"]);
        assert_eq!(observed["resources"][0], resources[0]);
        assert!(cut(&mut observed).is_none());
    }

    #[test]
    fn many_small_fields_however_nested_and_one_long_name_are_cut_too() {
        let many = Value::from_iter((0..40_000).map(|number| (number.to_string(), number)));
        let wide = |part: Value| Value::from_iter((0..40).map(|number| (format!("part-{number}"), part.clone())));
        let nested = wide(wide(wide(json!({"limit": [512]}))));
        for mut observed in [json!({"labels": many}), nested, json!({"n".repeat(BUDGET_BYTES): 1})] {
            assert!(cut(&mut observed).is_some() && size(&observed) <= BUDGET_BYTES);
        }
    }
}
