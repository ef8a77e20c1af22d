//! The way of one call through a proxy.

use std::{future::ready, sync::Arc, time::Instant};

use anyhow::{Result, bail};
use bytes::{Bytes, BytesMut};
use futures::TryStreamExt;
use http::{Request, Response, request};
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use hyper::body::Frame;

use super::{Call, Core, Effect, Framing, Protocol, Rule, rules::Fault};
use crate::net::http::{Body, body};

impl<P: Protocol> Core<P> {
    pub(super) async fn exchange(self: Arc<Self>, head: request::Parts, content: Body) -> Result<Response<Body>> {
        let content = content.collect().await?.to_bytes();
        let (method, effect) = P::describe(&head);
        let rule = self.rules.for_call(&method, effect);
        let index = self.record(Call {
            method: method.clone(),
            effect,
            headers: head.headers.clone(),
            body: content.clone(),
            at: Instant::now(),
            delay: match rule {
                Some((Fault::Delay(delay), _)) => Some(delay),
                _ => None,
            },
            code: None,
        });

        let canned = match &rule {
            Some((fault, rule)) => fault.before(rule, &head).await?,
            None => None,
        };
        if let Some(reply) = canned {
            return Ok(self.collect(index, reply).await?.0);
        }

        if effect == Effect::Write {
            self.writes.before_write().await?;
        }
        let reply = self.upstream.send(Request::from_parts(head, body(content))).await?;
        let (reply, succeeded) = match effect {
            Effect::Watch => (self.clone().stream(index, method, reply), false),
            _ => self.collect(index, reply).await?,
        };
        if effect == Effect::Write && succeeded {
            self.writes.after_write().await?;
        }
        if let Some((fault, rule)) = &rule {
            fault.after(rule).await?;
        }
        Ok(reply)
    }

    fn record(&self, call: Call<P>) -> usize {
        let mut calls = self.calls.lock().unwrap();
        calls.push(call);
        calls.len() - 1
    }

    /// Reads a reply to its end, so that the server has acted and the outcome is on record before the caller hears.
    async fn collect(&self, index: usize, reply: Response<Body>) -> Result<(Response<Body>, bool)> {
        let (head, content) = reply.into_parts();
        let content = content.collect().await?;
        let trailers = content.trailers().cloned();
        let content = content.to_bytes();
        let code = P::code(&head, &content, trailers.as_ref());
        self.calls.lock().unwrap()[index].code = code;
        let content = match trailers {
            Some(trailers) => Body::new(Full::new(content).with_trailers(ready(Some(Ok(trailers))))),
            None => body(content),
        };
        Ok((Response::from_parts(head, content), code.is_some_and(P::is_success)))
    }

    /// Passes a stream on event by event, so that a rule made later can still drop some.
    fn stream(self: Arc<Self>, index: usize, method: String, reply: Response<Body>) -> Response<Body> {
        let (head, content) = reply.into_parts();
        self.calls.lock().unwrap()[index].code = P::code(&head, &[], None);
        let framing = P::framing(&head);
        let mut pending = BytesMut::new();
        let content = content.map_frame(move |frame| match frame.into_data() {
            Ok(data) => {
                pending.extend_from_slice(&data);
                Frame::data(sift(&mut pending, framing, || self.rules.drops_event(&method)))
            }
            Err(trailers) => trailers,
        });
        // h2 takes a hundred empty frames for an attack, and closes the connection.
        let frames = BodyStream::new(content).try_filter(|frame| ready(!frame.data_ref().is_some_and(Bytes::is_empty)));
        Response::from_parts(head, Body::new(StreamBody::new(frames)))
    }
}

/// Takes the whole pieces out of `pending`, and returns those that are not dropped.
fn sift(pending: &mut BytesMut, framing: Framing, mut drops: impl FnMut() -> bool) -> Bytes {
    let mut passed = BytesMut::new();
    while let Some(piece) = framing(pending) {
        let bytes = pending.split_to(piece.length);
        if !(piece.is_event && drops()) {
            passed.unsplit(bytes);
        }
    }
    passed.freeze()
}

impl Fault {
    /// Acts before the server is asked, and may answer in its place.
    async fn before(&self, rule: &Rule, request: &request::Parts) -> Result<Option<Response<Body>>> {
        match self {
            Self::Answer(reply) => {
                rule.count_hit();
                return reply(request).map(Some);
            }
            Self::Delay(duration) => {
                rule.count_hit();
                let _elapsed = tokio::time::timeout(*duration, rule.lifted()).await;
            }
            Self::Hold => {
                rule.count_hit();
                rule.lifted().await;
            }
            Self::HoldReply | Self::LoseReply | Self::DropEvents => {}
        }
        Ok(None)
    }

    /// Acts once the server has answered.
    async fn after(&self, rule: &Rule) -> Result<()> {
        match self {
            Self::HoldReply => {
                rule.count_hit();
                rule.lifted().await;
            }
            Self::LoseReply => {
                rule.count_hit();
                bail!("the reply is lost");
            }
            Self::Answer(_) | Self::Delay(_) | Self::Hold | Self::DropEvents => {}
        }
        Ok(())
    }
}
