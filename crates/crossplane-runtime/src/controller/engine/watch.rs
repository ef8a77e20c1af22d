//! Follows one type through the Kubernetes API, whether or not its CRD is there yet.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use backon::{BackoffBuilder, ExponentialBuilder};

use super::feed::{Feed, Part, Update};
use crate::{api::ApiType, controller::Engine};

const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Reports every change to objects of `api`, for ever, and tells the index how far its listing is. A type that is not
/// served is reported as empty.
pub async fn follow(engine: &Engine, api: &'static ApiType, part: Part, report: &mut (dyn FnMut(Update) + Send)) {
    let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_max_delay(LONGEST_PAUSE);
    let (mut backoff, mut listed, has_had_event) = (pauses.build(), 0, AtomicBool::new(false));
    let mut report = |update: Update| {
        match &update {
            Update::Listing => listed = 0,
            Update::Listed(_) => {
                listed += 1;
                engine.index.note_progress(api, listed);
            }
            Update::Complete => {}
            Update::Changed(_) | Update::Deleted(_) => has_had_event.store(true, Ordering::Relaxed),
        }
        // `Listing` comes before the request.
        if !matches!(update, Update::Listing) {
            engine.outage.note_answer();
        }
        let is_complete = matches!(update, Update::Complete);
        report(update);
        if is_complete {
            engine.index.mark_listed(api);
        }
    };
    let (mut feed, mut must_list) = (Feed::new(&engine.kubernetes, api, part), true);
    loop {
        let outcome = if must_list { Box::pin(feed.list(&mut report)).await } else { feed.watch(&mut report).await };
        let Err(error) = outcome else {
            must_list = false;
            continue;
        };
        let code = error.status_code();
        if code.is_some() {
            engine.outage.note_answer()
        } else {
            engine.outage.note_failure()
        }
        must_list |= matches!(code, Some(404 | 410));
        if code == Some(404) {
            tracing::debug!(r#type = api.full_name(), "not served; waiting for its CRD");
            report(Update::Listing);
            report(Update::Complete);
        } else {
            tracing::warn!(r#type = api.full_name(), %error, "cannot watch; trying again");
            // A leader knows what it writes itself. A standby may miss that, and only a listing shows when it has
            // caught up.
            if engine.is_standing_by() {
                engine.index.mark_unlisted(api);
                must_list = true;
            }
        }
        if has_had_event.swap(false, Ordering::Relaxed) {
            backoff = pauses.build();
        }
        tokio::time::sleep(backoff.next().unwrap_or(LONGEST_PAUSE)).await;
    }
}
