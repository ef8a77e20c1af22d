//! Drift of public data that Argo CD shows only in a form of its own, such as a certificate's subject.
//!
//! What it showed when the data was sent is remembered, and anything else is then someone's change.

use crossplane_runtime::{
    api::{PrivateState, StateKey},
    managed::{Assessment, Intent},
};
use serde_json::json;

use super::{Context, declaration::fingerprint};

const ECHO: StateKey<String> = StateKey::new("echo");

/// The digest is also declared, because that is recorded before a write, and so tells of one whose reply was lost.
pub fn intent(data: Option<&str>) -> Intent {
    let digest = data.map(|data| fingerprint(&json!(data)));
    let declared = digest.iter().map(|digest| format!("/data/{digest}")).collect();
    Intent { declared, fingerprint: digest, ..Intent::default() }
}

/// Compares the manifest's `field`. `is_certain` says that what is `shown` is known to stand for `data`.
pub fn assess(cx: &Context, field: &str, data: &str, shown: &str, is_certain: bool) -> Assessment {
    let (intent, echo) = (intent(Some(data)), fingerprint(&json!([data, shown])));
    let was_sent = cx.record.fingerprint == intent.fingerprint && cx.record.declared.is_subset(&intent.declared);
    if is_certain || was_sent && cx.state(ECHO).as_ref() == Some(&echo) {
        Assessment { state: PrivateState::default().with(ECHO, echo), ..Assessment::default() }
    } else if was_sent {
        Assessment { drift: vec![field.to_owned()], ..Assessment::default() }
    } else {
        Assessment { renewal: Some(field.to_owned()), ..Assessment::default() }
    }
}
