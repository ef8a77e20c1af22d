//! Which object each given document stands for, those that `crossplane render` prints included.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::stored::Stored;
use crate::{
    api::{ApiType, CONFIG_MAP, Failure, Key, Metadata, Owner, Result, SECRET},
    controller::Engine,
};

const TEMPLATE_NAME: &str = "crossplane.io/composition-resource-name";

/// One manifest.
pub struct Document {
    /// Names its file and its place there, for messages.
    pub origin: String,
    /// Its content.
    pub object: Value,
}

/// A document of a type that passes read.
pub(super) struct Given {
    pub key: Key,
    pub origin: String,
    pub manifest: Value,
    /// The `ownerReferences` that a new composed resource would get.
    pub owners: Option<Value>,
    pub notes: Vec<String>,
    metadata: Head,
}

/// A manifest's metadata. Tools print nulls for what they leave empty.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Head {
    name: Option<String>,
    generate_name: Option<String>,
    namespace: Option<String>,
    annotations: Option<BTreeMap<String, String>>,
    owner_references: Option<Vec<Owner>>,
}

/// A composite, by its namespace, kind and name. A rendered resource does not know its UID.
type Composite<'a> = (&'a str, &'a str, &'a str);

#[derive(Default)]
pub(super) struct Documents {
    pub given: Vec<Given>,
    pub others: Vec<Other>,
}

/// A document of a type that no pass reads. It may be a composite.
pub(super) struct Other {
    pub kind: String,
    name: String,
    namespace: String,
    /// Whether it has a status though it was never stored, as only a rendered composite does.
    is_rendered: bool,
}

impl Other {
    /// A cluster-scoped composite may have resources in any namespace.
    fn is(&self, (namespace, kind, name): Composite) -> bool {
        (&*self.kind, &*self.name) == (kind, name) && ["", namespace].contains(&&*self.namespace)
    }
}

impl Documents {
    /// `namespace` is that of a namespaced manifest that names none.
    pub fn read(engine: &Engine, documents: Vec<Document>, namespace: &str) -> Result<Self> {
        let mut read = Self::default();
        for document in documents {
            let origin = document.origin.clone();
            read.add(engine, document, namespace).map_err(|problem| Failure::new(format!("{origin}: {problem}")))?;
        }
        Ok(read)
    }

    fn add(&mut self, engine: &Engine, Document { origin, object }: Document, namespace: &str) -> Result<(), String> {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
        let (version, kind) = text("/apiVersion").zip(text("/kind")).ok_or("it has no apiVersion or no kind")?;
        let Some(api) = type_of(engine, version, kind)? else {
            let [name, namespace] =
                ["/metadata/name", "/metadata/namespace"].map(|it| text(it).unwrap_or_default().into());
            let is_rendered =
                object.pointer("/status/conditions").is_some() && text("/metadata/resourceVersion").is_none();
            self.others.push(Other { kind: kind.to_owned(), name, namespace, is_rendered });
            return Ok(());
        };
        let metadata: Head = serde_path_to_error::deserialize(object.get("metadata").unwrap_or(&json!({})))
            .map_err(|error| format!("metadata.{} has the wrong type; is a pair of quotes missing?", error.path()))?;
        let template = metadata.annotations.as_ref().and_then(|all| all.get(TEMPLATE_NAME));
        let generated = metadata.generate_name.as_ref().zip(template).map(|(start, end)| format!("{start}{end}"));
        let name = metadata.name.clone().or(generated.map(|it| it.to_lowercase().replace(|it| !is_plain(it), "-")));
        let name = name.filter(|name| !name.is_empty()).ok_or("it has no metadata.name")?;
        if name.len() > 253 || name.starts_with('.') || !name.chars().all(is_plain) {
            return Err(format!("metadata.name is {name:?}; use at most 253 lower-case letters, digits, '-' and '.'"));
        }
        let key = Key::new(api, metadata.namespace.as_deref().filter(|it| !it.is_empty()).unwrap_or(namespace), &name);
        self.given.push(Given { key, origin, manifest: object, owners: None, notes: Vec::new(), metadata });
        Ok(())
    }

    /// Gives each composed resource the name that Crossplane has chosen for it, and then refuses repeats.
    pub fn match_with(&mut self, stored: &Stored) -> Result<()> {
        let (mut names, mut uids) = (BTreeMap::new(), BTreeMap::new());
        for (key, (metadata, _)) in &stored.resources {
            if let Some((composite, template)) = composed(metadata) {
                names.insert((key.api, composite, template), key);
                uids.extend(metadata.controller().map(|owner| (composite, owner.uid.as_str())));
            }
        }
        let mut origins = BTreeMap::new();
        for given in &mut self.given {
            let mut existing = None;
            if let Some((composite @ (_, kind, name), template)) = given.composed() {
                existing = names.get(&(given.key.api, composite, template)).map(|key| (*key).clone());
                let uid = uids.get(&composite).map_or(format!("{kind}/{name}"), |uid| (*uid).to_owned());
                given.owners = Some(json!([{"kind": kind, "name": name, "uid": uid, "controller": true}]));
            }
            match existing {
                Some(key) => given.key = key,
                None if given.metadata.name.is_none() => given.notes.push("Crossplane will choose its name".to_owned()),
                None => {}
            }
            if let Some(earlier) = origins.insert(given.key.clone(), given.origin.clone()) {
                return Err(Failure::new(format!("{}: {} is also in {earlier}; remove one", given.origin, given.key)));
            }
        }
        Ok(())
    }

    /// The stored resources that a composite has, and that the rendering of that composite lacks.
    pub fn dropped(&self, stored: &Stored) -> Vec<Key> {
        let has_resources = |other: &Other| self.given.iter().filter_map(Given::composed).any(|it| other.is(it.0));
        let rendered = Vec::from_iter(self.others.iter().filter(|other| other.is_rendered || has_resources(other)));
        let kept = BTreeSet::from_iter(self.given.iter().map(|given| &given.key));
        let is_rendered =
            |metadata| composed(metadata).is_some_and(|(composite, _)| rendered.iter().any(|it| it.is(composite)));
        let dropped =
            stored.resources.iter().filter(|(key, (metadata, _))| !kept.contains(key) && is_rendered(metadata));
        dropped.map(|(key, _)| key.clone()).collect()
    }
}

impl Given {
    /// Its composite, and the name of its template there.
    fn composed(&self) -> Option<(Composite<'_>, &str)> {
        let owner = self.metadata.owner_references.as_ref()?.iter().find(|owner| owner.controller)?;
        Some(((&self.key.namespace, &owner.kind, &owner.name), self.metadata.annotations.as_ref()?.get(TEMPLATE_NAME)?))
    }
}

fn composed(metadata: &Metadata) -> Option<(Composite<'_>, &str)> {
    let owner = metadata.controller()?;
    Some(((&metadata.namespace, &owner.kind, &owner.name), metadata.annotation(TEMPLATE_NAME)?))
}

fn is_plain(character: char) -> bool {
    matches!(character, 'a'..='z' | '0'..='9' | '-' | '.')
}

/// The type, if passes read it. One that only looks like the provider's is a mistake.
fn type_of(engine: &Engine, version: &str, kind: &str) -> Result<Option<&'static ApiType>, String> {
    let provider = engine.provider;
    let known = || engine.managed.iter().copied().chain(provider.configs()).chain([SECRET, CONFIG_MAP]);
    let found = known().find(|api| api.kind == kind && api.api_version() == version);
    let group = version.split('/').next().unwrap_or_default().to_lowercase();
    if found.is_some() || !group.ends_with(provider.legacy_config.group) || kind.ends_with(provider.usage.kind) {
        return Ok(found);
    }
    let meant = known().filter(|api| api.kind.eq_ignore_ascii_case(kind));
    let meant = Vec::from_iter(meant.map(|api| format!("{} in {}", api.kind, api.api_version())));
    let advice = if meant.is_empty() { String::new() } else { format!("; it has {}", meant.join(" and ")) };
    Err(format!("{} has no kind {kind} in {version}{advice}", provider.name))
}
