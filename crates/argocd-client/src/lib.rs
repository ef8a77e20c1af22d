//! A client for Argo CD's gRPC API, which tells an object that has gone from one that is hidden.
//!
//! ```no_run
//! use argocd_client::{Address, Clients, Credentials, Endpoint, Limits, Presence, Server, Session};
//!
//! # async fn example(token: String) -> Result<(), Box<dyn std::error::Error>> {
//! let limits = Limits { timeout: std::time::Duration::from_secs(60), calls_in_flight: 4 };
//! let endpoint = Endpoint::new(Address::parse("argocd.example.com", false)?);
//! let client = Clients::new(limits, &mut Default::default()).connect(endpoint, Credentials::Token(token.into()))?;
//! let session = Session { server: Server::ask(&client).await?, client, anonymous: false };
//!
//! match session.find_project("shop").await? {
//!     Presence::Present(project, _) => println!("{:?}", project.view.spec),
//!     Presence::Denied(denial) | Presence::Unconfirmed(denial) => println!("{denial}"),
//!     _ => println!("there is no such project"),
//! }
//! # Ok(())
//! # }
//! ```
//!
//! A [`Client`] carries calls over gRPC or gRPC-Web and keeps its login fresh. A [`Session`] has the calls for each
//! kind of object. [`verdict`] says what a refusal means, and [`mirror`] converts and compares objects as manifests.

#![deny(missing_docs)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic))]

mod access;
mod accounts;
mod address;
pub mod application_sets;
pub mod applications;
mod certificates;
mod channel;
mod client;
pub mod clusters;
mod credentials;
mod denial;
mod endpoint;
mod environment;
mod error;
mod fleet;
mod gpg_keys;
mod latest;
mod metrics;
pub mod mirror;
mod object;
mod presence;
pub mod projects;
pub mod repositories;
mod secret;
mod server_name;
mod session;
mod setup_error;
mod suspects;
mod syncs;
pub mod templates;
mod transport;
pub mod verdict;
pub mod wire;

pub use address::Address;
pub use client::{Client, Clients, Limits};
pub use credentials::{AzureIdentity, Claims, Credentials};
pub use denial::{Denial, Right};
pub use endpoint::{ClientCertificate, Endpoint, Headers};
pub use error::{Error, Fault, MAX_REPLY_BYTES};
pub use object::Object;
pub use presence::{Presence, Standing};
pub use secret::Secret;
pub use server_name::ServerName;
pub use session::{Server, Session};
pub use setup_error::SetupError;
pub use syncs::SyncChoices;
pub use transport::{InProcess, LONGEST_STALL, egress_proxy};
pub use wire::Method;
