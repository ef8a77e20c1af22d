//! Hosts' certificates and keys, and GPG keys.

use testbed::{
    keys::{gpg_key, gpg_key_id, host_entry, tls_certificate},
    wire::{certificate::*, gpgkey::*},
};

use crate::fixture::*;

async fn listed(caller: &Channel, hosts: &str) -> Reply<RepositoryCertificateList> {
    caller
        .certificates()
        .list_certificates(RepositoryCertificateQuery { host_name_pattern: hosts.into(), ..default() })
        .await
}

/// Alone, because it ends by deleting them all.
#[tokio::test]
async fn certificates_are_listed_without_their_data_and_an_empty_query_deletes_them_all() -> Result<()> {
    let argocd = Fixture::alone().await?;
    let add = async |entry| {
        let certificates = Some(RepositoryCertificateList { metadata: None, items: vec![entry] });
        let request = RepositoryCertificateCreateRequest { certificates, upsert: false };
        argocd.admin().certificates().create_certificate(request).await
    };
    let shown = async |hosts| anyhow::Ok(listed(argocd.admin(), hosts).await?.into_inner().items);
    for host in ["git.test", "[git.test]:2222"] {
        assert_eq!(add(host_entry(host, 1)).await?.into_inner().items.len(), 1);
        assert_eq!(add(host_entry(host, 1)).await?.into_inner().items, []);
        assert_refused(add(host_entry(host, 2)).await, Unknown, "and upsert was not specified");
    }
    assert_refused(add(host_entry("*.test", 1)).await, Unknown, "invalid hostname");
    assert_refused(listed(&argocd.user(&[]).await?, "").await, PermissionDenied, "certificates, get, , sub: ");

    let (key, before) = (shown("[git.test]:2222").await?.remove(0), shown("*.test").await?);
    assert!(key.cert_info().starts_with("SHA256:") && key.cert_info().len() == 50, "{key:?}");
    assert_eq!((before.len(), before[0].cert_info(), before[0].cert_data()), (1, "CN=revision 1", &[][..]));
    assert_eq!(shown(r"\*.test").await?, []);
    let renewed = tls_certificate(2, "revision 1");
    argocd
        .add_certificate(RepositoryCertificate { cert_data: Some(renewed.clone().into()), ..host_entry("git.test", 1) })
        .await?;
    assert_eq!((shown("*.test").await?, argocd.stored.certificate("git.test", "").await?), (before, Some(renewed)));

    argocd.delete_certificates("absent.test").await?;
    assert_eq!(shown("").await?.len(), 2);
    argocd.delete_certificates("").await?;
    assert_eq!(shown("").await?, []);
    Ok(())
}

#[tokio::test]
async fn a_known_gpg_key_is_skipped_and_an_absent_one_is_an_unknown_error() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (mut keys, query) = (argocd.admin().gpg_keys(), GnuPgPublicKeyQuery { key_id: gpg_key_id(1) });
    let add = async |armour: String| {
        let publickey = Some(GnuPgPublicKey { key_data: text(armour), ..default() });
        argocd.admin().gpg_keys().create(GnuPgPublicKeyCreateRequest { publickey, upsert: true }).await
    };
    assert_refused(keys.get(query.clone()).await, Unknown, "no such key: ");
    assert_refused(keys.delete(query.clone()).await, Unknown, "no such key configured: ");
    let cause = if argocd.at_least(3, 5) { "error validating PGP keys" } else { "gpg" };
    assert_refused(add("nonsense".into()).await, Unknown, cause);
    let created = add(gpg_key(1, "First")).await?.into_inner().created.unwrap_or_default().items;

    let again = add(gpg_key(1, "Second") + &gpg_key(2, "Other")).await?.into_inner();
    assert_eq!((again.skipped, again.created.unwrap_or_default().items.len()), (vec![gpg_key_id(1)], 1));
    let shown = keys.get(query.clone()).await?.into_inner();
    assert_eq!(
        (shown.owner(), shown.sub_type(), shown.key_data().trim()),
        ("First", "ed25519", gpg_key(1, "First").trim())
    );
    assert_eq!(created, std::slice::from_ref(&shown));
    assert!(keys.list(query.clone()).await?.into_inner().items.iter().all(|key| key.key_data().is_empty()));

    let by_fingerprint = GnuPgPublicKeyQuery { key_id: shown.fingerprint().into() };
    assert_eq!(keys.get(by_fingerprint.clone()).await?.into_inner(), shown);
    assert_refused(keys.delete(by_fingerprint).await, Unknown, "no such key configured: ");
    assert_refused(argocd.user(&[]).await?.gpg_keys().get(query).await, PermissionDenied, "gpgkeys, get, , sub: ");
    Ok(())
}
