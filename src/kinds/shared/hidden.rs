//! The parts of a Cluster, a repository or a template that Argo CD never shows again, and replaces whole when it is sent any.

use base64::{Engine, prelude::BASE64_STANDARD};
use crossplane_runtime::{
    api::{Expiry, Failure, Result},
    controller::SecretValue,
    managed::Intent,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Context,
    declaration::{Declaration, fingerprint, put},
    expiry,
};

pub const WAY_OUT: &str = "declare its credentials, or set dropCredentials: true";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Parameters {
    /// Says that there are to be no credentials. An adopted object's may then be erased, and a template may lack any.
    drop_credentials: bool,
}

pub struct Hidden {
    values: Vec<(String, Value)>,
    /// Stands for the values without revealing those that came from Secrets.
    versions: Vec<Value>,
    /// Whether the manifest says what the credentials are, if only that there are none.
    replaces_credentials: bool,
}

impl Hidden {
    pub fn new(parameters: &Parameters) -> Self {
        let versions = Vec::from_iter(parameters.drop_credentials.then(|| json!("drop")));
        Self { values: Vec::new(), versions, replaces_credentials: parameters.drop_credentials }
    }

    /// A setting from the manifest. A zero is the same as none.
    pub fn setting(&mut self, pointer: &str, value: Option<&Value>) {
        if let Some(value) = value.filter(|value| ![json!(false), json!(""), Value::Null].contains(value)) {
            self.versions.push(json!([pointer, value]));
            self.values.push((pointer.to_owned(), value.clone()));
        }
    }

    /// A value from a Secret.
    pub fn secret(&mut self, pointer: &str, value: Value, source: &SecretValue) {
        self.versions.push(json!([pointer, source.version]));
        self.values.push((pointer.to_owned(), value));
    }

    /// Notes that the credentials come from elsewhere, so that they are sent again when that begins or ends.
    pub fn leave_login_to(&mut self, source: &str) {
        self.versions.push(source.into());
        self.authenticates();
    }

    /// Notes that the manifest declares a way to authenticate.
    pub fn authenticates(&mut self) {
        self.replaces_credentials = true;
    }

    pub fn lay_over(&self, object: &mut Value) {
        self.values.iter().for_each(|(pointer, value)| put(object, pointer, value.clone()));
    }

    /// Conceals the header of basic authentication, which a host may echo. `parent` holds `username` and `password`.
    pub fn conceal_basic_auth(&self, cx: &Context, parent: &str) {
        let text = |field: &str| {
            let wanted = format!("{parent}/{field}");
            self.values.iter().find(|(pointer, _)| *pointer == wanted).and_then(|(_, value)| value.as_str())
        };
        if let Some(password) = text("password") {
            cx.secrets.conceal(&BASE64_STANDARD.encode(format!("{}:{password}", text("username").unwrap_or_default())));
        }
    }

    pub fn intent(&self, declaration: &Declaration) -> Intent {
        Intent {
            declared: declaration.parts(),
            fingerprint: Some(self.fingerprint()),
            replaces_hidden: self.replaces_credentials,
        }
    }

    /// Names what must be sent because it is not what was last sent.
    pub fn renewal(&self, cx: &Context) -> Option<String> {
        let due = match &cx.record.fingerprint {
            Some(sent) => *sent != self.fingerprint(),
            None => self.replaces_credentials,
        };
        due.then(|| "credentials".to_owned())
    }

    /// The first of the values to expire, unless the resource only observes an object that has others.
    pub fn expiry(&self, cx: &Context) -> Option<Expiry> {
        let expiries = self.values.iter().filter_map(|(pointer, value)| {
            let text = value.as_str()?;
            let decoded = || BASE64_STANDARD.decode(text).ok();
            match pointer.rsplit('/').next()? {
                "bearerToken" => expiry::of_jwt("the bearer token", text),
                "password" => expiry::of_jwt("the password", text),
                "tlsClientCertData" => expiry::of_chain("the client certificate", text.as_bytes()),
                "certData" => expiry::of_chain("the client certificate", &decoded()?),
                "caData" => expiry::of_bundle("the certificate authority", &decoded()?),
                _ => None,
            }
        });
        let is_sent = || cx.may_update() || cx.record.fingerprint == Some(self.fingerprint());
        expiries.min_by_key(|expiry| expiry.at).filter(|_| is_sent())
    }

    /// Refuses an update that would erase credentials that someone else stored.
    pub fn check_safe_to_send(&self, cx: &Context, changes: &[String]) -> Result<()> {
        if self.replaces_credentials || cx.record.owns_hidden {
            return Ok(());
        }
        let changes = if changes.is_empty() { "its hidden settings".to_owned() } else { changes.join(", ") };
        Err(Failure::new(format!(
            "changing {changes} would erase any credentials that this adopted object has, since Argo CD hides them \
             and replaces them on every update; {WAY_OUT}"
        )))
    }

    pub fn is_declared(&self) -> bool {
        self.replaces_credentials
    }

    fn fingerprint(&self) -> String {
        fingerprint(&self.versions.clone().into())
    }
}

/// What deleting an adopted object loses.
pub fn loss() -> String {
    format!("would erase any credentials that this adopted object has, since Argo CD hides them; {WAY_OUT}")
}

/// What a Secret's value is, which decides how much of the way it was saved can be undone.
#[derive(Clone, Copy)]
pub enum Form {
    /// A password, say, in which even a space at the end may count.
    Text,
    Token,
    /// PEM or an SSH key, whose parsers want bare lines with Unix line ends, the last one included.
    Pem,
}

impl Form {
    pub fn read(self, secret: &SecretValue) -> Result<String> {
        self.tidy(&secret.origin, secret.text()?)
    }

    /// `origin` says where the text is, for a message about it.
    pub fn tidy(self, origin: &str, text: &str) -> Result<String> {
        let text = text.trim_start_matches('\u{feff}');
        let value = match self {
            _ if text.trim().is_empty() => Err("is empty; fill it or remove the reference"),
            Self::Text => Ok(text.to_owned()),
            Self::Token => token(text),
            Self::Pem => {
                let text = text.trim().replace("\r\n", "\n");
                Ok(text.split(['\r', '\n']).flat_map(|line| [line.trim(), "\n"]).collect())
            }
        };
        value.map_err(|problem| Failure::new(format!("{origin} {problem}")))
    }
}

/// A bearer token without the white space around it. The error never quotes it.
pub fn token(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        token if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(token.to_owned()),
        _ => Err("holds spaces, line breaks or other characters that no token has; save the bare token"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(form: Form, saved: &str) -> Result<String> {
        let origin = "the key".to_owned();
        form.read(&SecretValue { bytes: saved.into(), resource_version: String::new(), version: String::new(), origin })
    }

    #[test]
    fn a_key_reads_the_same_with_any_line_ends_and_margins() {
        let clean = "-----BEGIN KEY-----\nQUJD\n-----END KEY-----\n";
        for line_end in ["\n", "\r\n", "\r", " \n", "\n  "] {
            assert_eq!(read(Form::Pem, &format!("\u{feff}{}", clean.replace('\n', line_end))).unwrap(), clean);
        }
    }

    #[test]
    fn what_an_editor_saves_for_an_empty_file_is_no_credential() {
        for form in [Form::Text, Form::Token, Form::Pem] {
            assert!(read(form, "\u{feff}\r\n").unwrap_err().to_string().starts_with("the key is empty"));
        }
    }
}
