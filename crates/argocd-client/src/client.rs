//! The client that all calls to Argo CD go through.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use bytes::Bytes;
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use prometheus_client::registry::Registry;
use prost::Message;
use tokio::sync::Semaphore;

use super::{
    Address, Credentials, Endpoint, Error, InProcess, Method, ServerName, SetupError,
    channel::{self, Channel},
    credentials::{Accounts, TokenSource},
    environment::Environment,
    metrics::Metrics,
    transport::{Call, Reply, Transport},
    wire::session::{GetUserInfoResponse, session_service::GET_USER_INFO},
};

/// The bounds on every call.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The deadline of a call that may render manifests, test a connection or list a fleet. Others get this, but at most 30 s.
    pub timeout: Duration,
    /// For each server, over all its clients. Streams do not count.
    pub calls_in_flight: usize,
}

/// Makes clients, and holds what those of one server must share. A process has one.
#[derive(Clone)]
pub struct Clients {
    limits: Limits,
    metrics: Metrics,
    environment: Environment,
    in_process: Option<InProcess>,
    budgets: Arc<Mutex<HashMap<ServerName, Weak<Semaphore>>>>,
    accounts: Arc<Accounts>,
    write_refusal: Option<&'static str>,
}

impl Clients {
    /// Registers the metrics of all calls in `registry`.
    pub fn new(limits: Limits, registry: &mut Registry) -> Self {
        Self {
            limits,
            metrics: Metrics::new(registry),
            environment: Environment::default(),
            in_process: None,
            budgets: Arc::default(),
            accounts: Arc::default(),
            write_refusal: None,
        }
    }

    /// Has every client call `transport` and not the network.
    pub fn with_transport(self, transport: InProcess) -> Self {
        Self { in_process: Some(transport), ..self }
    }

    /// Has every client refuse, with this message and without sending it, each call that is not known to only read.
    pub fn read_only(self, refusal: &'static str) -> Self {
        Self { write_refusal: Some(refusal), ..self }
    }

    /// Takes the proxy and Azure settings from `variables` and not from the process's environment.
    pub fn with_environment(self, variables: HashMap<String, String>) -> Self {
        Self { environment: Environment(Some(variables)), ..self }
    }

    /// Checks the settings. The first call is what connects and logs in.
    pub fn connect(&self, endpoint: Endpoint, credentials: Credentials) -> Result<Client, SetupError> {
        self.connect_to(endpoint.server_name(), endpoint, credentials)
    }

    /// For a server with several addresses. All its clients share its budget of calls and its count of failed logins.
    pub fn connect_to(
        &self,
        server: ServerName,
        endpoint: Endpoint,
        credentials: Credentials,
    ) -> Result<Client, SetupError> {
        let channel = Arc::new(Channel {
            budget: self.budget(server.clone()),
            server,
            transport: Transport::new(endpoint, &self.environment, &self.metrics, self.in_process.clone())?,
            timeout: self.limits.timeout,
            metrics: self.metrics.clone(),
            has_outgrown_list: false.into(),
            suspects: Default::default(),
        });
        let tokens = TokenSource::new(credentials, &channel, &self.accounts, &self.environment)?;
        Ok(Client { channel, tokens: Arc::new(tokens), write_refusal: self.write_refusal })
    }

    fn budget(&self, server: ServerName) -> Arc<Semaphore> {
        let mut budgets = self.budgets.lock().unwrap_or_else(PoisonError::into_inner);
        budgets.retain(|_, budget| budget.strong_count() > 0);
        budgets.get(&server).and_then(Weak::upgrade).unwrap_or_else(|| {
            let budget = Arc::new(Semaphore::new(self.limits.calls_in_flight.clamp(1, Semaphore::MAX_PERMITS)));
            budgets.insert(server, Arc::downgrade(&budget));
            budget
        })
    }
}

/// One Argo CD, as one account. Clones share a connection, which is opened again when it is lost.
///
/// A write is sent a second time only if it is certain that Argo CD did not act on the first.
#[derive(Clone)]
pub struct Client {
    pub(super) channel: Arc<Channel>,
    tokens: Arc<TokenSource>,
    write_refusal: Option<&'static str>,
}

impl Client {
    /// Where the server listens.
    pub fn address(&self) -> &Address {
        self.channel.transport.address()
    }

    /// Whether calls go by gRPC-Web rather than native gRPC. It is unknown until there is a connection.
    pub fn uses_grpc_web(&self) -> Option<bool> {
        self.channel.transport.uses_grpc_web()
    }

    /// A client of another account, on the same connection.
    pub fn with_token(&self, token: &str) -> Result<Self, SetupError> {
        Ok(Self { tokens: Arc::new(TokenSource::fixed(token)?), ..self.clone() })
    }

    /// Makes a call that has one reply.
    pub async fn call<Q: Message, R: Message + Default>(&self, method: Method<Q, R>, request: &Q) -> Result<R, Error> {
        let reply = self.call_raw(method.path, request.encode_to_vec().into()).await?;
        R::decode(reply).map_err(|error| Error::Undecodable(error.to_string()))
    }

    /// Sends one encoded message and returns one.
    pub async fn call_raw(&self, path: &'static str, request: Bytes) -> Result<Bytes, Error> {
        let mut call = self.prepare(path, request).await?;
        let reply = self.channel.unary(&call).await;
        let rejected = match &reply {
            Ok(reply) => path == GET_USER_INFO.path && is_logged_out(reply),
            Err(error) => error.is_token_rejected(),
        };
        if rejected && self.replace_token(&mut call).await? { self.channel.unary(&call).await } else { reply }
    }

    /// Hands over the items of a list as they arrive, still encoded so that a bad one spoils no other. Only success
    /// says that these were all.
    pub async fn list_each<Q: Message, L>(
        &self,
        method: Method<Q, L>,
        request: &Q,
        mut visit: impl FnMut(Bytes) + Send,
    ) -> Result<(), Error> {
        let mut call = self.prepare(method.path, request.encode_to_vec().into()).await?;
        let listed = self.channel.list(&call, &mut visit).await;
        if listed.as_ref().is_err_and(Error::is_token_rejected) && self.replace_token(&mut call).await? {
            return self.channel.list(&call, &mut visit).await;
        }
        listed
    }

    /// Sends one encoded message and yields many, with no deadline. The stream ends after an error.
    ///
    /// This returns once there is a connection, because Argo CD sends nothing before a stream's first event. The call
    /// is sent when the stream is first polled, and a refusal comes as its first item. A message that stops halfway
    /// for [`LONGEST_STALL`](crate::LONGEST_STALL), as behind a proxy that buffers, gives [`Error::Deadline`].
    pub async fn stream_raw(
        &self,
        path: &'static str,
        request: Bytes,
    ) -> Result<BoxStream<'static, Result<Bytes, Error>>, Error> {
        let call = self.prepare(path, request).await?;
        let mut count = self.channel.metrics.count_stream(path);
        self.channel.transport.connect(&call).await.inspect_err(|error| count.failed(error))?;

        let client = self.clone();
        let messages = stream::once(async move {
            let (first, reply) = client.start_stream(call).await?;
            let rest = stream::try_unfold(reply, async |mut reply| Ok(reply.next().await?.map(|next| (next, reply))));
            Ok::<_, Error>(stream::iter(first.map(Ok)).chain(rest))
        });
        Ok(messages.try_flatten().inspect_err(move |error| count.failed(error)).boxed())
    }

    async fn prepare(&self, path: &'static str, message: Bytes) -> Result<Call, Error> {
        match self.write_refusal.filter(|_| !channel::is_read(path)) {
            Some(refusal) => Err(Error::Refused { code: tonic::Code::FailedPrecondition, message: refusal.into() }),
            None => Ok(Call { path, message, token: self.tokens.token().await? }),
        }
    }

    async fn start_stream(&self, mut call: Call) -> Result<(Option<Bytes>, Reply), Error> {
        let start = self.first_message(&call).await;
        if start.as_ref().is_err_and(Error::is_token_rejected) && self.replace_token(&mut call).await? {
            return self.first_message(&call).await;
        }
        start
    }

    async fn first_message(&self, call: &Call) -> Result<(Option<Bytes>, Reply), Error> {
        let mut reply = self.channel.transport.open(call).await?;
        Ok((reply.next().await?, reply))
    }

    /// Gives a call that was turned away a new token, if one can be had.
    async fn replace_token(&self, call: &mut Call) -> Result<bool, Error> {
        call.token = self.tokens.replace(call.token.as_ref()).await?;
        Ok(call.token.is_some())
    }
}

/// With anonymous access on, this is the only sign that a session was revoked.
fn is_logged_out(user_info: &[u8]) -> bool {
    GetUserInfoResponse::decode(user_info).is_ok_and(|user| !user.logged_in)
}
