//! What a kind keeps of its object between passes: outputs, which others read, and state, which only it does.
//!
//! Both are stored by name in the record's `exports`, so one kind's names must all differ.

use std::{collections::BTreeMap, fmt::Display, marker::PhantomData};

/// A value that references resolve to, and that can be late-initialised in `forProvider`.
#[derive(Clone, Copy, Debug)]
pub struct Output(pub &'static str);

/// Names a part of a kind's private state, and says its type.
pub struct StateKey<T> {
    pub(crate) name: &'static str,
    value: PhantomData<fn() -> T>,
}

impl<T> StateKey<T> {
    /// The name is stored, so it must never change.
    pub const fn new(name: &'static str) -> Self {
        Self { name, value: PhantomData }
    }
}

/// What a pass leaves for the next one. Whatever it does not set is dropped.
#[derive(Debug, Default, PartialEq)]
pub struct PrivateState(pub(crate) BTreeMap<&'static str, String>);

impl PrivateState {
    /// Adds a value, if there is one.
    pub fn with<T: Display>(mut self, key: StateKey<T>, value: impl Into<Option<T>>) -> Self {
        self.0.extend(value.into().map(|value| (key.name, value.to_string())));
        self
    }
}
