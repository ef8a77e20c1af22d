//! A part of a manifest under review, which knows its own path.

use std::fmt;

use serde_json::Value;

/// It is displayed as its path, such as `sources[1].helm`. One that the manifest lacks is empty.
#[derive(Clone)]
pub struct Part<'a> {
    path: String,
    /// Null if the manifest lacks it.
    pub value: &'a Value,
}

impl<'a> Part<'a> {
    /// The whole of `forProvider`.
    pub fn root(value: &'a Value) -> Self {
        Self { path: String::new(), value }
    }

    /// The part at a dotted path from this one.
    pub fn at(&self, path: &str) -> Self {
        let value = path.split('.').try_fold(self.value, |value, key| value.get(key)).unwrap_or(&Value::Null);
        Self { path: if self.path.is_empty() { path.to_owned() } else { format!("{}.{path}", self.path) }, value }
    }

    /// Its items, if it is a list.
    pub fn items(&self) -> Vec<Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, value)| Self { path: format!("{}[{index}]", self.path), value }).collect()
    }

    /// Empty unless it is a string.
    pub fn text(&self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    /// Whether the manifest has it, even empty.
    pub fn exists(&self) -> bool {
        !self.value.is_null()
    }

    /// Whether it says more than leaving it out would.
    pub fn is_set(&self) -> bool {
        says_something(self.value)
    }

    /// Whether it is a template, so that its text is not known yet.
    pub fn is_templated(&self) -> bool {
        self.text().contains("{{")
    }
}

fn says_something(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::Bool(true) => true,
        Value::Number(_) => value != 0,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(says_something),
    }
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}
