//! Keeps a watch of one kind open, whatever ends its streams.
//!
//! A round begins with a stream that shows every object, if the kind's watch can. A stream that is cut within the round
//! is replaced by one that shows only changes, so a fleet is streamed once a round at most.

use std::{future::poll_fn, task::Poll, time::Duration};

use argocd_client::{Error, LONGEST_STALL, Session, verdict::Verdict};
use backon::{BackoffBuilder, ExponentialBuilder};
use crossplane_runtime::config::Listener;
use futures::{
    FutureExt, StreamExt, TryStreamExt,
    future::{BoxFuture, OptionFuture},
    stream,
};
use tokio::time::{Instant, sleep_until};

use super::{
    change_source::{ChangeSource, Event, Events, Start, Watch, log},
    cuts::{Cut, Cuts, SHORTEST_TIMEOUT},
    event_flow::{Finding, Reporter},
};

/// A watch that confirms nothing is still reopened after this many polls, as its token is checked only at the start.
const POLLS_PER_IDLE_ROUND: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Fewer come of a replica's restart.
const FAILURES_WORTH_TELLING: usize = 4;

pub struct Watcher<'a> {
    source: &'a ChangeSource,
    watch: Watch,
    session: &'a Session,
    listener: &'a Listener,
    reporter: Reporter,
    poll: Duration,
    /// Oldest first. An older one reports changes until a newer one is known to.
    streams: Vec<Stream<'a>>,
    round: Round,
    /// Asks whether the round's first batch, which has not begun, should have.
    inquiry: Option<BoxFuture<'a, bool>>,
    cuts: Cuts,
    has_had_event: bool,
    is_held_back: bool,
    failures: usize,
    /// When to begin a round after a failure.
    retry: Option<Instant>,
}

struct Stream<'a> {
    events: Events<'a>,
    opened: Instant,
    last_event: Instant,
    begins_round: bool,
}

struct Round {
    began: Instant,
    polls: u32,
    /// How many objects its first batch has shown, and when the last came.
    shown: usize,
    last_shown: Instant,
    awaits_batch: bool,
    was_held_back: bool,
}

impl Round {
    fn new(awaits_batch: bool) -> Self {
        let began = Instant::now();
        Self { began, polls: 1, shown: 0, last_shown: began, awaits_batch, was_held_back: false }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Retry,
    ExplainSilence,
    EndPoll,
    ForestallCut,
}

impl<'a> Watcher<'a> {
    pub fn new(
        source: &'a ChangeSource,
        watch: Watch,
        session: &'a Session,
        listener: &'a Listener,
        reporter: Reporter,
        poll: Duration,
    ) -> Self {
        let (streams, round, cuts, retry) = (Vec::new(), Round::new(false), Cuts::default(), Some(Instant::now()));
        Self {
            source,
            watch,
            session,
            listener,
            reporter,
            poll,
            streams,
            round,
            cuts,
            inquiry: None,
            has_had_event: false,
            is_held_back: false,
            failures: 0,
            retry,
        }
    }

    /// Runs until no object is tracked.
    pub async fn run(mut self) {
        loop {
            let (due, step) = self.next_step();
            tokio::select! {
                biased;
                () = sleep_until(due) => match step {
                    Step::ExplainSilence => self.inquire(),
                    Step::ForestallCut => self.open(Start::NextChange),
                    Step::Retry | Step::EndPoll if self.listener.tracked() == 0 => return,
                    Step::Retry => self.begin_round(),
                    Step::EndPoll => self.end_poll(),
                },
                (index, event) = next_event(&mut self.streams) => match event {
                    Ok(event) => self.relay(index, event),
                    Err(Error::Undecodable(_)) => {}
                    Err(error) => self.replace(index, &error),
                },
                Some(is_stuck) = OptionFuture::from(self.inquiry.as_mut()) => {
                    self.stop_awaiting_batch();
                    if is_stuck {
                        self.note_held_back();
                    }
                }
            }
        }
    }

    fn next_step(&self) -> (Instant, Step) {
        let Round { began, polls, last_shown, awaits_batch, .. } = self.round;
        let step = match self.retry {
            Some(retry) => return (retry, Step::Retry),
            None if self.inquiry.is_some() => (began + LONGEST_PAUSE * POLLS_PER_IDLE_ROUND, Step::Retry),
            None if awaits_batch => (began + LONGEST_STALL, Step::ExplainSilence),
            // However long the batch, the server rests for as long again.
            None => (began + (self.poll * polls).max((last_shown - began) * 2), Step::EndPoll),
        };
        match self.streams.last().zip(self.cuts.timeout()) {
            // Argo CD replays nothing, so a change between a cut and the next stream would wait for the poll.
            Some((newest, timeout)) => step.min((newest.opened + timeout * 2 / 3, Step::ForestallCut)),
            None => step,
        }
    }

    fn end_poll(&mut self) {
        self.failures = 0;
        self.cuts.forget_after(self.poll * POLLS_PER_IDLE_ROUND);
        let confirms = self.source.in_first_batch.is_some()
            && self.source.is_cheaper_in_bulk(self.listener.tracked(), self.round.shown);
        if confirms || self.round.polls >= POLLS_PER_IDLE_ROUND {
            self.is_held_back = self.round.was_held_back;
            self.begin_round();
        } else {
            self.round.polls += 1;
        }
        self.report();
    }

    fn begin_round(&mut self) {
        (self.round, self.retry, self.inquiry) = (Round::new(self.source.in_first_batch.is_some()), None, None);
        self.streams.iter_mut().for_each(|stream| stream.begins_round = false);
        self.open(Start::FirstBatch);
    }

    fn open(&mut self, start: Start) {
        // The round's own stream may be in the middle of its batch. Of the others, the newest bridges the gap.
        let newest = self.streams.pop();
        self.streams.retain(|stream| stream.begins_round);
        let events = stream::once((self.watch)(self.session, start)).try_flatten().boxed();
        let (opened, begins_round) = (Instant::now(), start == Start::FirstBatch);
        self.streams.extend(newest.into_iter().chain([Stream { events, opened, last_event: opened, begins_round }]));
    }

    fn relay(&mut self, index: usize, Event { change, in_first_batch }: Event) {
        self.listener.report(change);
        let Some(stream) = self.streams.get_mut(index) else { return };
        stream.last_event = Instant::now();
        if stream.begins_round && in_first_batch {
            (self.round.shown, self.round.last_shown) = (self.round.shown + 1, stream.last_event);
            self.listener.expect_more();
        }
        if stream.begins_round {
            self.stop_awaiting_batch();
        }
        self.has_had_event = true;
        // A timeout is known to last only while streams are left to run into it.
        if !in_first_batch && self.cuts.timeout().is_none() {
            let newer = self.streams.split_off(index);
            self.streams.retain(|stream| stream.begins_round);
            self.streams.extend(newer);
        }
        if self.failures < FAILURES_WORTH_TELLING {
            self.report();
        }
    }

    /// Takes a stream that has ended away, and sees to it that another follows.
    fn replace(&mut self, index: usize, error: &Error) {
        log(self.session, error);
        let (ended, was_newest) = (self.streams.remove(index), index == self.streams.len());
        let cut = Cut { age: ended.opened.elapsed(), quiet: ended.last_event.elapsed() };
        if ended.begins_round {
            self.stop_awaiting_batch();
        }
        if matches!(error, Error::Deadline(_)) {
            self.note_held_back();
        } else if cut.age >= SHORTEST_TIMEOUT && error.may_be_a_cut() {
            self.failures = 0;
            // That an older stream ran into a timeout matters only if the newest ones do too.
            if was_newest || self.cuts.timeout().is_some() {
                self.reporter.count_cut();
                self.cuts.note(cut);
                self.report();
            }
        } else if was_newest {
            return self.back_off(error);
        }
        if was_newest && self.retry.is_none() {
            self.open(Start::NextChange);
        }
    }

    /// Changes go unseen meanwhile, so a new round follows.
    fn back_off(&mut self, error: &Error) {
        // An older server has no such watch, until it is upgraded.
        if error.verdict() == Verdict::Unimplemented {
            self.retry = Some(Instant::now() + LONGEST_PAUSE * POLLS_PER_IDLE_ROUND);
            return;
        }
        let pause = ExponentialBuilder::new().with_max_times(6).build().nth(self.failures);
        self.retry = Some(Instant::now() + pause.unwrap_or(LONGEST_PAUSE));
        self.failures += 1;
        if self.failures >= FAILURES_WORTH_TELLING {
            self.tell(Some(Finding::Failing(error.to_string())));
        }
    }

    /// A first batch is empty if nothing is there for us to see, or if it is stuck on the way.
    fn inquire(&mut self) {
        let (session, sample) = (self.session, self.source.in_first_batch.zip(self.listener.any_name()));
        let inquiry = async move {
            let Some((in_first_batch, name)) = sample else { return false };
            in_first_batch(session, &name).await.unwrap_or(false)
        };
        self.inquiry = Some(inquiry.boxed());
    }

    fn stop_awaiting_batch(&mut self) {
        (self.round.awaits_batch, self.inquiry) = (false, None);
    }

    fn note_held_back(&mut self) {
        (self.is_held_back, self.round.was_held_back) = (true, true);
        self.report();
    }

    fn report(&self) {
        self.tell(match self.cuts.timeout() {
            _ if self.is_held_back => Some(Finding::HeldBack),
            Some(timeout) => Some(Finding::Cut { seconds: (timeout + Duration::from_millis(500)).as_secs() }),
            None => self.has_had_event.then_some(Finding::Flowing),
        });
    }

    fn tell(&self, finding: Option<Finding>) {
        if self.reporter.report(finding) {
            self.listener.wake_config();
        }
    }
}

/// The next event or error of any stream, with that stream's place.
async fn next_event(streams: &mut [Stream<'_>]) -> (usize, Result<Event, Error>) {
    poll_fn(|context| {
        for (index, stream) in streams.iter_mut().enumerate() {
            if let Poll::Ready(event) = stream.events.poll_next_unpin(context) {
                return Poll::Ready((index, event.unwrap_or(Err(Error::Interrupted))));
            }
        }
        Poll::Pending
    })
    .await
}
