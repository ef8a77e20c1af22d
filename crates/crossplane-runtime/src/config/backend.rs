//! What a provider says about its ProviderConfigs.

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    api::{Key, Result, SecretKeyRef, conditions::Condition},
    controller::Secrets,
};

/// The type of the condition that [`Backend::event_flow`] gives.
pub const EVENTS_FLOWING: &str = "EventsFlowing";

/// Turns a ProviderConfig into a client, and says whether that works.
pub trait Backend: Send + Sync + 'static {
    /// The provider's own fields of a config's `spec`.
    type Spec: DeserializeOwned + Send + Sync;
    /// The spec with its Secrets read. A client is kept for as long as these stay equal.
    type Settings: PartialEq + Send + Sync;
    /// What all the resources of one config share.
    type Client: Send + Sync;
    /// The provider's own fields of a config's `status`.
    type Status: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync;

    /// Reads the Secrets that the spec names. A change to one of them brings this call again.
    fn settings(
        config: &Key,
        spec: &Self::Spec,
        secrets: &Secrets,
    ) -> impl Future<Output = Result<Self::Settings>> + Send;

    /// Makes a client, without any I/O.
    fn open(&self, settings: &Self::Settings) -> Result<Self::Client>;

    /// Names the external system, so that two configs that reach the same one are known to.
    fn server(settings: &Self::Settings) -> String;

    /// Tries the client, at each poll.
    fn probe(client: &Self::Client) -> impl Future<Output = Result<Self::Status, Unhealthy>> + Send;

    /// A warning, if the client's credentials will soon expire. It becomes the condition `CredentialsExpiring`.
    fn expiry_warning(_client: &Self::Client) -> impl Future<Output = Option<String>> + Send {
        async { None }
    }

    /// The condition [`EVENTS_FLOWING`], if the client watches anything. When it changes, call
    /// [`Listener::wake_config`](super::Listener::wake_config).
    fn event_flow(_client: &Self::Client) -> Option<Condition> {
        None
    }

    /// Updates the provider's own metrics of a config. There is no status once the config has gone or left this shard.
    fn measure(&self, _config: &Key, _status: Option<&Self::Status>) {}

    /// The Secrets that must outlast the resources of a namespace that is being deleted.
    fn secret_refs(_spec: &Self::Spec) -> Vec<&SecretKeyRef> {
        Vec::new()
    }

    /// Whether the settings rest on something that no watch reports, such as a file. They are then read every 3 s.
    fn needs_rereading(_spec: &Self::Spec) -> bool {
        false
    }
}

/// Why a config is not ready.
pub struct Unhealthy {
    /// In one word, such as `Unreachable`.
    pub reason: &'static str,
    /// In a sentence.
    pub message: String,
}
