//! Label selectors in kubectl's syntax.

use kube::core::{Expression, Selector};

/// Parses `a=b,c!=d,e in (f,g),h notin (i),j,!k`.
pub fn parse(text: &str) -> Result<Selector, String> {
    let mut in_parentheses = false;
    let terms = text.split(|character| {
        in_parentheses = character == '(' || in_parentheses && character != ')';
        character == ',' && !in_parentheses
    });
    terms.map(|term| expression(term.trim()).ok_or_else(|| format!("{term:?} is not a label requirement"))).collect()
}

fn expression(term: &str) -> Option<Expression> {
    if let Some((head, values)) = term.split_once('(') {
        let values = values.strip_suffix(')')?.split(',').map(word).collect::<Option<_>>()?;
        let (key, operator) = head.trim().rsplit_once(' ')?;
        return match operator {
            "in" => Some(Expression::In(word(key)?, values)),
            "notin" => Some(Expression::NotIn(word(key)?, values)),
            _ => None,
        };
    }
    if let Some((key, value)) = term.split_once("!=") {
        return Some(Expression::NotEqual(word(key)?, word(value)?));
    }
    if let Some((key, value)) = term.split_once("==").or_else(|| term.split_once('=')) {
        return Some(Expression::Equal(word(key)?, word(value)?));
    }
    match term.strip_prefix('!') {
        Some(key) => word(key).map(Expression::DoesNotExist),
        None => word(term).map(Expression::Exists),
    }
}

fn word(text: &str) -> Option<String> {
    let text = text.trim();
    let valid = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    valid.then(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    #[test]
    fn every_operator_parses() {
        let selector = parse(" a = b,c!=d, e in (f, g),h notin (i),example.org/j,!k,l==m").unwrap();
        assert_eq!(selector.to_string(), "a=b,c!=d,e in (f,g),h notin (i),example.org/j,!k,l=m");
    }

    #[test]
    fn a_malformed_requirement_is_named() {
        for text in ["", "a=b,", "a in (b", "a within (b)", "a b", "a=b=c", "!"] {
            assert!(parse(text).unwrap_err().contains("not a label requirement"), "{text}");
        }
    }

    #[test]
    fn a_selector_is_refused_or_reads_back_as_itself_and_never_selects_everything() {
        let pieces = ["a", "b/c", "=", "!", "!=", ",", " ", " in ", " notin ", "(", ")", " in (a,b)", "é", "\n"];
        let mut accepted = 0;
        for_all(20_000, texts(&pieces, 7), |text| {
            let Ok(parsed) = parse(&text) else { return };
            assert!(!parsed.selects_all(), "{text:?}");
            assert_eq!(parse(&parsed.to_string()), Ok(parsed), "{text:?}");
            accepted += 1;
        });
        assert!(accepted > 500);
    }
}
