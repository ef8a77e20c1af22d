//! Values that must not be shown.

use std::{path::Path, time::Duration};

use http::HeaderValue;
use secrecy::{ExposeSecret, SecretString};
use tokio::{fs::File, io::AsyncReadExt, time::Instant};

const MAX_TOKEN_BYTES: usize = 64 << 10;

/// Text that `Debug` hides, and that is wiped when dropped.
#[derive(Clone, Debug)]
pub struct Secret(SecretString);

impl Secret {
    pub(crate) fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

/// A token that is fit to send: not empty, and valid in a header.
#[derive(Clone, PartialEq)]
pub struct Token(HeaderValue);

impl Token {
    /// The error completes a sentence that starts with where the token came from.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            return Err("is empty");
        }
        if text.len() > MAX_TOKEN_BYTES {
            return Err("is larger than the limit of 64 KiB");
        }
        let header = HeaderValue::from_str(text).ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_graphic()));
        let mut header = header.ok_or("holds spaces, line breaks or other characters that no token has")?;
        header.set_sensitive(true);
        Ok(Self(header))
    }

    pub(crate) async fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = async { File::open(path).await?.take(2 * MAX_TOKEN_BYTES as u64).read_to_end(&mut bytes).await };
        read.await.map_err(|error| format!("the token file {path:?} cannot be read ({})", error.kind()))?;
        Self::parse(&String::from_utf8_lossy(&bytes)).map_err(|problem| format!("the token file {path:?} {problem}"))
    }

    pub fn header(&self) -> HeaderValue {
        self.0.clone()
    }

    pub(crate) fn expose(&self) -> &str {
        self.0.to_str().unwrap_or_default()
    }
}

/// When to replace a token that was just issued for `seconds`: with a tenth of its life left, and within a day.
pub(crate) fn renewal_time(seconds: u64) -> Instant {
    Instant::now() + Duration::from_secs(seconds.min(24 * 60 * 60)) * 9 / 10
}

/// Takes the header values that we sent out of a server's message, which may quote them.
#[derive(Default)]
pub struct Scrubber(Vec<HeaderValue>);

impl Scrubber {
    /// Anything shorter is no credential, and is likely to be part of an ordinary word.
    const SHORTEST: usize = 6;

    pub fn new(values: impl IntoIterator<Item = HeaderValue>) -> Self {
        Self(values.into_iter().collect())
    }

    pub fn scrub(&self, message: &str) -> String {
        let values = self.0.iter().filter_map(|value| str::from_utf8(value.as_bytes()).ok());
        // `Bearer x` and `session=x` are often quoted as just `x`.
        let secrets = values.flat_map(|value| [Some(value), value.split_once([' ', '=']).map(|(_, rest)| rest)]);
        secrets
            .flatten()
            .filter(|secret| secret.len() >= Self::SHORTEST)
            .fold(message.to_owned(), |message, secret| message.replace(secret, "[redacted]"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_loses_the_white_space_around_it_and_may_have_none_inside() {
        assert_eq!(Token::parse("\u{feff} a.b.c\r\n").unwrap().expose(), "a.b.c");
        for text in ["", " \n", "Bearer a.b.c", "a\r\nx-header: b", "é", &"a".repeat(MAX_TOKEN_BYTES + 1)] {
            assert!(Token::parse(text).is_err(), "{text:?}");
        }
    }

    #[test]
    fn debug_hides_a_secret() {
        assert!(!format!("{:?}", Secret::from("marked".to_owned())).contains("marked"));
    }
}
