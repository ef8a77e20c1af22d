//! Argo CD's API: transports, credentials, calls and the meaning of their answers. Knows nothing of Crossplane.

pub mod wire;

pub use wire::Method;
