//! Follows one of Argo CD's watches, and compares each event with what a resource's last pass saw.
//!
//! A difference wakes the resource. A match counts as its poll, so reopening the Application watch, which starts
//! with every object, confirms a whole fleet in one call. Whatever the watch drops is polled as if there were none.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, Weak},
    time::Duration,
};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use parking_lot::Mutex;
use tokio::{
    task::JoinSet,
    time::{Instant, sleep, timeout_at},
};

use crate::{
    argocd::{self, Session, applications::AppName, verdict::Verdict, wire::kubernetes::ObjectMeta},
    crossplane::{
        object::Key,
        runtime::{Engine, Priority},
    },
    kinds::{Context, application, application_set},
};

/// Argo CD streams about this many objects in the time that it takes for one Get.
const STREAMED_PER_GET: usize = 14;
/// A watch that confirms nothing is still reopened after this many polls, as its token is checked only at the start.
const POLLS_PER_IDLE_WATCH: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feed {
    Applications,
    ApplicationSets,
}

/// Digests of what could be drift in an object, and of its status.
#[derive(Clone, Copy, PartialEq)]
pub struct Sighting {
    declared: u64,
    status: u64,
}

impl Sighting {
    pub fn new(metadata: Option<ObjectMeta>, spec: &[u8], status: &[u8]) -> Self {
        let ObjectMeta { uid, labels, annotations, finalizers, deletion_timestamp, owner_references, .. } =
            metadata.unwrap_or_default();
        let metadata = (uid, labels, annotations, finalizers, deletion_timestamp.is_some(), owner_references.len());
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        Self { declared: hasher.hash_one((metadata, spec)), status: hasher.hash_one(status) }
    }
}

/// An object's qualified name, and how it is now unless it was deleted.
struct Event {
    name: String,
    added: bool,
    sighting: Option<Sighting>,
}

#[derive(Default)]
struct State {
    /// By qualified name: the resources that stand for the object, each with what it last saw.
    expected: BTreeMap<Arc<str>, Vec<(Key, Option<Sighting>)>>,
    names: BTreeMap<Key, Arc<str>>,
    /// The watch, if it runs. Dropping the set ends it.
    task: JoinSet<()>,
}

pub struct Sightings {
    engine: Arc<Engine>,
    config: Key,
    feed: Feed,
    state: Mutex<State>,
}

impl Sightings {
    pub fn new(engine: Arc<Engine>, config: Key, feed: Feed) -> Arc<Self> {
        Arc::new(Self { engine, config, feed, state: Mutex::default() })
    }

    /// Call it with `None` before reading the object, so that no event is missed, and then with what was read.
    pub fn expect(self: &Arc<Self>, cx: &Context, name: &AppName, seen: Option<Sighting>) {
        let session = &cx.connection.session;
        let name: Arc<str> = name.qualified(&session.server).into();
        let mut state = self.state.lock();
        if seen.is_some() || state.names.get(&cx.key) != Some(&name) {
            state.forget(&cx.key);
            state.names.insert(cx.key.clone(), name.clone());
            state.expected.entry(name).or_insert_with(|| Vec::with_capacity(1)).push((cx.key.clone(), seen));
        }
        if state.task.is_empty() && !cx.connection.is_superseded() {
            state.task.spawn(follow(Arc::downgrade(self), session.clone(), self.feed, self.engine.settings.poll));
        }
    }

    /// Ends the watch, and has one resource start the next with the config's new settings.
    pub fn disconnect(&self) {
        let mut state = self.state.lock();
        state.task = JoinSet::new();
        self.prune(&mut state);
        state.names.keys().take(1).for_each(|key| self.engine.wake(key, Priority::Routine));
    }

    fn report(&self, Event { name, sighting, .. }: Event) {
        for (key, expected) in self.state.lock().expected.get(name.as_str()).into_iter().flatten() {
            match expected.zip(sighting) {
                Some((expected, now)) if expected == now => self.engine.confirm(key, &self.config),
                Some((expected, now)) if expected.declared == now.declared => self.engine.wake(key, Priority::Routine),
                _ => self.engine.wake(key, Priority::Urgent),
            }
        }
    }

    /// Forgets the resources that have gone, or left this shard or config.
    fn prune(&self, state: &mut State) {
        let is_ours =
            |key: &Key| self.engine.index.read(key, |it| it.in_shard && it.config.as_ref() == Some(&self.config));
        let gone: Vec<_> = state.names.keys().filter(|key| is_ours(key) != Some(true)).cloned().collect();
        gone.iter().for_each(|key| state.forget(key));
    }

    /// How many objects are worth watching for. With none, the watch is ended.
    fn census(&self) -> usize {
        let mut state = self.state.lock();
        self.prune(&mut state);
        if state.expected.is_empty() {
            state.task = JoinSet::new();
        }
        state.expected.len()
    }
}

impl State {
    fn forget(&mut self, key: &Key) {
        let Some(name) = self.names.remove(key) else { return };
        let Some(resources) = self.expected.get_mut(&name) else { return };
        resources.retain(|(resource, _)| resource != key);
        if resources.is_empty() {
            self.expected.remove(&name);
        }
    }
}

async fn follow(sightings: Weak<Sightings>, session: Session, feed: Feed, poll: Duration) {
    let longest_pause = Duration::from_secs(60);
    let pauses = ExponentialBuilder::new().with_max_delay(longest_pause).without_max_times();
    let mut backoff = pauses.build();
    loop {
        match watch_once(&sightings, &session, feed, poll).await {
            Ok(()) => backoff = pauses.build(),
            // An older server has no such watch, until it is upgraded.
            Err(error) if error.verdict() == Verdict::Unimplemented => {
                sleep(longest_pause * POLLS_PER_IDLE_WATCH).await
            }
            Err(error) => {
                tracing::debug!(server = %session.client.address(), ?feed, %error, "the watch failed; polls go on");
                sleep(backoff.next().unwrap_or(longest_pause)).await;
            }
        }
        if sightings.upgrade().is_none_or(|sightings| sightings.census() == 0) {
            return;
        }
    }
}

/// Follows one stream until it is time to open another.
async fn watch_once(
    sightings: &Weak<Sightings>,
    session: &Session,
    feed: Feed,
    poll: Duration,
) -> Result<(), argocd::Error> {
    let mut events = open(session, feed).await?;
    let mut streamed = 0;
    for _ in 0..POLLS_PER_IDLE_WATCH {
        // A little early, so that the next first batch comes before the polls that it replaces.
        let until = Instant::now() + poll.mul_f64(0.9);
        while let Ok(event) = timeout_at(until, events.next()).await {
            match event.ok_or(argocd::Error::Interrupted)? {
                Ok(event) => {
                    streamed += usize::from(event.added);
                    sightings.upgrade().inspect(|sightings| sightings.report(event));
                }
                Err(argocd::Error::Undecodable(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let ours = sightings.upgrade().map_or(0, |sightings| sightings.census());
        if ours == 0 || feed == Feed::Applications && ours * STREAMED_PER_GET >= streamed {
            break;
        }
    }
    Ok(())
}

async fn open(
    session: &Session,
    feed: Feed,
) -> Result<BoxStream<'static, Result<Event, argocd::Error>>, argocd::Error> {
    let server = session.server.clone();
    let event = move |change: &str, name: AppName, sighting| Event {
        name: name.qualified(&server),
        added: change == "ADDED",
        sighting: (change != "DELETED").then_some(sighting),
    };
    Ok(match feed {
        Feed::Applications => (session.watch_applications().await?)
            .map_ok(move |mut it| {
                let app = it.application.take().unwrap_or_default();
                event(it.r#type(), app.name(), application::sighting(app))
            })
            .boxed(),
        Feed::ApplicationSets => (session.watch_application_sets().await?)
            .map_ok(move |mut it| {
                let set = it.application_set.take().unwrap_or_default();
                event(it.r#type(), AppName::of(set.metadata.as_ref()), application_set::sighting(set))
            })
            .boxed(),
    })
}
