//! Writes Applications as a controller does, past the API and its checks, so that a large fleet is cheap to set up.
//!
//! Stop [`Role::Controller`](super::Role::Controller) first, or it will replace their status with its own.

use super::{Simulator, store::Key};
use crate::wire::v1alpha1::Application;

impl Simulator {
    /// Stores a new Application with the status that it has.
    pub fn seed_application(&self, application: Application) {
        self.state().applications.admit(application);
    }

    /// Changes an Application in Argo CD's own namespace, if it exists.
    pub fn amend_application(&self, name: &str, change: impl FnOnce(&mut Application)) {
        self.state().applications.edit(&Key::new("", name), change);
    }
}
