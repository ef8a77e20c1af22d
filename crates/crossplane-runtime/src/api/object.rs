//! How Kubernetes objects are named and what all of them carry.

use std::{collections::BTreeMap, fmt, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// One version of a Kubernetes type.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApiType {
    /// As a manifest spells it.
    pub kind: &'static str,
    /// Whether its objects are in namespaces.
    pub namespaced: bool,
    /// Empty for the core group.
    pub group: &'static str,
    /// As in `v1alpha1`.
    pub version: &'static str,
    /// Its name in URLs.
    pub plural: &'static str,
}

/// The type of Secrets.
pub const SECRET: &ApiType = &ApiType { kind: "Secret", namespaced: true, group: "", version: "v1", plural: "secrets" };

/// The type of ConfigMaps.
pub const CONFIG_MAP: &ApiType = &ApiType { kind: "ConfigMap", plural: "configmaps", ..*SECRET };

impl ApiType {
    /// As a manifest spells it.
    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.to_owned() } else { format!("{}/{}", self.group, self.version) }
    }

    /// The name of the CRD, which is also how kubectl names the type.
    pub fn full_name(&self) -> String {
        if self.group.is_empty() { self.plural.to_owned() } else { format!("{}.{}", self.plural, self.group) }
    }
}

/// Names one object. `namespace` is empty for a cluster-scoped one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// Its type.
    pub api: &'static ApiType,
    /// Its namespace.
    pub namespace: Arc<str>,
    /// Its name.
    pub name: Arc<str>,
}

impl Key {
    /// The namespace is dropped if the type has none.
    pub fn new(api: &'static ApiType, namespace: &str, name: &str) -> Self {
        Self { api, namespace: if api.namespaced { namespace.into() } else { Arc::default() }, name: name.into() }
    }

    /// Stands for every object of the type, and sorts before them all.
    pub fn any(api: &'static ApiType) -> Self {
        Self::new(api, "", "")
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{separator}{}", self.api.kind, self.namespace, self.name)
    }
}

/// An object's metadata without `managedFields`, which is often the larger half of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[doc(hidden)]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub creation_timestamp: Timestamp,
    pub deletion_timestamp: Option<Timestamp>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub finalizers: Vec<String>,
    pub owner_references: Vec<Owner>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub controller: bool,
}

#[doc(hidden)]
impl Metadata {
    pub fn key(&self, api: &'static ApiType) -> Key {
        Key::new(api, &self.namespace, &self.name)
    }

    /// The annotation's value, unless it is missing or empty.
    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.annotations.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Kubernetes orders the versions of one type as numbers.
    pub(crate) fn version(&self) -> u64 {
        self.resource_version.parse().unwrap_or_default()
    }

    pub fn is_deleting(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    pub fn has_finalizer(&self, finalizer: &str) -> bool {
        self.finalizers.iter().any(|held| held == finalizer)
    }

    pub fn controller(&self) -> Option<&Owner> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    /// The `ownerReferences` of an object that this one controls.
    pub fn as_controller(&self, api: &ApiType) -> Value {
        json!([{
            "apiVersion": api.api_version(), "kind": api.kind, "name": self.name, "uid": self.uid,
            "controller": true, "blockOwnerDeletion": true,
        }])
    }

    /// The merge patch that adds or drops a finalizer, or `None` if there is nothing to do.
    pub fn finalizer_patch(&self, finalizer: &str, wanted: bool) -> Option<Value> {
        // Kubernetes refuses a new finalizer on an object that is being deleted.
        if self.has_finalizer(finalizer) == wanted || wanted && self.is_deleting() {
            return None;
        }
        let others = self.finalizers.iter().map(String::as_str).filter(|held| *held != finalizer);
        let finalizers: Vec<_> = others.chain(wanted.then_some(finalizer)).collect();
        Some(json!({"metadata": {"resourceVersion": self.resource_version, "finalizers": finalizers}}))
    }
}

/// The cluster-scoped and the namespaced type of one kind.
pub type Types = [&'static ApiType; 2];

/// One key of a Secret.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SecretKeyRef {
    /// The Secret's name.
    pub name: String,
    /// The Secret's namespace. For a namespaced object, its own.
    pub namespace: Option<String>,
    /// The key that holds the value.
    pub key: String,
}

/// Lays `addition` over `base`, object by object. Nulls are kept, so two merge patches combine into one.
pub fn merge(base: &mut Value, addition: Value) {
    match (base, addition) {
        (Value::Object(base), Value::Object(addition)) => {
            for (name, value) in addition {
                merge(base.entry(name).or_insert(Value::Null), value);
            }
        }
        (base, addition) => *base = addition,
    }
}
