//! What Argo CD changes in an object as it stores it. Unless a comparison allows for this, it never settles.

use serde_json::Value as Json;

use super::descriptor::Field;

/// Whether Argo CD tidies the Application spec or source at which a walk stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Tidied,
    /// In `sources`, an empty `directory` stays and overrides the detected tool. A set's templates are laid over one
    /// another, so what would be blank in an Application can matter there.
    Verbatim,
}

impl Place {
    pub fn inside(self, field: &Field) -> Self {
        if field.is_collection() || field.id().0 == "ApplicationSetTemplate" { Self::Verbatim } else { self }
    }

    /// If Argo CD removes this message when it is blank, the keys that it may hold and still be blank.
    pub fn removed_when_only(self, field: &Field) -> Option<&'static [&'static str]> {
        match field.id() {
            _ if self == Self::Verbatim => None,
            ("ApplicationSpec", "syncPolicy") | ("ApplicationSource", "helm" | "directory") => Some(&[]),
            ("ApplicationSource", "kustomize") => Some(&[
                "commonAnnotationsEnvsubst",
                "forceCommonAnnotations",
                "forceCommonLabels",
                "labelIncludeTemplates",
                "labelWithoutSelector",
            ]),
            _ => None,
        }
    }

    /// What Argo CD makes of a scalar, or of a list of scalars.
    pub fn stored(self, field: &Field, json: Option<Json>) -> Option<Json> {
        match (field.id(), json) {
            (("ApplicationSpec", "project"), None) if self == Self::Tidied => Some("default".into()),
            // Before 3.4 these cannot be unset, and come back as false.
            (("SyncPolicyAutomated", "prune" | "selfHeal" | "allowEmpty"), None) => Some(false.into()),
            (("SyncWindow", "timeZone"), None) => Some("UTC".into()),
            (("ProjectRole", "policies"), Some(Json::Array(lines))) => {
                Some(lines.iter().filter_map(Json::as_str).map(respaced).collect())
            }
            (_, json) => json,
        }
    }
}

fn respaced(policy: &str) -> String {
    Vec::from_iter(policy.split(',').map(|part| part.trim_matches(' '))).join(", ")
}
