//! The descriptor, joined with the options and comments that `build.rs` moved out of it into a static table.

use std::{borrow::Cow, ops::Deref, sync::LazyLock};

use prost_reflect::{DescriptorError, DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, Value};

use super::{Error, path::Path};

static POOL: LazyLock<Result<DescriptorPool, DescriptorError>> =
    LazyLock::new(|| DescriptorPool::decode(include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin")).as_slice()));

static NOTES: &[MessageNotes] = include!(concat!(env!("OUT_DIR"), "/notes.rs"));

struct MessageNotes {
    name: &'static str,
    description: &'static str,
    fields: &'static [FieldNotes],
}

/// A field's name in manifests, its comment, and its options from `proto/mirror.proto`.
pub struct FieldNotes {
    pub key: &'static str,
    pub presence: bool,
    pub inline: bool,
    pub since: (u32, u32),
    pub description: &'static str,
}

pub fn message(name: &'static str) -> Result<MessageDescriptor, Error> {
    POOL.as_ref().map_err(Error::Descriptor)?.get_message_by_name(name).ok_or(Error::UnknownShape(name))
}

fn notes(message: &MessageDescriptor) -> Option<&'static MessageNotes> {
    NOTES.get(NOTES.binary_search_by_key(&message.full_name(), |notes| notes.name).ok()?)
}

pub fn description(message: &MessageDescriptor) -> &'static str {
    notes(message).map_or("", |notes| notes.description)
}

pub fn fields(message: &MessageDescriptor) -> impl Iterator<Item = Field> {
    let notes = notes(message).map(|notes| notes.fields).unwrap_or_default();
    message.fields().zip(notes).map(|(descriptor, notes)| Field { descriptor, notes })
}

pub struct Field {
    pub descriptor: FieldDescriptor,
    notes: &'static FieldNotes,
}

impl Deref for Field {
    type Target = FieldNotes;

    fn deref(&self) -> &FieldNotes {
        self.notes
    }
}

impl Field {
    /// The short name of the message that declares this field, and the field's key.
    pub fn id(&self) -> (&str, &'static str) {
        (self.descriptor.parent_message().name(), self.notes.key)
    }

    /// The form of the field's value, or of each item if it is a list or a map.
    pub fn form(&self) -> Form {
        match self.descriptor.kind() {
            Kind::Message(entry) if entry.is_map_entry() => Form::of(entry.map_entry_value_field().kind()),
            kind => Form::of(kind),
        }
    }

    pub fn is_collection(&self) -> bool {
        self.descriptor.is_list() || self.descriptor.is_map()
    }

    /// The field's value if it is on the wire, even as a zero.
    pub fn get<'m>(&self, message: &'m DynamicMessage) -> Option<&'m Value> {
        match message.has_field(&self.descriptor).then(|| message.get_field(&self.descriptor))? {
            Cow::Borrowed(value) => Some(value),
            Cow::Owned(_) => None,
        }
    }

    /// Where the field's value stands in a manifest.
    pub fn path<'a>(&self, parent: &'a Path<'a>) -> Path<'a> {
        if self.inline { *parent } else { Path::Key(parent, self.notes.key) }
    }
}

/// How a value is written in a manifest.
pub enum Form {
    Bool,
    Int32,
    Int64,
    Text,
    Base64,
    Time(MessageDescriptor),
    IntOrString(MessageDescriptor),
    /// Free-form content, which travels as JSON text.
    Raw(MessageDescriptor),
    Object(MessageDescriptor),
}

impl Form {
    /// Argo CD uses no scalar types but these five.
    fn of(kind: Kind) -> Self {
        match kind {
            Kind::Message(message) => Self::of_message(message),
            Kind::Bool => Self::Bool,
            Kind::Int32 => Self::Int32,
            Kind::Int64 => Self::Int64,
            Kind::Bytes => Self::Base64,
            _ => Self::Text,
        }
    }

    pub fn of_message(message: MessageDescriptor) -> Self {
        match message.full_name() {
            "kubernetes.Time" => Self::Time(message),
            "kubernetes.IntOrString" => Self::IntOrString(message),
            "kubernetes.JSON" | "kubernetes.RawExtension" => Self::Raw(message),
            _ => Self::Object(message),
        }
    }
}

/// The `type` of an `IntOrString` that holds a string.
pub const HOLDS_STRING: i64 = 1;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_has_its_own_notes_and_a_type_that_the_walks_know() {
        let pool = POOL.as_ref().unwrap();
        for message in pool.all_messages().filter(|message| !message.is_map_entry()) {
            assert_eq!(fields(&message).count(), message.fields().len(), "{}", message.name());
            for field in fields(&message) {
                assert!(field.key.eq_ignore_ascii_case(field.descriptor.name()), "{:?}", field.id());
                if matches!(field.form(), Form::Text) && !field.descriptor.is_map() {
                    assert_eq!(field.descriptor.kind(), Kind::String, "{:?}", field.id());
                }
            }
        }
    }

    #[test]
    fn the_pool_holds_no_comments_and_no_services() {
        let pool = POOL.as_ref().unwrap();
        assert_eq!(pool.services().len(), 0);
        assert!(pool.file_descriptor_protos().all(|file| file.source_code_info.is_none()));
        assert!(pool.get_message_by_name("google.protobuf.FieldOptions").is_none());
    }
}
