//! Finds the fields that an older Argo CD would drop without a word.

use prost_reflect::{DynamicMessage, ReflectMessage, Value};

use super::{
    Shape,
    descriptor::{Field, Form, fields},
    path::Path,
    write,
};

/// A field that is set, and the first Argo CD release that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Newer {
    /// As a manifest spells it.
    pub path: String,
    /// The major and minor version.
    pub since: (u32, u32),
}

/// The set fields that a server of this (major, minor) release lacks. Nothing inside such a field is listed again.
pub fn newer_than(message: &DynamicMessage, release: (u32, u32)) -> Vec<Newer> {
    let mut search = Search { release, found: Vec::new() };
    search.message(message, &Path::Root);
    search.found
}

struct Search {
    release: (u32, u32),
    found: Vec<Newer>,
}

impl Search {
    fn message(&mut self, message: &DynamicMessage, parent: &Path) {
        for field in fields(&message.descriptor()) {
            let Some(value) = field.get(message) else { continue };
            let path = field.path(parent);
            if field.since > self.release && !field.inline {
                if write::shown(&field, Some(value)).is_some() {
                    self.found.push(Newer { path: path.to_string(), since: field.since });
                }
            } else if let Some(generator) = nested_generator(&field, value) {
                self.message(&generator, &path);
            } else if let Form::Object(_) = field.form() {
                self.value(value, &path);
            }
        }
    }

    fn value(&mut self, value: &Value, path: &Path) {
        match value {
            Value::Message(message) => self.message(message, path),
            Value::List(items) => {
                items.iter().enumerate().for_each(|(index, item)| self.value(item, &Path::Index(path, index)));
            }
            Value::Map(entries) => {
                for (key, entry) in entries {
                    self.value(entry, &Path::Key(path, key.as_str().unwrap_or_default()));
                }
            }
            _ => {}
        }
    }
}

/// A second-level matrix or merge travels as JSON text. An old server stores all of it, but ignores what it lacks.
fn nested_generator(field: &Field, value: &Value) -> Option<DynamicMessage> {
    let shape = match field.id() {
        ("ApplicationSetNestedGenerator", "matrix") => Shape::named("v1alpha1.MatrixGenerator"),
        ("ApplicationSetNestedGenerator", "merge") => Shape::named("v1alpha1.MergeGenerator"),
        _ => return None,
    };
    shape.from_json(&write::item(value)).ok()
}
