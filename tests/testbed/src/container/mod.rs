//! What a registry and a kubelet do with an image.

mod dns;
mod pod;
mod registry;

pub use pod::Pod;
pub use registry::{Image, Registry};
