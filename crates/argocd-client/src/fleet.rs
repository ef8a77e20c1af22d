//! Calls about all Applications at once.

use std::{sync::atomic::Ordering, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, stream::BoxStream};
use prost::Message;
use tokio::time::{Instant, timeout};

use super::{
    Error, Object, Session,
    applications::AppName,
    object::undecodable,
    wire::{
        application::{ApplicationQuery, application_service as service},
        kubernetes::ObjectMeta,
        v1alpha1::Application,
    },
};

/// Only silence ends a first batch that no change follows. It takes longer than a stall or a dead connection takes to
/// be noticed, so that a batch which is stuck fails, and does not pass for a short one.
const SILENCE_AFTER_BATCH: Duration = Duration::from_secs(30);

type Events<E> = BoxStream<'static, Result<E, Error>>;

/// Tells a watch's first batch from the changes that follow it.
///
/// Argo CD sends the batch as additions, in the order of `namespace/name`. Any other event proves that it is over.
#[derive(Default)]
pub struct FirstBatch {
    last: String,
    is_over: bool,
}

impl FirstBatch {
    /// Takes each event in turn, by its type and its Application's metadata, and says whether it can be of the batch.
    pub fn includes(&mut self, verb: &str, metadata: Option<&ObjectMeta>) -> bool {
        let name = AppName::of(metadata).to_string();
        self.is_over |= verb != "ADDED" || name <= self.last;
        self.last = name;
        !self.is_over
    }
}

/// An event of the Application watch, with its Application left encoded.
#[derive(Message)]
pub struct EncodedEvent {
    /// Its type, such as `ADDED`.
    #[prost(string, tag = "1")]
    pub verb: String,
    /// The whole Application.
    #[prost(bytes = "bytes", tag = "2")]
    pub application: Bytes,
}

impl Session {
    /// Visits the Applications that we may read, in every namespace. A fleet's would not fit in memory at once.
    ///
    /// Argo CD sends no message over 200 MiB, and a List is one message. A larger fleet is read from a watch.
    pub async fn each_application(
        &self,
        project: Option<&str>,
        mut visit: impl FnMut(Object<Application>) + Send,
    ) -> Result<(), Error> {
        let query =
            ApplicationQuery { projects: project.into_iter().map(str::to_owned).collect(), ..Default::default() };
        // Argo CD builds the whole List before it refuses to send it, so it is not asked again while a watch works.
        let too_large = &self.client.channel.has_outgrown_list;
        if project.is_none() && too_large.load(Ordering::Relaxed) {
            let streamed = self.each_in_first_batch(&query, &mut visit).await;
            too_large.store(matches!(streamed, Ok(1..)), Ordering::Relaxed);
            if streamed? > 0 {
                return Ok(());
            }
        }
        let decode = |item| Object::decode(item).into_iter().for_each(&mut visit);
        match self.client.list_each(service::LIST, &query, decode).await {
            Err(error) if error.passes_message_cap() => {
                too_large.store(true, Ordering::Relaxed);
                if self.each_in_first_batch(&query, &mut visit).await? > 0 { Ok(()) } else { Err(error) }
            }
            listed => listed,
        }
    }

    /// Returns how many there were.
    async fn each_in_first_batch(
        &self,
        query: &ApplicationQuery,
        visit: &mut (impl FnMut(Object<Application>) + Send),
    ) -> Result<usize, Error> {
        let (mut events, mut batch) = (self.watch::<EncodedEvent>(query).await?, FirstBatch::default());
        let (started, deadline, mut count) = (Instant::now(), self.client.channel.timeout, 0);
        while let Ok(event) = timeout(SILENCE_AFTER_BATCH, events.next()).await {
            let event = event.ok_or(Error::Interrupted)??;
            if started.elapsed() > deadline {
                return Err(Error::Deadline(deadline));
            }
            let Ok(app) = Object::<Application>::decode(event.application) else { continue };
            if !batch.includes(&event.verb, app.view.metadata.as_ref()) {
                break;
            }
            count += 1;
            visit(app);
        }
        Ok(count)
    }

    /// Whether a watch's first batch would hold this Application. Argo CD answers from the same cache.
    pub async fn lists_application(&self, name: &AppName) -> Result<bool, Error> {
        Ok(!self.client.list(service::LIST, &name.query()).await?.is_empty())
    }

    /// Starts with every Application that we may read. Argo CD drops events silently, so they are only hints.
    pub async fn watch_applications<E: Message + Default>(&self) -> Result<Events<E>, Error> {
        self.watch(&ApplicationQuery::default()).await
    }

    /// Starts with the next change. Argo CD replays none that was missed, whichever version it is given.
    pub async fn watch_application_changes<E: Message + Default>(&self) -> Result<Events<E>, Error> {
        self.watch(&ApplicationQuery { resource_version: Some("1".to_owned()), ..Default::default() }).await
    }

    async fn watch<E: Message + Default>(&self, query: &ApplicationQuery) -> Result<Events<E>, Error> {
        let events = self.client.stream_raw(service::WATCH.path, query.encode_to_vec().into()).await?;
        Ok(events.map(|event| E::decode(event?).map_err(undecodable)).boxed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch_of(events: &[(&str, &str, &str)]) -> usize {
        let mut batch = FirstBatch::default();
        let included = events.iter().filter(|(verb, namespace, name)| {
            let (namespace, name) = (Some(namespace.to_string()), Some(name.to_string()));
            batch.includes(verb, Some(&ObjectMeta { namespace, name, ..ObjectMeta::default() }))
        });
        included.count()
    }

    #[test]
    fn the_batch_ends_for_good_at_a_change_or_at_a_name_out_of_order() {
        let [a, b, c] = ["a", "b", "c"].map(|name| ("ADDED", "argocd", name));
        assert_eq!(batch_of(&[("ADDED", "apps-a-b", "z"), ("ADDED", "apps-a", "y"), a, b, c]), 5);
        assert_eq!(batch_of(&[a, ("MODIFIED", "argocd", "b"), c]), 1);
        assert_eq!(batch_of(&[b, a, c]), 1);
        assert_eq!(batch_of(&[a, a]), 1);
    }
}
