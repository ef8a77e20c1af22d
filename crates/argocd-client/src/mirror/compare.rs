//! Where two messages differ in meaning.

use std::collections::BTreeSet;

use prost_reflect::{DynamicMessage, MessageDescriptor, ReflectMessage, Value};
use serde_json::Value as Json;

use super::{
    descriptor::{Field, Form, fields},
    normal::Place,
    path::Path,
    write,
};

/// The paths at which two messages of one shape differ, such as `sources[1].path` or `metadata.labels.team`.
///
/// Zero equals absent, except where presence has a meaning, and what Argo CD normalises is no difference. Unknown
/// fields are not compared. Free-form content, a list of scalars, and a list whose length differs are named whole.
pub fn diff(wanted: &DynamicMessage, live: &DynamicMessage) -> Vec<String> {
    in_message(wanted, live, Place::Tidied)
}

pub fn in_message(wanted: &DynamicMessage, live: &DynamicMessage, place: Place) -> Vec<String> {
    let mut found = Differences::default();
    found.object(&wanted.descriptor(), [Some(wanted), Some(live)], place, &Path::Root);
    found.0
}

pub fn agree_on(field: &Field, wanted: &DynamicMessage, live: &DynamicMessage, place: Place) -> bool {
    let mut found = Differences::default();
    found.field(field, [field.get(wanted), field.get(live)], place, &Path::Root);
    found.0.is_empty()
}

/// The same part of both messages, either of which may lack it.
type Sides<'a, T> = [Option<&'a T>; 2];

#[derive(Default)]
struct Differences(Vec<String>);

impl Differences {
    fn object(&mut self, descriptor: &MessageDescriptor, sides: Sides<DynamicMessage>, place: Place, path: &Path) {
        for field in fields(descriptor) {
            self.field(&field, sides.map(|message| field.get(message?)), place, path);
        }
    }

    fn field(&mut self, field: &Field, sides: Sides<Value>, place: Place, parent: &Path) {
        if sides == [None, None] {
            return;
        }
        let path = Path::Key(parent, field.key);
        match field.form() {
            form if field.descriptor.is_map() => self.map(&form, sides, place.inside(field), &path),
            form @ Form::Object(_) if field.descriptor.is_list() => self.list(&form, sides, place.inside(field), &path),
            Form::Object(descriptor) => {
                let messages = sides.map(|value| value?.as_message());
                match place.removed_when_only(field) {
                    Some(keys) if messages.iter().flatten().all(|message| holds_only(message, keys)) => {}
                    None if field.presence && sides.contains(&None) => self.report(&path),
                    _ => self.object(&descriptor, messages, place.inside(field), &field.path(parent)),
                }
            }
            _ => self.leaf(sides, |value| place.stored(field, write::shown(field, value)), &path),
        }
    }

    fn list(&mut self, form: &Form, sides: Sides<Value>, place: Place, path: &Path) {
        let [wanted, live] = sides.map(|value| value.and_then(Value::as_list).unwrap_or_default());
        if wanted.len() != live.len() {
            return self.report(path);
        }
        for (index, (wanted, live)) in wanted.iter().zip(live).enumerate() {
            self.item(form, [Some(wanted), Some(live)], place, &Path::Index(path, index));
        }
    }

    fn map(&mut self, form: &Form, sides: Sides<Value>, place: Place, path: &Path) {
        let maps = sides.map(|value| value?.as_map());
        for key in BTreeSet::from_iter(maps.iter().flatten().flat_map(|map| map.keys())) {
            let path = Path::Key(path, key.as_str().unwrap_or_default());
            self.item(form, maps.map(|map| map?.get(key)), place, &path);
        }
    }

    /// An item of a list or a map counts even when it is empty.
    fn item(&mut self, form: &Form, sides: Sides<Value>, place: Place, path: &Path) {
        match form {
            _ if sides.contains(&None) => self.report(path),
            Form::Object(descriptor) => self.object(descriptor, sides.map(|value| value?.as_message()), place, path),
            _ => self.leaf(sides, |value| value.map(write::item), path),
        }
    }

    fn leaf(&mut self, [wanted, live]: Sides<Value>, meaning: impl Fn(Option<&Value>) -> Option<Json>, path: &Path) {
        if wanted != live && !same(&meaning(wanted).unwrap_or_default(), &meaning(live).unwrap_or_default()) {
            self.report(path);
        }
    }

    fn report(&mut self, path: &Path) {
        self.0.push(path.to_string());
    }
}

fn holds_only(message: &DynamicMessage, keys: &[&str]) -> bool {
    fields(&message.descriptor())
        .all(|field| keys.contains(&field.key) || write::shown(&field, field.get(message)).is_none())
}

/// JSON equality in which `1` is `1.0`: Kubernetes rewrites free-form content as it stores it.
fn same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
