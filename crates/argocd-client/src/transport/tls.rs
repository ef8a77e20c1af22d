//! Whom we trust, and who we say we are.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, Ordering},
};

use rustls::{
    AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        ResolvesClientCert, Resumption, WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::{self, CryptoProvider},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::CertifiedKey,
};
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream};

use crate::{Address, ClientCertificate, Fault, SetupError};

static CRYPTO: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| Arc::new(crypto::aws_lc_rs::default_provider()));

/// Loaded by the first handshake that needs them, so that the other modes work on a system that has none.
static SYSTEM_ROOTS: LazyLock<Option<rustls_platform_verifier::Verifier>> =
    LazyLock::new(|| rustls_platform_verifier::Verifier::new(CRYPTO.clone()).ok());

/// The TLS settings for one server.
pub struct Tls {
    config: ClientConfig,
    name: ServerName<'static>,
    identity: Arc<Identity>,
}

impl Tls {
    pub fn new(address: &Address, trust: Trust, certificate: Option<&ClientCertificate>) -> Result<Self, SetupError> {
        let name = ServerName::try_from(address.host().to_owned())
            .map_err(|_| SetupError::new("serverAddr", "is not a valid host name or IP address"))?;
        let identity = Arc::new(Identity { key: certificate.map(certified_key).transpose()?, asked: false.into() });
        let mut config = ClientConfig::builder_with_provider(CRYPTO.clone())
            .with_safe_default_protocol_versions()
            .map_err(|error| SetupError::new("TLS", format!("is not available: {error}")))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(trust))
            .with_client_cert_resolver(identity.clone());
        config.resumption = Resumption::disabled();
        Ok(Self { config, name, identity })
    }

    /// Offers `protocol` alone, since Argo CD picks HTTP/1.1 when it has the choice. A server that picks nothing, as
    /// Argo CD before 2.14 does, is taken to speak it.
    pub async fn handshake(&self, tcp: TcpStream, protocol: &str) -> Result<TlsStream<TcpStream>, Fault> {
        let mut config = self.config.clone();
        config.alpn_protocols = vec![protocol.into()];
        let handshake = TlsConnector::from(Arc::new(config)).connect(self.name.clone(), tcp);
        handshake.await.map_err(|error| self.diagnose(error.get_ref().and_then(|cause| cause.downcast_ref())))
    }

    /// Under TLS 1.3 a server judges our certificate after our side of the handshake is done, and its alert can be lost
    /// in the reset that follows. That it asked is then the only evidence.
    pub fn was_asked_for_certificate(&self) -> bool {
        self.identity.asked.load(Ordering::Relaxed)
    }

    fn diagnose(&self, error: Option<&rustls::Error>) -> Fault {
        use CertificateError::*;
        use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage};
        match error {
            Some(InvalidCertificate(UnknownIssuer | BadSignature)) => Fault::UnknownCa,
            Some(InvalidCertificate(NotValidForName | NotValidForNameContext { .. })) => Fault::WrongName,
            Some(InvalidCertificate(Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. })) => {
                Fault::CertificateOutOfDate
            }
            Some(InvalidCertificate(ApplicationVerificationFailure)) => Fault::NoSystemRoots,
            Some(AlertReceived(AlertDescription::NoApplicationProtocol)) => Fault::NoHttp2,
            Some(AlertReceived(_)) | None if self.was_asked_for_certificate() => Fault::ClientCertificate,
            // Argo CD without TLS hangs up on a handshake; other web servers answer it in plain HTTP.
            Some(InvalidMessage(_)) | None => Fault::ExpectsPlainText,
            Some(other) => Fault::Tls(other.to_string()),
        }
    }
}

/// Which server certificates to accept.
#[derive(Debug)]
pub enum Trust {
    /// The certificate is not even parsed, which webpki refuses to do for X.509 version 1. Its signature of the handshake
    /// would prove nothing, since any key would do.
    Any,
    System,
    Given {
        verifier: Arc<WebPkiServerVerifier>,
        certificates: Vec<CertificateDer<'static>>,
    },
}

impl Trust {
    pub fn given(pem: &[u8]) -> Result<Self, SetupError> {
        let certificates = certificates("caSecretRef", pem)?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), CRYPTO.clone())
            .build()
            .map_err(|_| SetupError::new("caSecretRef", "holds no valid X.509 certificate"))?;
        Ok(Self::Given { verifier, certificates })
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let (verifier, given): (&dyn ServerCertVerifier, &[_]) = match self {
            Self::Any => return Ok(ServerCertVerified::assertion()),
            Self::System => (SYSTEM_ROOTS.as_ref().ok_or(CertificateError::ApplicationVerificationFailure)?, &[]),
            Self::Given { verifier, certificates } => (verifier.as_ref(), certificates),
        };
        match verifier.verify_server_cert(leaf, chain, name, ocsp, now) {
            // `openssl req -x509` marks a self-signed certificate as a CA, and webpki, having checked its dates, refuses
            // that for a server. Argo CD's own client accepts it when it is the very certificate that was given.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(cause)))
                if cause.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) =>
            {
                if !given.iter().any(|certificate| certificate.as_ref() == leaf.as_ref()) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(leaf)?, name).map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self {
            Self::Any => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls12_signature(
                message,
                certificate,
                signature,
                &CRYPTO.signature_verification_algorithms,
            ),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self {
            Self::Any => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls13_signature(
                message,
                certificate,
                signature,
                &CRYPTO.signature_verification_algorithms,
            ),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}

/// Our certificate, if we have one, and whether the server has ever asked for it.
#[derive(Debug)]
struct Identity {
    key: Option<Arc<CertifiedKey>>,
    asked: AtomicBool,
}

impl ResolvesClientCert for Identity {
    fn resolve(&self, _: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.asked.store(true, Ordering::Relaxed);
        self.key.clone()
    }

    fn has_certs(&self) -> bool {
        self.key.is_some()
    }
}

fn certified_key(certificate: &ClientCertificate) -> Result<Arc<CertifiedKey>, SetupError> {
    let chain = certificates("clientCertSecretRef", &certificate.cert_pem)?;
    let key = PrivateKeyDer::from_pem_slice(&certificate.key_pem)
        .map_err(|_| SetupError::new("clientKeySecretRef", "holds no unencrypted PEM private key"))?;
    CertifiedKey::from_der(chain, key, &CRYPTO).map(Arc::new).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => {
            SetupError::new("clientKeySecretRef", "is not the key of the certificate in clientCertSecretRef")
        }
        rustls::Error::InvalidCertificate(_) => {
            SetupError::new("clientCertSecretRef", "holds no valid X.509 version 3 certificate")
        }
        _ => SetupError::new("clientKeySecretRef", "holds no valid RSA, ECDSA or Ed25519 key"),
    })
}

/// The parser's own errors are dropped, because they quote the input.
fn certificates(field: &'static str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, SetupError> {
    let certificates = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().unwrap_or_default();
    if certificates.is_empty() {
        return Err(SetupError::new(
            field,
            "holds no PEM certificate: it should start with -----BEGIN CERTIFICATE-----",
        ));
    }
    Ok(certificates)
}
