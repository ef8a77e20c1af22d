//! A CRD's schema as a tree of fields, with a kind's two scopes folded into one tree.

use serde_json::Value;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Field {
    pub name: String,
    /// The type, less the object at its end if that has `children`: `list of `, say.
    pub shape: String,
    pub notes: Vec<String>,
    pub description: String,
    pub children: Vec<Field>,
}

/// One place in the schemas of a kind, with the name of each scope that has it.
pub type Schemas<'a> = [(&'static str, &'a Value)];

/// The fields of an object. Where the scopes describe a field differently, the first scope's words are used.
pub fn fields(objects: &Schemas) -> Vec<Field> {
    let properties = objects.iter().filter_map(|(_, object)| object["properties"].as_object());
    let mut names: Vec<_> = properties.flat_map(|properties| properties.keys()).collect();
    names.sort();
    names.dedup();
    names.into_iter().map(|name| field(name, objects)).collect()
}

fn field(name: &str, parents: &Schemas) -> Field {
    let having: Vec<_> = parents.iter().filter(|(_, parent)| !parent["properties"][name].is_null()).collect();
    let mut notes = Vec::new();
    if having.len() < parents.len() {
        notes.push(format!("Only when {}.", having[0].0));
    }
    let rules: Vec<_> = having.iter().map(|(scope, parent)| (scope, rules(name, parent))).collect();
    for (scope, rule) in rules.iter().flat_map(|(scope, rules)| rules.iter().map(move |rule| (scope, rule))) {
        let everywhere = rules.iter().all(|(_, rules)| rules.contains(rule));
        let note = if everywhere { format!("{rule}.") } else { format!("{rule} when {scope}.") };
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    let schema = &having[0].1["properties"][name];
    let elements: Vec<_> =
        having.iter().map(|(scope, parent)| (*scope, element(&parent["properties"][name]).1)).collect();
    let (containers, leaf) = element(schema);
    let children = fields(&elements);
    Field {
        name: name.to_owned(),
        shape: containers + if children.is_empty() { type_name(leaf) } else { "" },
        notes,
        description: schema["description"].as_str().unwrap_or_default().to_owned(),
        children,
    }
}

/// What the API server enforces or fills in for the field `name` of `parent`.
fn rules(name: &str, parent: &Value) -> Vec<String> {
    let schema = &parent["properties"][name];
    let leaf = element(schema).1;
    let code = |value: &Value| format!("`{}`", value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    let required = parent["required"].as_array().is_some_and(|names| names.iter().any(|each| each == name));
    let choices = leaf["enum"].as_array().map(|values| Vec::from_iter(values.iter().map(code)).join(", "));
    [
        required.then(|| "Required".to_owned()),
        choices.map(|choices| format!("One of {choices}")),
        leaf.get("pattern").map(|pattern| format!("Matches {}", code(pattern))),
        schema.get("default").map(|default| format!("Defaults to {}", code(default))),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// What is inside any lists and maps, after words for those.
fn element(schema: &Value) -> (String, &Value) {
    let inner = [("items", "list of "), ("additionalProperties", "map of ")]
        .into_iter()
        .find_map(|(key, words)| Some((words, element(schema.get(key).filter(|inner| inner.is_object())?))));
    inner.map_or((String::new(), schema), |(words, (more, leaf))| (format!("{words}{more}"), leaf))
}

fn type_name(schema: &Value) -> &str {
    match (schema["type"].as_str(), schema["format"].as_str()) {
        (_, Some("date-time")) => "time",
        (_, Some("byte")) => "base64",
        (Some(name), _) => name,
        _ if schema["x-kubernetes-int-or-string"] == true => "integer or string",
        _ => "any",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_holds_in_one_scope_only_is_marked() {
        let list = json!({"type": "array", "items": {"type": "string", "enum": ["a", "b"]}});
        let namespaced = json!({"properties": {"both": list}});
        let cluster = json!({"properties": {"both": list, "one": {"type": "integer"}}, "required": ["both"]});
        let found = fields(&[("namespaced", &namespaced), ("cluster-scoped", &cluster)]);
        let rows: Vec<_> = found.iter().map(|it| format!("{} {}: {}", it.name, it.shape, it.notes.join(" "))).collect();
        assert_eq!(
            rows,
            [
                "both list of string: One of `a`, `b`. Required when cluster-scoped.",
                "one integer: Only when cluster-scoped."
            ]
        );
    }
}
