//! What can be proved of two of Argo CD's globs. Each answer of `false` may just mean that there is no proof.

use argocd_client::repositories;

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Exact(String),
    Prefix {
        start: String,
        crosses_slash: bool,
    },
    Not(Box<Pattern>),
    /// Any other glob. All that is known of it is that it equals itself.
    Opaque(String),
}

impl Pattern {
    pub const ANY: Self = Self::Prefix { start: String::new(), crosses_slash: true };

    /// A glob whose `*` matches any text.
    pub fn glob(text: &str) -> Self {
        match text.trim_end_matches('*') {
            start if start.contains(['*', '?', '[', ']', '{', '}', '\\']) => Self::Opaque(text.to_owned()),
            start if start == text => Self::Exact(text.to_owned()),
            start => Self::Prefix { start: start.to_owned(), crosses_slash: true },
        }
    }

    /// A glob for repository URLs, in which only `**` crosses a slash.
    pub fn url(text: &str) -> Self {
        let normal = repositories::normalize(text);
        match Self::glob(&normal) {
            _ if !survives_url_parsing(text.trim_end_matches('*')) || normal.ends_with("***") => {
                Self::Opaque(text.to_owned())
            }
            Self::Prefix { start, .. } => Self::Prefix { start, crosses_slash: normal.ends_with("**") },
            pattern => pattern,
        }
    }

    /// Whether this matches all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self == other || *self == Self::ANY => true,
            (Self::Not(excluded), _) => excluded.is_apart_from(other),
            (Self::Prefix { crosses_slash: false, .. }, Self::Prefix { crosses_slash: true, .. }) => false,
            (Self::Prefix { start, crosses_slash }, Self::Exact(text) | Self::Prefix { start: text, .. }) => {
                text.strip_prefix(start).is_some_and(|rest| *crosses_slash || !rest.contains('/'))
            }
            _ => false,
        }
    }

    /// Whether no text matches both.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Not(excluded), rest) | (rest, Self::Not(excluded)) => excluded.covers(rest),
            (exact @ Self::Exact(_), known @ (Self::Exact(_) | Self::Prefix { .. }))
            | (known @ Self::Prefix { .. }, exact @ Self::Exact(_)) => !known.covers(exact),
            (Self::Prefix { start: one, .. }, Self::Prefix { start: another, .. }) => {
                !one.starts_with(another) && !another.starts_with(one)
            }
            _ => false,
        }
    }
}

/// Argo CD parses a pattern as a URL before it matches. That escapes unusual characters, and empties a pattern whose
/// port is no number, so the text would no longer say what is matched.
fn survives_url_parsing(text: &str) -> bool {
    let is_usual = |character: char| character.is_ascii_alphanumeric() || "-._~/:@".contains(character);
    let (has_scheme, rest) = text.split_once("://").map_or((false, text), |(_, rest)| (true, rest));
    let has_sound_port = match rest.split('/').next().and_then(|authority| authority.split_once(':')) {
        None => true,
        Some((_, port)) if has_scheme => port.parse::<u16>().is_ok() && rest.contains('/'),
        Some((user_and_host, _)) => user_and_host.contains('@'),
    };
    text.chars().all(is_usual) && has_sound_port
}
