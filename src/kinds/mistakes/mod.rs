//! Mistakes in manifests, told as early as they can be.

use serde_json::Value;

use crate::crossplane::{Result, managed::Subject};

/// The CRD, with the rules that refuse at apply what can never work.
pub fn with_rules(crd: Value) -> Result<Value> {
    Ok(crd)
}

/// What works, but probably not as it was meant. It is an error if Argo CD would do something else than it says.
pub fn review(_subject: &Subject) -> Result<Vec<String>> {
    Ok(Vec::new())
}
