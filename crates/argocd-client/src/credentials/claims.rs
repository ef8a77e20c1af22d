//! What a token says of itself. Its signature is Argo CD's to check.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::Deserialize;

/// What a JWT says of itself, unverified.
#[derive(Deserialize)]
pub struct Claims {
    /// When it was issued, in Unix seconds.
    pub iat: i64,
    /// 0 never expires.
    #[serde(default)]
    pub exp: i64,
    /// Its id.
    pub jti: String,
    /// Whom it acts as.
    pub sub: String,
}

impl Claims {
    /// `None` if the text is no JWT.
    pub fn of(jwt: &[u8]) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(jwt.split(|byte| *byte == b'.').nth(1)?).ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use testbed::noise::for_all;

    use super::*;

    #[test]
    fn a_jwt_damaged_outside_its_payload_gives_its_own_claims_or_none() {
        let payload = BASE64_URL_SAFE_NO_PAD.encode(json!({"iat": 1, "jti": "id", "sub": "proj:p:r"}).to_string());
        let jwt = format!("header.{payload}.signature").into_bytes();
        let in_payload = "header.".len().."header.".len() + payload.len();
        assert!(Claims::of(&jwt).is_some());
        for_all(5000, (0..jwt.len(), 0..=u8::MAX, 0..2 * jwt.len()), |(at, byte, length)| {
            let mut damaged = jwt.clone();
            damaged[at] = byte;
            damaged.truncate(length);
            if let Some(Claims { iat, exp, jti, sub }) = Claims::of(&damaged).filter(|_| !in_payload.contains(&at)) {
                assert_eq!((iat, exp, &*jti, &*sub), (1, 0, "id", "proj:p:r"));
            }
        });
    }
}
