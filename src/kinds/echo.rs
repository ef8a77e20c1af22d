//! Drift of public data that Argo CD shows only in a form of its own, such as a certificate's subject.
//!
//! What it showed when the data was sent is remembered, and anything else is then someone's change.

use serde_json::json;

use super::{Context, declaration::fingerprint};
use crate::crossplane::kind::{Assessment, Intent};

const EXPORT: &str = "echo";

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
    if is_certain || was_sent && cx.exported(EXPORT) == Some(&echo) {
        Assessment { exports: [(EXPORT.to_owned(), echo)].into(), ..Assessment::default() }
    } else if was_sent {
        Assessment { drift: vec![field.to_owned()], ..Assessment::default() }
    } else {
        Assessment { renewal: Some(field.to_owned()), ..Assessment::default() }
    }
}
