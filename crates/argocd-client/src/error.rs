//! What can go wrong on the way to Argo CD.
//!
//! Users read these in conditions. Each is one line that names the ProviderConfig's fields, holds no credential, and
//! reads the same on every attempt, so that a lasting fault causes one status write.

use std::time::Duration;

use http::StatusCode;
use tonic::Code;

use super::{Address, Denial};

/// The longest reply, or item of a list that is read item by item.
pub const MAX_REPLY_BYTES: usize = 64 << 20;

/// Why a call has no reply. Only `Refused` says anything about the object that was asked for.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the message of each variant describes it")]
pub enum Error {
    /// The gRPC status that the server sent for this very call: never one inferred from HTTP or from a broken
    /// connection, and never that of a login or probe made on the call's behalf.
    #[error("{}", describe_refusal(*.code, .message))]
    Refused { code: Code, message: String },
    /// The call did not get as far as Argo CD, or something else answered in its place.
    #[error("cannot reach Argo CD at {address}: {fault}; {}", .fault.remedy())]
    Unreachable { address: Address, fault: Fault },
    /// The call may or may not have taken effect.
    #[error("the connection to Argo CD was lost before its answer was complete")]
    Interrupted,
    /// The call may or may not have taken effect.
    #[error("Argo CD gave no answer within {0:?}; check its health, or raise --timeout if it is slow to render")]
    Deadline(Duration),
    /// The call was not sent.
    #[error("Argo CD is still busy with earlier calls after {0:?}; check its health")]
    Busy(Duration),
    #[error("Argo CD's reply is larger than the limit of {} MiB", MAX_REPLY_BYTES >> 20)]
    TooLarge,
    #[error("Argo CD's reply cannot be read: {0}")]
    Undecodable(String),
    /// A PermissionDenied, explained.
    #[error("{0}")]
    Denied(Denial),
    /// No token could be had, so the call was not sent.
    #[error("{0}")]
    NoCredentials(String),
}

impl Error {
    /// The code that the server sent, if it sent one.
    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Refused { code, .. } => Some(*code),
            _ => None,
        }
    }

    /// The text that the server sent, if it sent any.
    pub fn message(&self) -> &str {
        match self {
            Self::Refused { message, .. } => message,
            _ => "",
        }
    }

    /// Whether Argo CD turned our token away, before it looked at the request.
    pub fn is_token_rejected(&self) -> bool {
        self.code().is_some_and(|code| rejects_token(code, self.message()))
    }
}

/// The code alone does not tell: Argo CD also passes on a target cluster's rejection as Unauthenticated.
fn rejects_token(code: Code, message: &str) -> bool {
    code == Code::Unauthenticated
        && (message.starts_with("invalid session") || message.starts_with("no session information"))
}

fn describe_refusal(code: Code, message: &str) -> String {
    let line = one_line(message);
    if rejects_token(code, message) {
        format!("the token is not accepted by Argo CD ({line}); check the ProviderConfig's credentials")
    } else {
        format!("Argo CD answered {code:?}: {line}")
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What stands between us and a server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the message of each variant describes it")]
pub enum Fault {
    #[error("the host name does not resolve")]
    Unresolved,
    #[error("the connection was refused")]
    ConnectionRefused,
    #[error("the connection failed ({0})")]
    Network(String),
    #[error("it does not answer")]
    Silent,
    #[error("it closed the connection without an answer")]
    Closed,
    #[error("the proxy {proxy} gave no tunnel ({reason})")]
    Proxy { proxy: String, reason: String },
    #[error("it does not answer TLS, and may speak plain HTTP")]
    ExpectsPlainText,
    #[error("it does not serve plain text, and may expect TLS")]
    ExpectsTls,
    #[error("it does not speak HTTP/2")]
    NoHttp2,
    #[error("its certificate is signed by an unknown CA")]
    UnknownCa,
    #[error("its certificate is not valid for this host name")]
    WrongName,
    #[error("its certificate has expired or is not valid yet")]
    CertificateOutOfDate,
    #[error("this system has no CA certificates")]
    NoSystemRoots,
    #[error("it asked for a client certificate, then closed the connection")]
    ClientCertificate,
    #[error("the TLS handshake failed ({0})")]
    Tls(String),
    #[error("the answer is HTTP {status}{}, not gRPC", if *.html { " with an HTML page" } else { "" })]
    NotGrpc { status: StatusCode, html: bool },
    #[error("asking for its version failed ({0})")]
    NoVersion(String),
}

impl Fault {
    fn remedy(&self) -> &'static str {
        match self {
            Self::Unresolved => "check serverAddr",
            Self::ConnectionRefused => "check the port in serverAddr, and that Argo CD is running",
            Self::Network(_) | Self::Silent | Self::Closed => {
                "check serverAddr, that Argo CD is running, and any firewall or proxy on the way"
            }
            Self::Proxy { .. } => "check serverAddr, and the provider's HTTPS_PROXY and NO_PROXY",
            Self::ExpectsPlainText => "set plainText: true, or point serverAddr at a TLS port",
            Self::ExpectsTls => "remove plainText, or point serverAddr at a plain-text port",
            Self::NoHttp2 => "set grpcWeb: true",
            Self::UnknownCa | Self::NoSystemRoots => "give its CA in caSecretRef, or set insecure: true",
            Self::WrongName => "use one of the certificate's names in serverAddr, or set insecure: true",
            Self::CertificateOutOfDate => "renew it, or set insecure: true",
            Self::ClientCertificate => "give one that it accepts in clientCertSecretRef and clientKeySecretRef",
            Self::Tls(_) => "check serverAddr and caSecretRef",
            Self::NotGrpc { status, .. } if status.is_server_error() => {
                "check that Argo CD is running behind its proxy"
            }
            Self::NotGrpc { status, .. } if status.is_redirection() || matches!(status.as_u16(), 401 | 403) => {
                "if a proxy wants a login, give its headers in headersSecretRef"
            }
            Self::NotGrpc { .. } => "check serverAddr and grpcWebRootPath, and set grpcWeb: true behind a web proxy",
            Self::NoVersion(_) => "check that serverAddr leads to Argo CD, and headersSecretRef if a proxy is in front",
        }
    }
}
