//! References and selectors: fields of `forProvider` that take their value from other resources.
//!
//! A reference resolves once its target's external object exists. Results are written to the spec, as Crossplane
//! does, but not inside a list item: a Composition owns a list whole, and would undo the write for ever.

use std::{cell::Cell, collections::BTreeMap};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::links::Links;
use crate::{
    api::{
        Failure, Key, Reference, Result, merge,
        reference::{Named, Policy, Selector},
        without_logins,
    },
    controller::{Engine, index::Entry},
};

pub(super) struct Resolution {
    /// The merge patch that writes the results to `forProvider`.
    pub patch: Value,
    /// A warning for each reference that comes to another value than the one beside it.
    pub overridden: Vec<String>,
}

/// Resolves every reference in `parameters`.
pub(super) fn resolve(
    engine: &Engine,
    key: &Key,
    references: &[Reference],
    links: &mut Links,
    parameters: &mut Value,
) -> Result<Resolution> {
    let (mut patch, mut overridden) = (json!({}), Vec::new());
    for reference in references {
        each_holder(parameters, &reference.at, false, &mut |holder, in_list| {
            let resolver = Resolver { engine, key, reference, met_unseen: Cell::new(false) };
            let was_written = holder.get(reference.field).cloned();
            let mut edits = resolver.resolve(holder)?;
            if links.follows(reference) && (!in_list || was_written.as_ref() == holder.get(reference.field)) {
                edits.extend(resolver.follow(holder, links, in_list));
            }
            overridden.extend(resolver.overridden(holder));
            if !in_list && !edits.is_empty() {
                merge(&mut patch, reference.at.iter().rfold(Value::Object(edits), |inner, step| json!({step: inner})));
            }
            Ok(())
        })
        .map_err(|failure| failure.reworded(|cause| [&reference.at[..], &[cause]].concat().join(".")))?;
    }
    Ok(Resolution { patch, overridden })
}

type Holder = Map<String, Value>;

fn each_holder(
    value: &mut Value,
    path: &[String],
    in_list: bool,
    visit: &mut dyn FnMut(&mut Holder, bool) -> Result<()>,
) -> Result<()> {
    match (value, path.split_first()) {
        (Value::Array(items), _) => items.iter_mut().try_for_each(|item| each_holder(item, path, true, visit)),
        (Value::Object(holder), None) => visit(holder, in_list),
        (Value::Object(object), Some((step, rest))) => {
            object.get_mut(step).map_or(Ok(()), |inner| each_holder(inner, rest, in_list, visit))
        }
        _ => Ok(()),
    }
}

struct Resolver<'a> {
    engine: &'a Engine,
    key: &'a Key,
    reference: &'a Reference,
    /// Whether a target is Ready by the word of another provider, and has not had a pass of ours yet.
    met_unseen: Cell<bool>,
}

impl Resolver<'_> {
    /// Fills in one holder: a value beats a reference, which beats a selector, unless a policy says `Always`.
    fn resolve(&self, holder: &mut Holder) -> Result<Holder> {
        let Reference { field, many, .. } = *self.reference;
        let (ref_name, selector_name) = (self.reference.ref_name(), self.reference.selector_name());
        let selector: Option<Selector> = parse(holder, &selector_name)?;
        let named: Vec<Named> = if many {
            parse(holder, &ref_name)?.unwrap_or_default()
        } else {
            Vec::from_iter(parse(holder, &ref_name)?)
        };
        let reselects = selector.as_ref().is_some_and(|selector| selector.policy.is_always());
        let rereads = selector.is_none() && named.iter().any(|named| named.policy.is_always());
        let declared_empty = holder.get(field).is_some_and(|value| value == "" || *value == json!([]));
        let has_value = holder.contains_key(field) && !declared_empty;
        if has_value && !reselects && !rereads {
            return Ok(Holder::new());
        }
        let results = self.look_up(selector.filter(|_| reselects || named.is_empty()), &named);
        // Otherwise a takeover would drop an optional value, from the server too, until the target has had its turn.
        if has_value && self.met_unseen.get() {
            return Ok(Holder::new());
        }
        let mut results = results?;
        results.retain(|name, value: &mut Value| holder.get(name).unwrap_or(&Value::Null) != value);
        holder.extend(results.clone());
        holder.retain(|_, value| !value.is_null());
        // Whoever wrote the empty value owns the field, and would write it again.
        results.retain(|name, _| !(declared_empty && name == field));
        Ok(results)
    }

    /// Gives the field the new output of each target that has moved, and returns that edit.
    fn follow(&self, holder: &mut Holder, links: &mut Links, in_list: bool) -> Option<(String, Value)> {
        let Reference { field, many, export, .. } = *self.reference;
        let (mut values, mut has_moved) = (items(holder.get(field)?), false);
        for target in self.targets(holder) {
            has_moved |= links.follow((self.engine, self.key), (&target, export), &mut values, in_list);
        }
        let moved = if many { values.into() } else { values.pop()? };
        holder.insert(field.to_owned(), has_moved.then(|| moved.clone())?);
        Some((field.to_owned(), moved))
    }

    fn targets(&self, holder: &Holder) -> Vec<Key> {
        let named = holder.get(&self.reference.ref_name()).map(items).unwrap_or_default();
        let named = named.into_iter().filter_map(|named| Named::deserialize(named).ok());
        named.map(|named| self.target(named.namespace.as_deref(), &named.name)).collect()
    }

    /// A warning, if the field lacks what one of its references comes to. The target is watched only until it has a
    /// value to compare: a value that is written down needs nothing more of it.
    fn overridden(&self, holder: &Holder) -> Option<String> {
        let Reference { at, field, export, .. } = self.reference;
        let (written, ref_name) = (holder.get(*field)?, self.reference.ref_name());
        let mut exported = self.targets(holder).into_iter().filter_map(|target| {
            let read =
                || self.engine.index.read(&target, |entry| entry.profile.exports.get(export).map(Value::from))?;
            read().or_else(|| {
                self.engine.dependencies.add(self.key, target.clone());
                read()
            })
        });
        let unused = exported.find(|value| !items(written).contains(value))?;
        let path = [&at[..], &[(*field).to_owned()]].concat().join(".");
        let [written, unused] = [written, &unused].map(|value| without_logins(&value.to_string()));
        Some(format!(
            "{path} is {written}, which is used, though {ref_name} resolves to {unused}; remove one of the two, or \
             set the reference's policy.resolve to Always"
        ))
    }

    /// The fields that the selector comes to, or else the references.
    fn look_up(&self, selector: Option<Selector>, named: &[Named]) -> Result<Holder> {
        let Reference { field, many, .. } = *self.reference;
        let (ref_name, selector_name) = (self.reference.ref_name(), self.reference.selector_name());
        let shaped =
            |items: Vec<Value>| if many && !items.is_empty() { items.into() } else { items.into_iter().next().into() };
        let in_field = |name: &str, failure: Failure| failure.reworded(|cause| format!("{name}: {cause}"));
        let mut results = Holder::new();
        if let Some(selector) = selector {
            let (chosen, values) = self.select(&selector).map_err(|failure| in_field(&selector_name, failure))?;
            results.insert(ref_name, shaped(chosen));
            results.insert(field.to_owned(), shaped(values));
        } else if !named.is_empty() {
            let values = named.iter().filter_map(|named| {
                let target = self.target(named.namespace.as_deref(), &named.name);
                self.value(&target, &named.policy).map_err(|failure| in_field(&ref_name, failure)).transpose()
            });
            let values = values.map(|value| value.map(Value::from)).collect::<Result<_>>()?;
            results.insert(field.to_owned(), shaped(values));
        }
        Ok(results)
    }

    fn target(&self, namespace: Option<&str>, name: &str) -> Key {
        let namespace = namespace.filter(|namespace| !namespace.is_empty()).unwrap_or(&self.key.namespace);
        Key::new(self.reference.target_type(self.key), namespace, name)
    }

    fn value(&self, target: &Key, policy: &Policy) -> Result<Option<String>> {
        self.engine.dependencies.add(self.key, target.clone());
        let export = |entry: &Entry| {
            let value = entry.profile.exports.get(self.reference.export).map(str::to_owned);
            self.met_unseen.update(|met| met || entry.ready && value.is_none());
            value
        };
        match self.engine.index.read(target, export) {
            Some(Some(value)) => Ok(Some(value)),
            _ if policy.is_optional() => Ok(None),
            Some(None) => Err(Failure::new(format!("waiting for the external object of {target} to exist"))),
            None => Err(Failure::new(format!("{target} ({}) does not exist", target.api.full_name()))),
        }
    }

    /// The references that a selector comes to, and their values.
    fn select(&self, selector: &Selector) -> Result<(Vec<Value>, Vec<Value>)> {
        let scope = self.target(selector.namespace.as_deref(), "");
        self.engine.dependencies.add(self.key, scope.clone());
        let controller = self.engine.index.read(self.key, |own| own.profile.controller_uid.clone()).flatten();
        let mut matches = Vec::new();
        self.engine.index.each(scope.api, |key, Entry { profile, created, .. }| {
            let labelled = selector.match_labels.iter().all(|(name, value)| profile.labels.get(name) == Some(value));
            let related =
                !selector.match_controller_ref || controller.is_some() && profile.controller_uid == controller;
            if labelled && related && key.namespace == scope.namespace {
                matches.push((*created, key.clone()));
            }
        });
        if matches.is_empty() && !selector.policy.is_optional() {
            return Err(Failure::new(format!("no {} ({}) matches", scope.api.kind, scope.api.full_name())));
        }
        // The oldest, so that the choice holds from pass to pass even where it is not written down.
        matches.sort();
        let mut found = BTreeMap::new();
        for (_, key) in matches.iter().take(if self.reference.many { usize::MAX } else { 1 }) {
            let mut chosen = json!({"name": key.name});
            if key.namespace != self.key.namespace {
                merge(&mut chosen, json!({"namespace": key.namespace}));
            }
            found.extend(self.value(key, &selector.policy)?.map(|value| (value, chosen)));
        }
        Ok(found.into_iter().map(|(value, chosen)| (chosen, value.into())).unzip())
    }
}

fn items(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

fn parse<'a, T: Deserialize<'a>>(holder: &'a Holder, name: &str) -> Result<Option<T>> {
    holder.get(name).map(T::deserialize).transpose().map_err(|error| Failure::new(format!("{name}: {error}")))
}
