use std::{
    collections::HashMap,
    fmt, fs,
    path::Path,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::api::core::v1 as core;
use kube::{
    Api, Client,
    api::{ApiResource, DeleteParams, DynamicObject, ListParams, Patch, PatchParams},
    core::{GroupVersion, GroupVersionKind},
    discovery::{self, Scope},
};
use serde_json::{Value, json};

use crate::eventually;

/// The documents of a YAML text.
pub fn parse_manifests(yaml: &str) -> Result<Vec<Value>> {
    let mut options = serde_saphyr::Options::default();
    // The default budget is too small for the ApplicationSet CRD.
    options.budget = None;
    serde_saphyr::from_multiple_with_options(yaml, options).context("invalid YAML")
}

/// The documents of every YAML file in a folder, in the order of the files' names.
pub fn read_manifests(folder: &Path) -> Result<Vec<Value>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    let mut manifests = Vec::new();
    for file in files {
        manifests.extend(parse_manifests(&fs::read_to_string(&file)?).with_context(|| file.display().to_string())?);
    }
    Ok(manifests)
}

/// Applies a JSON merge patch.
pub fn merge(target: &mut Value, patch: Value) {
    let Value::Object(patch) = patch else { return *target = patch };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in patch {
        match value {
            Value::Null => drop(target.as_object_mut().unwrap().remove(&key)),
            value => merge(&mut target[key], value),
        }
    }
}

/// `target` after a JSON merge patch.
pub fn merged(mut target: Value, patch: Value) -> Value {
    merge(&mut target, patch);
    target
}

/// Does what a user does with kubectl, for objects of any kind.
#[derive(Clone)]
pub struct Objects {
    client: Client,
    kinds: Arc<Mutex<HashMap<GroupVersionKind, (ApiResource, Scope)>>>,
}

impl Objects {
    pub fn new(client: Client) -> Self {
        Self { client, kinds: Arc::default() }
    }

    /// Applies a manifest server-side. As with kubectl, an unknown field is an error.
    pub async fn apply(&self, manifest: &Value) -> Result<Object> {
        self.apply_as("user", manifest).await
    }

    /// Applies a manifest in the name of another field manager.
    pub async fn apply_as(&self, manager: &str, manifest: &Value) -> Result<Object> {
        let text = |pointer| manifest.pointer(pointer).and_then(Value::as_str);
        let required = |pointer| text(pointer).with_context(|| format!("the manifest lacks {pointer}"));
        let namespace = text("/metadata/namespace").unwrap_or("default");
        let object =
            self.object(required("/apiVersion")?, required("/kind")?, namespace, required("/metadata/name")?).await?;
        let params = PatchParams::apply(manager).force().validation_strict();
        let applied = object.api.patch(&object.name, &params, &Patch::Apply(manifest)).await;
        applied.with_context(|| format!("cannot apply {object}"))?;
        Ok(object)
    }

    /// Applies each document of a YAML text.
    pub async fn apply_yaml(&self, yaml: &str) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for manifest in parse_manifests(yaml)? {
            objects.push(self.apply(&manifest).await?);
        }
        Ok(objects)
    }

    /// A handle on an object that need not exist. A cluster-scoped kind ignores `namespace`.
    pub async fn object(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Object> {
        let api = self.api(api_version, kind, namespace).await?;
        Ok(Object { api, kind: kind.to_owned(), name: name.to_owned() })
    }

    /// The objects of a kind that match a label selector, which may be empty.
    pub async fn list(&self, api_version: &str, kind: &str, namespace: &str, selector: &str) -> Result<Vec<Value>> {
        let list = self.api(api_version, kind, namespace).await?.list(&ListParams::default().labels(selector)).await?;
        list.into_iter().map(|object| Ok(serde_json::to_value(object)?)).collect()
    }

    async fn api(&self, api_version: &str, kind: &str, namespace: &str) -> Result<Api<DynamicObject>> {
        let gvk = api_version.parse::<GroupVersion>()?.with_kind(kind);
        let known = self.kinds.lock().unwrap().get(&gvk).cloned();
        let (resource, scope) = match known {
            Some(known) => known,
            None => {
                let found = discovery::pinned_kind(&self.client, &gvk).await;
                let (resource, traits) = found.with_context(|| format!("{api_version} {kind} is not served"))?;
                self.kinds.lock().unwrap().insert(gvk, (resource.clone(), traits.scope.clone()));
                (resource, traits.scope)
            }
        };
        Ok(match scope {
            Scope::Cluster => Api::all_with(self.client.clone(), &resource),
            Scope::Namespaced => Api::namespaced_with(self.client.clone(), namespace, &resource),
        })
    }
}

/// A handle on one Kubernetes object.
#[derive(Clone)]
pub struct Object {
    api: Api<DynamicObject>,
    kind: String,
    name: String,
}

/// A Kubernetes event.
#[derive(Clone, Debug)]
pub struct Event {
    pub warning: bool,
    pub reason: String,
    pub message: String,
}

impl Object {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The object, if it exists, without its `managedFields`.
    pub async fn find(&self) -> Result<Option<Value>> {
        let Some(mut object) = self.api.get_opt(&self.name).await? else { return Ok(None) };
        object.metadata.managed_fields = None;
        Ok(Some(serde_json::to_value(object)?))
    }

    pub async fn get(&self) -> Result<Value> {
        self.find().await?.with_context(|| format!("{self} does not exist"))
    }

    /// Sends a JSON merge patch, in which `null` removes a field.
    pub async fn patch(&self, patch: Value) -> Result<()> {
        let params = PatchParams::default().validation_strict();
        self.api.patch(&self.name, &params, &Patch::Merge(patch)).await.with_context(|| format!("patching {self}"))?;
        Ok(())
    }

    /// Sends a JSON merge patch of `spec.forProvider`.
    pub async fn edit(&self, patch: Value) -> Result<()> {
        self.patch(json!({"spec": {"forProvider": patch}})).await
    }

    /// Sets an annotation, or with `null` removes it.
    pub async fn annotate(&self, name: &str, value: impl Into<Value>) -> Result<()> {
        self.patch(json!({"metadata": {"annotations": {name: value.into()}}})).await
    }

    /// Sends a JSON merge patch to the status subresource.
    pub async fn patch_status(&self, patch: Value) -> Result<()> {
        self.api.patch_status(&self.name, &PatchParams::default(), &Patch::Merge(patch)).await?;
        Ok(())
    }

    /// Asks for deletion, and does not wait for finalizers.
    pub async fn delete(&self) -> Result<()> {
        self.api.delete(&self.name, &DeleteParams::default()).await.with_context(|| format!("deleting {self}"))?;
        Ok(())
    }

    /// The object's events, which remain after it has gone.
    pub async fn events(&self) -> Result<Vec<Event>> {
        let (kind, name, namespace) = (&self.kind, &self.name, self.api.namespace().unwrap_or_default());
        let fields =
            format!("involvedObject.kind={kind},involvedObject.name={name},involvedObject.namespace={namespace}");
        let api = Api::<core::Event>::all(self.api.clone().into_client());
        let events = api.list(&ListParams::default().fields(&fields)).await?.into_iter().map(|event| Event {
            warning: event.type_.as_deref() == Some("Warning"),
            reason: event.reason.unwrap_or_default(),
            message: event.message.unwrap_or_default(),
        });
        Ok(events.collect())
    }

    /// Waits for an event whose reason or message contains `text`.
    pub async fn event(&self, text: &str) -> Result<Event> {
        eventually(&format!("an event of {self} with {text:?}"), || async {
            let events = self.events().await?;
            let found = events.iter().find(|event| event.reason.contains(text) || event.message.contains(text));
            found.cloned().with_context(|| format!("its events are {events:#?}"))
        })
        .await
    }

    /// Waits until the object passes `check`, and returns it.
    pub async fn until(&self, what: &str, check: impl Fn(&Value) -> bool) -> Result<Value> {
        eventually(&format!("{self}: {what}"), || async {
            let object = self.get().await?;
            ensure!(check(&object), "it is {object:#}");
            Ok(object)
        })
        .await
    }

    /// Waits for a key of a Secret, and returns its value.
    pub async fn secret_value(&self, key: &str) -> Result<String> {
        let read = || async { self.get().await?["data"][key].as_str().map(String::from).context("it has no such key") };
        Ok(String::from_utf8(BASE64_STANDARD.decode(eventually(&format!("the key {key} of {self}"), read).await?)?)?)
    }

    /// Waits for a condition with this status and with `text` in its reason or message, and returns its message.
    ///
    /// A condition that names the generation it observed counts only if that is the current one.
    pub async fn condition(&self, kind: &str, status: &str, text: &str) -> Result<String> {
        let message = |object: &Value| {
            let condition = object["status"]["conditions"].as_array()?.iter().find(|each| each["type"] == kind)?;
            let field = |name: &str| condition[name].as_str().unwrap_or_default();
            let current = condition.get("observedGeneration").is_none_or(|it| *it == object["metadata"]["generation"]);
            let says_so = field("reason").contains(text) || field("message").contains(text);
            (current && field("status") == status && says_so).then(|| field("message").to_owned())
        };
        let object = self.until(&format!("{kind}={status} {text}"), |object| message(object).is_some()).await?;
        Ok(message(&object).unwrap_or_default())
    }

    /// Waits for `Synced=True`.
    pub async fn synced(&self) -> Result<()> {
        self.condition("Synced", "True", "").await.map(drop)
    }

    /// Waits for `Synced=True` and `Ready=True`.
    pub async fn ready(&self) -> Result<()> {
        self.synced().await?;
        self.condition("Ready", "True", "").await.map(drop)
    }

    /// Waits for `Synced=False` with `text` in its reason or message, and returns the message.
    pub async fn not_synced(&self, text: &str) -> Result<String> {
        self.condition("Synced", "False", text).await
    }

    /// Waits for `Ready=False` with `text` in its reason or message, and returns the message.
    pub async fn not_ready(&self, text: &str) -> Result<String> {
        self.condition("Ready", "False", text).await
    }

    /// Waits until the object no longer exists.
    pub async fn gone(&self) -> Result<()> {
        eventually(&format!("{self} to go"), || async {
            let object = self.find().await?;
            ensure!(object.is_none(), "it is {:#}", object.unwrap_or_default());
            Ok(())
        })
        .await
    }

    /// Deletes the object, and waits until it has gone.
    pub async fn remove(&self) -> Result<()> {
        self.delete().await?;
        self.gone().await
    }
}

/// Takes one step, such as [`Object::ready`], with each object in turn.
pub async fn each<'a, F: Future<Output = Result<()>>>(
    objects: impl IntoIterator<Item = &'a Object>,
    step: impl Fn(&'a Object) -> F,
) -> Result<()> {
    for object in objects {
        step(object).await?;
    }
    Ok(())
}

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.api.namespace() {
            Some(namespace) => write!(formatter, "{} {namespace}/{}", self.kind, self.name),
            None => write!(formatter, "{} {}", self.kind, self.name),
        }
    }
}
