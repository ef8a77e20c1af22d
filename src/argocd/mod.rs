//! Argo CD's API: transports, credentials, calls and the meaning of their answers. Knows nothing of Crossplane.

mod address;
mod channel;
mod client;
mod credentials;
mod endpoint;
mod environment;
mod error;
mod latest;
mod metrics;
mod transport;
pub mod wire;

pub use address::Address;
pub use client::{Client, Clients, Limits};
pub use credentials::{AzureIdentity, Credentials, Secret};
pub use endpoint::{ClientCertificate, Endpoint, Headers};
pub use error::{Error, Fault, SetupError};
pub use transport::{InProcess, MAX_REPLY_BYTES};
pub use wire::Method;
