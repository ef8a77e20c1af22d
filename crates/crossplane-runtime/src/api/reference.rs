//! References and selectors, as a manifest writes them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    ApiType, Key, Output, Types,
    crd::{properties_at, schema_of, with},
};

/// Gives `field` the siblings `<field>Ref` (or `<field>Refs`, for a list) and `<field>Selector`.
pub struct Reference {
    /// The path to the objects that hold the field. A list stands for each of its items.
    pub at: Vec<String>,
    /// The field that takes the value.
    pub field: &'static str,
    /// Whether the field is a list, with a value for each target.
    pub many: bool,
    /// The kind that is referred to.
    pub target: Types,
    /// The target's output that is the value.
    pub export: &'static str,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Named {
    /// The resource's name.
    pub name: String,
    /// The resource's namespace. By default, this one's.
    pub namespace: Option<String>,
    #[serde(default)]
    pub policy: Policy,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Selector {
    /// Labels that the resource must have.
    #[serde(default)]
    pub match_labels: BTreeMap<String, String>,
    /// Whether the resource must have the same controller as this one, such as the same composite.
    #[serde(default)]
    pub match_controller_ref: bool,
    /// The namespace to look in. By default, this resource's.
    pub namespace: Option<String>,
    #[serde(default)]
    pub policy: Policy,
}

/// When to resolve, and whether it must succeed.
#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct Policy {
    /// Required fails the pass when the reference does not resolve; Optional goes on without a value.
    #[schemars(extend("enum" = ["Required", "Optional"]))]
    resolution: Option<String>,
    /// IfNotPresent, the default, resolves while the field is empty; Always resolves on every pass.
    #[schemars(extend("enum" = ["Always", "IfNotPresent"]))]
    resolve: Option<String>,
}

impl Policy {
    pub(crate) fn is_optional(&self) -> bool {
        self.resolution.as_deref() == Some("Optional")
    }

    pub(crate) fn is_always(&self) -> bool {
        self.resolve.as_deref() == Some("Always")
    }
}

pub fn policy_schema() -> Value {
    with(schema_of::<Policy>(), json!({"properties": {"resolution": {"default": "Required"}}}))
}

impl Reference {
    /// A reference in the objects `at` a path, which gives `field` one output of one resource of the `target` kind.
    pub fn new(at: Vec<String>, field: &'static str, target: Types, output: Output) -> Self {
        Self { at, field, many: false, target, export: output.0 }
    }

    pub(crate) fn ref_name(&self) -> String {
        format!("{}Ref{}", self.field, if self.many { "s" } else { "" })
    }

    pub(crate) fn selector_name(&self) -> String {
        format!("{}Selector", self.field)
    }

    /// The two properties that stand beside the field in the CRD.
    pub fn schemas(&self, namespaced: bool) -> [(String, Value); 2] {
        let [named, selector] = [schema_of::<Named>(), schema_of::<Selector>()].map(|mut schema| {
            if let Some(properties) = properties_at(&mut schema, &[]) {
                properties.insert("policy".to_owned(), policy_schema());
                properties.retain(|name, _| namespaced || name != "namespace");
            }
            schema
        });
        let named = if self.many { json!({"type": "array", "items": named}) } else { named };
        let ([target, _], field) = (self.target, self.field);
        let whom =
            if self.many { format!("the {} resources", target.kind) } else { format!("the {} resource", target.kind) };
        let described =
            |schema, verb| with(schema, json!({"description": format!("{verb} {whom} to take {field} from.")}));
        [(self.ref_name(), described(named, "Names")), (self.selector_name(), described(selector, "Selects"))]
    }

    pub(crate) fn target_type(&self, from: &Key) -> &'static ApiType {
        let [cluster_scoped, namespaced] = self.target;
        if from.api.namespaced { namespaced } else { cluster_scoped }
    }
}
