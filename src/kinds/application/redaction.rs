//! Keeps Helm values that came from Secrets out of statuses and messages.

use argocd_client::wire::v1alpha1::Application;
use base64::{Engine, prelude::BASE64_STANDARD};
use crossplane_runtime::controller::Secrets;
use serde_json::Value;

use crate::kinds::shared::declaration::take;

/// Takes the values out of a status, which repeats each source that Argo CD has compared or synced.
///
/// Argo CD's messages may still quote those of an earlier sync, which no Secret holds any more.
pub fn hide_values(app: &mut Application, status: &mut Value, wanted: &Value, secrets: &Secrets) {
    let (mut earlier, mut current) = (Vec::new(), Vec::new());
    extract(status, &mut earlier);
    extract(&mut wanted.clone(), &mut current);
    earlier.iter().for_each(|values| conceal(values, &Vec::from_iter(&current), secrets));

    let summary = status.get_mut("summary").and_then(Value::as_object_mut).into_iter().flat_map(|it| it.values_mut());
    for item in summary.filter_map(Value::as_array_mut).flatten() {
        *item = secrets.redact(item.as_str().unwrap_or_default()).into();
    }
    // These are shortened before the runtime redacts, which could leave half a value.
    if let Some(status) = &mut app.status {
        let of_resources =
            status.resources.iter_mut().filter_map(|resource| resource.health.as_mut()?.message.as_mut());
        let own = status.health.as_mut().and_then(|health| health.message.as_mut());
        of_resources.chain(own).for_each(|message| *message = secrets.redact(message));
    }
}

/// Conceals each value, unless one of `current` has something in its place that is no secret.
pub fn conceal(values: &Value, current: &[&Value], secrets: &Secrets) {
    let is_public = |value: &&Value| text_of(value).is_some_and(|text| secrets.redact(&text) == text);
    match values {
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            conceal(item, &Vec::from_iter(current.iter().filter_map(|it| it.get(index))), secrets);
        }),
        Value::Object(fields) => fields.iter().for_each(|(name, field)| {
            conceal(field, &Vec::from_iter(current.iter().filter_map(|it| it.get(name))), secrets);
        }),
        _ if current.iter().any(is_public) => {}
        // Argo CD may quote a value alone, or as a chart has put it into a Secret.
        _ => text_of(values)
            .into_iter()
            .flat_map(|it| [BASE64_STANDARD.encode(&it), it])
            .for_each(|it| secrets.conceal(&it)),
    }
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or(value.as_number().map(ToString::to_string))
}

fn extract(value: &mut Value, found: &mut Vec<Value>) {
    found.extend(take(value, "/valuesObject"));
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| extract(item, found)),
        Value::Object(fields) => fields.values_mut().for_each(|field| extract(field, found)),
        _ => {}
    }
}
