//! The annotation `argocd.crossplane.io/applied` is a stored format: every later release must understand these texts.
//!
//! Never edit one to follow the code. If the format grows, add the new text beside the old.

mod cast;
mod released;
mod upgrade;

use std::time::Instant;

use crate::support::*;

const RECORD: &str = "argocd.crossplane.io/applied";

/// A manifest of each kind, with the record that release 0.1 keeps for it.
const RECORDED: [(&str, &str); 6] = [
    (
        "{kind: Project, spec: {forProvider: {
            description: ours, projectLabels: {example.org/team: a}, roles: [{name: ci}]}}}",
        concat!(
            r#"{"resource":"Project $name/$name","config":"ProviderConfig $name/$name","server":"$argocd","#,
            r#""id":"$name","canonical":"$name","#,
            r#""ownedSince":"2025-03-04T05:06:07.123456789Z","declared":["/metadata/labels/example.org~1team","/spec/description","/spec/roles"],"#,
            r#""ownsHidden":true,"externalName":"$name","exports":{"name":"$name"}}"#,
        ),
    ),
    (
        "{kind: Token, spec: {forProvider: {
            project: $name, role: ci, id: first}}}",
        concat!(
            r#"{"resource":"Token $name/$name","config":"ProviderConfig $name/$name","server":"$argocd","#,
            r#""id":{"id":"first","project":"$name","role":"ci"},"canonical":"$name \"ci\" first","#,
            r#""ownedSince":"2025-03-04T05:06:07.123456789Z","#,
            r#""ownsHidden":true,"externalName":"first","exports":{"id":"first"}}"#,
        ),
    ),
    (
        "{kind: Repository, spec: {forProvider: {
            repo: '$git', project: $name, name: ours, dropCredentials: true}}}",
        concat!(
            r#"{"resource":"Repository $name/$name","config":"ProviderConfig $name/$name","server":"$argocd","#,
            r#""id":{"project":"$name","repo":"$git"},"canonical":"\"$name\" $normal_git","#,
            r#""ownedSince":"2025-03-04T05:06:07.123456789Z","declared":["/name"],"fingerprint":"fac85a5bd9a9748b","#,
            r#""ownsHidden":true,"externalName":"$git","exports":{"repo":"$git"}}"#,
        ),
    ),
    (
        "{kind: Cluster, spec: {forProvider: {
            server: '$server', name: $name, labels: {tier: edge},
            config: {tlsClientConfig: {insecure: true}, bearerTokenSecretRef: {name: $name-cluster, key: token}}}}}",
        concat!(
            r#"{"resource":"Cluster $name/$name","config":"ProviderConfig $name/$name","server":"$argocd","#,
            r#""id":"$server","canonical":"$server","#,
            r#""ownedSince":"2025-03-04T05:06:07.123456789Z","declared":["/config/tlsClientConfig/insecure","/labels/tier","/name"],"fingerprint":"$fingerprint","#,
            r#""ownsHidden":true,"externalName":"$name","exports":{"name":"$name","project":"","server":"$server"}}"#,
        ),
    ),
    (
        "{kind: Application, spec: {forProvider: {
            project: default, validate: false, labels: {team: a},
            destination: {server: '$in_cluster'}, source: {repoURL: 'file:///none', path: app}}}}",
        concat!(
            r#"{"resource":"Application $name/$name","config":"ProviderConfig $name/$name","server":"$argocd","#,
            r#""id":{"name":"$name"},"canonical":"$name","#,
            r#""ownedSince":"2025-03-04T05:06:07.123456789Z","declared":["/metadata/labels/team","/spec"],"fingerprint":"ee184d6c4c0b51d3","#,
            r#""ownsHidden":true,"externalName":"$name","exports":{"project":"default"}}"#,
        ),
    ),
    (
        "{kind: ApplicationSet, spec: {forProvider: {
            generators: [{list: {elements: []}}],
            template: {metadata: {name: none}, spec: {project: default, destination: {}}}}}}",
        concat!(
            r#"{"resource":"ApplicationSet $name/$name","config":"ProviderConfig $name/$name","server":"$argocd","#,
            r#""id":{"name":"$name"},"canonical":"$name","#,
            r#""ownedSince":"2025-03-04T05:06:07.123456789Z","#,
            r#""ownsHidden":true,"externalName":"$name"}"#,
        ),
    ),
];

/// The fingerprint of the Cluster's credentials, which follows its Secret's version.
async fn fingerprint(scene: &Scene) -> Result<String> {
    let version = secret_version(scene, "$name-cluster").await?;
    Ok(digest(&format!(r#"[["/config/bearerToken","{version}/token"]]"#)))
}

async fn secret_version(scene: &Scene, name: &str) -> Result<String> {
    let metadata = scene.object("Secret", name).await?.get().await?["metadata"].take();
    Ok(["uid", "resourceVersion"].map(|name| metadata[name].as_str().unwrap_or_default()).join("/"))
}

fn digest(text: &str) -> String {
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, text.as_bytes());
    digest.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[tokio::test]
async fn the_record_of_each_kind_goes_on_being_understood() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    scene.define("argocd", &scene.proxy.address().to_string());
    scene.define("normal_git", scene.git.url().to_lowercase().trim_end_matches(".git"));
    scene.define("fingerprint", &fingerprint(&scene).await?);
    let mut resources = Vec::new();
    for (manifest, record) in RECORDED {
        let resource = scene.apply(manifest).await?;
        resource.synced().await?;
        resources.push((resource, scene.expand(record)));
    }

    scene.provider.kill();
    for (resource, record) in &resources {
        let annotations = json!({RECORD: record, "crossplane.io/reconcile-requested-at": "restarted"});
        resource.patch(json!({"metadata": {"annotations": annotations}})).await?;
    }
    let restarted = Instant::now();
    scene.provider.start().await?;
    for (resource, record) in &resources {
        let found = resource.until("a pass", |it| it["status"]["lastHandledReconcileAt"] == "restarted").await?;
        let mut stored: Value =
            serde_json::from_str(found["metadata"]["annotations"][RECORD].as_str().context("none")?)?;
        // A pass adds these to a record that lacks them.
        merge(&mut stored, json!({"marks": null}));
        assert_eq!(stored, serde_json::from_str::<Value>(record)?);
    }
    assert_eq!(scene.methods_written_since(restarted), [""; 0]);

    // Only the record says that the description was ever ours to clear, and that another token is still to go.
    let [(project, _), (token, record), ..] = &resources[..] else { bail!("six resources") };
    project.edit(json!({"description": null})).await?;
    project.synced().await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some(""));
    scene.provider.kill();
    let superseded = scene.expand(r#"{"superseded":[{"project":"$name","role":"ci","id":"first"}],"#);
    let moving = record.replace("first", "second").replacen('{', &superseded, 1);
    token
        .patch(json!({"metadata": {"annotations": {RECORD: moving}}, "spec": {"forProvider": {"id": "second"}}}))
        .await?;
    scene.provider.start().await?;
    token.ready().await?;
    let tokens = scene.argocd.project_tokens(&scene.name).await?;
    assert_eq!(Vec::from_iter(tokens.iter().map(|(id, _)| id)), ["second"]);
    Ok(())
}

/// The record of an Application whose sync request `noon` has succeeded.
const SYNCED_AT_NOON: &str = concat!(
    r#"{"resource":"Application $name/$name","config":"ProviderConfig $name/$name","server":"$argocd","#,
    r#""id":{"name":"$name"},"canonical":"$name","ownedSince":"2025-03-04T05:06:07.123456789Z","#,
    r#""exports":{"project":"default","syncPhase":"Succeeded","syncRequestedAt":"noon"}}"#,
);
/// In place of its phase, while the sync runs.
const STILL_RUNNING: &str = r#""syncPhase":"Running","syncSince":"0@0""#;

#[tokio::test]
async fn the_record_of_a_sync_request_goes_on_being_understood() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.define("argocd", &scene.proxy.address().to_string());
    let app = scene.apply(RECORDED[4].0).await?;
    app.synced().await?;

    // Only the mark tells that a success would be in the history, which is empty.
    let running = SYNCED_AT_NOON.replace(r#""syncPhase":"Succeeded""#, STILL_RUNNING);
    for (record, phase) in [(SYNCED_AT_NOON, "Succeeded"), (&running, "Failed")] {
        scene.provider.kill();
        let annotations = json!({RECORD: scene.expand(record), "argocd.crossplane.io/sync-requested-at": "noon"});
        app.patch(json!({"metadata": {"annotations": annotations}})).await?;
        scene.provider.start().await?;
        app.until(phase, |it| it["status"]["atProvider"]["syncRequest"]["phase"] == phase).await?;
    }
    assert_eq!(scene.proxy.calls_to("ApplicationService/Sync").len(), 0);
    Ok(())
}
