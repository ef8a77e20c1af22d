//! Reads gRPC and gRPC-Web replies, which differ only in where the closing status is.
//!
//! tonic's client is not used here. It turns HTTP statuses and broken connections into gRPC codes, which would let a
//! proxy's 403 pass for Argo CD's PermissionDenied, and it panics on malformed status details.

use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use http::{HeaderMap, Response, StatusCode, header::CONTENT_TYPE};
use http_body_util::{BodyExt, combinators::UnsyncBoxBody};
use percent_encoding::percent_decode;
use tokio::time::timeout;
use tonic::Code;
use tower::BoxError;

use crate::{Error, Fault, MAX_REPLY_BYTES, secret::Scrubber};

/// The most that headers or trailers may take. A status can quote the whole output of a failed Helm run.
pub const MAX_HEADER_BYTES: u32 = 1 << 20;

/// The longest that a stream may pause in the middle of a message. Argo CD writes each at once.
pub const LONGEST_STALL: Duration = Duration::from_secs(10);

/// Each frame starts with a byte of flags and a four-byte length.
const PREFIX_BYTES: usize = 5;
const MESSAGE: u8 = 0;
const WEB_TRAILERS: u8 = 0x80;
/// Protobuf's wire types for a number, and for anything that has a length.
const VARINT: u64 = 0;
const SIZED: u64 = 2;
/// Every list of Argo CD has its items in field 2.
const LIST_ITEM: u64 = 2 << 3 | SIZED;

/// Is handed each item of a list, still encoded.
pub type Visitor<'a> = dyn FnMut(Bytes) + Send + 'a;

pub type Body = UnsyncBoxBody<Bytes, BoxError>;

pub fn frame(message: &[u8]) -> Bytes {
    let mut frame = Vec::with_capacity(PREFIX_BYTES + message.len());
    frame.put_u8(MESSAGE);
    frame.put_u32(message.len().try_into().unwrap_or(u32::MAX));
    frame.put_slice(message);
    frame.into()
}

/// The messages that a server sends in answer to one call.
pub struct Reply {
    body: Body,
    /// What has arrived and has not been read.
    chunk: Bytes,
    status: Option<(Code, String)>,
    scrubber: Scrubber,
    notices_stalls: bool,
}

impl Reply {
    /// Fails if the response came from something that does not speak gRPC.
    pub fn new(response: Response<Body>, scrubber: Scrubber) -> Result<Self, Fault> {
        let (head, body) = response.into_parts();
        let content_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let status = status_in_headers(&head.headers);
        if head.status != StatusCode::OK || !(status.is_some() || content_type.starts_with("application/grpc")) {
            return Err(Fault::NotGrpc { status: head.status, html: content_type.starts_with("text/html") });
        }
        Ok(Self { body, chunk: Bytes::new(), status, scrubber, notices_stalls: false })
    }

    /// For a stream, which has no deadline of its own.
    pub fn noticing_stalls(self) -> Self {
        Self { notices_stalls: true, ..self }
    }

    /// The one message of a call that is not a stream.
    pub async fn single(mut self) -> Result<Bytes, Error> {
        let message = self.next().await?.ok_or_else(|| undecodable("it holds no message"))?;
        self.end().await.map(|()| message)
    }

    /// Hands over the items of a reply that is one list as they arrive, so that only each item must fit in memory.
    pub async fn items(mut self, visit: &mut Visitor<'_>) -> Result<(), Error> {
        let mut left = self.next_length().await?.ok_or_else(|| undecodable("it holds no message"))?;
        while left > 0 {
            let (tag, number) = (self.varint(&mut left).await?, self.varint(&mut left).await?);
            match tag & 7 {
                VARINT => {}
                SIZED => {
                    let length = usize::try_from(number).map_err(|_| Error::TooLarge)?;
                    spend(&mut left, length)?;
                    let field = self.read_message(length).await?;
                    if tag == LIST_ITEM {
                        visit(field);
                    }
                }
                _ => return Err(undecodable("it is not a list")),
            }
        }
        self.end().await
    }

    /// The next message, or `None` once the server has closed the call with OK.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        match self.next_length().await? {
            Some(length) => self.read_message(length).await.map(Some),
            None => Ok(None),
        }
    }

    async fn end(mut self) -> Result<(), Error> {
        self.next_length().await?.map_or(Ok(()), |_| Err(undecodable("it holds more than one message")))
    }

    /// Reads up to the next message. It reads on past a status to the end of the body, or an HTTP/1.1 connection
    /// could not be used again.
    async fn next_length(&mut self) -> Result<Option<usize>, Error> {
        while self.fill().await? {
            let mut prefix = self.read(PREFIX_BYTES).await?;
            let (flags, length) = (prefix.get_u8(), prefix.get_u32());
            match flags {
                MESSAGE => return Ok(Some(length as usize)),
                WEB_TRAILERS if length <= MAX_HEADER_BYTES => {
                    self.status = status_in_text(&self.read(length as usize).await?);
                }
                WEB_TRAILERS => return Err(Error::TooLarge),
                _ => return Err(undecodable("it is compressed, or not gRPC")),
            }
        }
        match &self.status {
            Some((Code::Ok, _)) => Ok(None),
            Some((code, message)) => Err(Error::Refused { code: *code, message: self.scrubber.scrub(message) }),
            None => Err(Error::Interrupted),
        }
    }

    async fn read_message(&mut self, length: usize) -> Result<Bytes, Error> {
        if length > MAX_REPLY_BYTES { Err(Error::TooLarge) } else { self.read(length).await }
    }

    async fn varint(&mut self, left: &mut usize) -> Result<u64, Error> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            spend(left, 1)?;
            let byte = self.read(1).await?.get_u8();
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(undecodable("it is not a list"))
    }

    /// Waits until `chunk` holds something. False at the end of the body.
    async fn fill(&mut self) -> Result<bool, Error> {
        while self.chunk.is_empty() {
            let Some(frame) = self.body.frame().await else { return Ok(false) };
            match frame.map_err(|_| Error::Interrupted)?.into_data() {
                Ok(data) => self.chunk = data,
                Err(frame) => self.status = frame.trailers_ref().and_then(status_in_headers).or(self.status.take()),
            }
        }
        Ok(true)
    }

    async fn read(&mut self, length: usize) -> Result<Bytes, Error> {
        if self.chunk.len() >= length {
            return Ok(self.chunk.split_to(length));
        }
        let mut bytes = Vec::with_capacity(length);
        while bytes.len() < length {
            let has_more = if self.notices_stalls {
                timeout(LONGEST_STALL, self.fill()).await.map_err(|_| Error::Deadline(LONGEST_STALL))?
            } else {
                self.fill().await
            };
            if !has_more? {
                return Err(Error::Interrupted);
            }
            bytes.put((&mut self.chunk).take(length - bytes.len()));
        }
        Ok(bytes.into())
    }
}

fn spend(left: &mut usize, bytes: usize) -> Result<(), Error> {
    *left = left.checked_sub(bytes).ok_or_else(|| undecodable("a field runs past the end of its message"))?;
    Ok(())
}

fn status_in_headers(headers: &HeaderMap) -> Option<(Code, String)> {
    status(|name| headers.get(name).map(|value| value.as_bytes()))
}

fn status_in_text(trailers: &[u8]) -> Option<(Code, String)> {
    let trailers = String::from_utf8_lossy(trailers);
    status(|wanted| {
        let mut fields = trailers.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim().as_bytes())
    })
}

fn status<'a>(field: impl Fn(&str) -> Option<&'a [u8]>) -> Option<(Code, String)> {
    let code = Code::from_bytes(field("grpc-status")?);
    Some((code, percent_decode(field("grpc-message").unwrap_or_default()).decode_utf8_lossy().into_owned()))
}

fn undecodable(reason: &str) -> Error {
    Error::Undecodable(reason.to_owned())
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, stream};
    use http_body_util::StreamBody;
    use hyper::body::Frame;
    use proptest::{
        collection::vec,
        prelude::*,
        sample::{Index, select},
    };
    use testbed::noise::for_all;

    use super::*;

    fn messages(longest: usize) -> impl Strategy<Value = Vec<Bytes>> {
        vec((any::<u8>(), 0..longest).prop_map(|(byte, length)| vec![byte; length].into()), 0..4)
    }

    fn trailers(text: &str) -> Vec<u8> {
        [&[WEB_TRAILERS], &frame(text.as_bytes())[1..]].concat()
    }

    /// A reply whose `bytes` arrive in pieces of the given size.
    fn reply(bytes: &[u8], piece: usize) -> Reply {
        let pieces: Vec<_> = bytes.chunks(piece).map(|piece| Ok(Frame::data(Bytes::copy_from_slice(piece)))).collect();
        let body = StreamBody::new(stream::iter(pieces)).boxed_unsync();
        let response = Response::builder().header(CONTENT_TYPE, "application/grpc-web+proto").body(body).unwrap();
        Reply::new(response, Scrubber::default()).unwrap()
    }

    fn items(bytes: &[u8], piece: usize) -> Result<Vec<Bytes>, Error> {
        let mut items = Vec::new();
        reply(bytes, piece).items(&mut |item| items.push(item)).now_or_never().unwrap().map(|()| items)
    }

    /// The messages in `bytes`, and how the call ends.
    fn read(bytes: &[u8], piece: usize) -> (Vec<Bytes>, Result<(), Error>) {
        let (mut reply, mut messages) = (reply(bytes, piece), Vec::new());
        loop {
            match reply.next().now_or_never().unwrap() {
                Ok(Some(message)) => messages.push(message),
                end => return (messages, end.map(drop)),
            }
        }
    }

    #[test]
    fn a_status_in_the_body_is_decoded() {
        let error = read(&trailers("Grpc-Message:caf%C3%A9: gone%\r\nGrpc-Status: 5\r\n"), 3).1.unwrap_err();
        assert_eq!((error.code(), error.message()), (Some(Code::NotFound), "café: gone%"));
    }

    #[test]
    fn messages_survive_any_split_and_a_cut_reply_is_never_taken_for_a_whole_one() {
        for_all(2000, (messages(40), 1..50_usize, any::<Index>()), |(sent, piece, cut)| {
            let bytes: Vec<u8> = sent.iter().flat_map(|m| frame(m)).chain(trailers("grpc-status: 0\r\n")).collect();
            let (messages, end) = read(&bytes, piece);
            assert!(messages == sent && end.is_ok());

            let (messages, end) = read(&bytes[..cut.index(bytes.len())], piece);
            assert!(sent.starts_with(&messages) && matches!(end, Err(Error::Interrupted)));
        });
    }

    #[test]
    fn a_list_gives_its_items_under_any_split_and_a_cut_one_is_an_error() {
        for_all(500, (messages(300), 1..50_usize, any::<Index>(), any::<u64>()), |(sent, piece, cut, number)| {
            let mut list = Vec::new();
            prost::encoding::string::encode(1, &"metadata".to_owned(), &mut list);
            prost::encoding::bytes::encode_repeated(2, &sent, &mut list);
            prost::encoding::uint64::encode(3, &number, &mut list);
            let whole = |list: &[u8]| [&frame(list)[..], &trailers("grpc-status: 0\r\n")].concat();
            let bytes = whole(&list);
            assert_eq!(items(&bytes, piece).unwrap(), sent);
            assert!(matches!(items(&bytes[..cut.index(bytes.len())], 7), Err(Error::Interrupted)));
            assert!(matches!(items(&whole(&list[..list.len() - 1]), 7), Err(Error::Undecodable(_))));
        });
    }

    #[test]
    fn a_list_may_be_longer_than_a_message_but_an_item_may_not() {
        let list_of = |count, item_bytes| {
            let mut list = Vec::new();
            prost::encoding::bytes::encode_repeated(2, &vec![Bytes::from(vec![0; item_bytes]); count], &mut list);
            items(&[&frame(&list)[..], &trailers("grpc-status: 0\r\n")].concat(), 1 << 20)
        };
        assert_eq!(list_of(3, MAX_REPLY_BYTES / 2).unwrap().len(), 3);
        assert!(matches!(list_of(1, MAX_REPLY_BYTES + 1), Err(Error::TooLarge)));
    }

    #[test]
    fn noise_never_becomes_a_status() {
        for_all(20_000, (vec(select(&[0, 0, 0, 0, 1, 3, 0x80, 0xff, b':']), 0..24), 1..9_usize), |(noise, piece)| {
            assert_eq!(read(&noise, piece).1.unwrap_err().code(), None, "{noise:?}");
        });
    }
}
