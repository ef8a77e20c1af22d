//! When a config's token expires, and when to warn of that.

use argocd_client::Credentials;
use crossplane_runtime::api::Key;
use jiff::Timestamp;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

/// The warning comes in the last tenth of a token's life, so that one that is renewed in time never causes it.
const SHARE_OF_LIFE: i64 = 10;
const LONGEST_NOTICE_SECONDS: i64 = 14 * 24 * 60 * 60;

pub struct Expiry {
    pub at: Timestamp,
    warn_from: i64,
}

impl Expiry {
    /// There is none for a token that never expires, or for credentials with which the provider gets its own tokens.
    pub async fn of(credentials: &Credentials) -> Option<Self> {
        credentials.claims().await.and_then(|claims| Self::new(claims.iat, claims.exp))
    }

    fn new(issued: i64, expires: i64) -> Option<Self> {
        let at = Timestamp::from_second(expires).ok().filter(|_| expires != 0)?;
        let notice = (expires.saturating_sub(issued) / SHARE_OF_LIFE).clamp(0, LONGEST_NOTICE_SECONDS);
        Some(Self { at, warn_from: expires - notice })
    }

    pub fn warning(&self, now: Timestamp) -> Option<String> {
        let advice = "replace it before then, or the resources that use this config will stop syncing";
        (now.as_second() >= self.warn_from).then(|| format!("the token expires at {}; {advice}", self.at))
    }
}

/// The expiry of each config that has one.
#[derive(Clone, Default)]
pub struct ExpiryMetric(Family<[(&'static str, String); 3], Gauge>);

impl ExpiryMetric {
    pub fn register(&self, registry: &mut Registry) {
        let help = "When a config's token expires, in Unix seconds";
        registry.register("provider_argocd_config_token_expiry_timestamp_seconds", help, self.0.clone());
    }

    pub fn set(&self, config: &Key, at: Option<Timestamp>) {
        // Prometheus keeps `namespace` for that of the provider's pod.
        let labels = [("kind", config.api.kind), ("config_namespace", &config.namespace), ("config", &config.name)];
        let labels = labels.map(|(name, value)| (name, value.to_owned()));
        if let Some(at) = at {
            self.0.get_or_create(&labels).set(at.as_second());
        } else {
            self.0.remove(&labels);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 24 * 60 * 60;

    #[test]
    fn the_warning_comes_in_the_last_tenth_of_a_life_and_at_most_two_weeks_ahead() {
        for (life, notice) in [(3600, 360), (30 * DAY, 3 * DAY), (365 * DAY, 14 * DAY)] {
            let warning = |now| Expiry::new(DAY, DAY + life).unwrap().warning(Timestamp::from_second(now).unwrap());
            assert_eq!(warning(DAY + life - notice - 1), None);
            assert!(warning(DAY + life - notice).is_some());
        }
    }

    #[test]
    fn a_token_without_a_real_expiry_has_none() {
        assert!([0, i64::MAX, i64::MIN].iter().all(|expires| Expiry::new(i64::MIN, *expires).is_none()));
    }
}
