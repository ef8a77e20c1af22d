//! What a resource makes besides its external object, such as an account elsewhere, and the Secret that lists it.
//!
//! That Secret is in the provider's own namespace and has no owner. So no tenant can read or forge it, and it outlasts
//! the deletion of the resource's namespace or composite, which is when it is needed most.

use std::sync::Arc;

use k8s_openapi::ByteString;
use serde_json::json;

use super::{
    Kind, ResourceContext,
    pass::{During, Halt, Pass, Stage},
};
use crate::{
    api::{Failure, Key, Record, Result, SECRET},
    config::Connector,
    controller::{Event, kubernetes::Bare, secrets::Secret},
};

const OWNER: &str = "resource";
const CONTENT: &str = "extras";

/// How a resource's extras stand, once those that it no longer needs have been cleared.
#[derive(Debug, PartialEq)]
pub enum Extras {
    /// None is left.
    Gone,
    /// Only those that the manifest asks for are left.
    InUse,
    /// Some could not be removed yet, for this reason.
    Waiting(String),
}

impl ResourceContext {
    /// Whether an earlier pass may have made extras.
    pub fn has_extras(&self) -> bool {
        !self.record.extras.is_empty()
    }

    /// What to mark extras with, to know them again. Unlike the resource's UID, it survives a restore.
    pub fn extras_id(&self) -> &str {
        let is_uid = self.record.extras.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if self.has_extras() && is_uid { &self.record.extras } else { self.uid() }
    }

    /// What was last given to [`Self::write_extras`].
    pub async fn read_extras(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.extras_secret().await?.and_then(|secret| Some(secret.value(CONTENT)?.to_vec())))
    }

    /// Stores the kind's list of its extras, which may hold credentials. List each extra before making it.
    pub async fn write_extras(&self, content: Vec<u8>) -> Result<()> {
        let (key, kubernetes) = (self.extras_key(), &self.engine.kubernetes);
        let data = json!({OWNER: ByteString(self.key.to_string().into()), CONTENT: ByteString(content)});
        let written = match self.extras_secret().await? {
            None => {
                let labels = json!({"app.kubernetes.io/managed-by": self.engine.provider.name});
                kubernetes.create(&key, json!({"metadata": {"labels": labels}, "data": data})).await
            }
            Some(secret) => {
                let patch = json!({"metadata": {"resourceVersion": secret.metadata.resource_version}, "data": data});
                kubernetes.patch::<Bare>(&key, &patch).await.map(drop)
            }
        };
        self.secrets.invalidate(&key);
        written.map_err(|error| Failure::from(error).reworded(|cause| format!("cannot write {key}: {cause}")))
    }

    async fn forget_extras(&self) -> Result<()> {
        let key = self.extras_key();
        if self.secrets.get(&key).await?.is_some_and(|secret| self.owns(&secret)) {
            let deleted = self.engine.kubernetes.delete(&key).await;
            deleted.map_err(|error| Failure::new(format!("cannot delete {key}: {error}")))?;
        }
        Ok(())
    }

    async fn extras_secret(&self) -> Result<Option<Arc<Secret>>> {
        let key = self.extras_key();
        match self.secrets.get(&key).await? {
            Some(secret) if !self.owns(&secret) => Err(Failure::new(format!("{key} belongs to another resource"))),
            secret => Ok(secret),
        }
    }

    /// A forged record could name any Secret.
    fn owns(&self, secret: &Secret) -> bool {
        secret.value(OWNER) == Some(self.key.to_string().as_bytes())
    }

    fn extras_key(&self) -> Key {
        let name = format!("{}-{}", self.engine.provider.name, self.extras_id());
        Key::new(SECRET, self.engine.kubernetes.client.default_namespace(), &name)
    }
}

/// Has the kind clear the extras that `record` may have and no longer needs. Returns what that waits for.
pub async fn clear<C: Connector, K: Kind<C>>(
    pass: &mut Pass<'_>,
    connector: &C,
    resource: &ResourceContext,
    record: &mut Record,
) -> Result<Option<String>, Halt> {
    if record.extras.is_empty() {
        return Ok(None);
    }
    resource.stop_if_moved().during(Stage::DELETE)?;
    let extras = K::clear_extras(connector, resource).await;
    pass.events.append(&mut resource.warnings.lock());
    match extras.during(Stage::DELETE)? {
        Extras::Waiting(why) => return Ok(Some(why)),
        Extras::InUse => {}
        Extras::Gone => {
            resource.forget_extras().await.during(Stage::DELETE)?;
            record.extras.clear();
        }
    }
    Ok(None)
}

/// Leaves an orphaned object's extras where they are, and drops only our list of them.
pub async fn abandon(pass: &mut Pass<'_>, resource: &ResourceContext) -> Result<(), Halt> {
    if resource.has_extras() {
        resource.forget_extras().await.during(Stage::DELETE)?;
        let message = "The credentials that the provider issued for the external object are left too, but nothing \
                       renews them; replace them before they expire";
        pass.events.push(Event::warning("LeftCredentials", message));
    }
    Ok(())
}
