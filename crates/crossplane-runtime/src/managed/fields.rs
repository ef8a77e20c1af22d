//! The difference between two objects, one field at a time.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

/// One field that a write would change. With neither value, it is one whose values are not shown.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldChange {
    /// From `forProvider` down, as in `sources[1].path`.
    pub path: String,
    /// Its value now, unless it is being added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Value>,
    /// Its value afterwards, unless it is being removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Value>,
}

impl FieldChange {
    pub(super) fn unshown(path: &str) -> Self {
        Self { path: path.to_owned(), from: None, to: None }
    }

    fn is_within(&self, path: &str) -> bool {
        self.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

/// Every value of an object, as an addition.
pub(super) fn all_of(object: &Value) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    compare(String::new(), [None, Some(object)], &mut changes);
    changes
}

/// The changes within the paths of `drift`. Any other difference is only one of spelling.
pub(super) fn within(drift: &[String], sides: Option<&[Value; 2]>) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    if let Some([before, after]) = sides {
        compare(String::new(), [Some(before), Some(after)], &mut changes);
    }
    let under = |path: &String| match Vec::from_iter(changes.iter().filter(|it| it.is_within(path)).cloned()) {
        found if found.is_empty() => vec![FieldChange::unshown(path)],
        found => found,
    };
    drift.iter().flat_map(under).collect()
}

fn compare(path: String, sides @ [from, to]: [Option<&Value>; 2], changes: &mut Vec<FieldChange>) {
    if from == to {
        return;
    }
    let present = || sides.into_iter().flatten();
    let keys = BTreeSet::from_iter(present().filter_map(Value::as_object).flat_map(|object| object.keys()));
    let lists = || present().filter_map(Value::as_array);
    if present().all(Value::is_object) && (!keys.is_empty() || path.is_empty()) {
        for key in keys {
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            compare(path, sides.map(|side| side?.get(key)), changes);
        }
    } else if present().all(Value::is_array) && lists().flatten().any(Value::is_object) {
        for index in 0..lists().map(Vec::len).max().unwrap_or_default() {
            compare(format!("{path}[{index}]"), sides.map(|side| side?.get(index)), changes);
        }
    } else {
        changes.push(FieldChange { path, from: from.cloned(), to: to.cloned() });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_has_drifted_is_shown_down_to_its_values() {
        let before = json!({"path": "a", "paths": "", "list": [{"x": 1}], "tags": ["a"], "old": {"y": 1}});
        let after = json!({"path": "b", "list": [{"x": 1}, {"x": 2}], "tags": ["a", "b"], "auto": {}});
        let drift = ["path", "list", "tags", "old", "auto", "password"].map(String::from);
        let expected = json!([
            {"path": "path", "from": "a", "to": "b"},
            {"path": "list[1].x", "to": 2},
            {"path": "tags", "from": ["a"], "to": ["a", "b"]},
            {"path": "old.y", "from": 1},
            {"path": "auto", "to": {}},
            {"path": "password"},
        ]);
        assert_eq!(json!(within(&drift, Some(&[before, after]))), expected);
        assert_eq!(all_of(&json!({})), []);
    }
}
