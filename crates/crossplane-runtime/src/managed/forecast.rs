//! What a pass notes on its way when it runs for a plan.

use std::fmt::Display;

use serde_json::Value;

use super::{Assessment, FieldChange, ResourceContext, decide::Step, fields};
use crate::api::{Output, Result, without_logins};

/// What a kind adds to the plan of a create or an update.
#[derive(Debug, Default)]
pub struct Forecast {
    /// The object as it is, and as an update would leave it, both in the manifest's terms.
    pub sides: Option<[Value; 2]>,
    /// A field whose path contains one of these is named without its values.
    pub unshown: &'static [&'static str],
    /// What references will resolve to afterwards.
    pub outputs: Vec<(Output, String)>,
    /// What the server will be asked to run, in this pass or a later one. It stands in for the assessment's renewal.
    pub operation: Option<String>,
}

#[derive(Default)]
pub struct Findings {
    pub object: Option<String>,
    pub creates: bool,
    pub changes: Vec<FieldChange>,
    pub operation: Option<String>,
    pub outputs: Vec<(Output, String)>,
    /// Set once an object would be deleted.
    pub workloads: Option<Vec<String>>,
    pub notes: Vec<String>,
}

impl Findings {
    pub fn note_step<Live>(
        &mut self,
        resource: &ResourceContext,
        id: &dyn Display,
        step: &Step<Live>,
        forecast: impl FnOnce(Option<&Live>) -> Result<Forecast>,
    ) -> Result<()> {
        self.object = Some(id.to_string());
        self.notes.extend(resource.warnings.lock().drain(..).map(|event| event.message));
        match step {
            Step::Create { doubt } => {
                self.notes.extend(doubt.iter().map(|doubt| format!("It may exist already: {doubt}")));
                self.note_write(resource, forecast(None)?, None);
            }
            Step::Update(live, found) => self.note_write(resource, forecast(Some(live))?, Some(found)),
            Step::Accept(found) if resource.may_update() && found.hands_off.is_none() => {
                self.operation = forecast(None)?.operation;
            }
            _ => {}
        }
        Ok(())
    }

    fn note_write(&mut self, resource: &ResourceContext, forecast: Forecast, found: Option<&Assessment>) {
        self.creates = found.is_none();
        self.changes = match found {
            Some(found) => fields::within(&found.drift, forecast.sides.as_ref()),
            None => resource.resolved.iter().flat_map(fields::all_of).collect(),
        };
        let renewal = found.and_then(|found| found.renewal.as_deref()).filter(|_| forecast.operation.is_none());
        self.changes.extend(renewal.map(FieldChange::unshown));
        for FieldChange { path, from, to } in &mut self.changes {
            if forecast.unshown.iter().any(|part| path.contains(part)) {
                (*from, *to) = (None, None);
            }
            from.iter_mut().chain(to).for_each(|value| censor(value, resource));
        }
        (self.operation, self.outputs) = (forecast.operation.filter(|_| resource.may_update()), forecast.outputs);
    }

    /// There are no `workloads` if the object would be kept.
    pub fn note_deletion(&mut self, id: &dyn Display, workloads: Option<Vec<String>>) {
        self.object.get_or_insert(id.to_string());
        self.workloads = workloads;
    }
}

fn censor(value: &mut Value, resource: &ResourceContext) {
    match value {
        Value::String(text) => *text = without_logins(&resource.secrets.redact(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| censor(item, resource)),
        Value::Object(fields) => fields.values_mut().for_each(|field| censor(field, resource)),
        _ => {}
    }
}
