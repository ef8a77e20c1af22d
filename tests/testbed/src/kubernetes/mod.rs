//! A real Kubernetes control plane with no nodes, and a client that treats its objects as JSON.

mod access;
mod control_plane;
mod objects;
mod restore;

pub use access::Access;
pub use control_plane::{Component, ControlPlane};
pub use objects::{Event, Object, Objects, each, merge, merged, parse_manifests, read_manifests};
