//! Confirms all Projects at once.

use argocd_client::{
    Server,
    wire::{kubernetes::ObjectMeta, project::project_service, v1alpha1::AppProject},
};

use crate::connection::{ChangeSource, Hashed, ObjectHash, change_source::list};

pub const SOURCE: ChangeSource =
    ChangeSource::listed(|session, to| list::<AppProject, _, _>(project_service::LIST, session, to));

impl Hashed for AppProject {
    fn canonical(&self, _: &Server) -> String {
        self.metadata.as_ref().map(ObjectMeta::name).unwrap_or_default().to_owned()
    }

    /// By its version, since Get tidies the tokens of a project and List does not.
    fn object_hash(self) -> ObjectHash {
        let version = self.metadata.as_ref().map(ObjectMeta::resource_version).unwrap_or_default().to_owned();
        ObjectHash::new(self.metadata, version.as_bytes(), ())
    }
}
