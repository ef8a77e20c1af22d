use std::{
    marker::PhantomData,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::{Result, ensure};
use http::{Response, request};
use tokio_util::sync::CancellationToken;

use super::{Effect, Protocol};
use crate::{eventually, net::http::Body};

type Reply = dyn Fn(&request::Parts) -> Result<Response<Body>> + Send + Sync;

#[derive(Clone)]
pub(super) enum Fault {
    Answer(Arc<Reply>),
    Delay(Duration),
    Hold,
    HoldReply,
    LoseReply,
    DropEvents,
}

pub(super) enum Selector {
    Method(String),
    Writes,
}

impl Selector {
    fn matches(&self, method: &str, effect: Effect) -> bool {
        match self {
            Self::Method(part) => method.contains(part),
            Self::Writes => effect == Effect::Write,
        }
    }
}

/// A proxy's rules. Of those that match a call, the newest applies.
#[derive(Default)]
pub(super) struct Rules(Mutex<Vec<Entry>>);

struct Entry {
    selector: Selector,
    remaining: usize,
    fault: Fault,
    rule: Rule,
}

impl Rules {
    pub fn when<P>(&self, selector: Selector) -> When<'_, P> {
        When { rules: self, selector, times: usize::MAX, protocol: PhantomData }
    }

    pub fn for_call(&self, method: &str, effect: Effect) -> Option<(Fault, Rule)> {
        self.take(|entry| !matches!(entry.fault, Fault::DropEvents) && entry.selector.matches(method, effect))
    }

    pub fn drops_event(&self, method: &str) -> bool {
        self.take(|entry| matches!(entry.fault, Fault::DropEvents) && entry.selector.matches(method, Effect::Watch))
            .inspect(|(_, rule)| rule.count_hit())
            .is_some()
    }

    pub fn lift_all(&self) {
        self.0.lock().unwrap().drain(..).for_each(|entry| entry.rule.lift());
    }

    fn take(&self, applies: impl Fn(&Entry) -> bool) -> Option<(Fault, Rule)> {
        let mut entries = self.0.lock().unwrap();
        let in_force = |entry: &Entry| entry.remaining > 0 && !entry.rule.lifted.is_cancelled();
        let entry = entries.iter_mut().rev().find(|entry| in_force(entry) && applies(entry))?;
        entry.remaining -= 1;
        Some((entry.fault.clone(), entry.rule.clone()))
    }
}

/// A rule that still lacks its fault.
#[must_use = "a rule takes effect only once it has a fault"]
pub struct When<'a, P> {
    rules: &'a Rules,
    selector: Selector,
    times: usize,
    protocol: PhantomData<P>,
}

impl<P: Protocol> When<'_, P> {
    pub fn once(self) -> Self {
        self.times(1)
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    /// Refuses the call. The server never sees it.
    pub fn fail(self, code: P::Code, message: &str) -> Rule {
        let message = message.to_owned();
        self.inject(Fault::Answer(Arc::new(move |request| P::refusal(request, code, &message))))
    }

    /// Passes the call on late, if its caller is still waiting then.
    pub fn delay(self, duration: Duration) -> Rule {
        self.inject(Fault::Delay(duration))
    }

    /// Keeps the call from the server until the rule is lifted. Left in force, this is a server that hangs.
    pub fn hold(self) -> Rule {
        self.inject(Fault::Hold)
    }

    /// Lets the server act, and keeps its reply until the rule is lifted.
    pub fn hold_reply(self) -> Rule {
        self.inject(Fault::HoldReply)
    }

    /// Lets the server act, and breaks off the call in place of its reply.
    pub fn lose_reply(self) -> Rule {
        self.inject(Fault::LoseReply)
    }

    /// Silently drops the events of watches, open ones too.
    pub fn drop_events(self) -> Rule {
        self.inject(Fault::DropEvents)
    }

    pub(super) fn inject(self, fault: Fault) -> Rule {
        let rule = Rule::default();
        let entry = Entry { selector: self.selector, remaining: self.times, fault, rule: rule.clone() };
        self.rules.0.lock().unwrap().push(entry);
        rule
    }
}

/// A handle on a rule. Dropping it leaves the rule in force.
#[derive(Clone, Default)]
pub struct Rule {
    hits: Arc<AtomicUsize>,
    lifted: CancellationToken,
}

impl Rule {
    /// How many calls or events have met the fault.
    pub fn hits(&self) -> usize {
        self.hits.load(Ordering::SeqCst)
    }

    /// Waits until a call or event has met the fault.
    pub async fn hit(&self) -> Result<()> {
        eventually("a call to meet the proxy's rule", || async {
            ensure!(self.hits() > 0, "none has");
            Ok(())
        })
        .await
    }

    /// Ends the rule, and lets go of what it holds.
    pub fn lift(&self) {
        self.lifted.cancel();
    }

    pub(super) fn count_hit(&self) {
        self.hits.fetch_add(1, Ordering::SeqCst);
    }

    pub(super) async fn lifted(&self) {
        self.lifted.cancelled().await;
    }
}
