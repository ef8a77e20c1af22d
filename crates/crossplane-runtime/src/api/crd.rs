//! The pieces that CRDs are built from.

use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};

use super::{ApiType, conditions::Condition, merge};

/// A column of `kubectl get`.
pub struct Column {
    /// Its heading.
    pub name: &'static str,
    /// The JSONPath of its value.
    pub path: &'static str,
    /// `string`, `integer` or `date`.
    pub r#type: &'static str,
    /// Shown only with `-o wide`.
    pub wide: bool,
}

impl Column {
    /// The time since the object was made.
    pub const AGE: Self = Self { r#type: "date", ..Self::text("AGE", ".metadata.creationTimestamp") };
    /// The status of the condition Ready.
    pub const READY: Self = Self::text("READY", ".status.conditions[?(@.type=='Ready')].status");
    /// The status of the condition Synced.
    pub const SYNCED: Self = Self::text("SYNCED", ".status.conditions[?(@.type=='Synced')].status");
    /// The external name.
    pub const EXTERNAL_NAME: Self = Self::text("EXTERNAL-NAME", r".metadata.annotations.crossplane\.io/external-name");

    /// A column of strings.
    pub const fn text(name: &'static str, path: &'static str) -> Self {
        Self { name, path, r#type: "string", wide: false }
    }

    /// The same column, shown only with `-o wide`.
    pub const fn wide(self) -> Self {
        Self { wide: true, ..self }
    }
}

/// The structural schema of one of our own types, described by its doc comments.
pub fn schema_of<T: JsonSchema>() -> Value {
    let simplify = RecursiveTransform(|schema: &mut schemars::Schema| {
        // Kubernetes drops nulls from fields that are not nullable, and would write defaults into users' specs.
        for keyword in ["nullable", "default", "title"] {
            schema.remove(keyword);
        }
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        if let Some(Value::String(description)) = schema.get_mut("description") {
            *description = description.replace('\n', " ");
        }
    });
    let settings = SchemaSettings::openapi3().with_transform(simplify).with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The schema of an object with these properties.
pub fn object(description: &str, properties: Value) -> Value {
    json!({"type": "object", "description": description, "properties": properties})
}

/// The schema of a string.
pub fn string(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

/// The schema with `more` laid over it.
pub fn with(mut schema: Value, more: Value) -> Value {
    merge(&mut schema, more);
    schema
}

#[doc(hidden)]
pub fn conditions() -> Value {
    json!({
        "type": "array", "description": "The object's state, aspect by aspect.", "items": schema_of::<Condition>(),
        "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"],
    })
}

/// The CRD of `api`. `root` is the schema of the whole object, less the fields that every object has.
pub fn definition(api: &ApiType, categories: [&str; 3], columns: &[&Column], mut root: Value) -> Value {
    if !api.namespaced {
        require_secret_namespaces(&mut root);
    }
    let subresources = if root.pointer("/properties/status").is_some() { json!({"status": {}}) } else { json!({}) };
    let standard =
        json!({"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}});
    let columns: Vec<_> = columns
        .iter()
        .map(|column| {
            json!({"name": column.name, "jsonPath": column.path, "type": column.r#type, "priority": u8::from(column.wide)})
        })
        .collect();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": api.full_name()},
        "spec": {
            "group": api.group,
            "scope": if api.namespaced { "Namespaced" } else { "Cluster" },
            "names": {
                "kind": api.kind, "listKind": format!("{}List", api.kind), "plural": api.plural,
                "singular": api.kind.to_lowercase(), "categories": categories,
            },
            "versions": [{
                "name": api.version, "served": true, "storage": true, "subresources": subresources,
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": with(root, json!({"properties": standard}))},
            }],
        },
    })
}

/// The properties of the object at `path`, where a list stands for its items.
pub fn properties_at<'a>(schema: &'a mut Value, path: &[String]) -> Option<&'a mut Map<String, Value>> {
    let schema = if schema.get("items").is_some() { schema.get_mut("items")? } else { schema };
    let properties = schema.get_mut("properties")?.as_object_mut()?;
    match path.split_first() {
        Some((step, rest)) => properties_at(properties.get_mut(step)?, rest),
        None => Some(properties),
    }
}

/// A cluster-scoped object has no namespace for its Secret references to default to.
fn require_secret_namespaces(schema: &mut Value) {
    each_schema(schema, &|node| {
        let has_namespace = node.get("properties").is_some_and(|properties| properties.get("namespace").is_some());
        if has_namespace && node.get("required") == Some(&json!(["name", "key"])) {
            node.insert("required".to_owned(), json!(["name", "namespace", "key"]));
        }
    });
}

pub(crate) fn each_schema(schema: &mut Value, edit: &dyn Fn(&mut Map<String, Value>)) {
    let Some(node) = schema.as_object_mut() else { return };
    edit(node);
    for (keyword, child) in node {
        match (keyword.as_str(), child) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(|it| each_schema(it, edit)),
            ("items" | "additionalProperties", child) => each_schema(child, edit),
            _ => {}
        }
    }
}
