//! How to reach one Argo CD.

use http::{HeaderMap, HeaderName, HeaderValue};

use super::{Address, ServerName, SetupError};

/// A server and the way to it. It has no `Debug`, since it holds a private key.
#[derive(Clone, PartialEq)]
pub struct Endpoint {
    /// Its host and port.
    pub address: Address,
    /// Use no TLS.
    pub plain_text: bool,
    /// Use TLS, and accept any certificate.
    pub insecure: bool,
    /// Use gRPC-Web without first trying native gRPC.
    pub grpc_web: bool,
    /// The path under which a proxy serves Argo CD. It implies gRPC-Web.
    pub root_path: Option<String>,
    /// The certificates to trust in place of the system's.
    pub ca_pem: Option<Vec<u8>>,
    /// For a proxy that asks for one.
    pub client_certificate: Option<ClientCertificate>,
    /// Added to every call.
    pub headers: Headers,
}

impl Endpoint {
    /// The direct way to a server whose certificate the system trusts.
    pub fn new(address: Address) -> Self {
        let (root_path, ca_pem, client_certificate, headers) = Default::default();
        Self {
            address,
            plain_text: false,
            insecure: false,
            grpc_web: false,
            root_path,
            ca_pem,
            client_certificate,
            headers,
        }
    }

    /// The Argo CD, by the name that this way to it gives.
    pub fn server_name(&self) -> ServerName {
        ServerName::new(self.address.clone(), self.root_path.as_deref().unwrap_or_default())
    }

    /// The same name as text.
    pub fn server(&self) -> String {
        self.server_name().to_string()
    }
}

/// A certificate that the client shows in the TLS handshake.
#[derive(Clone, PartialEq)]
pub struct ClientCertificate {
    /// The certificate, and any intermediate ones.
    pub cert_pem: Vec<u8>,
    /// Its private key.
    pub key_pem: Vec<u8>,
}

/// Headers to add to every call, for a gateway in front of Argo CD. Their values are secret.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Headers(pub(super) HeaderMap);

/// Headers that carry the protocol or the session, beside those that start with `grpc-`.
const RESERVED: [&str; 12] = [
    "connection",
    "content-length",
    "content-type",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "token",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-grpc-web",
];
const MAX_HEADERS: usize = 64;

impl Headers {
    /// Reads one `Name: value` from each line that is not blank. Errors give the line's number, never its value.
    pub fn parse(text: &str) -> Result<Self, SetupError> {
        let mut headers = HeaderMap::new();
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            let invalid = |problem: &str| SetupError::new("headersSecretRef", format!("line {number} {problem}"));
            let (name, value) = parse_header(line).ok_or_else(|| invalid("is not of the form `Name: value`"))?;
            if RESERVED.contains(&name.as_str()) || name.as_str().starts_with("grpc-") {
                return Err(invalid(&format!("sets {name}, which is reserved: remove it")));
            }
            if value.is_empty() {
                return Err(invalid("has an empty value: fill it in or remove it"));
            }
            if headers.len() == MAX_HEADERS {
                return Err(invalid(&format!("is past the limit of {MAX_HEADERS} headers")));
            }
            headers.append(name, value);
        }
        Ok(Self(headers))
    }
}

fn parse_header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    let mut value = HeaderValue::from_str(value.trim()).ok()?;
    value.set_sensitive(true);
    Some((name.trim().parse().ok()?, value))
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    #[test]
    fn line_ends_case_and_spacing_make_no_difference() {
        let clean = Headers::parse("x-team: a:b\nx-team: c").unwrap();
        assert_eq!(clean.0.get_all("x-team").iter().collect::<Vec<_>>(), ["a:b", "c"]);
        assert_eq!(Headers::parse("\u{feff}X-Team:a:b \r\n\r\n X-TEAM :  c\r\n").unwrap(), clean);
    }

    #[test]
    fn a_bad_line_is_named_by_number_and_not_quoted() {
        for (text, expected) in [
            ("a: b\nmarked", "line 2 is not of the form"),
            ("a marked: b", "line 1 is not of the form"),
            ("a: marked\rtoken: b", "line 1 is not of the form"),
            ("Token: marked", "line 1 sets token"),
            ("Grpc-Timeout: marked", "line 1 sets grpc-timeout"),
            ("a:", "line 1 has an empty value"),
            (&"a: marked\n".repeat(65), "line 65 is past the limit"),
        ] {
            let message = Headers::parse(text).unwrap_err().to_string();
            assert!(message.contains(expected) && !message.contains("marked"), "{message}");
        }
    }

    #[test]
    fn whatever_is_accepted_is_secret_and_leaves_the_token_alone() {
        let pieces = ["a", "a: b\n", "Token", ":", " ", "\n", "\r", "\0", "é", "\u{feff}"];
        let mut accepted = 0;
        for_all(20_000, texts(&pieces, 6), |text| {
            for (name, value) in &Headers::parse(&text).unwrap_or_default().0 {
                assert!(name != "token" && value.is_sensitive() && !value.as_bytes().contains(&b'\r'), "{text:?}");
                accepted += 1;
            }
        });
        assert!(accepted > 500);
    }
}
