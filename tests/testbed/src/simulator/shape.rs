//! What passing through Argo CD's Go types does to a message, as a walk over its encoded fields.
//!
//! Go writes every field that is not a pointer, even at zero, and knows no field newer than its release.

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock};

use prost::{
    Message,
    encoding::{WireType, decode_key, decode_varint, encode_key, encode_varint},
};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use crate::wire::{DESCRIPTORS, v1alpha1::*};

/// Major and minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32);

impl Release {
    pub fn parse(version: &str) -> Self {
        let mut numbers = version.trim().trim_start_matches('v').split('.').map(|part| part.parse().unwrap_or(0));
        Self(numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
    }

    /// The message as the server reads it from a request, or writes it to a reply.
    pub fn shaped<M: Shaped>(self, message: &M) -> M {
        Walk::Go { release: self, stored: false }.over(message)
    }

    /// The message after a stay in Kubernetes, which also respells raw JSON.
    pub fn stored<M: Shaped>(self, message: &M) -> M {
        Walk::Go { release: self, stored: true }.over(message)
    }
}

/// The message with only those fields that hold something.
pub fn sparse<M: Shaped>(message: &M) -> M {
    Walk::Sparse.over(message)
}

/// The message with every string in it rewritten.
pub fn map_text<M: Shaped>(message: &M, rewrite: &dyn Fn(&str) -> String) -> M {
    Walk::Text(rewrite).over(message)
}

pub trait Shaped: Message + Default + Clone {
    const NAME: &str;
}

macro_rules! shaped {
    ($($message:ident),*) => {
        $(impl Shaped for $message {
            const NAME: &str = concat!("v1alpha1.", stringify!($message));
        })*

        const ROOTS: &[&str] = &[$($message::NAME),*];
    };
}

shaped!(AppProject, Application, ApplicationSet, ApplicationSetTemplate, Cluster, RepoCreds, Repository);

struct Field {
    content: Content,
    repeated: bool,
    since: Release,
    /// The release from which Go can leave the field out.
    optional_from: Release,
}

enum Content {
    Number,
    Text,
    Json,
    Bytes,
    /// Left as it is: the zero time is an empty message.
    Time,
    Message(Shape),
}

type Shape = BTreeMap<u32, Field>;

static SHAPES: LazyLock<BTreeMap<&str, Shape>> = LazyLock::new(|| {
    ROOTS.iter().filter_map(|&name| Some((name, shape_of(&DESCRIPTORS.get_message_by_name(name)?)))).collect()
});

fn shape_of(message: &MessageDescriptor) -> Shape {
    message.fields().map(|field| (field.number(), describe(&field))).collect()
}

fn describe(field: &FieldDescriptor) -> Field {
    let options = field.options();
    let option = |name| Some(options.get_extension(&field.parent_pool().get_extension_by_name(name)?).into_owned());
    let content = match field.kind() {
        Kind::Message(message) if message.name() == "Time" => Content::Time,
        Kind::Message(message) => Content::Message(shape_of(&message)),
        Kind::String => Content::Text,
        Kind::Bytes if field.name() == "raw" => Content::Json,
        Kind::Bytes => Content::Bytes,
        _ => Content::Number,
    };
    let is_pointer = option("mirror.presence").and_then(|value| value.as_bool()) == Some(true);
    let optional_from = match field.name() {
        "prune" | "selfHeal" | "allowEmpty" if is_pointer => Release(3, 4),
        "deletionTimestamp" | "controller" | "blockOwnerDeletion" => Release(0, 0),
        _ if is_pointer || matches!(content, Content::Json | Content::Bytes) => Release(0, 0),
        _ => Release(u32::MAX, 0),
    };
    let since = option("mirror.since").and_then(|value| value.as_str().map(Release::parse)).unwrap_or(Release(0, 0));
    Field { content, repeated: field.is_list() || field.is_map(), since, optional_from }
}

#[derive(Clone, Copy)]
enum Walk<'a> {
    Go { release: Release, stored: bool },
    Sparse,
    Text(&'a dyn Fn(&str) -> String),
}

impl Walk<'_> {
    fn over<M: Shaped>(self, message: &M) -> M {
        SHAPES
            .get(M::NAME)
            .and_then(|shape| self.message(shape, &message.encode_to_vec()))
            .and_then(|bytes| M::decode(bytes.as_slice()).ok())
            .unwrap_or_else(|| message.clone())
    }

    fn message(self, shape: &Shape, mut input: &[u8]) -> Option<Vec<u8>> {
        let mut output = Vec::with_capacity(input.len() + 2 * shape.len());
        let mut seen = 0_u64;
        while !input.is_empty() {
            let (number, wire_type) = decode_key(&mut input).ok()?;
            let (field, value) = (shape.get(&number)?, decode_varint(&mut input).ok()?);
            let body = if wire_type == WireType::Varint { &[] } else { input.split_off(..value as usize)? };
            seen |= 1 << number;
            match self {
                Self::Go { release, .. } if field.since > release => {}
                _ => self.field(number, field, value, body, &mut output)?,
            }
        }
        if let Self::Go { release, .. } = self {
            for (&number, field) in shape {
                if seen & (1 << number) == 0 && !field.repeated && (field.since..field.optional_from).contains(&release)
                {
                    self.field(number, field, 0, &[], &mut output)?;
                }
            }
        }
        Some(output)
    }

    /// Writes one field. `value` is its number, or the length of its `body`.
    fn field(self, number: u32, field: &Field, value: u64, body: &[u8], output: &mut Vec<u8>) -> Option<()> {
        let body: Cow<[u8]> = match (&field.content, self) {
            (Content::Message(shape), _) => self.message(shape, body)?.into(),
            (Content::Json, Self::Go { stored: true, .. }) => respell(body).map_or(body.into(), Cow::from),
            (Content::Text | Content::Json, Self::Text(rewrite)) => {
                rewrite(str::from_utf8(body).ok()?).into_bytes().into()
            }
            _ => body.into(),
        };
        let (wire_type, value) = match field.content {
            Content::Number => (WireType::Varint, value),
            _ => (WireType::LengthDelimited, body.len() as u64),
        };
        if matches!(self, Self::Sparse) && value == 0 && field.optional_from.0 == u32::MAX {
            return Some(());
        }
        encode_key(number, wire_type, output);
        encode_varint(value, output);
        output.extend_from_slice(&body);
        Some(())
    }
}

/// JSON as Go writes it: compact, keys in order, HTML escaped.
fn respell(raw: &[u8]) -> Option<Vec<u8>> {
    let mut value: serde_json::Value = serde_json::from_slice(raw).ok()?;
    value.sort_all_objects();
    Some(value.to_string().replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026").into_bytes())
}
