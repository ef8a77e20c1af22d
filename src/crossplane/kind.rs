//! What the reconciler asks of a kind: Observe, Create, Update and Delete, and the facts around them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    ops::Deref,
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    Failure, Result,
    crd::Column,
    managed::{Reference, Subject},
    object::{ApiType, Key},
};

/// The cluster-scoped and the namespaced type of one kind.
pub type Types = [&'static ApiType; 2];

/// Everything about a kind that is data.
pub struct Definition {
    pub types: Types,
    pub description: &'static str,
    pub for_provider: fn() -> Result<Value>,
    pub at_provider: fn() -> Result<Value>,
    pub references: fn() -> Result<Vec<Reference>>,
    pub columns: &'static [Column],
    /// Fields of `atProvider`, at any depth, whose change alone is not worth a write.
    pub volatile: &'static [&'static str],
    /// Exports that others read from `forProvider`, and that are therefore late-initialised there.
    pub late_initialized: &'static [&'static str],
    /// Whether a new identity replaces the old object, rather than leaving it behind.
    pub moves: bool,
}

/// Where `atProvider` holds the object's health. Each change of it gets an event.
pub struct HealthField {
    pub pointer: &'static str,
    /// The values whose event is a Warning.
    pub alarming: &'static [&'static str],
}

/// What tells an object from another one of the same name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// Differs for an object that was deleted and made again, and for one on another server.
    pub uid: String,
    /// The part of the server that it is in, in the words of a message, such as "project web".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
}

/// Opens the connection that a ProviderConfig describes.
pub trait Connector: Send + Sync + 'static {
    type Connection: Send + Sync;

    fn connect(&self, config: &Key) -> impl Future<Output = Result<Self::Connection>> + Send;

    /// Opens it for one resource. A config that is closed to the resource fails before any call is made.
    fn connect_for(&self, config: &Key, _resource: &Key) -> impl Future<Output = Result<Self::Connection>> + Send {
        self.connect(config)
    }

    /// Names the external system, so that two configs that reach the same one are known to.
    fn server(connection: &Self::Connection) -> String;

    /// Names it by the config's own address, which differs if the config says that it is another name of a server.
    fn address(connection: &Self::Connection) -> String {
        Self::server(connection)
    }

    /// Whether the config keeps all its resources from taking over objects that they did not create.
    fn forbids_adoption(_connection: &Self::Connection) -> bool {
        false
    }

    /// Says which object a resource stands for: with `None` before it is read, so that no change is missed, and then
    /// with its digest. The connector may wake the resource when the object differs, and confirm it while it does not.
    fn expect(_connection: &Self::Connection, _resource: &Key, _canonical: &str, _digest: Option<u128>) {}
}

/// What every hook is given: the resource, and the connection of its ProviderConfig.
pub struct Context<'a, C: Connector> {
    pub subject: &'a Subject,
    pub connection: &'a C::Connection,
}

impl<C: Connector> Deref for Context<'_, C> {
    type Target = Subject;

    fn deref(&self) -> &Subject {
        self.subject
    }
}

pub trait Kind<C: Connector>: 'static {
    /// Names one external object. It is recorded on the resource, so deletion needs nothing else.
    type Id: Serialize + DeserializeOwned + Display + Send + Sync;
    /// The manifest, with its Secrets read.
    type Wanted: Send + Sync;
    /// An external object that was just seen.
    type Live: Send + Sync;

    const DEFINITION: &'static Definition;
    const HEALTH: Option<&'static HealthField> = None;

    /// Says what in the manifest works, but probably not as it was meant. An error keeps it from being applied.
    fn review(_subject: &Subject) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The object that the manifest names.
    fn identify(cx: &Context<C>) -> impl Future<Output = Result<Self::Id>> + Send;

    /// The identity as the server compares it: equal for all spellings of one object.
    fn canonical(connection: &C::Connection, id: &Self::Id) -> String;

    fn want(cx: &Context<C>, id: &Self::Id) -> impl Future<Output = Result<(Self::Wanted, Intent)>> + Send;

    /// An error means that nothing is known, which never creates, deletes or releases anything.
    fn observe(cx: &Context<C>, id: &Self::Id) -> impl Future<Output = Result<Observation<Self::Live>>> + Send;

    /// Compares and reports. Makes no call.
    fn assess(cx: &Context<C>, wanted: &Self::Wanted, live: &Self::Live) -> Result<Assessment>;

    /// Where on the server the object is, for a kind whose objects can move without changing their identity.
    fn whereabouts(_live: &Self::Live) -> Option<String> {
        None
    }

    fn marks(_live: &Self::Live) -> Option<Marks> {
        None
    }

    /// The place that the manifest gives the object. By default, a namesake in another place is not adopted.
    fn place(_subject: &Subject) -> Result<Option<String>> {
        Ok(None)
    }

    /// What a move would lose by deleting an adopted object, unless the manifest replaces all that is hidden in it.
    fn hidden_loss(_live: &Self::Live) -> Option<String> {
        None
    }

    /// Must not overwrite an object that exists, because it is repeated after a crash or a lost reply.
    fn create(cx: &Context<C>, wanted: &Self::Wanted) -> impl Future<Output = Result<Self::Live>> + Send;

    fn update(
        cx: &Context<C>,
        wanted: &Self::Wanted,
        live: Self::Live,
    ) -> impl Future<Output = Result<Self::Live>> + Send;

    fn delete(cx: &Context<C>, live: Self::Live) -> impl Future<Output = Result<Deletion>> + Send;
}

/// Only `Present` holds an object, and Update and Delete take that object: neither can act on a guess.
#[derive(Debug)]
pub enum Observation<Live> {
    Present(Live),
    /// Proven not to exist.
    Absent,
    /// The server would not say, and we do lack the right to ask.
    Denied(Failure),
    /// The server would not say, nor whether we may ask. Enough to try a create, not to call the object gone.
    Unconfirmed(Failure),
}

/// What applying the manifest commits us to, and later passes must remember.
#[derive(Debug, Default)]
pub struct Intent {
    /// The fields and keys that the manifest declares, so that one removed later can be cleared.
    pub declared: BTreeSet<String>,
    /// A digest of what later passes cannot read back, such as the versions of credentials. Recorded once applied.
    pub fingerprint: Option<String>,
    /// Whether applying replaces every hidden part of the object, which makes them all ours.
    pub replaces_hidden: bool,
}

#[derive(Debug, Default)]
pub struct Assessment {
    /// The paths of the fields that differ from the manifest.
    pub drift: Vec<String>,
    /// Why an update is due though nothing has drifted.
    pub renewal: Option<String>,
    /// Why the object must not be written now.
    pub hands_off: Option<String>,
    /// Why the object is not ready, or `None` if it is.
    pub not_ready: Option<String>,
    pub at_provider: Value,
    pub external_name: String,
    /// What references to this resource resolve to, and what its later passes need to find the object.
    pub exports: BTreeMap<String, String>,
    pub connection_details: BTreeMap<&'static str, Vec<u8>>,
    /// When to look again, if that is sooner than the next poll. The look keeps to the rate.
    pub recheck: Option<Duration>,
    /// When something must be done, however many other passes are due.
    pub deadline: Option<Duration>,
    /// Stands for all of the object that this assessment rests on, if the connector can see many objects at once.
    pub digest: Option<u128>,
}

impl Assessment {
    /// The digest, unless the passing of time alone calls for another look.
    pub fn lasting_digest(&self) -> Option<u128> {
        self.digest.filter(|_| self.recheck.or(self.deadline).is_none())
    }
}

#[derive(Debug, PartialEq)]
pub enum Deletion {
    /// The server acknowledged, and it deletes this kind at once.
    Done,
    /// The server acknowledged, and the object stays until it is cleaned up.
    Started,
    /// Nothing was deleted in this pass; says what is being waited for.
    Waiting(String),
    /// The object is not ours to delete, or cannot be; the resource may go.
    Kept,
}
