//! Where a server listens.

use std::{
    fmt,
    net::{IpAddr, Ipv6Addr},
};

use super::SetupError;

/// A host and port, normalised so that two spellings of one server are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// In lower case; an IPv6 address keeps its brackets.
    host: String,
    port: u16,
}

impl Address {
    /// Reads `host`, `host:port` or a URL with no path. The port is 443 unless the text gives one or starts with
    /// `http://`. Errors never quote the text, which might hold a password.
    pub fn parse(text: &str, plain_text: bool) -> Result<Self, SetupError> {
        let text = text.trim().to_ascii_lowercase();
        let (rest, default_port) = match text.split_once("://") {
            None => (text.as_str(), 443),
            Some(("https", rest)) if !plain_text => (rest, 443),
            Some(("http", rest)) if plain_text => (rest, 80),
            Some(("https", _)) => return Err(invalid("starts with https:// but plainText is true: remove either")),
            Some(("http", _)) => {
                return Err(invalid("starts with http:// but plainText is not true: set it, or use https://"));
            }
            Some(_) => return Err(invalid("has a scheme other than https:// or http://: write host:port")),
        };
        let authority = rest.trim_end_matches('/');
        if authority.contains('@') {
            return Err(invalid("holds a user name or password: give those under credentials"));
        }
        if authority.contains(['/', '?', '#']) {
            return Err(invalid("has a path or query: write host:port, and put a path in grpcWebRootPath"));
        }
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => (host, Some(port)),
            _ => (authority, None),
        };
        Ok(Self { host: parse_host(host)?, port: port.map_or(Ok(default_port), parse_port)? })
    }

    /// The host as a certificate names it, without brackets.
    pub(super) fn host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    pub(super) fn port(&self) -> u16 {
        self.port
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host().parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// The start of a URL. It leaves out a default port, which gateways that route by host often do not match.
    pub(super) fn origin(&self, plain_text: bool) -> String {
        let (scheme, default_port) = if plain_text { ("http", 80) } else { ("https", 443) };
        if self.port == default_port { format!("{scheme}://{}", self.host) } else { format!("{scheme}://{self}") }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

fn parse_host(host: &str) -> Result<String, SetupError> {
    let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
    if let Some(ip) = bracketed.and_then(|ip| ip.parse::<Ipv6Addr>().ok()) {
        Ok(format!("[{ip}]"))
    } else if host.is_empty() {
        Err(invalid("has no host: write host:port"))
    } else if host.contains([':', '[', ']']) {
        Err(invalid("is not host:port: an IPv6 address goes in brackets, as in [::1]:8080"))
    } else if host.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_')) {
        Ok(host.to_owned())
    } else {
        Err(invalid("has a character that no host name has: use letters, digits, hyphens and dots"))
    }
}

fn parse_port(port: &str) -> Result<u16, SetupError> {
    port.parse()
        .ok()
        .filter(|port| *port != 0)
        .ok_or_else(|| invalid("has a port that is not a number from 1 to 65535"))
}

fn invalid(problem: &str) -> SetupError {
    SetupError::new("serverAddr", problem)
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    #[test]
    fn addresses_as_people_type_them_are_normalised() {
        for (text, plain_text, expected) in [
            ("host", false, "host:443"),
            ("host", true, "host:443"),
            ("HOST:443", false, "host:443"),
            (" HTTPS://Host/\r\n", false, "host:443"),
            ("http://host", true, "host:80"),
            ("http://host:8080/", true, "host:8080"),
            ("10.0.0.1:8080", false, "10.0.0.1:8080"),
            ("[::1]:8080", false, "[::1]:8080"),
            ("https://[0:0::1]/", false, "[::1]:443"),
        ] {
            assert_eq!(Address::parse(text, plain_text).unwrap().to_string(), expected, "{text:?}");
        }
    }

    #[test]
    fn a_bad_address_is_explained_and_not_quoted() {
        for (text, plain_text, expected) in [
            ("https://marked", true, "plainText is true"),
            ("http://marked", false, "plainText is not true"),
            ("grpc://marked", false, "scheme"),
            ("marked/argocd", false, "grpcWebRootPath"),
            ("https://admin:marked/@host", false, "credentials"),
            ("::1", false, "brackets"),
            ("host:marked", false, "port"),
            ("marked:0", false, "port"),
            ("marked:65536", false, "port"),
            ("marked host", false, "character"),
            (" ", false, "no host"),
        ] {
            let message = Address::parse(text, plain_text).unwrap_err().to_string();
            assert!(message.contains(expected) && !message.contains("marked"), "{text:?}: {message}");
        }
    }

    #[test]
    fn whatever_is_accepted_reads_back_as_itself_and_makes_a_url() {
        let pieces = ["https://", "http://", "a", "B", ".", ":", "80", "[", "]", "::1", "/", "@", " ", "\n", "é", "%"];
        let mut accepted = 0;
        for_all(20_000, (texts(&pieces, 5), proptest::bool::ANY), |(text, plain_text)| {
            if let Ok(address) = Address::parse(&text, plain_text) {
                assert_eq!(Address::parse(&address.to_string(), false).unwrap(), address);
                assert_eq!(address.origin(false).parse::<http::Uri>().unwrap().host(), Some(address.host.as_str()));
                accepted += 1;
            }
        });
        assert!(accepted > 500);
    }
}
