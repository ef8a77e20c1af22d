//! The few calls that the provider makes to the Kubernetes API, each with a deadline.

use std::time::Duration;

use kube::{
    api::{DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams},
    core::{Request, Status},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::api::{ApiType, Failure, Key, Metadata, merge};

const DEADLINE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Kubernetes refused: {}", .0.message)]
    Refused(Box<Status>),
    #[error("cannot reach Kubernetes: {0}")]
    Unreachable(Box<kube::Error>),
    #[error("Kubernetes did not answer within {0:?}")]
    Deadline(Duration),
    #[error(transparent)]
    Request(#[from] kube::core::request::Error),
    #[error("cannot decode Kubernetes' answer: {0}")]
    Json(#[from] serde_json::Error),
}

impl Error {
    pub fn status_code(&self) -> Option<u16> {
        match self {
            Self::Refused(status) => Some(status.code),
            _ => None,
        }
    }

    /// The API server has a code for its own limit, but passes on those of etcd and of etcd's client only as text.
    pub(crate) fn is_too_large(&self) -> bool {
        let Self::Refused(status) = self else { return false };
        status.code == 413 || ["request is too large", "larger than max"].iter().any(|it| status.message.contains(it))
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused(status),
            other => Self::Unreachable(Box::new(other)),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if error.status_code() == Some(409) { Self::Conflict } else { Self::new(error) }
    }
}

/// An object of which only the metadata matters.
#[derive(Deserialize)]
pub struct Bare {
    pub metadata: Metadata,
}

/// A client of the API server.
#[derive(Clone)]
pub struct Kubernetes {
    /// It needs only the rights that Crossplane grants a provider.
    pub client: kube::Client,
    /// The field manager of every write.
    pub manager: &'static str,
}

impl Kubernetes {
    /// Reads the object as it is now, never from a cache.
    pub async fn get<T: DeserializeOwned>(&self, key: &Key) -> Result<Option<T>, Error> {
        self.get_with(key, &GetParams::default()).await
    }

    /// Reads it from the API server's cache, which spares etcd. It may be old, though no older than `version`.
    pub(crate) async fn get_cached<T: DeserializeOwned>(&self, key: &Key, version: u64) -> Result<Option<T>, Error> {
        self.get_with(key, &GetParams::at(&version.to_string())).await
    }

    async fn get_with<T: DeserializeOwned>(&self, key: &Key, parameters: &GetParams) -> Result<Option<T>, Error> {
        match self.send(collection(key.api, &key.namespace).get(&key.name, parameters)?).await {
            Err(error) if error.status_code() == Some(404) => Ok(None),
            answer => Ok(Some(serde_json::from_str(&answer?)?)),
        }
    }

    pub async fn list<T: DeserializeOwned>(&self, api: &ApiType, namespace: &str) -> Result<Vec<T>, Error> {
        #[derive(Deserialize)]
        struct List<T> {
            items: Vec<T>,
        }
        let answer = self.send(collection(api, namespace).list(&ListParams::default())?).await?;
        Ok(serde_json::from_str::<List<T>>(&answer)?.items)
    }

    /// Creates the object that `key` names from `body`, which needs no type or name of its own.
    pub async fn create(&self, key: &Key, mut body: Value) -> Result<(), Error> {
        merge(&mut body, json!({"apiVersion": key.api.api_version(), "kind": key.api.kind}));
        merge(&mut body, json!({"metadata": {"name": key.name}}));
        let request = collection(key.api, &key.namespace).create(&self.post(), serde_json::to_vec(&body)?)?;
        self.send(request).await.map(drop)
    }

    /// Applies a JSON merge patch. With `metadata.resourceVersion` in it, a newer object is a conflict.
    pub async fn patch<T: DeserializeOwned>(&self, key: &Key, patch: &Value) -> Result<T, Error> {
        let parameters = PatchParams { field_manager: Some(self.manager.to_owned()), ..PatchParams::default() };
        let request = collection(key.api, &key.namespace).patch(&key.name, &parameters, &Patch::Merge(patch))?;
        Ok(serde_json::from_str(&self.send(request).await?)?)
    }

    /// Deletes the object. One that has gone already is no error.
    pub(crate) async fn delete(&self, key: &Key) -> Result<(), Error> {
        match self.send(collection(key.api, &key.namespace).delete(&key.name, &DeleteParams::default())?).await {
            Err(error) if error.status_code() != Some(404) => Err(error),
            _ => Ok(()),
        }
    }

    /// Replaces the status whole, provided that the object is still at `resource_version`.
    pub async fn put_status(&self, key: &Key, resource_version: &str, status: &impl Serialize) -> Result<(), Error> {
        self.replace_status(key, resource_version, status).await.map(drop)
    }

    /// The same, and returns the object's new version.
    pub(crate) async fn replace_status(
        &self,
        key: &Key,
        resource_version: &str,
        status: &impl Serialize,
    ) -> Result<u64, Error> {
        /// A status can be large, and is written out as it is, with no copy as a tree.
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Body<T> {
            api_version: String,
            kind: &'static str,
            metadata: Value,
            status: T,
        }
        let metadata = json!({"name": key.name, "resourceVersion": resource_version});
        let body =
            serde_json::to_vec(&Body { api_version: key.api.api_version(), kind: key.api.kind, metadata, status })?;
        let request =
            collection(key.api, &key.namespace).replace_subresource("status", &key.name, &self.post(), body)?;
        Ok(serde_json::from_str::<Bare>(&self.send(request).await?)?.metadata.version())
    }

    fn post(&self) -> PostParams {
        PostParams { field_manager: Some(self.manager.to_owned()), ..PostParams::default() }
    }

    // Returns text, because kube's typed calls log the whole answer when it does not decode, a Secret's too.
    pub(crate) async fn send(&self, request: http::Request<Vec<u8>>) -> Result<String, Error> {
        let answer = tokio::time::timeout(DEADLINE, Box::pin(self.client.request_text(request))).await;
        answer.map_err(|_| Error::Deadline(DEADLINE))?.map_err(Error::from)
    }
}

pub(crate) fn collection(api: &ApiType, namespace: &str) -> Request {
    let root = if api.group.is_empty() { "api" } else { "apis" };
    let scope = match percent_encoding::utf8_percent_encode(namespace, ESCAPED).to_string() {
        namespace if namespace.is_empty() => namespace,
        namespace => format!("namespaces/{namespace}/"),
    };
    Request::new(format!("/{root}/{}/{scope}{}", api.api_version(), api.plural))
}

/// Users write namespaces in references, so one must not be able to extend the path.
const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'-');

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::SECRET;

    #[test]
    fn a_namespace_cannot_extend_the_path() {
        assert_eq!(collection(SECRET, "team-a").url_path, "/api/v1/namespaces/team-a/secrets");
        assert_eq!(collection(SECRET, "a/../b?x").url_path, "/api/v1/namespaces/a%2F%2E%2E%2Fb%3Fx/secrets");
    }
}
