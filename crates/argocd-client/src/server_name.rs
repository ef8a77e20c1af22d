//! What tells one Argo CD from another.

use std::fmt;

use super::{Address, SetupError};

/// An address with a root path, since one host may serve an Argo CD under each of several.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ServerName {
    pub(super) address: Address,
    /// With no slash at either end.
    root_path: String,
}

impl ServerName {
    pub(super) fn new(address: Address, root_path: &str) -> Self {
        Self { address, root_path: root_path.trim().trim_matches('/').to_owned() }
    }

    /// Reads an address that a root path may follow. It is never dialled, so it may have either scheme.
    pub fn parse(field: &'static str, text: &str) -> Result<Self, SetupError> {
        let text = text.trim();
        let (scheme, rest) = text.split_at(text.find("://").map_or(0, |at| at + "://".len()));
        let (authority, root_path) = rest.split_once('/').unwrap_or((rest, ""));
        let address = Address::parse(&format!("{scheme}{authority}"), scheme.eq_ignore_ascii_case("http://"));
        Ok(Self::new(address.map_err(|error| error.about(field))?, root_path))
    }
}

impl fmt::Display for ServerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.root_path.is_empty() { "" } else { "/" };
        write!(f, "{}{separator}{}", self.address, self.root_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_normalised_as_an_address_is_and_keeps_the_case_of_its_path() {
        for (text, expected) in [
            ("host", "host:443"),
            (" HTTPS://Host/\n", "host:443"),
            ("HTTP://host", "host:80"),
            ("http://host:8080//", "host:8080"),
            ("[0:0::1]:8080", "[::1]:8080"),
            ("https://Host/tools/Argo/", "host:443/tools/Argo"),
        ] {
            assert_eq!(ServerName::parse("field", text).unwrap().to_string(), expected, "{text:?}");
        }
    }

    #[test]
    fn a_bad_name_is_blamed_on_its_own_field_and_not_quoted() {
        for text in ["", "/marked", "grpc://marked", "marked:0", "admin:marked@host"] {
            let message = ServerName::parse("sameServerAs", text).unwrap_err().to_string();
            assert!(message.starts_with("sameServerAs ") && !message.contains("marked"), "{text:?}: {message}");
        }
    }
}
