//! A ClusterProviderConfig serves only the namespaces that it lists.

use std::time::Instant;

use testbed::proxy::Effect;

use super::assert_refused;
use crate::support::*;

const CLOSED: &str = "it is closed to the namespace";

/// With no poll, every pass has another cause.
async fn unpolled_scene(flags: &[&str]) -> Result<Scene> {
    let scene = Scene::unpolled(Scope::Namespaced, flags).await?;
    scene.plane.create_namespace(&scene.expand("$name-guest")).await?;
    Ok(scene)
}

async fn allow(scene: &Scene, namespaces: &[&str]) -> Result<Object> {
    let namespaces = Vec::from_iter(namespaces.iter().map(|it| scene.expand(it)));
    scene.apply_config(ConfigKind::ClusterWide, "$name", json!({"allowedNamespaces": namespaces})).await
}

async fn resource(scene: &Scene, kind: &str, namespace: &str, name: &str, parameters: &str) -> Result<Object> {
    let spec = format!("{{providerConfigRef: {{kind: ClusterProviderConfig}}, forProvider: {{{parameters}}}}}");
    scene.apply(&format!("{{kind: {kind}, metadata: {{namespace: {namespace}, name: {name}}}, spec: {spec}}}")).await
}

async fn project(scene: &Scene, namespace: &str, name: &str) -> Result<Object> {
    resource(scene, "Project", namespace, name, "description: ours").await
}

fn calls_naming(scene: &Scene, object: &Object, start: Instant) -> usize {
    let calls = scene.proxy.calls_since(start);
    calls.iter().filter(|call| String::from_utf8_lossy(&call.body).contains(object.name())).count()
}

#[tokio::test]
async fn a_namespace_is_served_from_when_it_is_listed_until_it_is_taken_off() -> Result<()> {
    let (start, scene) = (Instant::now(), unpolled_scene(&[]).await?);
    allow(&scene, &["$name"]).await?;
    let host = project(&scene, "$name", "$name-host").await?;
    let guest = project(&scene, "$name-guest", "$name-visitor").await?;
    host.ready().await?;
    guest.not_synced(&scene.expand(&format!("{CLOSED} $name-guest"))).await?;
    assert_eq!(calls_naming(&scene, &guest, start), 0);

    allow(&scene, &["$name", "$name-g*"]).await?;
    guest.ready().await?;

    allow(&scene, &["$name"]).await?;
    guest.not_synced(CLOSED).await?;
    let closed = Instant::now();
    guest.edit(json!({"description": "edited"})).await?;
    guest.not_synced(CLOSED).await?;
    guest.delete().await?;
    let refusal = guest.not_synced("To orphan the external object instead").await?;
    assert!(refusal.contains(CLOSED), "{refusal}");
    guest.patch(json!({"spec": {"managementPolicies": ["Observe"]}})).await?;
    guest.gone().await?;
    assert_eq!(calls_naming(&scene, &guest, closed), 0);
    assert_eq!(scene.description_of(guest.name()).await?.as_deref(), Some("ours"));

    allow(&scene, &[]).await?;
    host.not_synced(CLOSED).await?;
    host.delete().await?;
    host.not_synced("To orphan").await?;
    scene.apply_config(ConfigKind::ClusterWide, "$name", json!({})).await?;
    host.gone().await?;
    assert_eq!(scene.description_of(host.name()).await?, None);
    Ok(())
}

#[tokio::test]
async fn a_refused_resource_neither_learns_of_the_config_nor_keeps_it() -> Result<()> {
    let scene = unpolled_scene(&[]).await?;
    let config = allow(&scene, &["$name*"]).await?;
    let host = project(&scene, "$name", "$name-host").await?;
    let guest = project(&scene, "$name-guest", "$name-visitor").await?;
    guest.ready().await?;
    config.until("two users", |it| it["status"]["users"] == 2).await?;

    let broken = json!({"allowedNamespaces": [scene.name], "credentials": {"secretRef": {"name": "misspelt"}}});
    config.patch(json!({"spec": broken})).await?;
    host.not_synced("misspelt").await?;
    let expected = "connect failed: ClusterProviderConfig $name: it is closed to the namespace $name-guest; have that \
                    added to its allowedNamespaces, or name another config in providerConfigRef";
    assert_eq!(guest.not_synced("").await?, scene.expand(expected));
    config.until("one user", |it| it["status"]["users"] == 1).await?;

    allow(&scene, &["$name"]).await?;
    config.delete().await?;
    config.condition("Terminating", "True", "InUse").await?;
    host.remove().await?;
    config.gone().await?;
    assert_eq!(scene.description_of(guest.name()).await?.as_deref(), Some("ours"));
    Ok(())
}

#[tokio::test]
async fn no_watch_goes_on_for_an_application_whose_namespace_is_taken_off() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    allow(&scene, &["$name"]).await?;
    let parameters = "project: default, readiness: Exists, source: {repoURL: '$git', path: app}, \
                      destination: {server: '$in_cluster', namespace: $name}";
    let app = resource(&scene, "Application", "$name", "$name", parameters).await?;
    app.ready().await?;
    scene.proxy.await_calls("ApplicationService/Watch", 1).await?;

    allow(&scene, &[]).await?;
    app.not_synced(CLOSED).await?;
    let closed = Instant::now();
    // Each of the two configs asks this once a poll, and even an idle watch is reopened within ten polls.
    scene.proxy.await_calls("version.VersionService", 24).await?;
    let mut calls = scene.proxy.calls_since(closed);
    calls.retain(|call| call.effect != Effect::Read || call.method.contains("ApplicationService"));
    assert!(calls.is_empty(), "{calls:#?}");
    app.not_synced(CLOSED).await.map(drop)
}

#[tokio::test]
async fn a_namespace_that_was_taken_off_while_the_provider_was_down_is_not_resumed() -> Result<()> {
    // At this rate one resource has a pass at start, and the others are resumed without one.
    let scene = unpolled_scene(&["--max-reconcile-rate=1"]).await?;
    for (number, is_reported_by_another_shard) in [false, true].into_iter().enumerate() {
        let config = allow(&scene, &["$name*"]).await?;
        let host = project(&scene, "$name", "$name-host").await?;
        let guest = project(&scene, "$name-guest", &format!("$name-visitor-{number}")).await?;
        for resource in [&host, &guest] {
            resource.ready().await?;
            resource.until("a digest", |it| it["status"]["observedDigest"].is_string()).await?;
        }

        scene.provider.kill();
        allow(&scene, &["$name"]).await?;
        if is_reported_by_another_shard {
            let mut stored = config.get().await?;
            stored["status"]["conditions"][0]["observedGeneration"] = stored["metadata"]["generation"].clone();
            config.patch_status(json!({"status": stored["status"]})).await?;
        }
        scene.provider.start().await?;
        guest.not_synced(CLOSED).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_rule_that_could_never_work_is_refused_at_apply() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let apply = async |kind, patch| scene.apply_config(kind, "$name-tried", patch).await;
    for entry in ["Team-A", "team a", "a,b", "", "team-", "-*", "team_a", "team.*", "!kube-system", "[ab]"] {
        let outcome = apply(ConfigKind::ClusterWide, json!({"allowedNamespaces": ["fine", entry]})).await;
        assert_refused(outcome, "this can match no namespace");
    }
    for name in ["", "two words", "grpc://host", "host:port", "admin:word@host"] {
        let outcome = apply(ConfigKind::ClusterWide, json!({"sameServerAs": name})).await;
        assert_refused(outcome, "write the other config's serverAddr");
    }
    for name in ["host", "HTTPS://Host:443/", "[::1]:8080", "host/tools/argocd"] {
        apply(ConfigKind::ClusterWide, json!({"allowedNamespaces": ["*", "a", "*-a-?"], "sameServerAs": name})).await?;
    }
    assert_refused(apply(ConfigKind::Namespaced, json!({"sameServerAs": "host"})).await, "sameServerAs");
    for kind in [ConfigKind::Namespaced, ConfigKind::ClusterScoped] {
        assert_refused(apply(kind, json!({"allowedNamespaces": ["a"]})).await, "allowedNamespaces");
        assert_refused(apply(kind, json!({"adoption": "Always"})).await, "supported values");
    }
    Ok(())
}
