//! Seeded noise for the parsers of what people type. Those that are private are fuzzed beside their code.

use provider_argocd::{argocd::repositories, crossplane::runtime::selector};
use testbed::noise;

#[test]
fn a_selector_is_refused_or_reads_back_as_itself_and_never_selects_everything() {
    let pieces = ["a", "b/c", "=", "!", "!=", ",", " ", " in ", " notin ", "(", ")", " in (a,b)", "é", "\n"];
    let mut accepted = 0;
    for text in noise::texts(&pieces, 7) {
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
    for url in noise::texts(&pieces, 7) {
        let identity = repositories::normalize(&url);
        assert_eq!(repositories::normalize(&format!(" {}\r\n", url.to_ascii_uppercase())), identity, "{url:?}");
        assert_ne!(repositories::normalize(&format!("{url}/other")), identity, "{url:?}");

        let query = format!("repo={}", repositories::escape(&url));
        assert_eq!(form_urlencoded::parse(query.as_bytes()).next().unwrap().1, url);
        assert!(!repositories::has_stray_percent(&repositories::escape(&url)), "{url:?}");
        assert!(repositories::has_stray_percent(&format!("{url}%")), "{url:?}");
        assert!(repositories::is_parsable(&format!("https://host/{url}")), "{url:?}");
        assert!(!repositories::is_parsable(&format!("https://host:port/{url}")), "{url:?}");
        assert_eq!(repositories::is_parsable(&url.to_ascii_uppercase()), repositories::is_parsable(&url), "{url:?}");
    }
}
