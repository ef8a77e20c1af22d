//! Who owns what: a part of an Argo CD object is ours from when the manifest declares it.
//!
//! A declared part is set, a part that was declared and no longer is gets cleared, and all else is left alone.
//! Parts are named by JSON pointer, which is also how the record remembers them.

use std::collections::{BTreeMap, BTreeSet};

use argocd_client::{
    Server,
    mirror::{self, DynamicMessage, Shape},
};
use crossplane_runtime::api::{Failure, Result, crd::with};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The manifest's share of an Argo CD object's metadata.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Metadata {
    /// Labels of the Argo CD object. Keys that others add are left alone.
    pub labels: BTreeMap<String, String>,
    /// Annotations of the Argo CD object. Keys that others add are left alone.
    pub annotations: BTreeMap<String, String>,
    /// Finalizers of the Argo CD object. Those that others add are left alone.
    pub finalizers: Vec<String>,
}

pub struct Declaration {
    shape: Shape,
    /// What names the object. It is sent on create, and is never drift.
    identity: Value,
    values: BTreeMap<String, Value>,
    finalizers: Vec<String>,
}

const FINALIZERS: &str = "/metadata/finalizers";

/// A live object with a declaration laid over it.
pub struct Edit {
    /// The paths that differed, as the manifest spells them.
    pub drift: Vec<String>,
    /// The object as it should be, as far as our protos know it.
    pub target: Value,
    shape: Shape,
    live: DynamicMessage,
}

impl Declaration {
    pub fn new(shape: Shape, identity: Value) -> Self {
        Self { shape, identity, values: BTreeMap::new(), finalizers: Vec::new() }
    }

    pub fn set(&mut self, parent: &str, key: &str, value: Value) {
        self.values.insert(pointer(parent, key), value);
    }

    /// Declares each field of `source` that `include` accepts, even one that is empty.
    pub fn set_fields(&mut self, parent: &str, source: Option<&Value>, include: impl Fn(&str) -> bool) {
        for (key, value) in source.and_then(Value::as_object).into_iter().flatten().filter(|(key, _)| include(key)) {
            self.set(parent, key, value.clone());
        }
    }

    pub fn set_keys(&mut self, parent: &str, entries: &BTreeMap<String, String>) {
        entries.iter().for_each(|(key, value)| self.set(parent, key, value.as_str().into()));
    }

    pub fn set_metadata(&mut self, metadata: &Metadata) {
        self.set_keys("/metadata/labels", &metadata.labels);
        self.set_keys("/metadata/annotations", &metadata.annotations);
        self.finalizers.clone_from(&metadata.finalizers);
    }

    pub fn parts(&self) -> BTreeSet<String> {
        self.values.keys().cloned().chain(self.finalizers.iter().map(|name| pointer(FINALIZERS, name))).collect()
    }

    /// The object to create.
    pub fn fresh(&self) -> Value {
        let mut object = self.identity.clone();
        self.apply(&mut object, &BTreeSet::new());
        object
    }

    /// Lays the declaration over `live`. `adjust` gets the result and the live object, for a kind's own exceptions.
    pub fn edit(
        &self,
        live: DynamicMessage,
        declared_before: &BTreeSet<String>,
        adjust: impl FnOnce(&mut Value, &Value),
    ) -> Result<Edit> {
        let current = mirror::to_json(&live);
        let mut target = current.clone();
        self.apply(&mut target, declared_before);
        adjust(&mut target, &current);
        let drift = mirror::diff(&self.shape.from_json(&target)?, &live);
        Ok(Edit { drift: drift.iter().map(|path| manifest_path(path)).collect(), target, shape: self.shape, live })
    }

    fn apply(&self, object: &mut Value, declared_before: &BTreeSet<String>) {
        for part in declared_before.difference(&self.parts()) {
            let Some((parent, key)) = split(part) else { continue };
            match object.pointer_mut(parent) {
                Some(Value::Object(fields)) => drop(fields.remove(&key)),
                Some(Value::Array(members)) => members.retain(|member| *member != key),
                _ => {}
            }
        }
        for (part, value) in &self.values {
            put(object, part, value.clone());
        }
        let mut finalizers = object.pointer(FINALIZERS).and_then(Value::as_array).cloned().unwrap_or_default();
        for finalizer in self.finalizers.iter().map(|name| Value::from(name.as_str())) {
            if !finalizers.contains(&finalizer) {
                finalizers.push(finalizer);
            }
        }
        if !finalizers.is_empty() {
            put(object, FINALIZERS, finalizers.into());
        }
    }
}

impl Edit {
    /// The object as it is and as it should be, with the fields of `spec` and `metadata` where a manifest has them.
    pub fn sides(&self) -> Result<[Value; 2]> {
        let in_manifest = |message: &DynamicMessage| {
            let mut object = mirror::to_json(message);
            let parts = ["/metadata", "/spec"].map(|part| take(&mut object, part));
            parts.into_iter().flatten().fold(object, with)
        };
        Ok([in_manifest(&self.live), in_manifest(&self.message(&self.target)?)])
    }

    /// The live message changed into `target`, with the fields that we do not know still in it.
    pub fn message(&self, target: &Value) -> Result<DynamicMessage> {
        let mut message = self.live.clone();
        mirror::merge(&self.shape.from_json(target)?, &mut message);
        Ok(message)
    }
}

/// Refuses a manifest with a field that the server would drop without a word.
pub fn check_supported(shape: Shape, object: &Value, server: &Server) -> Result<()> {
    let newer = mirror::newer_than(
        &shape.from_json(object).map_err(|it| Failure::new(manifest_path(&it.to_string())))?,
        server.release(),
    );
    let needs: Vec<_> = newer
        .iter()
        .map(|mirror::Newer { path, since: (major, minor) }| {
            format!("{} needs Argo CD {major}.{minor}", manifest_path(path))
        })
        .collect();
    if needs.is_empty() {
        return Ok(());
    }
    let (needs, version) = (needs.join(", "), &server.version);
    Err(Failure::new(format!(
        "{needs}, but the server is {version}, which would drop it; remove it or upgrade Argo CD"
    )))
}

/// A digest of what cannot be read back. It goes into an annotation, so give it Secrets' versions and not their values.
pub fn fingerprint(parts: &Value) -> String {
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, parts.to_string().as_bytes());
    digest.as_ref().iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// Sets the value at a pointer, making the objects on the way.
pub fn put(object: &mut Value, pointer: &str, value: Value) {
    let Some((parent, key)) = split(pointer) else { return *object = value };
    if !object.pointer(parent).is_some_and(Value::is_object) {
        put(object, parent, json!({}));
    }
    if let Some(fields) = object.pointer_mut(parent).and_then(Value::as_object_mut) {
        fields.insert(key, value);
    }
}

/// Removes the value at a pointer and returns it.
pub fn take(object: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, key) = split(pointer)?;
    object.pointer_mut(parent).and_then(Value::as_object_mut).and_then(|fields: &mut Map<_, _>| fields.remove(&key))
}

/// Copies the value at a pointer, or its absence.
pub fn copy(from: &Value, to: &mut Value, pointer: &str) {
    match from.pointer(pointer) {
        Some(value) => put(to, pointer, value.clone()),
        None => drop(take(to, pointer)),
    }
}

fn pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

fn split(pointer: &str) -> Option<(&str, String)> {
    pointer.rsplit_once('/').map(|(parent, key)| (parent, key.replace("~1", "/").replace("~0", "~")))
}

/// In a manifest, the fields of `spec` and `metadata` stand directly in `forProvider`.
fn manifest_path(path: &str) -> String {
    path.strip_prefix("spec.").or(path.strip_prefix("metadata.")).unwrap_or(path).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROJECT: Shape = Shape::named("v1alpha1.AppProject");

    fn declare(spec: Value, metadata: Value) -> Declaration {
        let mut declaration = Declaration::new(PROJECT, json!({"metadata": {"name": "p"}}));
        declaration.set_fields("/spec", Some(&spec), |_| true);
        declaration.set_metadata(&serde_json::from_value(metadata).unwrap());
        declaration
    }

    #[test]
    fn a_removed_part_is_cleared_and_one_never_declared_is_left() {
        let before = declare(json!({"description": "d"}), json!({"labels": {"a/b~c": "1"}, "finalizers": ["x/ours"]}));
        let live = json!({
            "metadata": {"name": "p", "labels": {"a/b~c": "1", "theirs": "2"}, "finalizers": ["x/ours", "theirs"]},
            "spec": {"description": "d", "sourceRepos": ["*"]},
        });
        let edit = |now: &Declaration| now.edit(PROJECT.from_json(&live).unwrap(), &before.parts(), |_, _| {}).unwrap();
        assert!(edit(&before).drift.is_empty());

        let emptied = edit(&declare(json!({}), json!({})));
        assert_eq!(emptied.drift, ["labels.a/b~c", "finalizers", "description"]);
        let metadata = json!({"name": "p", "labels": {"theirs": "2"}, "finalizers": ["theirs"]});
        assert_eq!(emptied.target, json!({"metadata": metadata, "spec": {"sourceRepos": ["*"]}}));
    }

    #[test]
    fn a_field_that_the_server_would_drop_is_named_with_both_versions() {
        let server = Server { version: "v2.14.21".into(), namespace: String::new() };
        let project = json!({"spec": {"syncWindows": [{"andOperator": true}]}});
        let message = check_supported(PROJECT, &project, &server).unwrap_err().to_string();
        assert!(
            message.starts_with("syncWindows[0].andOperator needs Argo CD 3.0, but the server is v2.14.21"),
            "{message}"
        );
    }
}
