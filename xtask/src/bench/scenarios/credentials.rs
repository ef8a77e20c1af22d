//! Clusters, Projects and Repositories, each with a Secret of its own, are left alone and then restarted.

use anyhow::{Result, ensure};
use http::{Method, StatusCode};
use serde_json::json;
use testbed::{
    net::http::{Front, reply, serve},
    provider::NAMESPACE,
};
use tokio::time::sleep;

use crate::bench::{
    Options,
    figures::{Credentials, Mixed, Run},
    meters::{Recorder, counts_as_synced},
    progress,
    rig::{Backend, Rig, in_parallel},
    setting::Subject,
};

/// Each kind with its group and its plural.
const KINDS: [(&str, &str, &str); 3] = [
    ("Cluster", "cluster", "clusters"),
    ("Project", "projects", "projects"),
    ("Repository", "repositories", "repositories"),
];

pub async fn credentials(subject: &Subject, options: &Options) -> Result<Run<Credentials>> {
    let small = mixed_fleet(options.credentials.div_ceil(10), subject, options).await?.figures;
    let Run { setting, figures: large } = mixed_fleet(options.credentials, subject, options).await?;
    Ok(Run { setting, figures: Credentials { small, large } })
}

async fn mixed_fleet(size: usize, subject: &Subject, options: &Options) -> Result<Run<Mixed>> {
    let rig = Rig::launch(&subject.crds, Backend::Simulator).await?;
    // Under any path, it passes Argo CD's test of a cluster and of a Helm repository.
    let peer = serve(Front::default(), |_| async { Ok(reply(StatusCode::OK, r#"{"gitVersion": "v1.34.0"}"#)) }).await?;
    let provider = rig.start(subject, &[]).await?;
    let story = async {
        for kind in KINDS {
            progress(&format!("Creating {size} of the kind {}", kind.0));
            create(&rig, kind, size, &format!("http://{}", peer.address())).await?;
        }
        sleep(2 * options.pause).await;
        rig.observe(&provider, options.window).await
    };
    let rest = Recorder::new(&provider).during(story).await?;
    let status = provider.terminate().await?;
    ensure!(status.success(), "the provider ended with {status}\n{}", provider.log_tail());
    // As long as the rest, since a resource that was not resumed would be polled only after a minute.
    let after_restart = rig.observe(&provider, options.window).await?;
    counts_as_synced(&provider, KINDS.len() * size).await?;
    progress(&format!("At rest {:?}, after a restart {:?}", rest.traffic, after_restart.traffic));
    let figures = Mixed { of_each_kind: size, rest, after_restart };
    Ok(Run { setting: rig.setting(&subject.description).await?, figures })
}

async fn create(rig: &Rig, (kind, group, plural): (&str, &str, &str), size: usize, peer: &str) -> Result<()> {
    let api_version = format!("{group}.argocd.crossplane.io/v1alpha1");
    let collection = format!("/apis/{api_version}/{plural}");
    in_parallel(size, async |number| {
        let name = format!("{group}-{number}");
        let (url, secret) = (format!("{peer}/{name}"), json!({"namespace": NAMESPACE, "name": name, "key": "value"}));
        let spec = match kind {
            "Cluster" => json!({"forProvider": {"name": name, "server": url, "config": {"bearerTokenSecretRef": secret}}}),
            "Repository" => {
                json!({"forProvider": {"repo": url, "type": "helm", "name": name, "username": "robot", "passwordRef": secret}})
            }
            // A Project has no credentials, so the only Secret that it can have is its connection Secret.
            _ => json!({"forProvider": {}, "writeConnectionSecretToRef": {"namespace": NAMESPACE, "name": name}}),
        };
        if kind != "Project" {
            rig.create_secret(&name, &format!("credential-of-{name}")).await?;
        }
        let manifest = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec});
        rig.send(Method::POST, &collection, &manifest).await
    })
    .await?;
    rig.table(&collection, &["SYNCED", "READY"], "True").await?.until_all(size).await
}
