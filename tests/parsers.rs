//! Seeded noise for the parsers of what people type. Those that are private are fuzzed beside their code.

use fastrand::Rng;
use provider_argocd::{argocd::repositories, crossplane::runtime::selector};

/// Texts of up to `length` of these pieces.
fn noise<'a>(pieces: &'a [&str], length: usize) -> impl Iterator<Item = String> + 'a {
    let mut rng = Rng::with_seed(1);
    (0..20_000).map(move |_| (0..rng.usize(..=length)).map(|_| *rng.choice(pieces).unwrap()).collect())
}

#[test]
fn a_selector_is_refused_or_reads_back_as_itself_and_never_selects_everything() {
    let pieces = ["a", "b/c", "=", "!", "!=", ",", " ", " in ", " notin ", "(", ")", " in (a,b)", "é", "\n"];
    let mut accepted = 0;
    for text in noise(&pieces, 7) {
        let Ok(parsed) = selector::parse(&text) else { continue };
        assert!(!parsed.selects_all(), "{text:?}");
        assert_eq!(selector::parse(&parsed.to_string()), Ok(parsed), "{text:?}");
        accepted += 1;
    }
    assert!(accepted > 500);
}

#[test]
fn a_repository_url_keeps_its_identity_however_it_is_typed_and_escaped() {
    let pieces = ["https://", "ssh://", "git@", "host", ":", "/", "r", ".git", "%", "%2B", "+", "*", ",", "é"];
    for url in noise(&pieces, 7) {
        let identity = repositories::normalize(&url);
        assert_eq!(repositories::normalize(&format!(" {}\r\n", url.to_ascii_uppercase())), identity, "{url:?}");
        assert_ne!(repositories::normalize(&format!("{url}/other")), identity, "{url:?}");

        let query = format!("repo={}", repositories::escape(&url));
        assert_eq!(form_urlencoded::parse(query.as_bytes()).next().unwrap().1, url);
    }
}
