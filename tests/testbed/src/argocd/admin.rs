//! Argo CD's administrator, who works the same over the network and on a simulator in this process.

use std::sync::Arc;

use anyhow::{Context, Result};
use prost::Message;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde_json::{Value, json};
use tonic::{Request, client::Grpc};
use tonic_prost::ProstCodec;

use super::Channel;
use crate::{
    simulator::Simulator,
    wire::{
        DESCRIPTORS, dynamic,
        v1alpha1::{Cluster, RepoCreds, Repository},
    },
};

/// Has every right, and passes no proxy.
#[derive(Clone)]
pub struct Admin {
    pub(super) channel: Channel,
    pub stored: Arc<dyn Storage>,
}

/// What Argo CD has stored, with the credentials that its replies hide. Unlike a call, a read here never lags.
#[tonic::async_trait]
pub trait Storage: Send + Sync {
    /// A cluster's identity and `config`.
    async fn cluster(&self, server: &str) -> Result<Option<Cluster>>;

    /// A repository, or with `write` one that the source hydrator pushes to. `project` is empty for none.
    async fn repository(&self, write: bool, url: &str, project: &str) -> Result<Option<Repository>>;

    /// The credential template with this very URL.
    async fn template(&self, write: bool, url: &str) -> Result<Option<RepoCreds>>;

    /// A host's SSH key of one algorithm, or with none its TLS certificates.
    async fn certificate(&self, host: &str, algorithm: &str) -> Result<Option<String>>;

    /// A GPG key's armour. Unlike a call, this cannot spoil one that the provider is making.
    async fn gpg_key(&self, id: &str) -> Result<Option<String>>;
}

impl Admin {
    /// Uses no socket, so it also works on a paused clock.
    pub fn in_process(simulator: &Simulator) -> Self {
        let channel = Channel::in_process(simulator).with_token(&simulator.mint_token("admin", 0));
        Self { channel, stored: Arc::new(simulator.clone()) }
    }

    /// Calls any method of `proto/`, named as `ProjectService/Get`, with a request in JSON.
    pub async fn call<Reply: Message + Default + 'static>(&self, method: &str, request: Value) -> Result<Reply> {
        let found = find(method)?;
        let path = format!("/{}/{}", found.parent_service().full_name(), found.name()).parse()?;
        let (request, codec) = (dynamic(found.input(), &request)?, ProstCodec::<DynamicMessage, Reply>::default());
        let reply = Grpc::new(self.channel.clone()).unary(Request::new(request), path, codec).await;
        Ok(reply.with_context(|| method.to_owned())?.into_inner())
    }

    /// [`Self::call`], when the reply does not matter.
    pub async fn send(&self, method: &str, request: Value) -> Result<()> {
        self.call(method, request).await
    }

    /// Sends a request that holds nothing but an object, in its first field.
    pub async fn create(&self, method: &str, object: Value) -> Result<()> {
        let field = find(method)?.input().get_field(1).context("the request has no first field")?;
        self.send(method, json!({field.name(): object})).await
    }
}

fn find(method: &str) -> Result<MethodDescriptor> {
    let (service, name) = method.split_once('/').unwrap_or_default();
    let service = DESCRIPTORS.services().find(|it| it.name() == service);
    service.and_then(|it| it.methods().find(|it| it.name() == name)).with_context(|| format!("no method {method}"))
}
