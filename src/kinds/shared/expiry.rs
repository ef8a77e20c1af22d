//! When the certificates and JWTs that we send run out. They are read, never verified.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use crossplane_runtime::{
    api::{Expiry, clock, crd::string},
    managed::Assessment,
};
use serde::Deserialize;
use serde_json::{Value, json};
use x509_parser::pem::Pem;

use super::declaration::put;

#[derive(Deserialize)]
struct Claims {
    iat: Option<f64>,
    exp: f64,
}

/// When a JWT was issued and when it expires, in Unix seconds. The first is 0 if the JWT does not say.
pub fn jwt_times(token: &str) -> Option<(i64, i64)> {
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let Claims { iat, exp } = serde_json::from_slice(&payload).ok()?;
    Some((iat.unwrap_or_default() as i64, exp as i64))
}

pub fn of_jwt(what: &'static str, token: &str) -> Option<Expiry> {
    jwt_times(token).and_then(|(issued, expires)| Expiry::new(what, issued, expires))
}

/// A chain needs each of its certificates.
pub fn of_chain(what: &'static str, pem: &[u8]) -> Option<Expiry> {
    validities(pem).min().and_then(|(end, start)| Expiry::new(what, start, end))
}

/// Any one certificate of a bundle may be the one that counts, and bundles keep roots that have long expired.
pub fn of_bundle(what: &'static str, pem: &[u8]) -> Option<Expiry> {
    validities(pem).max().and_then(|(end, start)| Expiry::new(what, start, end))
}

/// The end and the start of each certificate.
fn validities(pem: &[u8]) -> impl Iterator<Item = (i64, i64)> {
    Pem::iter_from_buffer(pem).map_while(Result::ok).filter_map(|block| {
        let certificate = block.parse_x509().ok()?;
        Some((certificate.validity().not_after.timestamp(), certificate.validity().not_before.timestamp()))
    })
}

/// The part of `atProvider`'s schema that [`report`] fills.
pub fn schema() -> Value {
    let description = "When the first of the certificates and JWTs that Argo CD was sent expires, in RFC 3339.";
    json!({"properties": {"expiresAt": string(description)}})
}

/// Shows the expiry. Once it has passed, the object is not ready, if that `counts`.
pub fn report(mut found: Assessment, expiry: Option<Expiry>, counts: bool) -> Assessment {
    let Some(expiry) = expiry else { return found };
    put(&mut found.at_provider, "/expiresAt", expiry.at.to_string().into());
    let lapse = expiry.lapse(clock::now()).filter(|_| counts);
    Assessment { not_ready: lapse.or(found.not_ready), expiry: Some(expiry), ..found }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use testbed::{
        net::tls::Authority,
        noise::{damaged, for_all},
    };

    use super::*;

    const END: i64 = 2_000_000_000;

    fn certificate(end: i64) -> String {
        let end = Timestamp::from_second(end).unwrap();
        Authority::new().unwrap().issue_admin(Timestamp::UNIX_EPOCH..end).unwrap().certificate
    }

    #[test]
    fn a_chain_ends_with_its_first_certificate_and_a_bundle_with_its_last() {
        let pem = format!("# A comment\n{}{}", certificate(END + 9), certificate(END)).replace('\n', "\r\n");
        assert_eq!(of_chain("", pem.as_bytes()).unwrap().at.as_second(), END);
        assert_eq!(of_bundle("", pem.as_bytes()).unwrap().at.as_second(), END + 9);
    }

    #[test]
    fn only_a_jwt_with_an_end_expires() {
        let end = |claims: Value| {
            let jwt = format!("header.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()));
            of_jwt("", &jwt).map(|expiry| expiry.at.as_second())
        };
        assert_eq!([json!({"exp": END}), json!({"iat": 1, "exp": 2e9})].map(end), [Some(END); 2]);
        assert_eq!([json!({"iat": 1}), json!({"exp": 0}), json!({"exp": 1e300})].map(end), [None; 3]);
        assert_eq!(of_jwt("", "k8s-aws-v1.aHR0cHM6Ly9zdHM"), None);
    }

    #[test]
    fn no_damage_to_a_certificate_panics() {
        for_all(500, damaged(&certificate(END), &["A", "/", "\n", "-----", "="]), |pem| {
            assert!(of_chain("", pem.as_bytes()).is_none_or(|expiry| expiry.warn_from <= expiry.at));
        });
    }
}
