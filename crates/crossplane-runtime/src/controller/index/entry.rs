//! What is known of one object.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::api::{Claim, Key};

/// No text in UTF-8 has this byte.
const END: u8 = 0xff;

/// A few strings by name, in far less room than a map takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pairs(pub(super) Box<[u8]>);

impl Pairs {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut texts = self.0.split(|byte| *byte == END).filter_map(|text| str::from_utf8(text).ok());
        std::iter::from_fn(move || texts.next().zip(texts.next()))
    }
}

impl From<&BTreeMap<String, String>> for Pairs {
    fn from(map: &BTreeMap<String, String>) -> Self {
        let texts = map.iter().flat_map(|(key, value)| [key.as_bytes(), value.as_bytes()]);
        Self(Vec::from_iter(texts).join(&END).into())
    }
}

/// What other resources can learn of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub labels: Pairs,
    pub controller_uid: Option<Box<str>>,
    /// Empty until the external object exists.
    pub exports: Pairs,
    pub claims: Vec<Claim>,
    pub depends_on: Box<[Key]>,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub uid: Box<str>,
    pub resource_version: u64,
    /// A digest of everything that users change, and nothing that a pass does.
    pub trigger: u64,
    pub in_shard: bool,
    /// The config that a managed resource names.
    pub config: Option<Key>,
    pub ready: bool,
    pub synced: bool,
    /// Whether the object differs from the manifest, and the provider may not repair that.
    pub drifted: bool,
    pub created: Timestamp,
    pub profile: Profile,
    /// A digest of each of its record's links.
    pub links: Box<[u64]>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_texts_come_back_as_they_went_in() {
        for pairs in [&[][..], &[("", "")], &[("a", ""), ("b\0", "ÿ"), ("c", "")]] {
            let map = BTreeMap::from_iter(pairs.iter().map(|(key, value)| (key.to_string(), value.to_string())));
            assert_eq!(Vec::from_iter(Pairs::from(&map).iter()), pairs);
        }
    }
}
