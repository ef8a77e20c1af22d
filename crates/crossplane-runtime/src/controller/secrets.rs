//! Reads the Secrets and ConfigMaps that one object refers to, within what its tenant may read.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use k8s_openapi::ByteString;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::Engine;
use crate::api::{ApiType, CONFIG_MAP, Failure, Key, Metadata, Result, SECRET, SecretKeyRef, digest};

/// Above a full bundle of public certificate authorities.
const VALUE_LIMIT: usize = 512 * 1024;
/// Hiding a shorter value would garble ordinary words and give the value away by its context.
const SHORTEST_CONCEALED: usize = 6;

#[derive(Deserialize)]
pub struct Secret {
    pub metadata: Metadata,
    #[serde(default)]
    pub r#type: String,
    #[serde(default)]
    pub data: BTreeMap<String, Option<ByteString>>,
}

impl Secret {
    pub fn value(&self, key: &str) -> Option<&[u8]> {
        self.data.get(key).map(|value| value.as_ref().map_or(&[][..], |value| &value.0))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConfigMap {
    metadata: Metadata,
    #[serde(default)]
    data: BTreeMap<String, String>,
    #[serde(default)]
    binary_data: BTreeMap<String, Option<ByteString>>,
}

impl From<ConfigMap> for Secret {
    fn from(ConfigMap { metadata, data, mut binary_data }: ConfigMap) -> Self {
        binary_data.extend(data.into_iter().map(|(key, text)| (key, Some(ByteString(text.into())))));
        Self { metadata, r#type: String::new(), data: binary_data }
    }
}

/// The value at one key of a Secret or a ConfigMap.
pub struct SecretValue {
    /// As it is stored.
    pub bytes: Vec<u8>,
    /// That of its Secret.
    pub resource_version: String,
    /// Changes whenever the value may have, and reveals nothing of it.
    pub version: String,
    /// Says where the value is, for messages about it.
    pub origin: String,
}

impl SecretValue {
    /// The value as text, without the byte order mark and the line end that editors and `echo` add.
    pub fn text(&self) -> Result<&str> {
        let text = str::from_utf8(&self.bytes).map_err(|_| Failure::new(format!("{} is not UTF-8", self.origin)))?;
        Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']))
    }
}

/// The Secrets of one pass. Each is read once, and a later change to it wakes the reader.
pub struct Secrets {
    engine: Arc<Engine>,
    reader: Key,
    read: Mutex<BTreeMap<Key, Option<Arc<Secret>>>>,
    /// A digest of each value that was handed out, with the field that refers to it.
    values: Mutex<BTreeSet<u64>>,
    /// Longest first, so that a value within another does not leave the rest of that one showing.
    concealed: Mutex<BTreeSet<(Reverse<usize>, String)>>,
}

impl Secrets {
    pub fn new(engine: Arc<Engine>, reader: Key) -> Self {
        Self { engine, reader, read: Mutex::default(), values: Mutex::default(), concealed: Mutex::default() }
    }

    /// The value that the manifest's `field` refers to. It is never empty.
    pub async fn value(&self, field: &str, reference: &SecretKeyRef) -> Result<SecretValue> {
        let value = self.find(field, SECRET, reference).await??;
        if value.bytes.trim_ascii().is_empty() {
            return Err(Failure::new(format!("{} is empty; fill it or remove the reference", value.origin)));
        }
        Ok(value)
    }

    /// The value at a key of a [`SECRET`] or a [`CONFIG_MAP`], which may be empty. The inner failure says that there is
    /// no such object or key, and the outer that it cannot be read.
    pub async fn find(
        &self,
        field: &str,
        api: &'static ApiType,
        reference: &SecretKeyRef,
    ) -> Result<Result<SecretValue>> {
        let refuse = |problem: String| Failure::new(format!("{field}: {problem}"));
        let cross_namespace = self.engine.settings.cross_namespace_secrets;
        let key = locate_as(api, &self.reader, reference, cross_namespace).map_err(refuse)?;
        let secret = self.get(&key).await.map_err(|failure| refuse(format!("cannot read {key}: {failure}")))?;
        let Some(secret) = secret else {
            return Ok(Err(refuse(format!("{key} does not exist; create it or correct the name"))));
        };
        let name = &reference.key;
        let Some(bytes) = secret.value(name) else {
            let keys: Vec<_> = secret.data.keys().collect();
            return Ok(Err(refuse(format!("{key} has no key {name:?}; its keys are {keys:?}"))));
        };
        let origin = format!("{field}: key {name:?} of {key}");
        if bytes.len() > VALUE_LIMIT {
            return Err(Failure::new(format!("{origin} is larger than the limit of {} KiB", VALUE_LIMIT / 1024)));
        }
        if api == SECRET {
            self.conceal(&String::from_utf8_lossy(bytes));
        }
        self.values.lock().insert(digest((field, bytes)));
        let Metadata { uid, resource_version, .. } = &secret.metadata;
        let version = format!("{uid}/{resource_version}/{name}");
        Ok(Ok(SecretValue { bytes: bytes.to_vec(), resource_version: resource_version.clone(), version, origin }))
    }

    /// The value of a reference that the manifest may leave out.
    pub async fn optional(&self, field: &str, reference: Option<&SecretKeyRef>) -> Result<Option<SecretValue>> {
        match reference {
            Some(reference) => self.value(field, reference).await.map(Some),
            None => Ok(None),
        }
    }

    /// Changes with the values that were read, and not with the rest of their objects. It must stay in memory.
    pub(crate) fn digest_of_values(&self) -> u64 {
        digest(&*self.values.lock())
    }

    pub(crate) async fn get(&self, key: &Key) -> Result<Option<Arc<Secret>>> {
        if let Some(secret) = self.read.lock().get(key) {
            return Ok(secret.clone());
        }
        // Before the read, so that no change can fall between the two.
        self.engine.dependencies.add(&self.reader, key.clone());
        let secret = if key.api == CONFIG_MAP {
            self.engine.config_map_read.notify_one();
            self.engine.kubernetes.get::<ConfigMap>(key).await?.map(Secret::from)
        } else {
            self.engine.kubernetes.get(key).await?
        };
        let secret = secret.map(Arc::new);
        self.read.lock().insert(key.clone(), secret.clone());
        Ok(secret)
    }

    /// Forgets what was read of a Secret that has since been written.
    pub(crate) fn invalidate(&self, key: &Key) {
        self.read.lock().remove(key);
    }

    /// Keeps a credential out of every message about this pass, even if a server echoes it.
    pub fn conceal(&self, credential: &str) {
        let mut concealed = self.concealed.lock();
        // Line by line, since a message may break, join or escape the lines of a key in any way.
        for line in credential.split(['\r', '\n']).map(|line| line.trim_start_matches('\u{feff}').trim()) {
            let quoted = line.replace('\\', "\\\\").replace('"', "\\\"");
            let respaced = line.split_whitespace().collect::<Vec<_>>().join(" ");
            let spellings = [line.to_owned(), quoted, respaced].into_iter();
            concealed.extend(spellings.filter(|it| it.len() >= SHORTEST_CONCEALED).map(|it| (Reverse(it.len()), it)));
        }
    }

    /// The message without any credential that this pass has read.
    pub fn redact(&self, message: &str) -> String {
        let concealed = self.concealed.lock();
        concealed.iter().fold(message.to_owned(), |message, (_, value)| message.replace(value, "[redacted]"))
    }

    /// Redacts every field called `message`, which is where an observation holds a server's own words.
    pub fn redact_messages(&self, observation: &mut Value) {
        match observation {
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_messages(item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| match field {
                Value::String(message) if key == "message" => *message = self.redact(message),
                _ => self.redact_messages(field),
            }),
            _ => {}
        }
    }
}

/// The Secret that a reference names, if `reader` may read it.
pub fn locate(reader: &Key, reference: &SecretKeyRef, cross_namespace: bool) -> Result<Key, String> {
    locate_as(SECRET, reader, reference, cross_namespace)
}

fn locate_as(
    api: &'static ApiType,
    reader: &Key,
    reference: &SecretKeyRef,
    cross_namespace: bool,
) -> Result<Key, String> {
    let kind = api.kind;
    let own = Some(&*reader.namespace).filter(|_| reader.api.namespaced);
    let named = reference.namespace.as_deref().filter(|namespace| !namespace.is_empty());
    match (own, named) {
        (Some(own), Some(named)) if own != named && !cross_namespace => Err(format!(
            "a namespaced {} reads {kind}s only in its own namespace {own}, not in {named}; move the {kind}, \
             or run the provider with --allow-cross-namespace-secrets",
            reader.api.kind
        )),
        (_, Some(namespace)) | (Some(namespace), None) => Ok(Key::new(api, namespace, &reference.name)),
        (None, None) => Err(format!("set the {kind}'s namespace")),
    }
}
