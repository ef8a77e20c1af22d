//! RepositoryCertificate, and the other hosts' entries that a careless query would select.

use std::time::Duration;

use futures::future::try_join_all;
use testbed::{
    keys::{host_entry, host_parameters, ssh_key, tls_certificate},
    wire::v1alpha1::RepositoryCertificate,
};

use crate::support::*;

const KIND: Kind = Kind::RepositoryCertificate;
const ED25519: &str = "ssh-ed25519";

fn host_key(host: &str, seed: u32) -> RepositoryCertificate {
    RepositoryCertificate { server_name: Some(host.into()), ..host_entry("[host]:22", seed) }
}

both_scopes!(certificates_and_a_host_key_are_created_repaired_rotated_and_deleted);

async fn certificates_and_a_host_key_are_created_repaired_rotated_and_deleted(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let (argocd, host) = (&scene.argocd, scene.expand("$name.test"));
    let (tls_data, ssh_data) = (|| argocd.stored.certificate(&host, ""), || argocd.stored.certificate(&host, ED25519));
    let bundle = |seed| tls_certificate(seed, "root") + &tls_certificate(seed, "issuer");

    scene.secret("ca", &[("ca.crt", &bundle(1).replace('\n', "\r\n"))]).await?;
    let tls = json!({"serverName": host, "certType": "https", "certDataSecretRef": scene.secret_ref("ca", "ca.crt")});
    let tls = scene.declare(KIND, "tls", tls).await?;
    let scanned = format!("# {host}:22 SSH-2.0\n{host} {ED25519} {}\n", ssh_key(1));
    let ssh = json!({"serverName": host, "certType": "ssh", "certSubType": ED25519, "certData": scanned});
    let ssh = scene.declare(KIND, "ssh", ssh).await?;
    tokio::try_join!(tls.ready(), ssh.ready())?;
    assert_eq!((tls_data().await?, ssh_data().await?), (Some(bundle(1)), Some(ssh_key(1))));
    let entries = ["CN=root", "CN=issuer"].map(|subject| json!({"certSubType": "ed25519", "certInfo": subject}));
    assert_eq!(
        tls.get().await?["status"]["atProvider"],
        json!({"entries": entries, "expiresAt": "4096-01-01T00:00:00Z"})
    );

    argocd.add_certificate(host_entry(&host, 9)).await?;
    argocd.add_certificate(host_key(&host, 9)).await?;
    becomes("the host's data", Some(bundle(1)), tls_data).await?;
    becomes("the host's data", Some(ssh_key(1)), ssh_data).await?;

    // The renewed certificates have the same subjects, so Argo CD's list does not change.
    scene.secret("ca", &[("ca.crt", &bundle(2))]).await?;
    ssh.edit(json!({"certData": ssh_key(2)})).await?;
    becomes("the host's data", Some(bundle(2)), tls_data).await?;
    becomes("the host's data", Some(ssh_key(2)), ssh_data).await?;

    // A change that is taken back is undone, though its reply never came.
    tokio::try_join!(tls.ready(), ssh.ready())?;
    let lost = scene.proxy.on("CreateCertificate").lose_reply();
    for seed in [3, 2] {
        scene.secret("ca", &[("ca.crt", &bundle(seed))]).await?;
        becomes("the host's data", Some(bundle(seed)), tls_data).await?;
    }
    lost.lift();
    tls.ready().await?;

    argocd.delete_certificates(&host).await?;
    becomes("the host's data", (Some(bundle(2)), Some(ssh_key(2))), || async {
        tokio::try_join!(tls_data(), ssh_data())
    })
    .await?;
    // A create that Argo CD does not list straight away is sent again.
    scene.passes(2).await?;
    tokio::try_join!(tls.ready(), ssh.ready())?;
    scene.assert_quiet().await?;

    tls.remove().await?;
    assert_eq!((tls_data().await?, ssh_data().await?), (None, Some(ssh_key(2))));
    ssh.remove().await?;
    assert_eq!(ssh_data().await?, None);
    Ok(())
}

#[tokio::test]
async fn no_empty_field_or_pattern_selects_a_neighbour_and_an_adopted_entry_is_left_as_it_is() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (argocd, host) = (&scene.argocd, scene.expand("a.$name.test"));
    argocd.add_certificate(host_entry(&host, 1)).await?;
    argocd.add_certificate(host_key(&host, 1)).await?;

    let cases = [
        ("a.$name.test b.$name.test", "https", "", "serverName is"),
        ("a.$name.test", "ssh", " ", "certSubType is"),
        ("a.$name.test", "ssh", " *", "certSubType is"),
        ("a.$name.test", "ssh", "ssh-rsa", "Argo CD lacks the ssh-rsa key"),
        ("*.$name.test", "https", "", "Argo CD lacks the TLS certificate"),
        ("?.$name.test", "ssh", ED25519, "Argo CD lacks the ssh-ed25519 key"),
    ];
    try_join_all(cases.iter().enumerate().map(async |(number, (name, kind, algorithm, reason))| {
        let parameters = json!({"serverName": scene.expand(name), "certType": kind, "certSubType": algorithm});
        let resource = scene.declare(KIND, &number.to_string(), parameters).await?;
        resource.not_synced(reason).await?;
        resource.remove().await
    }))
    .await?;
    scene.declare(KIND, "adopter", json!({"serverName": host, "certType": "https"})).await?.ready().await?;

    assert_eq!(scene.proxy.writes().len(), 0);
    assert_eq!(argocd.stored.certificate(&host, ED25519).await?, Some(ssh_key(1)));
    assert_eq!(argocd.stored.certificate(&host, "").await?, Some(tls_certificate(1, "revision 1")));
    Ok(())
}

#[tokio::test]
async fn writes_go_one_at_a_time_and_a_denial_is_not_absence() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let hosts = Vec::from_iter((1..=3).map(|port| format!("[{}.test]:{port}", scene.name)));
    scene.proxy.on("CreateCertificate").delay(Duration::from_millis(300));
    try_join_all(hosts.iter().enumerate().map(async |(number, host)| {
        scene.declare(KIND, &number.to_string(), host_parameters(host, 1)).await?.ready().await
    }))
    .await?;
    scene.assert_one_at_a_time("CreateCertificate");

    let specimen = Specimen::new(KIND, &scene.expand("$name-0"), &hosts[0]);
    scene.delete_while_denied(&specimen, "certificates, get, *").await?;
    for host in &hosts[1..] {
        assert_eq!(scene.argocd.stored.certificate(host, ED25519).await?, Some(ssh_key(1)));
    }
    Ok(())
}
