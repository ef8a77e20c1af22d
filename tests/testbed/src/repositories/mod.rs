//! Git, Helm and OCI repositories on this machine, for Argo CD to test and to render from.

mod git;
mod server;

pub use git::GitRepository;
pub use server::RepositoryServer;
