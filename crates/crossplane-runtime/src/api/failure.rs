//! Why a pass stopped, classed by what happens next.

use std::{fmt::Display, io::ErrorKind};
/// What every hook returns.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a pass stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// Shown to the user in a condition and an event, then retried with backoff.
    #[error("{0}")]
    Reported(String),
    /// Reported too, but the server may have acted: the call or its answer was lost.
    #[error("{0}")]
    Unanswered(String),
    /// Another writer came first. Retried on fresh state, without a word.
    #[error("another writer changed the object first")]
    Conflict,
    /// What the pass saw has gone stale, for this reason. It starts again, and no condition or event says so.
    #[error("{0}")]
    Restart(&'static str),
}

/// Lets `?` take a client's error, without either crate knowing the other. The error says what happens next by its
/// [`ErrorKind`]: `Interrupted` is a conflict, `TimedOut` a call that may have taken effect, and any other a refusal.
impl<E: Display> From<E> for Failure
where
    for<'a> ErrorKind: From<&'a E>,
{
    fn from(error: E) -> Self {
        match ErrorKind::from(&error) {
            ErrorKind::Interrupted => Self::Conflict,
            ErrorKind::TimedOut => Self::Unanswered(error.to_string()),
            _ => Self::new(error),
        }
    }
}

impl Failure {
    /// A failure to report to the user.
    pub fn new(message: impl ToString) -> Self {
        Self::Reported(message.to_string())
    }

    /// The same class of failure with another message, if it has one for the user.
    pub fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Reported(message) => Self::Reported(reword(message)),
            Self::Unanswered(message) => Self::Unanswered(reword(message)),
            silent => silent,
        }
    }

    pub(crate) fn is_silent(&self) -> bool {
        matches!(self, Self::Conflict | Self::Restart(_))
    }
}

/// Cuts the middle out of a message longer than `limit` bytes: the step is at its start and the way out at its end.
pub fn shorten(message: &str, limit: usize) -> String {
    const GAP: &str = " [...] ";
    if message.len() <= limit {
        return message.to_owned();
    }
    let kept = limit.saturating_sub(GAP.len());
    let (head, _) = message.split_at(message.floor_char_boundary(kept * 2 / 3));
    let (_, tail) = message.split_at(message.ceil_char_boundary(message.len() - kept / 3));
    format!("{head}{GAP}{tail}")
}

/// The text without the user name and password of any URL in it.
pub fn without_logins(text: &str) -> String {
    let parts = text.split("://").enumerate().map(|(index, part)| {
        let authority = part.split(['/', '"']).next().filter(|_| index > 0).unwrap_or_default();
        authority.rfind('@').map_or(part, |end| part.split_at(end + 1).1)
    });
    Vec::from_iter(parts).join("://")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_keeps_both_ends_and_whole_characters() {
        let message = format!("start {} end", "é€😀".repeat(500));
        for limit in 40..80 {
            let short = shorten(&message, limit);
            assert!(short.len() <= limit && short.starts_with("start") && short.ends_with("end"), "{short}");
        }
        assert_eq!(shorten("short", 40), "short");
    }
}
