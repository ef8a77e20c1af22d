//! What the controllers leave of a source's `valuesObject` when they copy it.

use serde_json::Value;

use crate::wire::v1alpha1::ApplicationSource;

/// The source in a status, which is written as a merge patch that is computed in floats.
pub fn reported(mut source: ApplicationSource) -> ApplicationSource {
    render(&mut source);
    source
}

/// A set's template is rendered in floats too, and loses its nulls.
pub fn render(source: &mut ApplicationSource) {
    edit(source, round);
    edit(source, drop_nulls);
}

fn edit(source: &mut ApplicationSource, change: fn(&mut Value)) {
    if let Some(object) = source.helm.as_mut().and_then(|helm| helm.values_object.as_mut())
        && let Ok(mut values) = serde_json::from_slice(object.raw())
    {
        change(&mut values);
        object.raw = Some(values.to_string().into());
    }
}

fn round(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(round),
        Value::Object(entries) => entries.values_mut().for_each(round),
        Value::Number(number) => {
            // Go writes a float with no more digits than it takes to tell it from the next.
            let rounded = number.as_f64().unwrap_or_default();
            *value = rounded.to_string().parse::<i64>().map_or(rounded.into(), Value::from);
        }
        _ => {}
    }
}

/// A null in a merge patch removes its key, even from an object in a list.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(entries) => {
            entries.retain(|_, value| !value.is_null());
            entries.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
