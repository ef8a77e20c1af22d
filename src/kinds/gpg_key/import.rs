//! GPG keys as manifests.

use std::time::Duration;

use argocd_client::{Object, Server, Session, wire::v1alpha1::GnuPgPublicKey};
use backon::{ConstantBuilder, Retryable};
use bytes::Bytes;
use crossplane_runtime::api::Result;
use serde_json::json;
use tonic::Code;

use crate::kinds::shared::import::{Found, Importer, pour};

pub const IMPORTER: Importer =
    Importer::new("gpgkeys", |session, _, sink| pour(gpg_keys(session), |key| key, sink), key);

fn key(item: Bytes, _: &Server) -> Result<Found> {
    let key = Object::<GnuPgPublicKey>::decode(item)?.view;
    Ok(Found::identified_by(&[key.key_id()], key.key_id(), key.key_id(), json!({"keyData": key.key_data()})))
}

/// Argo CD fails a call about GPG keys that overlaps another, such as one by a running provider.
async fn gpg_keys(session: &Session) -> Result<Vec<GnuPgPublicKey>, argocd_client::Error> {
    let pauses = ConstantBuilder::new().with_delay(Duration::from_millis(200)).with_jitter().with_max_times(15);
    (|| session.list_gpg_keys()).retry(pauses).when(|error| error.code() == Some(Code::Unknown)).await
}
