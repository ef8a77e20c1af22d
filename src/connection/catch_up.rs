//! Brings a fleet's statuses up to date when more of them change at once than there is room for.
//!
//! A second watch shows every object, and is read only as fast as Kubernetes takes the statuses. So a storm of any size
//! costs one call and little memory. It also finds the changes that Argo CD dropped from the first watch.

use argocd_client::{Error, LONGEST_STALL, Session};
use crossplane_runtime::config::Listener;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::change_source::{Event, Start, Watch, log};

/// Fewer are fetched one by one.
const FEWEST_WORTH_A_STREAM: usize = 50;

pub async fn run(watch: Watch, session: &Session, listener: &Listener) {
    loop {
        let is_worth_it = listener.until_behind().await >= FEWEST_WORTH_A_STREAM;
        // A stream that a proxy cuts is opened again for as long as that gets us further.
        if !is_worth_it || !stream_fleet(watch, session, listener).await {
            listener.give_up();
        }
    }
}

/// Returns whether it showed the object of any resource that was behind.
async fn stream_fleet(watch: Watch, session: &Session, listener: &Listener) -> bool {
    let (mut events, mut has_helped) = (stream::once(watch(session, Start::FirstBatch)).try_flatten().boxed(), false);
    // Only silence ends a first batch that no change follows.
    while let Ok(Some(event)) = timeout(LONGEST_STALL, events.next()).await {
        match event {
            Ok(Event { change, in_first_batch: true }) => has_helped |= listener.catch_up(change).await,
            Ok(_) => break,
            Err(Error::Undecodable(_)) => {}
            Err(error) => {
                log(session, &error);
                break;
            }
        }
    }
    has_helped
}
