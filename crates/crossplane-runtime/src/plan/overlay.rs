//! Kubernetes as it would be after an apply, through a client that sends no write on.

use std::{collections::BTreeMap, sync::Arc};

use http::{Method, Request, Response, StatusCode};
use kube::{Client, client::Body};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tower::{BoxError, service_fn};

use crate::{
    api::{Key, merge},
    controller::kubernetes::collection,
    managed::NO_WRITES,
};

/// The planned objects, by their paths in the API.
#[derive(Clone, Default)]
pub(super) struct Overlay(Arc<Mutex<BTreeMap<String, Value>>>);

impl Overlay {
    pub fn put(&self, key: &Key, object: Value) {
        self.0.lock().insert(format!("{}/{}", collection(key.api, &key.namespace).url_path, key.name), object);
    }

    /// Reads the planned objects from here and all others through `real`. A write seems to succeed, so that the pass
    /// goes on, but changes at most what is here.
    pub fn client(&self, real: Client, namespace: &str) -> Client {
        let overlay = self.clone();
        let serve = move |request: Request<Body>| {
            let (Self(objects), real) = (overlay.clone(), real.clone());
            async move {
                let path = request.uri().path().to_owned();
                if request.method() == Method::GET && !objects.lock().contains_key(&path) {
                    return Ok(real.send(request).await?);
                }
                let is_patch = request.method() == Method::PATCH;
                let body = request.into_body().collect_bytes().await?;
                let mut objects = objects.lock();
                let Some(object) = objects.get_mut(&path) else {
                    return reply(StatusCode::OK, &json!({"metadata": {}}));
                };
                if is_patch {
                    patch(object, serde_json::from_slice(&body)?);
                }
                reply(StatusCode::OK, object)
            }
        };
        Client::new(service_fn(serve), namespace)
    }
}

/// A client of the same API server that refuses every write with [`NO_WRITES`].
pub fn read_only(real: Client) -> Client {
    let namespace = real.default_namespace().to_owned();
    let serve = move |request: Request<Body>| {
        let real = real.clone();
        async move {
            if request.method() == Method::GET {
                return Ok(real.send(request).await?);
            }
            let status = json!({"kind": "Status", "status": "Failure", "message": NO_WRITES, "code": 405});
            reply(StatusCode::METHOD_NOT_ALLOWED, &status)
        }
    };
    Client::new(service_fn(serve), namespace)
}

fn reply(code: StatusCode, body: &Value) -> Result<Response<Body>, BoxError> {
    Ok(Response::builder().status(code).body(body.to_string().into_bytes().into())?)
}

/// Applies a JSON merge patch.
fn patch(object: &mut Value, changes: Value) {
    match (object, changes) {
        (Value::Object(object), Value::Object(changes)) => {
            for (name, change) in changes {
                if change.is_null() {
                    object.remove(&name);
                } else {
                    patch(object.entry(name).or_insert(json!({})), change);
                }
            }
        }
        (object, changes) => merge(object, changes),
    }
}
