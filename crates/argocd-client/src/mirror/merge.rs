//! Edits a live message in place, so that the fields we do not know go back to Argo CD as they came.

use prost_reflect::{DynamicMessage, ReflectMessage, Value};

use super::{
    compare,
    descriptor::{Field, Form, fields},
    normal::Place,
    write,
};

/// Changes `live` just where it differs from `wanted`, which has the same shape.
///
/// Unknown fields stay with the message that holds them, and go only when that message is removed. In a list they
/// follow their item as it moves or is edited.
pub fn merge(wanted: &DynamicMessage, live: &mut DynamicMessage) {
    message(wanted, live, Place::Tidied);
}

fn message(wanted: &DynamicMessage, live: &mut DynamicMessage, place: Place) {
    for field in fields(&live.descriptor()) {
        if compare::agree_on(&field, wanted, live, place) {
            continue;
        }
        let holds_objects = matches!(field.form(), Form::Object(_));
        match field.get(wanted) {
            Some(wanted) if !holds_objects => live.set_field(&field.descriptor, wanted.clone()),
            None if !holds_objects || field.presence => live.clear_field(&field.descriptor),
            _ => {
                value(&wanted.get_field(&field.descriptor), live.get_field_mut(&field.descriptor), place.inside(&field))
            }
        }
    }
}

fn value(wanted: &Value, live: &mut Value, place: Place) {
    match (wanted, live) {
        (Value::Message(wanted), Value::Message(live)) => message(wanted, live, place),
        (Value::List(wanted), Value::List(live)) => *live = list(wanted, std::mem::take(live), place),
        (Value::Map(wanted), Value::Map(live)) => {
            live.retain(|key, _| wanted.contains_key(key));
            for (key, wanted) in wanted {
                live.entry(key.clone()).and_modify(|live| value(wanted, live, place)).or_insert_with(|| wanted.clone());
            }
        }
        (wanted, live) => *live = wanted.clone(),
    }
}

/// Builds each wanted item on the live item that it continues, if there is one. The closest pairs are served first.
fn list(wanted: &[Value], live: Vec<Value>, place: Place) -> Vec<Value> {
    let mut pairs = Vec::new();
    for (to, wanted) in objects(wanted) {
        for (from, live) in objects(&live).filter(|(_, live)| is_same_item(wanted, live, place)) {
            pairs.push((compare::in_message(wanted, live, place).len(), to.abs_diff(from), to, from));
        }
    }
    pairs.sort_unstable();

    let mut unclaimed: Vec<_> = live.into_iter().map(Some).collect();
    let mut claimed = vec![None; wanted.len()];
    for (_, _, to, from) in pairs {
        if let (Some(slot @ None), Some(item)) = (claimed.get_mut(to), unclaimed.get_mut(from)) {
            *slot = item.take();
        }
    }
    let build = |(wanted, live): (&Value, Option<Value>)| {
        let mut item = live.unwrap_or_else(|| wanted.clone());
        value(wanted, &mut item, place);
        item
    };
    wanted.iter().zip(claimed).map(build).collect()
}

fn objects(items: &[Value]) -> impl Iterator<Item = (usize, &DynamicMessage)> {
    items.iter().enumerate().filter_map(|(index, item)| Some((index, item.as_message()?)))
}

/// Items are the same if they have the same name. Those of a kind that has no name must agree in half of what they set.
fn is_same_item(wanted: &DynamicMessage, live: &DynamicMessage, place: Place) -> bool {
    let descriptor = wanted.descriptor();
    if fields(&descriptor).any(|field| names_item(&field)) {
        return have_same_name(wanted, live, place);
    }
    let is_set = |field: &Field| [wanted, live].iter().any(|item| write::shown(field, field.get(item)).is_some());
    let (agreed, edited): (Vec<_>, Vec<_>) =
        fields(&descriptor).filter(is_set).partition(|field| compare::agree_on(field, wanted, live, place));
    agreed.len() >= edited.len()
}

fn have_same_name(wanted: &DynamicMessage, live: &DynamicMessage, place: Place) -> bool {
    fields(&wanted.descriptor()).filter(names_item).all(|field| match (field.get(wanted), field.get(live)) {
        (Some(Value::Message(wanted)), Some(Value::Message(live))) => have_same_name(wanted, live, place),
        _ => compare::agree_on(&field, wanted, live, place),
    })
}

/// Whether the field says which item this is, as opposed to how the item is configured.
fn names_item(field: &Field) -> bool {
    match field.id() {
        ("ApplicationSource", key) => matches!(key, "repoURL" | "chart"),
        ("ApplicationSetGenerator" | "ApplicationSetNestedGenerator", key) => key != "selector",
        ("SyncWindow", _) => false,
        (_, key) => matches!(key, "name" | "key" | "id" | "uid" | "iat" | "group" | "kind" | "server" | "repoURL"),
    }
}
