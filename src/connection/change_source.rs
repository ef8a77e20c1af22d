//! The ways to see all of Argo CD's objects of one kind at once: a watch, a List, or both.

use std::time::Duration;

use argocd_client::{Error, Method, Server, Session, verdict::Verdict};
use backon::{BackoffBuilder, ExponentialBuilder};
use crossplane_runtime::config::{Change, Listener};
use futures::{
    StreamExt,
    future::{BoxFuture, join, pending},
    stream::BoxStream,
};
use prost::Message;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::Hashed;

const SHOWN_PER_GET: usize = 14;
/// So few objects cost next to nothing one by one.
const FEWEST_WORTH_A_LIST: usize = 10;
/// A watch that confirms nothing is still reopened after this many polls, as its token is checked only at the start.
const POLLS_PER_IDLE_WATCH: u32 = 10;
/// A little early, so that the confirmations come before the polls that they replace.
const SHARE_OF_POLL: f64 = 0.9;
/// Nothing marks the end of a watch's first batch. It counts as over after such a pause, or once objects have come
/// more slowly than this on average, as new ones do.
const BATCH_PAUSE: Duration = Duration::from_secs(2);
const BATCH_PACE: Duration = Duration::from_millis(10);
/// A stream that breaks after this long was working. Some proxies cut every stream after a while.
const WORKING_STREAM: Duration = Duration::from_secs(10);

type Events = BoxStream<'static, Result<Change, Error>>;
/// Reports every object, and says how many there were.
type List = for<'a> fn(&'a Session, &'a Listener) -> BoxFuture<'a, Result<usize, Error>>;
type Watch = for<'a> fn(&'a Session) -> BoxFuture<'a, Result<Events, Error>>;

#[derive(Clone, Copy)]
pub struct ChangeSource {
    pub watch: Option<Watch>,
    /// Without one, the watch starts with every object, and is opened again in its place.
    pub list: Option<List>,
    /// How many objects Argo CD streams or lists in the time that it takes for one Get.
    pub shown_per_get: usize,
}

impl ChangeSource {
    pub const fn listed(list: List) -> Self {
        Self { watch: None, list: Some(list), shown_per_get: SHOWN_PER_GET }
    }

    pub const fn watched(watch: Watch) -> Self {
        Self { watch: Some(watch), list: None, shown_per_get: SHOWN_PER_GET }
    }

    /// Runs until it is dropped, which the listener does once it has no resource left.
    pub async fn run(&self, session: Session, listener: Listener, poll: Duration) {
        let round = poll.mul_f64(SHARE_OF_POLL);
        join(self.keep_watching(&session, &listener, round), self.keep_listing(&session, &listener, round)).await;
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

    async fn keep_watching(&self, session: &Session, listener: &Listener, round: Duration) {
        let Some(watch) = self.watch else { return };
        let longest_pause = Duration::from_secs(60);
        let pauses = ExponentialBuilder::new().with_max_delay(longest_pause).without_max_times();
        let (mut backoff, mut previous) = (pauses.build(), None);
        loop {
            let opened = Instant::now();
            let followed = async { self.follow(watch(session).await?, previous.take(), listener, round).await }.await;
            if followed.is_ok() || opened.elapsed() > WORKING_STREAM {
                backoff = pauses.build();
            }
            match followed {
                Ok(events) => previous = Some(events),
                // An older server has no such watch, until it is upgraded.
                Err(error) if error.verdict() == Verdict::Unimplemented => {
                    sleep(longest_pause * POLLS_PER_IDLE_WATCH).await
                }
                Err(error) => {
                    log(session, &error);
                    sleep(backoff.next().unwrap_or(longest_pause)).await;
                }
            }
            if listener.tracked() == 0 {
                return;
            }
        }
    }

    /// Follows one stream until it is time to open another, and returns it still open.
    async fn follow(
        &self,
        mut events: Events,
        previous: Option<Events>,
        listener: &Listener,
        round: Duration,
    ) -> Result<Events, Error> {
        let opened = Instant::now();
        // Argo CD reports changes on a stream only after its first batch, so until then the one before must.
        let bridge = async move {
            if let Some(mut previous) = previous {
                while let Ok(Some(_)) = relay(&mut previous, listener, opened + round * POLLS_PER_IDLE_WATCH).await {}
            }
            pending().await
        };
        let mut streamed = tokio::select! {
            biased;
            never = bridge => never,
            streamed = first_batch(&mut events, listener, BATCH_PAUSE.min(round / 4)) => streamed?,
        };
        // However long the batch, the server rests for as long again.
        let mut until = opened + round.max(opened.elapsed() * 2);
        for _ in 0..POLLS_PER_IDLE_WATCH {
            while let Some(in_bulk) = relay(&mut events, listener, until).await? {
                streamed += u32::from(in_bulk);
            }
            let ours = listener.tracked();
            if ours == 0 || self.list.is_none() && self.is_cheaper_in_bulk(ours, streamed as usize) {
                break;
            }
            until += round;
        }
        Ok(events)
    }

    fn is_cheaper_in_bulk(&self, ours: usize, all: usize) -> bool {
        ours.saturating_mul(self.shown_per_get) >= all
    }
}

/// Returns how many objects it had.
async fn first_batch(events: &mut Events, listener: &Listener, pause: Duration) -> Result<u32, Error> {
    let (opened, mut streamed) = (Instant::now(), 0);
    while relay(events, listener, Instant::now().min(opened + BATCH_PACE * streamed) + pause).await? == Some(true) {
        streamed += 1;
    }
    Ok(streamed)
}

/// Reports the next event, if there is one in time, and says whether it came in bulk.
async fn relay(events: &mut Events, listener: &Listener, until: Instant) -> Result<Option<bool>, Error> {
    while let Ok(event) = timeout_at(until, events.next()).await {
        match event.ok_or(Error::Interrupted)? {
            Ok(event) => {
                let in_bulk = event.in_bulk;
                listener.report(event);
                return Ok(Some(in_bulk));
            }
            Err(Error::Undecodable(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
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
    let name = object.canonical(server);
    Change { name, in_bulk: verb == "ADDED", digest: (verb != "DELETED").then(|| object.object_hash().into()) }
}

fn log(session: &Session, error: &Error) {
    tracing::debug!(server = %session.client.address(), %error, "cannot watch or list; polls go on");
}
