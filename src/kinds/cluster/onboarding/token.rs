//! An account's token, and when it is renewed. Its times are Unix seconds on our own clock, not on the cluster's.

use crossplane_runtime::{
    api::{Expiry, clock},
    managed::ResourceContext,
};
use http::Method;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{objects::AccountName, spec::Spec};
use crate::kinds::{
    cluster::target::{Error, Target},
    shared::{expiry::jwt_times, hidden},
};

/// A token is renewed after the first of these shares of its life, and warned of in the last.
const SHARES_OF_LIFE: i64 = 3;
/// A cluster that granted less would keep us renewing.
const SHORTEST_LIFE: i64 = 60;
const LONGEST_TOKEN: usize = 16 << 10;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub value: String,
    #[serde(flatten)]
    pub term: Term,
    /// The life that was asked for.
    asked_for: i64,
    /// Whether Argo CD has accepted it.
    pub delivered: bool,
}

/// When a token was issued, and for how many seconds.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub issued: i64,
    life: i64,
}

impl Term {
    pub fn expiry(self) -> Option<Expiry> {
        let end = self.issued + self.life;
        let warn_from = Timestamp::from_second(end - self.life / SHARES_OF_LIFE).ok()?;
        Some(Expiry { what: "the account's token", at: Timestamp::from_second(end).ok()?, warn_from })
    }
}

impl Token {
    /// Earlier tokens stay valid until they expire, so Argo CD can go on using the one that it has.
    pub async fn request(
        target: &mut Target<'_>,
        resource: &ResourceContext,
        account: &AccountName,
        lifetime: i64,
    ) -> Result<Self, Error> {
        let request = json!({
            "apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {"expirationSeconds": lifetime},
        });
        let issued = clock::now().as_second();
        let reply = target.call(Method::POST, &format!("{}/token", account.account().path()), &request).await?;
        let token =
            Self::granted(&reply, issued, lifetime).map_err(|why| Error::Unusable(format!("it issues {why}")))?;
        resource.secrets.conceal(&token.value);
        Ok(token)
    }

    fn granted(reply: &Value, issued: i64, asked_for: i64) -> Result<Self, &'static str> {
        let text = |pointer| reply.pointer(pointer).and_then(Value::as_str);
        let value = text("/status/token").filter(|it| (1..=LONGEST_TOKEN).contains(&it.len()));
        let value = value.and_then(|it| hidden::token(it).ok()).ok_or("no usable token")?;
        let end = text("/status/expirationTimestamp").and_then(|it| it.parse::<Timestamp>().ok());
        // Both of a JWT's times are on the cluster's clock, so their difference holds however wrong that is.
        let times = jwt_times(&value).filter(|(start, _)| *start != 0).or(end.map(|end| (issued, end.as_second())));
        let life = times.map_or(asked_for, |(start, end)| end.saturating_sub(start).min(asked_for));
        if life < SHORTEST_LIFE {
            return Err("tokens that last under a minute");
        }
        Ok(Self { value, term: Term { issued, life }, asked_for, delivered: false })
    }

    /// As a `ClusterConfig`.
    pub fn login(&self) -> Value {
        json!({"bearerToken": self.value})
    }

    /// The seconds until it is to be renewed, which are not positive if it is.
    pub fn due_in(&self, spec: &Spec) -> i64 {
        let age = (self.term.life / SHARES_OF_LIFE).min(spec.renew_after.unwrap_or(i64::MAX));
        if self.asked_for == spec.lifetime { self.term.issued + age - clock::now().as_second() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

    use super::*;

    fn life(token: &str, end: &str) -> Result<i64, &'static str> {
        Token::granted(&json!({"status": {"token": token, "expirationTimestamp": end}}), 0, 7200).map(|it| it.term.life)
    }

    #[test]
    fn a_token_lasts_as_long_as_the_cluster_grants_whatever_its_clock_says() {
        let jwt = |iat: i64, exp: i64| {
            format!("a.{}.b", BASE64_URL_SAFE_NO_PAD.encode(json!({"iat": iat, "exp": exp}).to_string()))
        };
        assert_eq!(life(&jwt(90_000, 93_600), "1970-01-02T02:00:00Z"), Ok(3600));
        assert_eq!(life(&jwt(1, i64::MAX), ""), Ok(7200));
        assert_eq!(life("opaque", "1970-01-01T01:00:00Z"), Ok(3600));
        assert_eq!(life(&jwt(5, 6), ""), Err("tokens that last under a minute"));
        assert_eq!(["", "two\nlines", &"a".repeat(20_000)].map(|it| life(it, "")), [Err("no usable token"); 3]);
    }
}
