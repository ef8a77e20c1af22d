//! RepositoryCertificate: the TLS certificates, or one SSH key, that a repository's host is trusted by.

mod import;

use std::{collections::BTreeSet, fmt};

use argocd_client::{mirror::Shape, wire::v1alpha1 as wire};
use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use crossplane_runtime::{
    api::{
        Definition, Failure, Result, SecretKeyRef,
        crd::{Column, object, schema_of, with},
        validation::{Rule, parameter},
    },
    managed::{Assessment, Deletion, Intent, Kind, Observation},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::shared::{
    ArgoCdKind, Context, echo, expiry, hidden::Form, import::Importer, schema, translate::unshown, types,
};
use crate::connection::{Connection, Connections};

const LOCK: &str = "certificates";

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Id {
    /// The host's name as repositories' URLs spell it. For SSH on another port than 22, write [host]:port.
    server_name: String,
    /// https for TLS certificates, or ssh for a host key.
    cert_type: Protocol,
    /// For ssh, the key's algorithm, such as ssh-ed25519. A host may have a key of each. Ignored for https.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    cert_sub_type: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Protocol {
    Https,
    Ssh,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Data {
    /// For https, certificates in PEM. For ssh, the host key, bare or as ssh-keyscan prints it. Without any data, an
    /// entry that exists is left as it is.
    cert_data: Option<String>,
    /// The same from a Secret, in place of certData.
    cert_data_secret_ref: Option<SecretKeyRef>,
}

impl Id {
    fn entry(&self, data: Option<&str>) -> wire::RepositoryCertificate {
        wire::RepositoryCertificate {
            server_name: Some(self.server_name.clone()),
            cert_type: Some(if self.cert_type == Protocol::Ssh { "ssh" } else { "https" }.to_owned()),
            cert_sub_type: Some(self.cert_sub_type.clone()),
            cert_data: data.map(Into::into),
            cert_info: None,
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cert_type {
            Protocol::Https => write!(f, "the TLS certificate of {}", self.server_name),
            Protocol::Ssh => write!(f, "the {} key of {}", self.cert_sub_type, self.server_name),
        }
    }
}

pub struct Wanted {
    id: Id,
    /// As Argo CD stores it.
    data: Option<String>,
}

pub struct Listed {
    items: Vec<wire::RepositoryCertificate>,
    was_just_written: bool,
}

impl Listed {
    fn has_several_keys(&self) -> bool {
        self.items.iter().filter(|item| item.cert_type() == "ssh").count() > 1
    }

    /// A host is trusted by any of its keys, so one beside ours is drift.
    fn has_only(&self, key: &str) -> bool {
        self.items.iter().all(|item| item.cert_info() == ssh_fingerprint(key))
    }
}

pub struct RepositoryCertificate;

impl ArgoCdKind for RepositoryCertificate {
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for RepositoryCertificate {
    type Id = Id;
    type Wanted = Wanted;
    type Live = Listed;

    const DEFINITION: &'static Definition = &Definition {
        types: types!("repositories", "RepositoryCertificate", "repositorycertificates"),
        description: "The TLS certificates, or one SSH host key, that Argo CD trusts a repository's host by.",
        for_provider: || Ok(with(schema_of::<Id>(), schema_of::<Data>())),
        at_provider: || {
            let item = schema::only(Shape::named("v1alpha1.RepositoryCertificate"), &["certSubType", "certInfo"])?;
            let entries = json!({"type": "array", "description": "The host key, or each certificate.", "items": item});
            Ok(with(object("", json!({"entries": entries})), expiry::schema()))
        },
        references: || Ok(Vec::new()),
        columns: &[
            Column::text("SERVER", ".spec.forProvider.serverName"),
            Column::text("TYPE", ".spec.forProvider.certType"),
            Column::text("ALGORITHM", ".status.atProvider.entries[0].certSubType"),
            Column::text("INFO", ".status.atProvider.entries[0].certInfo").wide(),
        ],
        volatile: &[],
        late_initialized: &[],
        moves: true,
    };

    fn rules() -> Vec<Rule> {
        let [host, algorithm, data] = ["serverName", "certSubType", "certData"].map(parameter);
        vec![
            Rule::on_url(
                &host,
                host.is_blank() | host.matches(r"://|/\s*$"),
                "is not a host's name; write it as git.example.com, with no scheme or path",
            ),
            Rule::on_value(
                &algorithm,
                parameter("certType").is_one_of(&["ssh"]) & algorithm.is_one_of(&["", "*"]),
                "for ssh, name the key's algorithm, such as ssh-ed25519",
            ),
            Rule::on(
                &data,
                data.exists() & parameter("certDataSecretRef").exists(),
                "is set beside certDataSecretRef; remove one of the two",
            ),
        ]
    }

    async fn identify(cx: &Context<'_>) -> Result<Id> {
        let Id { server_name, cert_type, cert_sub_type } = cx.parameters()?;
        let (host, algorithm) =
            (server_name.trim(), if cert_type == Protocol::Ssh { cert_sub_type.trim() } else { "" });
        // Argo CD takes an empty field for "all", and writes both into known_hosts as they are.
        let is_word = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        if !is_word(host) || host.contains("://") || host.ends_with('/') {
            return Err(Failure::new(format!("serverName is {host:?}; use the host's name, with no scheme or path")));
        }
        if cert_type == Protocol::Ssh && (!is_word(algorithm) || algorithm == "*") {
            return Err(Failure::new(format!("certSubType is {algorithm:?}; name one algorithm, such as ssh-ed25519")));
        }
        Ok(Id { server_name: host.to_owned(), cert_type, cert_sub_type: algorithm.to_owned() })
    }

    fn canonical(_: &Connection, id: &Id) -> String {
        format!("{} {}", id.server_name, id.cert_sub_type)
    }

    async fn want(cx: &Context<'_>, id: &Id) -> Result<(Wanted, Intent)> {
        let Data { cert_data, cert_data_secret_ref } = cx.parameters()?;
        let secret = cx.secrets.optional("certDataSecretRef", cert_data_secret_ref.as_ref()).await?;
        let data = match (cert_data, secret) {
            (Some(_), Some(_)) => return Err(Failure::new("set certData or certDataSecretRef, not both")),
            (Some(text), None) => Some(stored_form(id, "certData", &text)?),
            (None, Some(secret)) => Some(stored_form(id, &secret.origin, secret.text()?)?),
            (None, None) => None,
        };
        let intent = echo::intent(data.as_deref());
        Ok((Wanted { id: id.clone(), data }, intent))
    }

    async fn observe(cx: &Context<'_>, id: &Id) -> Result<Observation<Listed>> {
        let items = cx.connection.session.find_certificates(&id.entry(None)).await?;
        Ok(if items.is_empty() {
            Observation::Absent
        } else {
            Observation::Present(Listed { items, was_just_written: false })
        })
    }

    fn assess(cx: &Context<'_>, Wanted { id, data }: &Wanted, live: &Listed) -> Result<Assessment> {
        let entry = |item: &wire::RepositoryCertificate| json!({"certSubType": item.cert_sub_type(), "certInfo": item.cert_info()});
        let at_provider = json!({"entries": Vec::from_iter(live.items.iter().map(entry))});
        let compared = data.as_deref().map(|data| {
            let is_certain = match id.cert_type {
                Protocol::Https => live.was_just_written,
                Protocol::Ssh => live.has_only(data),
            };
            echo::assess(cx, "certData", data, &at_provider.to_string(), is_certain)
        });
        // That update deletes first, so one that was cut short could not be finished.
        let hands_off = (live.has_several_keys() && !cx.may_create())
            .then(|| "replacing several keys also needs the policy Create".to_owned());
        let found = Assessment {
            at_provider,
            hands_off,
            external_name: id.server_name.clone(),
            ..compared.unwrap_or_default()
        };
        let sent = data.as_deref().filter(|_| cx.may_update() || found.drift.is_empty());
        Ok(expiry::report(found, sent.and_then(|pem| expiry::of_bundle("the certificate", pem.as_bytes())), true))
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Listed> {
        write(cx, wanted, false).await
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, _: Listed) -> Result<Listed> {
        let written = write(cx, wanted, true).await?;
        if !written.has_several_keys() {
            return Ok(written);
        }
        // Argo CD replaces only the first key, and deletes only all of them.
        Self::delete(cx, written).await?;
        write(cx, wanted, false).await
    }

    async fn delete(cx: &Context<'_>, live: Listed) -> Result<Deletion> {
        let _alone = cx.connection.lock(LOCK).await;
        // The items of one host go together.
        if let Some(item) = live.items.first() {
            cx.connection.session.delete_certificate(item).await?;
        }
        Ok(Deletion::Done)
    }
}

async fn write(cx: &Context<'_>, Wanted { id, data }: &Wanted, replace: bool) -> Result<Listed> {
    let data = data.as_deref().ok_or_else(|| Failure::new(format!("Argo CD lacks {id}; give it in certData")))?;
    // Argo CD may accept such a list, and then keeps only its first name.
    if id.server_name.contains(',') {
        return Err(Failure::new("serverName lists several hosts; use a resource for each"));
    }
    let (session, _alone) = (&cx.connection.session, cx.connection.lock(LOCK).await);
    session.put_certificate(id.entry(Some(data)), replace).await?;
    match session.find_certificates(&id.entry(None)).await.map_err(unshown)? {
        items if items.is_empty() => Err(unshown("it is not listed yet")),
        items => Ok(Listed { items, was_just_written: true }),
    }
}

/// The data as Argo CD takes it. `origin` says where the text is, which no message quotes.
fn stored_form(id: &Id, origin: &str, text: &str) -> Result<String> {
    let text = Form::Pem.tidy(origin, text)?;
    let data = match id.cert_type {
        _ if text.contains("PRIVATE KEY") => {
            Err("holds a private key, which Argo CD would publish; remove it".to_owned())
        }
        Protocol::Https if text.contains("-----BEGIN CERTIFICATE-----") => Ok(text),
        Protocol::Https => Err("holds no certificate in PEM".to_owned()),
        Protocol::Ssh => host_key(&text, &id.cert_sub_type),
    };
    data.map_err(|problem| Failure::new(format!("{origin} {problem}")))
}

/// The one key of this algorithm among the words of `text`. A key begins with its algorithm's name.
fn host_key(text: &str, algorithm: &str) -> Result<String, String> {
    let start = [&u32::try_from(algorithm.len()).unwrap_or_default().to_be_bytes(), algorithm.as_bytes()].concat();
    let words = text.lines().filter(|line| !line.starts_with(['#', '@'])).flat_map(str::split_whitespace);
    let mut keys: BTreeSet<_> =
        words.filter(|word| BASE64_STANDARD.decode(word).is_ok_and(|key| key.starts_with(&start))).collect();
    match keys.pop_first() {
        Some(key) if keys.is_empty() => Ok(key.to_owned()),
        Some(_) => Err(format!("holds several {algorithm} keys; keep only this host's")),
        None => Err(format!("holds no {algorithm} key; correct it, or certSubType")),
    }
}

fn ssh_fingerprint(key: &str) -> String {
    let key = BASE64_STANDARD.decode(key).unwrap_or_default();
    format!("SHA256:{}", BASE64_STANDARD_NO_PAD.encode(digest(&SHA256, &key)))
}

#[cfg(test)]
mod tests {
    use testbed::keys::{ssh_key, tls_certificate};
    use testbed::noise::{damaged, for_all};

    use super::*;

    fn read(cert_type: Protocol, text: &str) -> Result<String, String> {
        let id = Id { server_name: "host".into(), cert_type, cert_sub_type: "ssh-ed25519".into() };
        stored_form(&id, "it", text).map_err(|failure| failure.to_string())
    }

    #[test]
    fn a_host_key_is_found_in_whatever_ssh_tools_print() {
        let (key, other) = (ssh_key(1), ssh_key(2));
        let scanned = format!("# host:22 SSH-2.0\r\nhost ssh-rsa AAAAB3NzaC1yc2EA\r\nhost ssh-ed25519 {key}\r\n");
        for text in [format!(" {key}\n"), format!("ssh-ed25519 {key} root@host"), scanned] {
            assert_eq!(read(Protocol::Ssh, &text), Ok(key.clone()));
        }
        let refusal = |text: String| read(Protocol::Ssh, &text).unwrap_err();
        assert!(refusal(format!("{key}\n{other}")).starts_with("it holds several ssh-ed25519 keys"));
        assert!(refusal(format!("@revoked host ssh-ed25519 {key}")).starts_with("it holds no ssh-ed25519 key"));
    }

    #[test]
    fn damaged_text_is_refused_without_a_quote_or_gives_data_that_reads_back_as_itself() {
        let pieces = ["", "\n", "\r", " ", "#", "@", "=", "A", "é", "PRIVATE KEY"];
        let known_host = format!("host ssh-ed25519 {}", ssh_key(1));
        for (protocol, sound) in [(Protocol::Ssh, known_host), (Protocol::Https, tls_certificate(1, "host"))] {
            let mut refusals = BTreeSet::new();
            for_all(2000, damaged(&sound, &pieces), |text| match read(protocol, &text) {
                Ok(data) => assert!(!text.contains("PRIVATE KEY") && read(protocol, &data) == Ok(data), "{text}"),
                Err(refusal) => refusals.extend([refusal]),
            });
            assert_eq!(refusals.len(), 2, "{refusals:?}");
        }
    }

    #[test]
    fn a_second_key_beside_ours_is_drift() {
        let item = |seed: &u32| wire::RepositoryCertificate {
            cert_type: Some("ssh".into()),
            cert_info: Some(ssh_fingerprint(&ssh_key(*seed))),
            ..Default::default()
        };
        let judge = |seeds: &[u32]| {
            let listed = Listed { items: seeds.iter().map(item).collect(), was_just_written: false };
            (listed.has_only(&ssh_key(1)), listed.has_several_keys())
        };
        assert_eq!([judge(&[1]), judge(&[2]), judge(&[1, 2])], [(true, false), (false, false), (false, true)]);
    }

    #[test]
    fn certificates_are_sent_in_clean_pem_and_never_with_a_private_key() {
        let pem = tls_certificate(1, "host");
        assert_eq!(read(Protocol::Https, &pem.replace('\n', "\r\n  ")), Ok(pem.clone()));
        let with_key = format!("{pem}-----BEGIN EC PRIVATE KEY-----");
        assert!(read(Protocol::Https, &with_key).unwrap_err().starts_with("it holds a private key"));
        assert_eq!(read(Protocol::Https, "QUJD"), Err("it holds no certificate in PEM".into()));
    }
}
