//! Kubernetes names for Argo CD's objects.
//!
//! A name depends on its own object alone. Imports made at different times or with different filters then agree, and
//! applying one never points a resource of another at a different object.

use serde_json::json;

use crate::kinds::shared::{declaration::fingerprint, translate::object_name};

const MAX_LABEL: usize = 63;
const DIGEST_LENGTH: usize = 10;

/// A readable part of `hint`, and a digest of `identity`.
pub fn derive(hint: &str, identity: &[&str]) -> String {
    let digest: String = fingerprint(&json!(identity)).chars().take(DIGEST_LENGTH).collect();
    let hint = hint.to_ascii_lowercase();
    let words: Vec<_> = hint.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // The end of a URL says more than its start.
    let room = MAX_LABEL - DIGEST_LENGTH - 1;
    let mut tails = (0..words.len()).map(|skipped| words.get(skipped..).unwrap_or_default().join("-"));
    let cut_short = || words.last().map(|word| word.chars().take(room).collect());
    match tails.find(|tail| tail.len() <= room).or_else(cut_short) {
        Some(readable) => format!("{readable}-{digest}"),
        None => digest,
    }
}

/// A URL without its scheme, its user and password, its query and its `.git`.
pub fn gist(url: &str) -> &str {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest);
    let url = url.rsplit_once('@').map_or(url, |(_, rest)| rest);
    url.split('?').next().unwrap_or(url).trim_end_matches('/').trim_end_matches(".git")
}

pub fn object(name: &str) -> Result<String, &'static str> {
    object_name("the name", name).map_err(|_| "use at most 253 lower-case letters, digits, '-' and '.'")
}

pub fn namespace(name: &str) -> Result<String, &'static str> {
    let label = object(name).ok().filter(|name| name.len() <= MAX_LABEL && !name.contains('.'));
    label.ok_or("use at most 63 lower-case letters, digits and '-'")
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use testbed::noise::{for_all, texts};

    use super::*;

    #[test]
    fn a_name_shows_the_telling_part_of_a_url_and_never_changes() {
        let url = "https://robot:hunter2@Git.example.com/shop/manifests.git/?token=x";
        assert_eq!(derive(gist(url), &["", "u"]), "git-example-com-shop-manifests-bb5f96125c");
        assert_eq!(gist("git@host:team/r.git"), "host:team/r");
    }

    #[test]
    fn any_text_gives_a_valid_name_of_its_own() {
        let pieces = ["a", "B", "-", ".", "/", " ", "é", "集群", "_", "0", &"x".repeat(70), "\n"];
        let mut seen = HashMap::new();
        for_all(5000, texts(&pieces, 7), |text| {
            let name = derive(&text, &[&text]);
            assert_eq!(namespace(&name).as_ref(), Ok(&name), "{text:?}");
            assert_eq!(*seen.entry(name).or_insert(text.clone()), text);
        });
    }
}
