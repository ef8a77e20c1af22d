//! ProviderConfigs of all three types: their connections, their health, their users and their Secrets.
//!
//! A provider implements [`Backend`]. A [`Pool`] of it is then the [`Connector`] that its kinds use, and a
//! [`ConfigController`] keeps that pool current.

mod allowed_namespaces;
mod backend;
mod change_tracker;
mod connector;
mod controller;
mod crds;
mod expectations;
mod listener;
mod members;
mod pool;
mod resource;
mod secret_holds;

pub use self::{
    backend::{Backend, EVENTS_FLOWING, Unhealthy},
    connector::Connector,
    controller::ConfigController,
    crds::{config_crd, usage_crd},
    listener::{Change, Listener, Whole},
    pool::{Pool, Pooled},
};
