//! When a token expires and when it is renewed, in whole seconds.

use crossplane_runtime::api::{Failure, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::kinds::shared::duration::seconds;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Parameters {
    /// How long each JWT is valid: a whole number with s, m, h or d, such as 30d. Unset or 0 never expires.
    #[schemars(regex(pattern = r"^(0|[0-9]+(s|m|h|d))$"))]
    expires_in: Option<String>,
    /// Renews a JWT that has reached this age. Ignored without an expiry.
    #[schemars(regex(pattern = r"^([0-9]+)(s|m|h|d)$"))]
    renew_after: Option<String>,
    /// Renews a JWT that has this little time left. Ignored without an expiry.
    #[schemars(regex(pattern = r"^([0-9]+)(s|m|h|d)$"))]
    renew_before: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Lifetime {
    /// 0 never expires.
    pub expires_in: i64,
    /// The age at which a JWT is renewed.
    renew_at_age: Option<i64>,
}

impl Lifetime {
    pub fn read(parameters: &Parameters) -> Result<Self> {
        let expires_in = seconds("expiresIn", &parameters.expires_in)?.unwrap_or_default();
        if expires_in == 0 {
            return Ok(Self { expires_in, renew_at_age: None });
        }
        let before = seconds("renewBefore", &parameters.renew_before)?.unwrap_or_default();
        let after = seconds("renewAfter", &parameters.renew_after)?.unwrap_or(expires_in);
        if before >= expires_in {
            return Err(Failure::new(
                "renewBefore must be shorter than expiresIn, or every new JWT would be due at once",
            ));
        }
        if after == 0 {
            return Err(Failure::new("renewAfter must be longer than 0, or every new JWT would be due at once"));
        }
        Ok(Self { expires_in, renew_at_age: Some(after.min(expires_in - before)) })
    }

    /// How far behind the issuer's clock is, if a JWT that is new `now` looks halfway to its renewal already.
    pub fn issuers_lag(&self, iat: i64, now: i64) -> Option<i64> {
        Some(now.saturating_sub(iat)).filter(|lag| self.renew_at_age.is_some_and(|age| *lag > age / 2))
    }

    /// The seconds until a JWT is due, which are not positive if it is. `exp` is 0 if it never expires.
    pub fn due_in(&self, iat: i64, exp: i64, now: i64) -> Option<i64> {
        let issued_for = if exp == 0 { 0 } else { exp.saturating_sub(iat) };
        if issued_for != self.expires_in {
            return Some(0);
        }
        self.renew_at_age.map(|age| iat.saturating_add(age).saturating_sub(now))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use testbed::noise::{for_all, texts};

    use super::*;
    use crate::kinds::shared::duration::{DAY, LONGEST};

    fn lifetime(parameters: Value) -> Result<Lifetime> {
        Lifetime::read(&serde_json::from_value(parameters).unwrap())
    }

    #[test]
    fn a_jwt_is_due_at_the_earliest_of_its_limits() {
        let due_in = |parameters| lifetime(parameters).unwrap().due_in(1000, 1000 + DAY, 1010);
        assert_eq!(due_in(json!({"expiresIn": "1d"})), Some(DAY - 10));
        assert_eq!(due_in(json!({"expiresIn": "24h", "renewBefore": "23h"})), Some(3590));
        assert_eq!(due_in(json!({"expiresIn": "24h", "renewBefore": "1h", "renewAfter": "1m"})), Some(50));
        assert_eq!(due_in(json!({"expiresIn": "2d"})), Some(0));
        assert_eq!(due_in(json!({})), Some(0));
    }

    #[test]
    fn only_a_lag_that_would_hurry_every_renewal_is_allowed_for() {
        let each_minute = lifetime(json!({"expiresIn": "1h", "renewAfter": "1m"})).unwrap();
        assert_eq!(
            [2, 31, 90, -90].map(|lag| each_minute.issuers_lag(1000, 1000 + lag)),
            [None, Some(31), Some(90), None]
        );
    }

    #[test]
    fn without_an_expiry_nothing_is_ever_due() {
        for never in ["0", "0s", "0d"] {
            assert_eq!(lifetime(json!({"expiresIn": never, "renewAfter": "1s"})).unwrap().due_in(1, 0, 1000), None);
        }
    }

    #[test]
    fn any_text_is_refused_by_name_or_gives_a_new_jwt_some_time() {
        let pieces = ["0", "1", "9", "99999999999", "s", "m", "h", "d", "-", "+", " ", "é"];
        let text = || proptest::option::of(texts(&pieces, 3));
        for_all(20_000, [text(), text(), text()], |[expires_in, renew_after, renew_before]| {
            match Lifetime::read(&Parameters { expires_in, renew_after, renew_before }) {
                Err(error) => assert!(["expiresIn", "renew"].iter().any(|it| error.to_string().starts_with(it))),
                Ok(lifetime) => {
                    assert!((0..=LONGEST).contains(&lifetime.expires_in));
                    let exp = if lifetime.expires_in == 0 { 0 } else { 1000 + lifetime.expires_in };
                    assert!(lifetime.due_in(1000, exp, 1000).is_none_or(|left| left > 0), "{lifetime:?}");
                    assert_eq!(lifetime.due_in(i64::MIN, i64::MAX, 1000), Some(0));
                }
            }
        });
    }

    #[test]
    fn settings_that_would_renew_for_ever_or_overflow_are_refused_by_name() {
        for (parameters, field) in [
            (json!({"expiresIn": "1h", "renewBefore": "60m"}), "renewBefore"),
            (json!({"expiresIn": "1h", "renewAfter": "0s"}), "renewAfter"),
            (json!({"expiresIn": "99999999999999999d"}), "expiresIn"),
            (json!({"expiresIn": "40000d"}), "expiresIn"),
        ] {
            assert!(lifetime(parameters).unwrap_err().to_string().starts_with(field));
        }
    }
}
