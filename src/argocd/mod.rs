//! Argo CD's API: transports, credentials, calls and the meaning of their answers. Knows nothing of Crossplane.

mod access;
mod address;
pub mod application_sets;
pub mod applications;
mod channel;
mod client;
pub mod clusters;
mod credentials;
mod endpoint;
mod environment;
mod error;
mod inventory;
mod latest;
mod metrics;
mod object;
mod presence;
pub mod projects;
pub mod repositories;
mod session;
mod syncs;
mod transport;
pub mod verdict;
pub mod wire;

pub use access::{Denial, Right};
pub use address::Address;
pub use client::{Client, Clients, Limits};
pub use credentials::{AzureIdentity, Credentials, Secret};
pub use endpoint::{ClientCertificate, Endpoint, Headers};
pub use error::{Error, Fault, SetupError};
pub use object::Object;
pub use presence::{Presence, Standing};
pub use session::{Server, Session};
pub use transport::{InProcess, MAX_REPLY_BYTES};
pub use wire::Method;
