//! Objects as they came over the wire, and requests that carry them back with nothing lost.

use bytes::Bytes;
use prost::Message;

use super::{Client, Error, Method};

/// A typed view to decide on, and the bytes, which also hold the fields that we do not know.
#[derive(Clone, Debug)]
pub struct Object<T> {
    /// The fields that `proto/` knows.
    pub view: T,
    /// The whole message.
    pub bytes: Bytes,
}

impl<T: Message + Default> Object<T> {
    /// Keeps the bytes beside what they decode to.
    pub fn decode(bytes: Bytes) -> Result<Self, Error> {
        Ok(Self { view: T::decode(bytes.clone()).map_err(undecodable)?, bytes })
    }
}

/// Every list of Argo CD has its items in field 2. They are left encoded, so that one bad item spoils no other.
#[derive(Message)]
struct List {
    #[prost(bytes = "bytes", repeated, tag = "2")]
    items: Vec<Bytes>,
}

/// A Cluster and a Repository both have their URL in field 1, which can be read even if the rest cannot.
#[derive(Message)]
struct Located {
    #[prost(bytes = "bytes", tag = "1")]
    url: Bytes,
}

pub(super) fn url_of(item: &Bytes) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&Located::decode(item.clone()).map_err(undecodable)?.url).into_owned())
}

pub(super) fn undecodable(error: prost::DecodeError) -> Error {
    Error::Undecodable(error.to_string())
}

impl Client {
    pub(super) async fn get<Q: Message, T: Message + Default>(
        &self,
        method: Method<Q, T>,
        request: &Q,
    ) -> Result<Object<T>, Error> {
        Object::decode(self.call_raw(method.path, request.encode_to_vec().into()).await?)
    }

    /// For a short list that a pass needs whole. Unlike [`Client::list_each`], it has one call's deadline and size limit.
    pub(super) async fn list<Q: Message, L>(&self, method: Method<Q, L>, request: &Q) -> Result<Vec<Bytes>, Error> {
        let reply = self.call_raw(method.path, request.encode_to_vec().into()).await?;
        Ok(List::decode(reply).map_err(undecodable)?.items)
    }

    /// Sends `object` as field 1 of `request`, where every create and update has it.
    pub(super) async fn put<Q: Message, T: Message + Default>(
        &self,
        method: Method<Q, T>,
        object: &impl Message,
        request: &Q,
    ) -> Result<Object<T>, Error> {
        let mut encoded = Vec::new();
        prost::encoding::message::encode(1, object, &mut encoded);
        encoded.extend(request.encode_to_vec());
        Object::decode(self.call_raw(method.path, encoded.into()).await?)
    }
}
