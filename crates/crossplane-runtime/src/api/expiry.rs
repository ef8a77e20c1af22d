//! When a credential runs out, and when to warn of that.

use std::time::Duration;

use jiff::Timestamp;

use super::conditions::{Condition, EXPIRING};

/// The warning comes in the last tenth of a life, so that a credential which is renewed in time never causes it.
const SHARE_OF_LIFE: i64 = 10;
const LONGEST_NOTICE_SECONDS: i64 = 14 * 24 * 60 * 60;

/// The end of a token or a certificate.
#[derive(Clone, Debug, PartialEq)]
pub struct Expiry {
    /// What ends, in the words of a message, such as "the client certificate".
    pub what: &'static str,
    /// When it does.
    pub at: Timestamp,
    /// When to start warning of it.
    pub warn_from: Timestamp,
}

impl Expiry {
    /// From Unix seconds. There is none if `expires` is 0 or past the year 9999.
    pub fn new(what: &'static str, issued: i64, expires: i64) -> Option<Self> {
        let at = Timestamp::from_second(expires).ok().filter(|_| expires != 0)?;
        let notice = (expires.saturating_sub(issued) / SHARE_OF_LIFE).clamp(0, LONGEST_NOTICE_SECONDS);
        Some(Self { what, at, warn_from: Timestamp::from_second(expires - notice).ok()? })
    }

    /// Says that it has expired, if it has.
    pub fn lapse(&self, now: Timestamp) -> Option<String> {
        (now >= self.at).then(|| format!("{} expired at {}", self.what, self.at))
    }

    pub(crate) fn condition(&self, now: Timestamp) -> Option<Condition> {
        let (reason, message) = match self.lapse(now) {
            Some(lapse) => ("Expired", lapse),
            None if now >= self.warn_from => ("ExpiresSoon", format!("{} expires at {}", self.what, self.at)),
            None => return None,
        };
        Some(Condition::new(EXPIRING, true, reason).because(&message))
    }

    /// How long until its condition changes.
    pub(crate) fn next_change(&self, now: Timestamp) -> Option<Duration> {
        [self.warn_from, self.at].into_iter().find(|time| *time > now)?.duration_since(now).try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 24 * 60 * 60;

    #[test]
    fn the_warning_comes_in_the_last_tenth_of_a_life_and_at_most_two_weeks_ahead() {
        for (life, notice) in [(3600, 360), (30 * DAY, 3 * DAY), (365 * DAY, 14 * DAY)] {
            let (expiry, end) = (Expiry::new("it", DAY, DAY + life).unwrap(), DAY + life);
            let at = |now| {
                let now = Timestamp::from_second(now).unwrap();
                (expiry.condition(now).map(|it| it.reason), expiry.next_change(now).map(|it| it.as_secs()))
            };
            assert_eq!(at(end - notice - 1), (None, Some(1)));
            assert_eq!(at(end - notice), (Some("ExpiresSoon".into()), Some(notice.unsigned_abs())));
            assert_eq!(at(end), (Some("Expired".into()), None));
        }
    }

    #[test]
    fn a_credential_without_a_real_expiry_has_none() {
        assert!([0, i64::MAX, i64::MIN].iter().all(|expires| Expiry::new("it", i64::MIN, *expires).is_none()));
    }
}
