//! Walks over Argo CD's proto descriptor: CRD schema, JSON mapping, diff and merge. Pure.
//!
//! A mirrored field is defined once, in `proto/types`. Its JSON form is the one in Argo CD's own manifests, which is
//! not protobuf's JSON mapping. Messages stay dynamic because generated types drop the fields that we do not know.

mod compare;
mod descriptor;
mod merge;
mod normal;
mod path;
mod read;
mod release;
mod schema;
mod write;

pub use compare::diff;
pub use merge::merge;
pub use prost_reflect::DynamicMessage;
pub use release::{Newer, newer_than};
pub use write::to_json;

use prost_reflect::MessageDescriptor;
use serde_json::Value as Json;

use self::{path::Path, schema::Detail};

/// A message type from `proto/types`.
#[derive(Clone, Copy, Debug)]
pub struct Shape(&'static str);

impl Shape {
    /// The type with a full name such as `v1alpha1.ApplicationSpec`. It is looked up when it is used.
    pub const fn named(full_name: &'static str) -> Self {
        Self(full_name)
    }

    /// Decodes the wire format, keeping unknown fields.
    pub fn decode(self, bytes: &[u8]) -> Result<DynamicMessage, Error> {
        DynamicMessage::decode(self.descriptor()?, bytes).map_err(|cause| Error::Wire { shape: self.0, cause })
    }

    /// Reads a manifest. Keys that the message lacks are ignored, and `null` means absent.
    pub fn from_json(self, json: &Json) -> Result<DynamicMessage, Error> {
        read::message(self.descriptor()?, json, &Path::Root)
    }

    /// The structural OpenAPI v3 schema of the manifest, with descriptions.
    pub fn schema(self) -> Result<Json, Error> {
        Ok(schema::of(&self.descriptor()?, Detail::Described))
    }

    /// The schema without descriptions.
    pub fn bare_schema(self) -> Result<Json, Error> {
        Ok(schema::of(&self.descriptor()?, Detail::Bare))
    }

    /// The keys that lead to each message of type `inner`. Lists add no step, maps are not entered, and a shape
    /// reaches itself by the empty path.
    pub fn paths_to(self, inner: Shape) -> Result<Vec<Vec<String>>, Error> {
        Ok(schema::paths(&self.descriptor()?, &inner.descriptor()?))
    }

    /// Whether a manifest can have a value at this path of keys, where lists add no step.
    pub fn has_path(self, path: &[&str]) -> Result<bool, Error> {
        Ok(schema::has_path(&self.descriptor()?, path))
    }

    fn descriptor(self) -> Result<MessageDescriptor, Error> {
        descriptor::message(self.0)
    }
}

/// No variant holds a field's value, which could be a credential.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the message of each variant describes it")]
pub enum Error {
    #[error("the built-in descriptor is invalid: {0}")]
    Descriptor(&'static prost_reflect::DescriptorError),
    #[error("no message is named {0}")]
    UnknownShape(&'static str),
    #[error("cannot decode {shape}: {cause}")]
    Wire { shape: &'static str, cause: prost::DecodeError },
    #[error("{} must be {expected}", if path.is_empty() { "the manifest" } else { path })]
    Mismatch { path: String, expected: &'static str },
    #[error("{path} is nested more than {} levels deep", read::MAX_DEPTH)]
    TooDeep { path: String },
}

impl From<&Error> for std::io::ErrorKind {
    fn from(_: &Error) -> Self {
        Self::InvalidData
    }
}
