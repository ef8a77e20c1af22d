//! Loopback plumbing: ports, listeners, relays, network namespaces, HTTP and TLS.

pub mod http;
mod listener;
mod namespace;
mod port;
pub mod tls;

pub use listener::Listener;
pub use namespace::Network;
pub use port::Port;
