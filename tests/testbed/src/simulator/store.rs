//! The objects that Argo CD keeps in Kubernetes, with versions, finalizers and watches.

use std::{collections::BTreeMap, sync::Arc};

use tokio::sync::mpsc;
use tonic::Status;

use super::{
    NAMESPACE,
    clock::Clock,
    shape::{Release, Shaped},
    views::{OrEmpty, text},
};
use crate::wire::{
    kubernetes::{ListMeta, ObjectMeta},
    v1alpha1::{AppProject, Application, ApplicationSet},
};

/// Events that a slow watcher may fall behind by. Later ones are dropped without a word.
const WATCH_BUFFER: usize = 1000;

/// Ordered by name first, as Argo CD's lists are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub name: String,
    pub namespace: String,
}

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { name: name.into(), namespace: if namespace.is_empty() { NAMESPACE } else { namespace }.into() }
    }
}

pub trait Object: Shaped + PartialEq + Sync + 'static {
    const KIND: &str;

    fn meta(&self) -> &ObjectMeta;

    fn meta_mut(&mut self) -> &mut ObjectMeta;

    fn name(&self) -> &str {
        self.meta().name()
    }

    fn key(&self) -> Key {
        Key::new(self.meta().namespace(), self.name())
    }

    fn is_terminating(&self) -> bool {
        self.meta().deletion_timestamp.is_some()
    }

    /// How Kubernetes names the object in its errors.
    fn described(name: &str) -> String {
        format!("{}s.argoproj.io {name:?}", Self::KIND.to_lowercase())
    }

    fn not_found(name: &str) -> Status {
        Status::not_found(format!("{} not found", Self::described(name)))
    }
}

macro_rules! objects {
    ($($kind:ident),*) => {$(
        impl Object for $kind {
            const KIND: &str = stringify!($kind);

            fn meta(&self) -> &ObjectMeta {
                self.metadata.or_empty()
            }

            fn meta_mut(&mut self) -> &mut ObjectMeta {
                self.metadata.get_or_insert_default()
            }
        }
    )*};
}

objects!(AppProject, Application, ApplicationSet);

/// The type of a watch event, and its object.
pub type Event<T> = (&'static str, Arc<T>);

pub struct Store<T> {
    objects: BTreeMap<Key, Arc<T>>,
    watchers: Vec<mpsc::Sender<Event<T>>>,
    revision: u64,
    release: Release,
    clock: Clock,
}

impl<T: Object> Store<T> {
    pub fn new(release: Release, clock: Clock) -> Self {
        Self { objects: BTreeMap::new(), watchers: Vec::new(), revision: 0, release, clock }
    }

    pub fn get(&self, key: &Key) -> Option<Arc<T>> {
        self.objects.get(key).cloned()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<T>> {
        self.objects.values()
    }

    pub fn list_meta(&self) -> Option<ListMeta> {
        Some(ListMeta { resource_version: Some(self.revision.to_string()) })
    }

    pub fn watch(&mut self) -> mpsc::Receiver<Event<T>> {
        let (sender, receiver) = mpsc::channel(WATCH_BUFFER);
        self.watchers.push(sender);
        receiver
    }

    /// Refuses what Kubernetes would refuse to create, before it looks whether the name is taken.
    pub fn check_new(&self, object: &T) -> Result<(), Status> {
        check_meta(object)?;
        if !object.meta().resource_version().is_empty() {
            return Err(Status::internal("resourceVersion should not be set on objects to be created"));
        }
        Ok(())
    }

    /// Stores a new object that has been checked.
    pub fn admit(&mut self, mut object: T) -> Arc<T> {
        let key = object.key();
        let meta = object.meta_mut();
        meta.namespace = Some(key.namespace);
        meta.uid = text(format!("{:08x}-0000-4000-8000-{:012x}", T::KIND.len(), self.revision));
        meta.creation_timestamp = Some(self.clock.time());
        meta.deletion_timestamp = None;
        meta.generation = Some(1);
        self.commit("ADDED", self.release.stored(&object))
    }

    /// Replaces an object. A write that changes nothing keeps the version, and one that takes the last
    /// finalizer from a terminating object removes it.
    pub fn replace(&mut self, mut object: T) -> Result<Arc<T>, Status> {
        let key = object.key();
        let current = self.get(&key).ok_or_else(|| T::not_found(&key.name))?;
        check_meta(&object)?;
        let ObjectMeta { labels, annotations, finalizers, owner_references, .. } = std::mem::take(object.meta_mut());
        let added: Vec<_> = finalizers.iter().filter(|name| !current.meta().finalizers.contains(name)).collect();
        if current.is_terminating() && !added.is_empty() {
            let cause = "no new finalizers can be added if the object is being deleted, found new finalizers";
            return Err(invalid::<T>(&key.name, &format!("metadata.finalizers: Forbidden: {cause} {added:?}")));
        }
        *object.meta_mut() = ObjectMeta { labels, annotations, finalizers, owner_references, ..current.meta().clone() };
        let mut object = self.release.stored(&object);
        if object == *current {
            return Ok(current);
        }
        let mut same_meta = object.clone();
        *same_meta.meta_mut() = current.meta().clone();
        object.meta_mut().generation = Some(current.meta().generation() + i64::from(same_meta != *current));
        let is_gone = object.is_terminating() && object.meta().finalizers.is_empty();
        Ok(self.commit(if is_gone { "DELETED" } else { "MODIFIED" }, object))
    }

    /// Changes the current object, if there is one and Kubernetes would accept the change.
    pub fn edit(&mut self, key: &Key, change: impl FnOnce(&mut T)) -> Option<Arc<T>> {
        let mut object = Arc::unwrap_or_clone(self.get(key)?);
        change(&mut object);
        self.replace(object).ok()
    }

    /// Removes an object, or marks it as terminating if it has finalizers.
    pub fn delete(&mut self, key: &Key) -> Result<(), Status> {
        let mut object = Arc::unwrap_or_clone(self.get(key).ok_or_else(|| T::not_found(&key.name))?);
        if object.meta().finalizers.is_empty() {
            self.commit("DELETED", object);
        } else if !object.is_terminating() {
            object.meta_mut().deletion_timestamp = Some(self.clock.time());
            self.commit("MODIFIED", object);
        }
        Ok(())
    }

    fn commit(&mut self, event: &'static str, mut object: T) -> Arc<T> {
        self.revision += 1;
        object.meta_mut().resource_version = Some(self.revision.to_string());
        let object = Arc::new(object);
        if event == "DELETED" {
            self.objects.remove(&object.key());
        } else {
            self.objects.insert(object.key(), object.clone());
        }
        self.watchers.retain(|watcher| watcher.try_send((event, object.clone())).is_ok() || !watcher.is_closed());
        object
    }
}

pub fn invalid<T: Object>(name: &str, cause: &str) -> Status {
    Status::invalid_argument(format!("{}.argoproj.io {name:?} is invalid: {cause}", T::KIND))
}

fn check_meta<T: Object>(object: &T) -> Result<(), Status> {
    let (name, meta) = (object.name(), object.meta());
    let refuse = |field: &str, value: &str, rule: &str| {
        Err(invalid::<T>(name, &format!("metadata.{field}: Invalid value: {value:?}: {rule}")))
    };
    if !is_subdomain(name) {
        return refuse(
            "name",
            name,
            "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters",
        );
    }
    for (field, map) in [("labels", &meta.labels), ("annotations", &meta.annotations)] {
        if let Some(key) = map.keys().find(|key| !is_qualified(key)) {
            return refuse(field, key, "name part must consist of alphanumeric characters, '-', '_' or '.'");
        }
    }
    match meta.labels.values().find(|value| !value.is_empty() && !is_label(value)) {
        Some(value) => refuse("labels", value, "a valid label must be an empty string or consist of alphanumerics"),
        None => Ok(()),
    }
}

fn is_qualified(key: &str) -> bool {
    key.split_once('/').map_or(is_label(key), |(prefix, name)| is_subdomain(prefix) && is_label(name))
}

fn is_label(value: &str) -> bool {
    value.len() <= 63 && is_word(value, "-_.")
}

fn is_subdomain(name: &str) -> bool {
    name.len() <= 253 && !name.contains(char::is_uppercase) && name.split('.').all(|part| is_word(part, "-"))
}

/// Letters and digits, with `punctuation` only between them.
pub fn is_word(word: &str, punctuation: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric();
    word.starts_with(is_plain)
        && word.ends_with(is_plain)
        && word.chars().all(|character| is_plain(character) || punctuation.contains(character))
}
