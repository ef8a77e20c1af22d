//! A mistake that the API server refuses, and how it is written into a CRD.

use serde_json::{Value, json};

use super::{Cel, Field, cel::indices, setting};
use crate::api::{Failure, Result, merge};

const VALIDATIONS: &str = "x-kubernetes-validations";
/// The API server reckons the cost of a rule from the longest string that it could meet.
const LONGEST_TEXT: usize = 2048;

/// A condition under which a spec is refused at apply, and what to tell its author.
pub struct Rule {
    field: Field,
    is_broken: Cel,
    advice: String,
    reading: Reading,
}

/// What a rule does with its field's text.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    None,
    Searched,
    Quoted,
}

impl Rule {
    /// Its message is the field's path and then `advice`.
    pub fn on(field: &Field, is_broken: Cel, advice: &str) -> Self {
        Self { field: field.clone(), is_broken, advice: advice.to_owned(), reading: Reading::None }
    }

    /// The same for a rule that searches a URL, which is never quoted because it may hold a password.
    pub fn on_url(field: &Field, is_broken: Cel, advice: &str) -> Self {
        Self { reading: Reading::Searched, ..Self::on(field, is_broken, advice) }
    }

    /// Its message is `path is "value"; ` and then `advice`.
    pub fn on_value(field: &Field, is_broken: Cel, advice: &str) -> Self {
        Self { reading: Reading::Quoted, ..Self::on(field, is_broken, advice) }
    }

    /// The same rule, for only those specs that meet the condition.
    pub fn only_if(self, condition: Cel) -> Self {
        Self { is_broken: condition & self.is_broken, ..self }
    }

    /// Adds the rule to the schema of a spec. A stored resource that already breaks it is let through, so that it can
    /// be edited and deleted. Kubernetes' own ratcheting would let it through only while its whole spec is unchanged.
    pub fn add_to(&self, spec: &mut Value) -> Result<()> {
        let missing = || Failure::new(format!("a rule is about {}, which the schema lacks", self.field.path()));
        let field = spec.pointer_mut(&self.schema_pointer()).ok_or_else(missing)?;
        if self.reading != Reading::None {
            merge(field, json!({"maxLength": LONGEST_TEXT}));
        }
        let is_broken = self.is_broken_anywhere();
        let was_broken = is_broken.0.replace("self.", "oldSelf.");
        // Two rules, because the API server cannot reckon the cost of searching an `oldSelf` that is optional.
        let on_create = json!({"rule": format!("oldSelf.hasValue() || !({is_broken})"), "optionalOldSelf": true});
        let on_update = json!({"rule": format!("!({is_broken}) || {was_broken}")});
        let mut validations = spec.get(VALIDATIONS).and_then(Value::as_array).cloned().unwrap_or_default();
        for mut validation in [on_create, on_update] {
            merge(&mut validation, json!({"message": self.message()}));
            if let Some(expression) = self.message_expression() {
                merge(&mut validation, json!({"messageExpression": expression}));
            }
            validations.push(validation);
        }
        merge(spec, json!({VALIDATIONS: validations}));
        Ok(())
    }

    fn schema_pointer(&self) -> String {
        let step = |step: &str| match step.split_once('[') {
            Some((list, _)) => format!("/properties/{list}/items"),
            None => format!("/properties/{step}"),
        };
        self.field.path().split('.').map(step).collect()
    }

    /// For each list on the way to the field, outermost first, the variable of its index and whether it has that item.
    fn lists(&self) -> Vec<(&'static str, Cel)> {
        let list = |variable| {
            let (before, _) = self.field.path().split_once(&format!("[{variable}]"))?;
            Some((variable, setting(&format!("{before}[{variable}]")).exists()))
        };
        ["i", "j"].into_iter().filter_map(list).collect()
    }

    fn is_broken_anywhere(&self) -> Cel {
        self.lists().into_iter().rfold(self.is_broken.clone(), |inner, (variable, has_item)| {
            Cel(format!("{}.exists({variable}, {has_item} && {inner})", indices()))
        })
    }

    /// The field as messages name it, with `index` in each pair of brackets.
    fn label(&self, index: &str) -> String {
        let path = self.field.path();
        let index = format!("[{index}]");
        path.strip_prefix("forProvider.").unwrap_or(path).replace("[i]", &index).replace("[j]", &index)
    }

    /// The API server falls back on this when the value has a line break.
    fn message(&self) -> String {
        let verdict = if self.reading == Reading::Quoted { " is not valid;" } else { "" };
        format!("{}{verdict} {}", self.label(""), self.advice)
    }

    /// The message with the indices and the value filled in, if it has any.
    fn message_expression(&self) -> Option<String> {
        let (lists, quotes) = (self.lists(), self.reading == Reading::Quoted);
        let mut arguments = Vec::from_iter(lists.iter().map(|(variable, _)| (*variable).to_owned()));
        arguments.extend(quotes.then(|| self.field.text()));
        let verdict = if quotes { " is \"%s\";" } else { "" };
        let template = format!("{}{verdict} {}", self.label("%d"), self.advice.replace('%', "%%"));
        let message = format!("{}.format([{}])", json!(template), arguments.join(", "));
        let (all, is_broken) = (indices(), &self.is_broken);
        match &lists[..] {
            [] => quotes.then_some(message),
            [(i, has_item)] => Some(format!("{all}.map({i}, {has_item} && {is_broken}, {message})[0]")),
            [(i, _), (j, has_item), ..] => Some(format!(
                "{all}.map({i}, {all}.map({j}, {has_item} && {is_broken}, {message})).filter(m, size(m) > 0)[0][0]"
            )),
        }
    }
}
