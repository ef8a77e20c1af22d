//! The clusters that Argo CD's Applications fail to reach.
//!
//! Argo CD tests a cluster's connection only when it fills its cache of that cluster, which it does once a day. In
//! between, a dead cluster shows only in the errors of the Applications that it syncs or deletes.

use std::{collections::BTreeMap, sync::Mutex};

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use prost::Message;

use super::{
    Error, Session,
    verdict::unreachable_cluster,
    wire::{kubernetes::Time, v1alpha1::ApplicationCondition},
};

/// An error's text may come from a tenant, so there is a limit to what is kept of them.
const MOST_SUSPECTS: usize = 1000;

/// By server: the time of the latest error, and whether it has been dismissed. An error stays in a status long after
/// the cluster is back, and must count only once.
#[derive(Default)]
pub struct Suspects(Mutex<BTreeMap<String, (i64, bool)>>);

/// An event of the Application watch, of which only the errors are decoded.
#[derive(Message)]
struct Event {
    #[prost(message, optional, tag = "2")]
    application: Option<Application>,
}

#[derive(Message)]
struct Application {
    #[prost(message, optional, tag = "3")]
    status: Option<Status>,
}

#[derive(Message)]
struct Status {
    #[prost(message, repeated, tag = "5")]
    conditions: Vec<ApplicationCondition>,
    #[prost(message, optional, tag = "7")]
    operation: Option<Operation>,
}

#[derive(Message)]
struct Operation {
    #[prost(string, tag = "3")]
    message: String,
    /// Up to Argo CD 3.2 at least, only this has the cause of "one or more synchronization tasks are not valid".
    #[prost(message, optional, tag = "4")]
    result: Option<SyncResult>,
    #[prost(message, optional, tag = "6")]
    started_at: Option<Time>,
    #[prost(message, optional, tag = "7")]
    finished_at: Option<Time>,
}

#[derive(Message)]
struct SyncResult {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<ResourceResult>,
}

#[derive(Message)]
struct ResourceResult {
    #[prost(string, tag = "7")]
    message: String,
}

impl Operation {
    fn messages(&self) -> impl Iterator<Item = (&str, Option<Time>)> {
        let of_resources = self.result.iter().flat_map(|result| &result.resources).map(|resource| &resource.message);
        of_resources.chain([&self.message]).map(|message| (message.as_str(), self.finished_at.or(self.started_at)))
    }
}

impl Suspects {
    /// The server that the status has a new error about.
    fn note(&self, status: &Status) -> Option<String> {
        let conditions = status.conditions.iter().map(|it| (it.message(), it.last_transition_time));
        let operation = status.operation.iter().flat_map(Operation::messages);
        let errors =
            conditions.chain(operation).filter_map(|(text, at)| Some((at?.seconds(), unreachable_cluster(text)?)));
        let (at, server) = errors.max()?;
        let mut suspects = self.0.lock().ok()?;
        if suspects.get(server).is_some_and(|(latest, _)| *latest >= at) {
            return None;
        }
        if suspects.len() >= MOST_SUSPECTS {
            suspects.pop_first();
        }
        suspects.insert(server.to_owned(), (at, false));
        Some(server.to_owned())
    }

    fn has(&self, server: &str) -> bool {
        self.0.lock().is_ok_and(|suspects| suspects.get(server).is_some_and(|(_, is_dismissed)| !is_dismissed))
    }

    fn dismiss(&self, server: &str) {
        self.0.lock().iter_mut().filter_map(|suspects| suspects.get_mut(server)).for_each(|suspect| suspect.1 = true);
    }
}

impl Session {
    /// For each change of an Application, the server of the cluster that it has newly failed to reach, if it has.
    pub async fn watch_suspect_clusters(&self) -> Result<BoxStream<'static, Result<Option<String>, Error>>, Error> {
        let (events, channel) = (self.watch_application_changes::<Event>().await?, self.client.channel.clone());
        Ok(events.map_ok(move |event| channel.suspects.note(&event.application?.status?)).boxed())
    }

    /// Whether [`Self::watch_suspect_clusters`] has named the server since it was last dismissed.
    pub fn is_suspect(&self, server: &str) -> bool {
        self.client.channel.suspects.has(server)
    }

    /// Notes that the errors so far about the server have been looked into.
    pub fn dismiss_suspicion(&self, server: &str) {
        self.client.channel.suspects.dismiss(server);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed_at(seconds: i64) -> Status {
        let message = r#"failed to discover: Get "https://edge:6443/api?timeout=32s": dial tcp: i/o timeout"#.into();
        let finished_at = Some(Time { seconds: Some(seconds), ..Time::default() });
        let result = Some(SyncResult { resources: vec![ResourceResult { message }] });
        Status { conditions: Vec::new(), operation: Some(Operation { result, finished_at, ..Operation::default() }) }
    }

    #[test]
    fn an_error_that_stays_in_a_status_counts_once() {
        let (suspects, edge) = (Suspects::default(), "https://edge:6443");
        for (at, is_new) in [(5, true), (5, false), (4, false), (6, true)] {
            assert_eq!(suspects.note(&failed_at(at)).as_deref(), is_new.then_some(edge));
            assert_eq!(suspects.has(edge), is_new);
            suspects.dismiss(edge);
        }
    }
}
