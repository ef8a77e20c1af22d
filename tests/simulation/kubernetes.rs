//! As much of the Kubernetes API as the provider uses: versions, finalizers, status, owners and watches.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use crossplane_runtime::api::clock::now_rfc3339;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use http::{Method, StatusCode};
use serde_json::{Value, json};
use testbed::kubernetes::merge;

/// `collection` is the group and the plural. `name` is empty for the collection itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    pub collection: String,
    pub namespace: String,
    pub name: String,
}

pub type Answer = Result<Value, StatusCode>;

#[derive(Default)]
pub struct Kubernetes {
    objects: BTreeMap<Path, Value>,
    version: u64,
    history: Vec<(u64, Path, Bytes)>,
    /// A watch from before this version is told to list again.
    compacted: u64,
    watchers: Vec<(String, UnboundedSender<Bytes>)>,
}

impl Path {
    pub fn new(group: &str, plural: &str, namespace: &str, name: &str) -> Self {
        Self { collection: format!("{group}/{plural}"), namespace: namespace.into(), name: name.into() }
    }

    pub fn of_url(url: &str) -> Self {
        let (group, rest) = match &url.split('/').collect::<Vec<_>>()[1..] {
            ["api", _, rest @ ..] => ("", rest.to_vec()),
            ["apis", group, _, rest @ ..] => (*group, rest.to_vec()),
            _ => panic!("no such API: {url}"),
        };
        let (namespace, rest) = if rest[0] == "namespaces" { (rest[1], &rest[2..]) } else { ("", &rest[..]) };
        Self::new(group, rest[0], namespace, rest.get(1).unwrap_or(&""))
    }
}

impl Kubernetes {
    pub fn get(&self, path: &Path) -> Option<&Value> {
        self.objects.get(path)
    }

    pub fn handle(&mut self, method: &Method, mut path: Path, body: Value) -> Answer {
        if method == Method::POST {
            path.name = body["metadata"]["name"].as_str().unwrap().into();
            return if self.objects.contains_key(&path) {
                Err(StatusCode::CONFLICT)
            } else {
                Ok(self.create(path, body))
            };
        }
        if path.name.is_empty() {
            let inside = |it: &Path| {
                it.collection == path.collection && (path.namespace.is_empty() || it.namespace == path.namespace)
            };
            let items: Vec<_> = self.objects.iter().filter(|(it, _)| inside(it)).map(|(_, object)| object).collect();
            return Ok(json!({"metadata": {"resourceVersion": self.version.to_string()}, "items": items}));
        }
        let mut object = self.objects.get(&path).ok_or(StatusCode::NOT_FOUND)?.clone();
        let contradicts = |field| body["metadata"].get(field).is_some_and(|given| *given != object["metadata"][field]);
        match *method {
            Method::GET => return Ok(object),
            Method::DELETE => {
                self.delete(&path);
                return Ok(object);
            }
            _ if contradicts("resourceVersion") || contradicts("uid") => return Err(StatusCode::CONFLICT),
            Method::PUT => object["status"] = body["status"].clone(),
            _ => merge(&mut object, body),
        }
        Ok(self.update(path, object))
    }

    /// The stalest answer that a cache may give: the object as it was at `version`.
    pub fn cached(&self, path: &Path, version: u64) -> Answer {
        let until = self.history.partition_point(|(at, ..)| *at <= version);
        let (.., event) = self.history[..until].iter().rfind(|(_, of, _)| of == path).ok_or(StatusCode::NOT_FOUND)?;
        let mut event: Value = serde_json::from_slice(event).unwrap();
        if event["type"] == "DELETED" { Err(StatusCode::NOT_FOUND) } else { Ok(event["object"].take()) }
    }

    /// Creates the object or merges into it, as a user would.
    pub fn apply(&mut self, path: &Path, manifest: Value) {
        let method = if self.objects.contains_key(path) { Method::PATCH } else { Method::POST };
        let mut body = json!({"metadata": {"name": path.name}});
        if method == Method::POST {
            merge(&mut body, manifest);
        } else {
            body = manifest;
        }
        self.handle(&method, path.clone(), body).unwrap();
    }

    pub fn delete(&mut self, path: &Path) {
        if let Some(mut object) =
            self.objects.get(path).filter(|it| it["metadata"]["deletionTimestamp"].is_null()).cloned()
        {
            object["metadata"]["deletionTimestamp"] = now_rfc3339().into();
            self.update(path.clone(), object);
        }
    }

    pub fn watch(&mut self, collection: &str, since: u64) -> UnboundedReceiver<Bytes> {
        let (sender, events) = unbounded();
        if since < self.compacted {
            let gone = json!({"status": "Failure", "reason": "Expired", "message": "too old", "code": 410});
            sender.unbounded_send(event("ERROR", &gone)).unwrap();
            return events;
        }
        for (_, _, event) in
            self.history.iter().filter(|(version, of, _)| *version > since && of.collection == collection)
        {
            sender.unbounded_send(event.clone()).unwrap();
        }
        self.watchers.push((collection.into(), sender));
        events
    }

    /// Ends the watches of the collections that `affected` accepts, and forgets what they could have resumed from.
    pub fn break_watches(&mut self, affected: impl Fn(&str) -> bool) {
        self.watchers.retain(|(collection, _)| !affected(collection));
        self.compacted = self.version;
    }

    fn create(&mut self, path: Path, mut object: Value) -> Value {
        let uid = format!("uid-{}", self.version);
        merge(&mut object, json!({"metadata": {"uid": uid, "generation": 1, "creationTimestamp": now_rfc3339()}}));
        if !path.namespace.is_empty() {
            object["metadata"]["namespace"] = path.namespace.as_str().into();
        }
        if path.collection != "/events" {
            self.publish("ADDED", &path, &mut object);
            self.objects.insert(path, object.clone());
            self.collect_garbage();
        }
        object
    }

    fn update(&mut self, path: Path, mut object: Value) -> Value {
        let before = &self.objects[&path];
        if object == *before {
            return object;
        }
        if object["spec"] != before["spec"]
            || object["metadata"]["deletionTimestamp"] != before["metadata"]["deletionTimestamp"]
        {
            object["metadata"]["generation"] = (object["metadata"]["generation"].as_i64().unwrap() + 1).into();
        }
        if !object["metadata"]["deletionTimestamp"].is_null() && object["metadata"]["finalizers"][0].is_null() {
            self.publish("DELETED", &path, &mut object);
            self.objects.remove(&path);
            self.collect_garbage();
        } else {
            self.publish("MODIFIED", &path, &mut object);
            self.objects.insert(path, object.clone());
        }
        object
    }

    fn collect_garbage(&mut self) {
        let uids: BTreeSet<_> = self.objects.values().filter_map(|it| it["metadata"]["uid"].as_str()).collect();
        let is_orphan = |object: &Value| {
            object["metadata"]["ownerReferences"][0]["uid"].as_str().is_some_and(|owner| !uids.contains(owner))
        };
        let orphans: Vec<_> =
            self.objects.iter().filter(|(_, object)| is_orphan(object)).map(|(path, _)| path.clone()).collect();
        orphans.iter().for_each(|path| self.delete(path));
    }

    fn publish(&mut self, change: &str, path: &Path, object: &mut Value) {
        self.version += 1;
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        let event = event(change, object);
        self.watchers.retain(|(collection, sender)| {
            *collection != path.collection || sender.unbounded_send(event.clone()).is_ok()
        });
        self.history.push((self.version, path.clone(), event));
    }
}

fn event(change: &str, object: &Value) -> Bytes {
    format!("{{\"type\":\"{change}\",\"object\":{object}}}\n").into()
}
