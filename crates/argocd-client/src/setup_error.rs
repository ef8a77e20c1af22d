//! A setting that cannot work. Its message names the ProviderConfig's field, and never quotes a value.

use std::io;

/// A setting that cannot work, found without any I/O.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} {problem}")]
pub struct SetupError {
    field: &'static str,
    problem: String,
}

impl SetupError {
    pub(super) fn new(field: &'static str, problem: impl Into<String>) -> Self {
        Self { field, problem: problem.into() }
    }

    pub(super) fn about(self, field: &'static str) -> Self {
        Self { field, ..self }
    }
}

impl From<&SetupError> for io::ErrorKind {
    fn from(_: &SetupError) -> Self {
        Self::InvalidInput
    }
}
