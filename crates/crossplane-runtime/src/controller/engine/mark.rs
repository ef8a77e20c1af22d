//! The text of `status.observedDigest`, from which a resource is resumed. It is a stored format.

use std::fmt;

use jiff::Timestamp;

use super::secret_versions::SecretsRead;
use crate::api::{Expiry, Key, SECRET};

/// What a pass rested on.
#[derive(Debug, PartialEq)]
pub struct Mark {
    /// The digest of the resource.
    pub trigger: u64,
    /// That of its external object.
    pub object: u128,
    pub secrets: Option<SecretsRead>,
    pub expiry: Option<Expiry>,
}

impl Mark {
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let (trigger, object) = words.next()?.split_at_checked(16)?;
        let (trigger, object) = (u64::from_str_radix(trigger, 16).ok()?, u128::from_str_radix(object, 16).ok()?);
        let mut mark = Self { trigger, object, secrets: None, expiry: None };
        for word in words {
            let (name, values) = word.split_once('=')?;
            let (first, rest) = values.split_once(',')?;
            match name {
                "secrets" => {
                    let key =
                        |path: &str| path.split_once('/').map(|(namespace, name)| Key::new(SECRET, namespace, name));
                    let keys = rest.split(',').map(key).collect::<Option<_>>()?;
                    mark.secrets = Some(SecretsRead { keys, versions: u64::from_str_radix(first, 16).ok()? });
                }
                "expires" => {
                    let time = |seconds: &str| Timestamp::from_second(seconds.parse().ok()?).ok();
                    mark.expiry = Some(Expiry { what: "", warn_from: time(first)?, at: time(rest)? });
                }
                _ => return None,
            }
        }
        Some(mark)
    }

    /// Whether a restart would find the Secrets of the `stored` mark changed, and those of the `new` one not.
    pub fn has_newer_secrets(new: Option<&str>, stored: Option<&str>) -> bool {
        let [new, stored] = [new, stored].map(|text| Self::parse(text?)?.secrets);
        new.is_some() && new != stored
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}{:032x}", self.trigger, self.object)?;
        if let Some(SecretsRead { keys, versions }) = &self.secrets {
            write!(f, " secrets={versions:016x}")?;
            keys.iter().try_for_each(|key| write!(f, ",{}/{}", key.namespace, key.name))?;
        }
        self.expiry.iter().try_for_each(|it| write!(f, " expires={},{}", it.warn_from.as_second(), it.at.as_second()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_FORMAT: &str = "000000000000000a0000000000000001000000000000000b";

    #[test]
    fn every_format_is_read_and_written_alike() {
        let plain = Mark { trigger: 10, object: 1 << 64 | 11, secrets: None, expiry: None };
        assert_eq!(Mark::parse(FIRST_FORMAT), Some(plain));
        for rest in ["", " secrets=00000000000000ff,team/a,other/b.c", " secrets=00000000000000ff,a/b expires=5,9"] {
            let text = format!("{FIRST_FORMAT}{rest}");
            assert_eq!(Mark::parse(&text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_mark_that_is_not_understood_whole_resumes_nothing() {
        for rest in [" ", " later=1,2", " secrets=ff", " secrets=ff,name", " expires=a,b", "x"] {
            assert_eq!(Mark::parse(&format!("{FIRST_FORMAT}{rest}")), None, "{rest:?}");
        }
        assert_eq!([Mark::parse(""), Mark::parse("000000000000000é0")], [None, None]);
    }
}
