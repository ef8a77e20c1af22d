//! Everything about a managed kind that is data, and the CRDs that follow from it.

use serde_json::{Value, json};

use super::{
    ApiType, Reference, Result, Types,
    crd::{Column, conditions, definition, each_schema, object, properties_at, string, with},
    reference::policy_schema,
    validation::{self, Rule},
};

/// Everything about a kind that is data.
pub struct Definition {
    /// Its two Kubernetes types.
    pub types: Types,
    /// What `kubectl explain` says of it.
    pub description: &'static str,
    /// The schema of `spec.forProvider`.
    pub for_provider: fn() -> Result<Value>,
    /// The schema of `status.atProvider`.
    pub at_provider: fn() -> Result<Value>,
    /// The fields that may take their value from other resources.
    pub references: fn() -> Result<Vec<Reference>>,
    /// What `kubectl get` shows beside Ready, Synced and the age.
    pub columns: &'static [Column],
    /// Fields of `atProvider`, at any depth, whose change alone is not worth a write.
    pub volatile: &'static [&'static str],
    /// The outputs that others read from `forProvider`, and that are therefore late-initialised there.
    pub late_initialized: &'static [&'static str],
    /// Whether a new identity replaces the old object, rather than leaving it behind.
    pub moves: bool,
}

/// Where `atProvider` holds the object's health. Each change of it gets an event.
pub struct HealthField {
    /// A JSON pointer to a string.
    pub pointer: &'static str,
    /// The values whose event is a Warning.
    pub alarming: &'static [&'static str],
}

impl Definition {
    /// The CRD of one of its types. `rules` refuse at apply what can never work, beside those that every kind has.
    pub fn crd(&self, api: &ApiType, category: &str, rules: Vec<Rule>) -> Result<Value> {
        let for_provider = with(json!({"properties": {"adoption": adoption_schema()}}), (self.for_provider)()?);
        let mut for_provider = with(for_provider, json!({"description": "The external object as it should be."}));
        for reference in (self.references)()? {
            add_reference(&mut for_provider, &reference, api.namespaced);
        }
        let mut spec = with(common_spec(api.namespaced), json!({"properties": {"forProvider": for_provider}}));
        rules
            .into_iter()
            .chain(validation::common_rules(api.namespaced))
            .try_for_each(|rule| rule.add_to(&mut spec))?;
        let status = json!({
            "atProvider": with((self.at_provider)()?, json!({"description": "The external object as it was last seen."})),
            "conditions": conditions(),
            "observedDigest": string("Lets a restarted provider see that nothing has changed since this status was written."),
            "observedGeneration": {
                "type": "integer", "format": "int64", "description": "The metadata.generation that was last reconciled.",
            },
            "lastHandledReconcileAt": string("The last crossplane.io/reconcile-requested-at value that was acted on."),
        });
        let root = object(self.description, json!({"spec": spec, "status": object("The observed state.", status)}));
        let columns: Vec<_> =
            [&Column::READY, &Column::SYNCED].into_iter().chain(self.columns).chain([&Column::AGE]).collect();
        Ok(definition(api, ["crossplane", "managed", category], &columns, with(root, json!({"required": ["spec"]}))))
    }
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
                object(config, json!({"name": name, "policy": policy_schema()})),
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
        // This bounds the cost of the rules that search it.
        "maxItems": 64,
    }});
    with(object("The desired state.", with(scoped, policies)), json!({"required": ["forProvider"]}))
}

fn adoption_schema() -> Value {
    json!({
        "type": "string",
        "enum": ["Never", "Always"],
        "description": "Whether to take over an object that this resource did not create. Never refuses it, and Always \
                        takes it. Unset, it is taken.",
    })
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
