//! What the reconciler asks of a kind: Observe, Create, Update and Delete, and the facts around them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    ops::Deref,
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Extras, Forecast, Hold, ResourceContext};
use crate::{
    api::{
        Definition, Expiry, Failure, HealthField, Marks, Output, PrivateState, Result, Types,
        validation::{Part, Rule},
    },
    config::Connector,
};

/// What every hook is given: the resource, and the connection of its ProviderConfig.
pub struct Context<'a, C: Connector> {
    #[doc(hidden)]
    pub subject: &'a ResourceContext,
    /// That of the resource's config.
    pub connection: &'a C::Connection,
}

impl<'a, C: Connector> Context<'a, C> {
    pub(super) fn new(resource: &'a ResourceContext, connection: &'a C::Connection) -> Self {
        Self { subject: resource, connection }
    }
}

impl<C: Connector> Deref for Context<'_, C> {
    type Target = ResourceContext;

    fn deref(&self) -> &ResourceContext {
        self.subject
    }
}

/// One kind of external object. A pass calls `identify`, `want`, `observe` and `assess`, and then may write.
pub trait Kind<C: Connector>: 'static {
    /// Names one external object. It is recorded on the resource, so deletion needs nothing else.
    type Id: Serialize + DeserializeOwned + Display + Send + Sync;
    /// The manifest, with its Secrets read.
    type Wanted: Send + Sync;
    /// An external object that was just seen.
    type Live: Send + Sync;

    /// Its types, schemas and references.
    const DEFINITION: &'static Definition;
    /// Where its objects report their health, if they do.
    const HEALTH: Option<&'static HealthField> = None;
    /// The kinds whose moves its resolved references follow.
    const FOLLOWS: &'static [Types] = &[];

    /// What the API server refuses at apply, because it can never work.
    fn rules() -> Vec<Rule> {
        Vec::new()
    }

    /// Says what in the manifest works, but probably not as it was meant. An error keeps it from being applied.
    fn review(_manifest: &Part, _resource: &ResourceContext) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The object that the manifest names.
    fn identify(cx: &Context<C>) -> impl Future<Output = Result<Self::Id>> + Send;

    /// The identity as the server compares it: equal for all spellings of one object.
    fn canonical(connection: &C::Connection, id: &Self::Id) -> String;

    /// Reads the manifest and its Secrets. It is not called for a deletion.
    fn want(cx: &Context<C>, id: &Self::Id) -> impl Future<Output = Result<(Self::Wanted, Intent)>> + Send;

    /// An error means that nothing is known, which never creates, deletes or releases anything.
    fn observe(cx: &Context<C>, id: &Self::Id) -> impl Future<Output = Result<Observation<Self::Live>>> + Send;

    /// The object that a change source has sent whole. A pass may then bring the status up to date without `observe`.
    /// No object is created, updated or deleted on that ground.
    fn decode(_object: &[u8]) -> Option<Self::Live> {
        None
    }

    /// Compares and reports. Makes no call.
    fn assess(cx: &Context<C>, wanted: &Self::Wanted, live: &Self::Live) -> Result<Assessment>;

    /// Where on the server the object is, for a kind whose objects can move without changing their identity.
    fn whereabouts(_live: &Self::Live) -> Option<String> {
        None
    }

    /// What tells the object from a later one of its name, if anything does.
    fn marks(_live: &Self::Live) -> Option<Marks> {
        None
    }

    /// The place that the manifest gives the object. By default, a namesake in another place is not adopted.
    fn place(_resource: &ResourceContext) -> Result<Option<String>> {
        Ok(None)
    }

    /// What a move would lose by deleting an adopted object, unless the manifest replaces all that is hidden in it.
    fn hidden_loss(_live: &Self::Live) -> Option<String> {
        None
    }

    /// The dependency that a create must wait for, if any.
    fn hold_on_create(_wanted: &Self::Wanted) -> Option<Hold> {
        None
    }

    /// Must not overwrite an object that exists, because it is repeated after a crash or a lost reply.
    fn create(cx: &Context<C>, wanted: &Self::Wanted) -> impl Future<Output = Result<Self::Live>> + Send;

    /// Makes the object as wanted, and returns it as it is then.
    fn update(
        cx: &Context<C>,
        wanted: &Self::Wanted,
        live: Self::Live,
    ) -> impl Future<Output = Result<Self::Live>> + Send;

    /// Called in each pass that still finds the object of a resource that is being deleted, or that has moved away.
    fn delete(cx: &Context<C>, live: Self::Live) -> impl Future<Output = Result<Deletion>> + Send;

    /// Whether a create or an update may make extras: anything besides the object that must be removed with it.
    fn makes_extras(_wanted: &Self::Wanted) -> bool {
        false
    }

    /// Removes the extras that are not needed any more. It is called once the manifest has been applied and every
    /// replaced object has gone, and in a deletion once the object has gone.
    fn clear_extras(_connector: &C, _resource: &ResourceContext) -> impl Future<Output = Result<Extras>> + Send {
        async { Ok(Extras::Gone) }
    }

    /// What a plan should know beyond the assessment. It is given the `live` object only for an update.
    fn forecast(_cx: &Context<C>, _wanted: &Self::Wanted, _live: Option<&Self::Live>) -> Result<Forecast> {
        Ok(Forecast::default())
    }

    /// Names what a delete would take along with the object, for a plan.
    fn workloads(_cx: &Context<C>, _live: &Self::Live) -> impl Future<Output = Result<Vec<String>>> + Send {
        async { Ok(Vec::new()) }
    }
}

/// Only `Present` holds an object, and Update and Delete take that object: neither can act on a guess.
#[derive(Debug)]
pub enum Observation<Live> {
    /// The server showed it.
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

/// How an object compares with its manifest, and what to report of it.
#[derive(Debug, Default)]
pub struct Assessment {
    /// The paths of the fields that differ from the manifest.
    pub drift: Vec<String>,
    /// Why an update is due though nothing has drifted.
    pub renewal: Option<String>,
    /// Why the object must not be written now.
    pub hands_off: Option<String>,
    /// The dependency that some write waits for. It is only reported: `hands_off` is what keeps an update back.
    pub hold: Option<Hold>,
    /// Why the object is not ready, or `None` if it is.
    pub not_ready: Option<String>,
    /// What is wrong though no write is due. It is reported as a failure, after all else.
    pub failure: Option<String>,
    /// The first to end of the credentials that the object was sent.
    pub expiry: Option<Expiry>,
    /// What `status.atProvider` should show.
    pub at_provider: Value,
    /// What the server calls the object.
    pub external_name: String,
    /// What references to this resource resolve to.
    pub outputs: Vec<(Output, String)>,
    /// What only its own later passes need.
    pub state: PrivateState,
    /// Stored beside both, for kinds that were written before they were told apart.
    #[doc(hidden)]
    pub exports: BTreeMap<String, String>,
    /// What to add to the connection Secret.
    pub connection_details: BTreeMap<&'static str, Vec<u8>>,
    /// When to look again, if that is sooner than the next poll. The look keeps to the rate.
    pub recheck: Option<Duration>,
    /// When something must be done, however many other passes are due.
    pub deadline: Option<Duration>,
    /// Stands for all of the object that this assessment rests on, if the connector can see many objects at once.
    /// The upper half is for what can drift, and the lower for its status.
    pub digest: Option<u128>,
    /// Grows with each change of the object. A kind that has [`Kind::decode`] needs it, to tell a late event.
    pub version: u64,
}

impl Assessment {
    /// The outputs and the state as the record holds them.
    pub(super) fn stored(&self) -> BTreeMap<String, String> {
        let outputs = self.outputs.iter().map(|(output, value)| (&output.0, value));
        let typed = outputs.chain(&self.state.0).map(|(name, value)| ((*name).to_owned(), value.clone()));
        self.exports.clone().into_iter().chain(typed).collect()
    }

    /// The digest, unless the passing of time alone calls for another look.
    pub fn lasting_digest(&self) -> Option<u128> {
        self.digest.filter(|_| self.recheck.or(self.deadline).is_none())
    }
}

/// What came of a delete.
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
