//! The ways to see all of Argo CD's objects of one kind at once: a watch, a List, or both.

use std::time::Duration;

use argocd_client::{Error, Method, Server, Session};
use crossplane_runtime::config::{Change, Listener};
use futures::{
    future::{BoxFuture, OptionFuture, join},
    stream::BoxStream,
};
use prost::Message;
use tokio::time::{Instant, sleep_until};

use super::{Hashed, catch_up, event_flow::Reporter, watcher::Watcher};

const SHOWN_PER_GET: usize = 14;
/// So few objects cost next to nothing one by one.
const FEWEST_WORTH_A_LIST: usize = 10;
/// A little early, so that the confirmations come before the polls that they replace.
const SHARE_OF_POLL: f64 = 0.9;

/// Reports every object, and says how many there were.
type List = for<'a> fn(&'a Session, &'a Listener) -> BoxFuture<'a, Result<usize, Error>>;
pub(super) type Watch = for<'a> fn(&'a Session, Start) -> BoxFuture<'a, Result<Events<'static>, Error>>;
pub(super) type Events<'a> = BoxStream<'a, Result<Event, Error>>;
/// Whether a first batch would hold the object with this canonical name.
type InFirstBatch = for<'a> fn(&'a Session, &'a str) -> BoxFuture<'a, Result<bool, Error>>;

/// What a watch is asked to start with.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    FirstBatch,
    NextChange,
}

pub struct Event {
    pub change: Change,
    /// False only if the stream's first batch is certainly over.
    pub in_first_batch: bool,
}

#[derive(Clone, Copy)]
pub struct ChangeSource {
    pub watch: Option<Watch>,
    /// For a watch that can start with every object. It is then opened again at each poll, in the place of a List.
    pub in_first_batch: Option<InFirstBatch>,
    pub list: Option<List>,
    /// How many objects Argo CD streams or lists in the time that it takes for one Get.
    pub shown_per_get: usize,
}

impl ChangeSource {
    pub const fn listed(list: List) -> Self {
        Self { watch: None, in_first_batch: None, list: Some(list), shown_per_get: SHOWN_PER_GET }
    }

    pub const fn watched(watch: Watch, in_first_batch: InFirstBatch) -> Self {
        Self { watch: Some(watch), in_first_batch: Some(in_first_batch), list: None, shown_per_get: SHOWN_PER_GET }
    }

    /// Runs until it is dropped, which the listener does once it has no resource left.
    pub(super) async fn run(&self, session: Session, listener: Listener, reporter: Reporter, poll: Duration) {
        let round = poll.mul_f64(SHARE_OF_POLL);
        let keep_watching = async {
            if let Some(watch) = self.watch {
                Watcher::new(self, watch, &session, &listener, reporter, round).run().await;
            }
        };
        tokio::select! {
            biased;
            _ = join(keep_watching, self.keep_listing(&session, &listener, round)) => {}
            Some(()) = OptionFuture::from(self.watch.map(|watch| catch_up::run(watch, &session, &listener))) => {}
        }
    }

    async fn keep_listing(&self, session: &Session, listener: &Listener, round: Duration) {
        let Some(list) = self.list else { return };
        let mut listed = 0;
        loop {
            let (next, ours) = (Instant::now() + round, listener.tracked());
            if ours >= FEWEST_WORTH_A_LIST && self.is_cheaper_in_bulk(ours, listed) {
                listed = list(session, listener).await.inspect_err(|it| log(session, it)).unwrap_or(listed);
            }
            sleep_until(next).await;
        }
    }

    pub(super) fn is_cheaper_in_bulk(&self, ours: usize, all: usize) -> bool {
        ours.saturating_mul(self.shown_per_get) >= all
    }
}

/// Reports each `T` that a method lists.
pub fn list<'a, T: Hashed, Q: Message + Default + 'a, L: 'a>(
    method: Method<Q, L>,
    session: &'a Session,
    listener: &'a Listener,
) -> BoxFuture<'a, Result<usize, Error>> {
    Box::pin(async move {
        let mut listed = 0;
        let report = |item| {
            listed += 1;
            T::decode(item).into_iter().for_each(|it| listener.report(change(&session.server, "ADDED", Some(it))));
        };
        session.client.list_each(method, &Q::default(), report).await?;
        Ok(listed)
    })
}

/// What an event of one of Argo CD's watches says. `verb` is its type.
pub fn change(server: &Server, verb: &str, object: Option<impl Hashed>) -> Change {
    let object = object.unwrap_or_default();
    let (name, maker) = (object.canonical(server), object.maker(server));
    let digest = (verb != "DELETED").then(|| object.object_hash().into());
    Change { name, maker, digest, in_bulk: verb == "ADDED", whole: None }
}

pub(super) fn log(session: &Session, error: &Error) {
    tracing::debug!(server = %session.client.address(), %error, "cannot watch or list; polls go on");
}
