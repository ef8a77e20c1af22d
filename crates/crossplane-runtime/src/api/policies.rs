//! What a resource's management and deletion policies allow.

use std::collections::BTreeSet;

use super::resource::Spec;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Policies {
    pub create: bool,
    pub update: bool,
    pub delete: bool,
    pub late_initialize: bool,
}

#[derive(Debug, PartialEq)]
pub enum PolicyReading {
    Manage(Policies),
    Pause,
    Invalid(String),
}

impl Policies {
    /// Whether the external object may be written at all. A resource that only observes owns nothing.
    pub fn writes(self) -> bool {
        self.create || self.update || self.delete
    }
}

/// Reads the policies. `enabled` is the provider's flag for management policies.
pub fn read(spec: &Spec, enabled: bool) -> PolicyReading {
    let listed = spec.management_policies.as_ref().map(|list| list.iter().map(String::as_str).collect::<BTreeSet<_>>());
    let listed = listed.unwrap_or_else(|| ["*"].into());
    if listed == ["*"].into() || listed.is_empty() && !enabled {
        let delete = spec.deletion_policy.as_deref() != Some("Orphan");
        return PolicyReading::Manage(Policies { create: true, update: true, delete, late_initialize: true });
    }
    if !enabled {
        return PolicyReading::Invalid(format!(
            "managementPolicies is {listed:?}, but the provider runs with management policies switched off; \
             use [\"*\"], or run it with --enable-management-policies"
        ));
    }
    if listed.is_empty() {
        return PolicyReading::Pause;
    }
    let [observe, create, update, delete, late_initialize, all] =
        ["Observe", "Create", "Update", "Delete", "LateInitialize", "*"].map(|action| listed.contains(action));
    // Crossplane allows Delete without Create only beside Observe alone.
    if !observe || all || delete && !create && (update || late_initialize) {
        return PolicyReading::Invalid(format!(
            "managementPolicies {listed:?} is not a supported set; \"*\" stands alone, any other set needs Observe, \
             and Delete with Update or LateInitialize needs Create"
        ));
    }
    PolicyReading::Manage(Policies { create, update, delete, late_initialize })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn mandate(policies: Value, deletion: &str, enabled: bool) -> PolicyReading {
        let spec = json!({"forProvider": {}, "managementPolicies": policies, "deletionPolicy": deletion});
        read(&serde_json::from_str(&spec.to_string()).unwrap(), enabled)
    }

    #[test]
    fn exactly_crossplanes_fifteen_sets_are_valid() {
        let actions = ["Observe", "Create", "Update", "Delete", "LateInitialize", "*"];
        let valid: BTreeSet<String> = (0..64)
            .map(|bits| (0..6).filter(|bit| bits >> bit & 1 == 1).map(|bit| actions[bit]).collect::<Vec<_>>())
            .filter(|set| !matches!(mandate(json!(set), "Delete", true), PolicyReading::Invalid(_)))
            .map(|set| set.iter().map(|action| &action[..1]).collect())
            .collect();
        let expected =
            ["*", "", "O", "OC", "OU", "OD", "OL", "OCU", "OCD", "OCL", "OUL", "OCUD", "OCUL", "OCDL", "OCUDL"];
        assert_eq!(valid, expected.map(String::from).into());
    }

    #[test]
    fn the_deletion_policy_counts_only_under_the_default_policies() {
        let deletes = |mandate| matches!(mandate, PolicyReading::Manage(Policies { delete: true, .. }));
        assert!(deletes(mandate(Value::Null, "Delete", true)));
        assert!(!deletes(mandate(json!(["*"]), "Orphan", true)));
        assert!(deletes(mandate(json!(["Observe", "Delete"]), "Orphan", true)));
        assert!(!deletes(mandate(json!(["Observe"]), "Delete", true)));
    }

    #[test]
    fn switched_off_an_empty_list_does_not_pause_and_others_are_refused() {
        assert_eq!(mandate(json!([]), "Delete", true), PolicyReading::Pause);
        assert_eq!(mandate(json!([]), "Delete", false), mandate(json!(["*"]), "Delete", true));
        assert!(matches!(mandate(json!(["Observe"]), "Delete", false), PolicyReading::Invalid(_)));
    }
}
