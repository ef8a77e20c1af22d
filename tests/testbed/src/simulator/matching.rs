//! Globs, label selectors and URL spellings.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use tonic::Status;

use crate::wire::kubernetes::{LabelSelector, LabelSelectorRequirement};

/// Matches `*`, `?`, `[a-z]` and `{a,b}`. Wildcards cross `/`.
pub fn glob(pattern: &str, text: &str) -> bool {
    matches(pattern, text, None)
}

/// As [`glob`], but only `**` crosses `/`.
pub fn path_glob(pattern: &str, text: &str) -> bool {
    matches(pattern, text, Some('/'))
}

fn matches(pattern: &str, text: &str, separator: Option<char>) -> bool {
    let (mut pattern_rest, mut text_rest) = (pattern.chars(), text.chars());
    let Some(token) = pattern_rest.next() else { return text.is_empty() };
    let (rest, next) = (pattern_rest.as_str(), text_rest.next());
    let then = |pattern| matches(pattern, text_rest.as_str(), separator);
    match token {
        '*' => {
            let (rest, stop) = rest.strip_prefix('*').map_or((rest, separator), |rest| (rest, None));
            let reach = stop.and_then(|stop| text.find(stop)).unwrap_or(text.len());
            (0..=reach).rev().filter_map(|taken| text.get(taken..)).any(|text| matches(rest, text, separator))
        }
        '?' => next.is_some() && next != separator && then(rest),
        '{' => rest.split_once('}').is_some_and(|(choices, rest)| {
            choices.split(',').any(|choice| matches(&format!("{choice}{rest}"), text, separator))
        }),
        '[' => rest.split_once(']').zip(next).is_some_and(|((class, rest), next)| in_class(class, next) && then(rest)),
        '\\' => next.and_then(|next| rest.strip_prefix(next)).is_some_and(then),
        literal => next == Some(literal) && then(rest),
    }
}

fn in_class(class: &str, candidate: char) -> bool {
    if let Some(negated) = class.strip_prefix('!') {
        return !in_class(negated, candidate);
    }
    match class.chars().collect::<Vec<_>>().as_slice() {
        [first, '-', last] => (first..=last).contains(&&candidate),
        members => members.contains(&candidate),
    }
}

pub fn selects(selector: &LabelSelector, labels: &BTreeMap<String, String>) -> bool {
    let holds = |requirement: &LabelSelectorRequirement| {
        let value = labels.get(requirement.key());
        let is_listed = value.is_some_and(|value| requirement.values.contains(value));
        match requirement.operator() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            _ => value.is_none(),
        }
    };
    selector.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
        && selector.match_expressions.iter().all(holds)
}

/// Reads a selector such as `a=b,c!=d,e,!f,g in (h,i)`.
pub fn parse_selector(selector: &str) -> LabelSelector {
    let mut in_list = false;
    let terms = selector.split(|character| {
        in_list = (in_list || character == '(') && character != ')';
        character == ',' && !in_list
    });
    let requirement = |term: &str| {
        let comparisons = [("!=", "NotIn"), ("==", "In"), ("=", "In"), (" notin ", "NotIn"), (" in ", "In")];
        let (key, operator, values) = comparisons
            .into_iter()
            .find_map(|(sign, operator)| term.split_once(sign).map(|(key, values)| (key, operator, values)))
            .unwrap_or_else(|| term.strip_prefix('!').map_or((term, "Exists", ""), |key| (key, "DoesNotExist", "")));
        LabelSelectorRequirement {
            key: Some(key.trim().into()),
            operator: Some(operator.into()),
            values: values.split(',').map(|value| value.trim_matches([' ', '(', ')']).into()).collect(),
        }
    };
    let match_expressions = terms.map(str::trim).filter(|term| !term.is_empty()).map(requirement).collect();
    LabelSelector { match_expressions, ..Default::default() }
}

/// The spelling under which Argo CD compares repository URLs.
pub fn normal_url(url: &str) -> String {
    let url = url.trim().to_lowercase().replace(' ', "%20");
    let url = url.strip_suffix(".git").unwrap_or(&url);
    match url.strip_prefix("ssh://") {
        Some(address) => address.into(),
        None if url.contains('@') && !url.contains("://") => url.replacen(':', "/", 1),
        None => url.into(),
    }
}

/// As [`normal_url`], with what Go's URL parser does to a glob: a port that is no number or a brace in the host empties
/// it, and a brace in the path has the wildcards escaped along with it.
pub fn parsed_url(url: &str) -> String {
    let url = normal_url(url);
    let host_start = url.find("://").map_or(0, |scheme| scheme + "://".len());
    let (origin, path) = url.split_at(url[host_start..].find('/').map_or(url.len(), |slash| host_start + slash));
    let host = origin[host_start..].rsplit('@').next().unwrap_or_default();
    let has_bad_port = host.rsplit_once(':').is_some_and(|(_, port)| !port.bytes().all(|digit| digit.is_ascii_digit()));
    if host_start > 0 && (has_bad_port || host.contains('{')) {
        String::new()
    } else if path.contains('{') {
        origin.to_owned() + &path.replace('{', "%7B").replace('}', "%7D").replace('*', "%2A")
    } else {
        url
    }
}

/// Undoes query escaping, which Argo CD does to some fields of gRPC requests too.
pub fn unescape(value: &str) -> Result<String, Status> {
    let is_escape = |rest: &&str| rest.get(..2).is_some_and(|pair| pair.bytes().all(|digit| digit.is_ascii_hexdigit()));
    if let Some(stray) = value.split('%').skip(1).find(|rest| !is_escape(rest)) {
        return Err(Status::unknown(format!("invalid URL escape \"%{}\"", stray.chars().take(2).collect::<String>())));
    }
    Ok(percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy().into_owned())
}
