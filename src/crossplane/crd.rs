//! Builds CRDs: a kind's own schemas, inside the fields that Crossplane gives every managed resource.

use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};

use super::{
    Result,
    conditions::Condition,
    kind::Definition,
    kubernetes::merge,
    managed::{Reference, adoption_schema, references},
    object::ApiType,
};

/// A column of `kubectl get`.
pub struct Column {
    pub name: &'static str,
    pub path: &'static str,
    pub r#type: &'static str,
    /// Shown only with `-o wide`.
    pub wide: bool,
}

impl Column {
    pub const AGE: Self = Self { r#type: "date", ..Self::text("AGE", ".metadata.creationTimestamp") };
    pub const READY: Self = Self::text("READY", ".status.conditions[?(@.type=='Ready')].status");
    pub const SYNCED: Self = Self::text("SYNCED", ".status.conditions[?(@.type=='Synced')].status");
    pub const EXTERNAL_NAME: Self = Self::text("EXTERNAL-NAME", r".metadata.annotations.crossplane\.io/external-name");

    pub const fn text(name: &'static str, path: &'static str) -> Self {
        Self { name, path, r#type: "string", wide: false }
    }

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

pub fn object(description: &str, properties: Value) -> Value {
    json!({"type": "object", "description": description, "properties": properties})
}

pub fn string(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

pub fn with(mut schema: Value, more: Value) -> Value {
    merge(&mut schema, more);
    schema
}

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

/// The CRD of one scope of a managed kind.
pub fn managed(kind: &Definition, api: &ApiType, category: &str) -> Result<Value> {
    let for_provider = with(json!({"properties": {"adoption": adoption_schema()}}), (kind.for_provider)()?);
    let mut for_provider = with(for_provider, json!({"description": "The external object as it should be."}));
    for reference in (kind.references)()? {
        add_reference(&mut for_provider, &reference, api.namespaced);
    }
    let spec = with(common_spec(api.namespaced), json!({"properties": {"forProvider": for_provider}}));
    let status = json!({
        "atProvider": with((kind.at_provider)()?, json!({"description": "The external object as it was last seen."})),
        "conditions": conditions(),
        "observedDigest": string("Lets a restarted provider see that nothing has changed since this status was written."),
        "observedGeneration": {
            "type": "integer", "format": "int64", "description": "The metadata.generation that was last reconciled.",
        },
        "lastHandledReconcileAt": string("The last crossplane.io/reconcile-requested-at value that was acted on."),
    });
    let root = object(kind.description, json!({"spec": spec, "status": object("The observed state.", status)}));
    let columns: Vec<_> =
        [&Column::READY, &Column::SYNCED].into_iter().chain(kind.columns).chain([&Column::AGE]).collect();
    Ok(definition(api, ["crossplane", "managed", category], &columns, with(root, json!({"required": ["spec"]}))))
}

fn common_spec(namespaced: bool) -> Value {
    let secret = "The Secret that receives this resource's connection details.";
    let config = "The config that says how to reach the server.";
    let name = string("Its name.");
    let scoped = if namespaced {
        json!({
            "providerConfigRef": with(
                object(config, json!({"name": name, "kind": string("ProviderConfig, in this namespace, or ClusterProviderConfig.")})),
                json!({"required": ["kind", "name"], "default": {"kind": "ClusterProviderConfig", "name": "default"}}),
            ),
            "writeConnectionSecretToRef": with(object(secret, json!({"name": name})), json!({"required": ["name"]})),
        })
    } else {
        json!({
            "providerConfigRef": with(
                object(config, json!({"name": name, "policy": references::policy_schema()})),
                json!({"required": ["name"], "default": {"name": "default"}}),
            ),
            "writeConnectionSecretToRef": with(
                object(secret, json!({"name": name, "namespace": string("Its namespace.")})),
                json!({"required": ["name", "namespace"]}),
            ),
            "deletionPolicy": with(
                string("Whether deleting this resource deletes the external object, while managementPolicies is \"*\"."),
                json!({"enum": ["Orphan", "Delete"], "default": "Delete"}),
            ),
        })
    };
    let policies = json!({"managementPolicies": {
        "type": "array",
        "description": "What the provider may do to the external object. \"*\" is everything; an empty list pauses.",
        "items": {"type": "string", "enum": ["Observe", "Create", "Update", "Delete", "LateInitialize", "*"]},
        "default": ["*"],
    }});
    with(object("The desired state.", with(scoped, policies)), json!({"required": ["forProvider"]}))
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

fn add_reference(for_provider: &mut Value, reference: &Reference, namespaced: bool) {
    let Some(properties) = properties_at(for_provider, &reference.at) else { return };
    // Where a large schema repeats without descriptions to fit in etcd, so do its references.
    let described = properties.get(reference.field).is_some_and(|field| field.get("description").is_some());
    for (name, mut schema) in reference.schemas(namespaced) {
        if !described {
            each_schema(&mut schema, &|node| drop(node.remove("description")));
        }
        properties.insert(name, schema);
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

fn each_schema(schema: &mut Value, edit: &dyn Fn(&mut Map<String, Value>)) {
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
