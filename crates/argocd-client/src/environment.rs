//! The environment variables that bear on a connection.

use std::{collections::HashMap, env};

/// The process's own environment, unless a test gives another.
#[derive(Clone, Default)]
pub struct Environment(pub Option<HashMap<String, String>>);

impl Environment {
    /// A variable's value; a blank one counts as unset.
    pub fn get(&self, name: &str) -> Option<String> {
        let value = match &self.0 {
            Some(variables) => variables.get(name).cloned(),
            None => env::var(name).ok(),
        };
        value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }
}
