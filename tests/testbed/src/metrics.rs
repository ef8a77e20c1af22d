//! Reads Prometheus's text format.

use anyhow::{Context, Result};

pub struct Sample<'a> {
    labels: &'a str,
    pub value: f64,
}

impl<'a> Sample<'a> {
    /// The value of a label, which must hold no quotation mark.
    pub fn label(&self, name: &str) -> Option<&'a str> {
        let mut pieces = self.labels.split('"');
        while let (Some(key), Some(value)) = (pieces.next(), pieces.next()) {
            if key.trim_matches(['{', ',', '=']) == name {
                return Some(value);
            }
        }
        None
    }
}

/// The samples of the metric `name`.
pub fn samples<'a>(text: &'a str, name: &str) -> Result<Vec<Sample<'a>>> {
    let lines = text.lines().filter_map(|line| line.strip_prefix(name)).filter(|rest| rest.starts_with(['{', ' ']));
    lines
        .map(|rest| {
            let (labels, value) = rest.rsplit_once(' ').with_context(|| format!("{name}{rest} has no value"))?;
            Ok(Sample { labels, value: value.parse()? })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_labels_match_only_as_a_whole() {
        let text = "# HELP calls x\ncalls_total 9\ncalls{subresource=\"status\",resource=\"a, b=c\"} 2\ncalls 1e3\n";
        let found: Vec<_> = samples(text, "calls").unwrap().iter().map(|it| (it.label("resource"), it.value)).collect();
        assert_eq!(found, [(Some("a, b=c"), 2.0), (None, 1000.0)]);
    }
}
