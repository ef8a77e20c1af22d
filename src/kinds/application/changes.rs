//! Confirms all Applications at once. A whole fleet is streamed at each poll, and decoding every status would
//! be most of what the provider does at rest.

use argocd_client::{
    Error, Server,
    applications::{AppName, EncodedEvent, FirstBatch},
    wire::kubernetes::ObjectMeta,
};
use bytes::Bytes;
use crossplane_runtime::config::{Change, Whole};
use futures::StreamExt;
use prost::{
    DecodeError, Message,
    encoding::{DecodeContext, decode_key, skip_field},
};

use crate::connection::{
    ChangeSource, Hashed, ObjectHash,
    change_source::{Event, Start, change},
};

/// A List of Applications lacks the health of their resources.
pub const SOURCE: ChangeSource = ChangeSource::watched(
    |session, start| {
        Box::pin(async move {
            let (events, mut batch) = match start {
                Start::FirstBatch => (session.watch_applications().await?, Some(FirstBatch::default())),
                Start::NextChange => (session.watch_application_changes().await?, None),
            };
            let server = session.server.clone();
            let mut event = move |EncodedEvent { verb, application: object }| {
                let application =
                    RawApplication::decode(object.clone()).map_err(|it| Error::Undecodable(it.to_string()))?;
                let metadata = application.metadata.as_ref();
                let in_first_batch = batch.as_mut().is_some_and(|batch| batch.includes(&verb, metadata));
                let whole = Some(Whole { object, version: version(metadata) });
                Ok(Event { change: Change { whole, ..change(&server, &verb, Some(application)) }, in_first_batch })
            };
            Ok(events.map(move |encoded| event(encoded?)).boxed())
        })
    },
    |session, canonical| {
        Box::pin(async move {
            let (namespace, name) = canonical.split_once('/').unwrap_or((&session.server.namespace, canonical));
            session.lists_application(&AppName { name: name.to_owned(), namespace: namespace.to_owned() }).await
        })
    },
);

/// The numbers of a status's `reconciledAt` and `observedAt`.
const MOVING_TIMES: [u32; 2] = [6, 8];

/// Argo CD writes these on every Application that a commit concerns, so they must not pass for edits.
const MOVING_ANNOTATIONS: [&str; 3] =
    ["argocd.argoproj.io/hydrate", "argocd.argoproj.io/refresh", "notified.notifications.argoproj.io"];

/// An Application with its large parts left encoded. Argo CD encodes equal values alike, whatever the call.
#[derive(Clone, Message)]
pub struct RawApplication {
    #[prost(message, optional, tag = "1")]
    metadata: Option<ObjectMeta>,
    #[prost(bytes = "bytes", tag = "2")]
    spec: Bytes,
    #[prost(bytes = "bytes", tag = "3")]
    status: Bytes,
    #[prost(bytes = "bytes", optional, tag = "4")]
    operation: Option<Bytes>,
}

impl Hashed for RawApplication {
    fn canonical(&self, server: &Server) -> String {
        AppName::of(self.metadata.as_ref()).qualified(server)
    }

    fn maker(&self, server: &Server) -> Option<String> {
        let metadata = self.metadata.as_ref()?;
        let set = metadata.owner_references.iter().find(|owner| owner.kind() == "ApplicationSet")?;
        Some(maker_name(&AppName { name: set.name().to_owned(), ..AppName::of(Some(metadata)) }, server))
    }

    fn object_hash(mut self) -> ObjectHash {
        self.metadata.iter_mut().for_each(|it| it.annotations.retain(|name, _| !MOVING_ANNOTATIONS.contains(&&**name)));
        // A status that cannot be read differs from any that can, so a pass follows and says what is wrong.
        ObjectHash::new(self.metadata, &self.spec, (steady_fields(&self.status).ok(), self.operation))
    }
}

/// Kubernetes orders the versions of one type as numbers.
pub fn version(metadata: Option<&ObjectMeta>) -> u64 {
    metadata.and_then(|it| it.resource_version().parse().ok()).unwrap_or_default()
}

/// What to follow in order to hear of a set's new Applications.
pub fn maker_name(set: &AppName, server: &Server) -> String {
    format!("ApplicationSet {}", set.qualified(server))
}

fn steady_fields(mut status: &[u8]) -> Result<Vec<&[u8]>, DecodeError> {
    let mut fields = Vec::new();
    while !status.is_empty() {
        let start = status;
        let (number, wire_type) = decode_key(&mut status)?;
        skip_field(wire_type, number, &mut status, DecodeContext::default())?;
        if !MOVING_TIMES.contains(&number) {
            fields.push(start.split_at(start.len() - status.len()).0);
        }
    }
    Ok(fields)
}

#[cfg(test)]
mod tests {
    use argocd_client::mirror::Shape;
    use serde_json::{Value, json};

    use super::*;
    use crate::kinds::shared::declaration::put;

    fn application() -> Value {
        let status = json!({"resources": [{"name": "a"}, {"name": "b"}], "sourceType": "Helm"});
        json!({"metadata": {"name": "app", "resourceVersion": "1"}, "spec": {"project": "p"}, "status": status})
    }

    fn raw(application: &Value) -> RawApplication {
        let message = Shape::named("v1alpha1.Application").from_json(application).unwrap();
        RawApplication::decode(message.encode_to_vec().as_slice()).unwrap()
    }

    /// Whether the edit changes what is declared, and whether it changes anything.
    fn effect(pointer: &str, value: Value) -> (bool, bool) {
        let mut edited = application();
        put(&mut edited, pointer, value);
        let (before, after) = (raw(&application()).object_hash(), raw(&edited).object_hash());
        (before.declared != after.declared, before != after)
    }

    #[test]
    fn an_edit_is_drift_a_status_is_news_and_a_refresh_is_nothing() {
        assert_eq!(effect("/spec/project", "q".into()), (true, true));
        assert_eq!(effect("/metadata/labels", json!({"a": "b"})), (true, true));
        assert_eq!(effect("/operation", json!({})), (false, true));
        assert_eq!(effect("/status/resources", json!([{"name": "a"}, {"name": "c"}])), (false, true));
        assert_eq!(effect("/status/operationState", json!({"phase": "Running"})), (false, true));
        assert_eq!(effect("/status/sourceType", "Plugin".into()), (false, true));
        for time in ["/status/reconciledAt", "/status/observedAt"] {
            assert_eq!(effect(time, "2026-01-01T00:00:00Z".into()), (false, false));
        }
        assert_eq!(effect("/metadata/annotations", json!({"a": "b"})), (true, true));
        assert_eq!(effect("/metadata/annotations", json!({"argocd.argoproj.io/refresh": "normal"})), (false, false));
        assert_eq!(effect("/metadata/resourceVersion", "2".into()), (false, false));
    }

    #[test]
    fn a_status_that_is_cut_short_is_news() {
        let whole = raw(&application());
        for length in 0..whole.status.len() {
            let cut = RawApplication { status: whole.status.slice(..length), ..whole.clone() };
            assert_ne!(cut.digest(), whole.digest(), "{length}");
        }
    }
}
