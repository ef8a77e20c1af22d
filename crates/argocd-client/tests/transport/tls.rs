//! Server and client certificates, and TLS at one end only.

use std::sync::Arc;

use argocd_client::{ClientCertificate, Credentials, Endpoint};
use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{
    RootCertStore, ServerConfig, SupportedProtocolVersion,
    crypto::aws_lc_rs::default_provider,
    server::{WebPkiClientVerifier, danger::ClientCertVerifier},
    sign::{CertifiedKey, SingleCertAndKey},
    version::{TLS12, TLS13},
};

use crate::{
    GET, assert_fails, clients, connect, get, plain, secure,
    server::{Answer, Options, Server, echo},
    setup_error,
};

const HOST: &str = "127.0.0.1";

struct Pair(Certificate, KeyPair);

impl Pair {
    fn self_signed(params: CertificateParams) -> Self {
        let key = KeyPair::generate().unwrap();
        Self(params.self_signed(&key).unwrap(), key)
    }

    fn issued(params: CertificateParams, ca: &CertifiedIssuer<KeyPair>) -> Self {
        let key = KeyPair::generate().unwrap();
        Self(params.signed_by(&key, ca).unwrap(), key)
    }

    fn serve(&self, alpn: &[&str]) -> Options {
        self.serve_verifying(alpn, &TLS13, WebPkiClientVerifier::no_client_auth())
    }

    fn serve_verifying(
        &self,
        alpn: &[&str],
        version: &'static SupportedProtocolVersion,
        clients: Arc<dyn ClientCertVerifier>,
    ) -> Options {
        let mut tls = ServerConfig::builder_with_provider(default_provider().into())
            .with_protocol_versions(&[version])
            .unwrap()
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![self.0.der().clone()], self.1.serialize_der().try_into().unwrap())
            .unwrap();
        tls.alpn_protocols = alpn.iter().map(|name| name.as_bytes().to_vec()).collect();
        Options { tls: Some(tls), http1_only: false }
    }

    fn client_certificate(&self) -> Option<ClientCertificate> {
        Some(ClientCertificate { cert_pem: self.0.pem().into(), key_pem: self.1.serialize_pem().into() })
    }
}

fn named(name: &str) -> CertificateParams {
    let mut params = CertificateParams::new([name.to_owned()]).unwrap();
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

fn as_ca(mut params: CertificateParams) -> CertificateParams {
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
}

fn expired(mut params: CertificateParams) -> CertificateParams {
    params.not_after = rcgen::date_time_ymd(2001, 1, 1);
    params
}

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    CertifiedIssuer::self_signed(as_ca(named("authority")), KeyPair::generate().unwrap()).unwrap()
}

/// TLS as Argo CD serves it by default, and the certificate's PEM.
pub fn self_signed(name: &str) -> (Options, String) {
    let pair = Pair::self_signed(named(name));
    (pair.serve(&["http/1.1", "h2"]), pair.0.pem())
}

fn trusting(pem: &str, server: &Server) -> Endpoint {
    Endpoint { ca_pem: Some(pem.into()), ..secure(&server.address) }
}

#[tokio::test]
async fn alpn_leads_to_native_grpc_unless_it_rules_http2_out() {
    let ca = authority();
    let pair = Pair::issued(named(HOST), &ca);
    for (alpn, web) in [(&["http/1.1", "h2"][..], false), (&[], false), (&["http/1.1"], true)] {
        let server = Server::with(pair.serve(alpn), echo()).await;
        assert_eq!(get(&connect(trusting(&ca.pem(), &server))).await.unwrap(), "ping");
        assert_eq!(server.stub.seen(GET)[0].is_web(), web, "{alpn:?}");
    }
}

#[tokio::test]
async fn a_self_signed_certificate_serves_as_its_own_ca_and_as_no_other() {
    for params in [named(HOST), as_ca(named(HOST))] {
        let (pair, lookalike) = (Pair::self_signed(params.clone()), Pair::self_signed(params));
        let server = Server::with(pair.serve(&[]), echo()).await;
        assert_eq!(get(&connect(trusting(&pair.0.pem().replace('\n', "\r\n"), &server))).await.unwrap(), "ping");
        assert_fails(&connect(trusting(&lookalike.0.pem(), &server)), &["unknown CA", "caSecretRef"]).await;
    }
}

#[tokio::test]
async fn a_trusted_certificate_still_needs_the_right_name_and_dates() {
    for (params, cause) in [
        (named("other.test"), "not valid for this host name"),
        (as_ca(named("other.test")), "not valid for this host name"),
        (expired(named(HOST)), "expired"),
        (expired(as_ca(named(HOST))), "expired"),
    ] {
        let pair = Pair::self_signed(params);
        let server = Server::with(pair.serve(&[]), echo()).await;
        assert_fails(&connect(trusting(&pair.0.pem(), &server)), &[cause, "insecure"]).await;
    }
}

#[tokio::test]
async fn only_insecure_accepts_a_certificate_that_nobody_vouches_for() {
    let server = Server::with(self_signed(HOST).0, echo()).await;
    assert_fails(&connect(secure(&server.address)), &["caSecretRef", "insecure"]).await;
    assert_eq!(get(&connect(Endpoint { insecure: true, ..secure(&server.address) })).await.unwrap(), "ping");
}

#[tokio::test]
async fn a_client_certificate_is_presented_and_its_lack_is_named() {
    let ca = authority();
    let mut roots = RootCertStore::empty();
    roots.add(ca.der().clone()).unwrap();
    let verifier =
        WebPkiClientVerifier::builder_with_provider(roots.into(), default_provider().into()).build().unwrap();
    for (version, grpc_web) in [(&TLS12, false), (&TLS13, false), (&TLS13, true)] {
        let options = Pair::issued(named(HOST), &ca).serve_verifying(&[], version, verifier.clone());
        let server = Server::with(options, echo()).await;
        let with =
            |client_certificate| connect(Endpoint { client_certificate, grpc_web, ..trusting(&ca.pem(), &server) });

        assert_eq!(get(&with(Pair::issued(named("us"), &ca).client_certificate())).await.unwrap(), "ping");
        for wrong in [None, Pair::self_signed(named("us")).client_certificate()] {
            assert_fails(&with(wrong), &["client certificate", "clientCertSecretRef", "clientKeySecretRef"]).await;
        }
    }
}

#[tokio::test]
async fn tls_at_one_end_only_is_named() {
    let plain_server = Server::start(echo()).await;
    assert_fails(&connect(secure(&plain_server.address)), &["plain HTTP", "set plainText"]).await;

    let tls_server = Server::with(self_signed(HOST).0, echo()).await;
    let redirect = Server::start(|_| Answer::Http(307, "text/html", String::new())).await;
    for server in [tls_server, redirect] {
        assert_fails(&connect(plain(&server.address)), &["TLS", "remove plainText"]).await;
    }
}

#[test]
fn unusable_certificates_and_keys_are_refused_by_field() {
    let refusal = |endpoint| setup_error(&clients(), endpoint, Credentials::None);
    let garbled = "-----BEGIN CERTIFICATE-----\nbWFya2Vk\n-----END CERTIFICATE-----\n";
    for pem in ["", "marked", garbled] {
        assert!(refusal(Endpoint { ca_pem: Some(pem.into()), ..secure(HOST) }).starts_with("caSecretRef holds no"));
    }

    let (ours, other) = (Pair::self_signed(named("us")), Pair::self_signed(named("us")));
    for (cert, key, expected) in [
        (ours.1.serialize_pem(), ours.1.serialize_pem(), "clientCertSecretRef holds no PEM certificate"),
        (garbled.to_owned(), ours.1.serialize_pem(), "clientCertSecretRef holds no valid"),
        (ours.0.pem(), ours.0.pem(), "clientKeySecretRef holds no unencrypted PEM private key"),
        (ours.0.pem(), other.1.serialize_pem(), "clientKeySecretRef is not the key"),
    ] {
        let client_certificate = Some(ClientCertificate { cert_pem: cert.into(), key_pem: key.into() });
        let message = refusal(Endpoint { client_certificate, ..secure(HOST) });
        assert!(message.starts_with(expected), "{message}");
    }
    assert!(refusal(Endpoint { ca_pem: Some(ours.0.pem().into()), ..plain(HOST) }).starts_with("plainText"));
}

#[tokio::test]
async fn insecure_accepts_a_certificate_of_x509_version_1() {
    const VERSION_3: [u8; 5] = [0xa0, 3, 2, 1, 2];
    let Pair(certificate, key) = Pair::self_signed(named(HOST));
    let mut der = certificate.der().to_vec();
    let version = der.windows(VERSION_3.len()).position(|field| field == VERSION_3).unwrap() + VERSION_3.len() - 1;
    der[version] = 0;
    let key = default_provider().key_provider.load_private_key(key.serialize_der().try_into().unwrap()).unwrap();
    let identity = Arc::new(SingleCertAndKey::from(CertifiedKey::new(vec![der.into()], key)));
    for protocol in [&TLS12, &TLS13] {
        let tls = ServerConfig::builder_with_provider(default_provider().into()).with_protocol_versions(&[protocol]);
        let tls = tls.unwrap().with_no_client_auth().with_cert_resolver(identity.clone());
        let server = Server::with(Options { tls: Some(tls), http1_only: false }, echo()).await;
        assert_eq!(get(&connect(Endpoint { insecure: true, ..secure(&server.address) })).await.unwrap(), "ping");
        assert!(get(&connect(secure(&server.address))).await.is_err());
    }
}
