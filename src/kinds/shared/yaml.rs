//! YAML as kubectl and Helm read it, which is version 1.1: `yes` is a boolean, and `0644` is octal.

use serde_json::Value;
use serde_saphyr::{Budget, DuplicateKeyPolicy, Error};

/// Every document that is not empty. No error quotes the text, which may hold credentials.
pub fn documents(text: &str, most_nodes: usize) -> Result<Vec<Value>, Problem> {
    let budget: Option<Budget> = serde_saphyr::budget! {
        max_nodes: most_nodes, max_events: 2 * most_nodes, max_documents: most_nodes,
        max_total_scalar_bytes: text.len() + 32 * most_nodes, enforce_alias_anchor_ratio: false
    };
    let options = serde_saphyr::options! {
        budget: budget, legacy_octal_numbers: true, duplicate_keys: DuplicateKeyPolicy::LastWins, with_snippet: false
    };
    serde_saphyr::from_str_multiple_with_options(text, options).map_err(|error| Problem {
        line: error.location().map(|at| at.line() as usize),
        is_too_large: passes_a_limit(&error),
    })
}

pub struct Problem {
    pub line: Option<usize>,
    pub is_too_large: bool,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.is_too_large {
            "has too many values, or nests them too deeply"
        } else {
            "is not valid YAML"
        })?;
        self.line.map_or(Ok(()), |line| write!(f, " (line {line})"))
    }
}

pub fn passes_a_limit(error: &Error) -> bool {
    use serde_saphyr::Error::*;
    match error.without_snippet() {
        AliasError { error, .. } => passes_a_limit(error),
        Budget { .. } | AliasReplayLimitExceeded { .. } => true,
        AliasExpansionLimitExceeded { .. } | AliasReplayStackDepthExceeded { .. } => true,
        _ => false,
    }
}
