//! What a token says of itself. Its signature is Argo CD's to check.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Claims {
    pub iat: i64,
    /// 0 never expires.
    #[serde(default)]
    pub exp: i64,
    pub jti: String,
    pub sub: String,
}

impl Claims {
    pub fn of(jwt: &[u8]) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(jwt.split(|byte| *byte == b'.').nth(1)?).ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_jwt_damaged_outside_its_payload_gives_its_own_claims_or_none() {
        let payload = BASE64_URL_SAFE_NO_PAD.encode(json!({"iat": 1, "jti": "id", "sub": "proj:p:r"}).to_string());
        let jwt = format!("header.{payload}.signature").into_bytes();
        let in_payload = "header.".len().."header.".len() + payload.len();
        assert!(Claims::of(&jwt).is_some());
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (mut damaged, at) = (jwt.clone(), random.usize(..jwt.len()));
            damaged[at] = random.u8(..);
            damaged.truncate(random.usize(..2 * jwt.len()));
            if let Some(Claims { iat, exp, jti, sub }) = Claims::of(&damaged).filter(|_| !in_payload.contains(&at)) {
                assert_eq!((iat, exp, &*jti, &*sub), (1, 0, "id", "proj:p:r"));
            }
        }
    }
}
