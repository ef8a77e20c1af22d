//! What the binary does other than run the provider.

pub mod crds;
pub mod import;
pub mod plan;
