//! `forProvider.dependsOn`, as far as the runtime reads it. A kind opts in by having the field in its schema.

use serde::Deserialize;

use super::Key;

/// Another resource of the same type.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Dependency {
    name: String,
    namespace: Option<String>,
}

/// The part of `forProvider` that names a resource's dependencies.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Dependent {
    depends_on: Vec<Dependency>,
}

impl Dependent {
    /// The dependencies of the resource `key`, in the manifest's order.
    pub fn keys(&self, key: &Key) -> Box<[Key]> {
        let key_of = |Dependency { name, namespace }: &Dependency| {
            Key::new(key.api, namespace.as_deref().filter(|it| !it.is_empty()).unwrap_or(&key.namespace), name)
        };
        self.depends_on.iter().map(key_of).collect()
    }
}
