//! What is declared arrives exactly, and is then left alone.

use testbed::wire::v1alpha1::*;

use super::samples::*;
use crate::support::*;

const COMPARE_OPTIONS: &str = "argocd.argoproj.io/compare-options";

#[tokio::test]
async fn a_detailed_application_arrives_exactly() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    Sample::Cluster.apply(&scene, json!({"name": scene.name})).await?.ready().await?;
    let application = scene
        .apply(
            "
            kind: Application
            spec:
              forProvider:
                project: default
                labels: {team: shop, example.com/tier: web}
                annotations:
                  argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true
                source: {repoURL: '$git', path: app, targetRevision: main}
                destination: {name: $name, namespace: $name}
                ignoreDifferences:
                  - {group: apps, kind: Deployment, jqPathExpressions: ['.spec.containers[] | select(.name == \"a\")']}
                syncPolicy:
                  automated: {prune: true, selfHeal: true, allowEmpty: true}
                  syncOptions: [ServerSideApply=true, PruneLast=true]
            ",
        )
        .await?;
    await_workload(&scene, "first").await?;
    application.ready().await?;

    let Application { metadata: Some(metadata), spec: Some(spec), .. } = live_application(&scene, "$name").await?
    else {
        bail!("it lacks metadata or a spec");
    };
    assert_eq!(metadata.labels, pairs([("team", "shop"), ("example.com/tier", "web")]));
    assert_eq!(metadata.annotations[COMPARE_OPTIONS], "ServerSideDiff=true,IncludeMutationWebhook=true");
    let (source, destination) = (spec.source.unwrap(), spec.destination.unwrap());
    assert_eq!((source.repo_url(), source.path(), source.target_revision()), (&*scene.git.url(), "app", "main"));
    assert_eq!((destination.server(), destination.name(), destination.namespace()), ("", &*scene.name, &*scene.name));
    let [ignored] = &spec.ignore_differences[..] else { bail!("{:?}", spec.ignore_differences) };
    assert_eq!((ignored.group(), ignored.kind()), ("apps", "Deployment"));
    assert_eq!(ignored.jq_path_expressions, [r#".spec.containers[] | select(.name == "a")"#]);
    let (policy, on) = (spec.sync_policy.unwrap(), Some(true));
    assert_eq!(
        policy.automated,
        Some(SyncPolicyAutomated { prune: on, self_heal: on, allow_empty: on, enabled: None })
    );
    assert_eq!(policy.sync_options, ["ServerSideApply=true", "PruneLast=true"]);
    scene.assert_quiet().await?;

    application.edit(json!({"labels": {"team": "platform", "example.com/tier": null}})).await?;
    becomes("the labels", pairs([("team", "platform")]), || async {
        Ok(live_application(&scene, "$name").await?.metadata.unwrap_or_default().labels)
    })
    .await
}

#[tokio::test]
async fn values_that_argo_cd_normalises_are_not_drift() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let chart = "{apiVersion: v2, name: chart, version: 1.0.0}";
    scene.git.commit(&[("chart/Chart.yaml", chart)]).await?;
    let values = json!({"zebra": {"b": 1.5, "a": [true, "<&>"]}, "apple": 12_345_678_901_u64, "empty": {}});
    let variants = [
        (
            "release",
            json!({"source": {"path": "chart", "helm": {"releaseName": "x"}}, "syncPolicy": {"automated": null}}),
        ),
        ("values", json!({"source": {"path": "chart", "helm": {"valuesObject": values}}, "syncPolicy": null})),
        ("directory", json!({"source": {"directory": {"recurse": false}}})),
    ];
    let mut applications = Vec::new();
    for (suffix, parameters) in variants {
        let patch =
            json!({"metadata": {"name": format!("{}-{suffix}", scene.name)}, "spec": {"forProvider": parameters}});
        applications.push(Sample::Application.apply_with(&scene, patch).await?);
    }
    each(&applications, Object::ready).await?;
    let helm = async |name| application_spec(&scene, name).await?.source.and_then(|it| it.helm).context("no helm");
    assert_eq!(helm("$name-release").await?.release_name(), "x");
    assert_eq!(serde_json::from_slice::<Value>(helm("$name-values").await?.values_object.unwrap().raw())?, values);

    // The same values as another writer would spell them.
    let respelt = br#"{"zebra": {"b": 1.50, "a": [true, "\u003c&>"]}, "empty": {}, "apple": 12345678901}"#;
    let respell = |it: &mut Application| {
        let source = it.spec.as_mut().unwrap().source.as_mut().unwrap();
        source.helm.as_mut().unwrap().values_object.as_mut().unwrap().raw = Some(respelt.to_vec());
    };
    scene.argocd.edit_application(&scene.expand("$name-values"), respell).await?;
    scene.assert_quiet().await?;
    assert!(scene.proxy.calls_to("/Update").is_empty());
    Ok(())
}

#[tokio::test]
async fn a_zero_that_means_something_arrives_as_set_and_goes_when_removed() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let cluster = Sample::Cluster.apply(&scene, json!({"shard": 0})).await?;
    let project = Sample::Project.apply(&scene, json!({"orphanedResources": {}})).await?;
    let application = Sample::Application.apply(&scene, json!({"revisionHistoryLimit": 0})).await?;
    let zeros = async || {
        let spec = application_spec(&scene, "$name").await?;
        let automated = spec.sync_policy.and_then(|policy| policy.automated).is_some();
        let monitored = project_spec(&scene, "$name").await?.orphaned_resources.is_some();
        Ok((live_cluster(&scene).await?.shard, monitored, spec.revision_history_limit, automated))
    };
    becomes("the zeros", (Some(0), true, Some(0), true), &zeros).await?;
    await_workload(&scene, "first").await?;
    each([&cluster, &project, &application], Object::ready).await?;
    scene.assert_quiet().await?;

    cluster.edit(json!({"shard": null})).await?;
    project.edit(json!({"orphanedResources": null})).await?;
    application.edit(json!({"revisionHistoryLimit": null, "syncPolicy": {"automated": null}})).await?;
    becomes("the zeros", (None, false, None, false), zeros).await
}

#[tokio::test]
async fn empty_and_null_values_are_the_same_as_none() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let resources = scene
        .apply_all(
            "
            kind: Cluster
            spec:
              forProvider:
                server: '$server'
                name: ''
                project: ''
                namespaces: []
                labels: {blank: ''}
                annotations: {}
                config:
                  username: ''
                  proxyUrl: ''
                  bearerTokenSecretRef: {name: $name-cluster, key: token}
                  tlsClientConfig: {insecure: true, serverName: ''}
            ---
            kind: Project
            spec:
              forProvider:
                description: ''
                sourceRepos: []
                destinations: []
                roles: [{name: idle, description: '', policies: [], groups: [], jwtTokens: []}]
                syncWindows: []
                clusterResourceWhitelist: [{group: '', kind: ''}]
                projectLabels: {blank: ''}
                annotations: {}
                finalizers: []
            ---
            kind: Application
            spec:
              forProvider:
                project: ''
                appNamespace: ''
                deletePropagationPolicy: ''
                labels: {blank: ''}
                annotations: {}
                finalizers: []
                ignoreChanges: []
                info: []
                sources: []
                ignoreDifferences: []
                destination: {server: '$in_cluster', name: '', namespace: $name}
                syncPolicy: {automated: {}, syncOptions: [], managedNamespaceMetadata: {labels: {}}}
                source:
                  repoURL: '$git'
                  path: app
                  chart: ''
                  targetRevision: ''
                  helm: {valueFiles: [], parameters: [], values: ''}
                  kustomize: {images: [], commonLabels: {}, namePrefix: ''}
                  directory: {jsonnet: {extVars: []}, include: ''}
            ",
        )
        .await?;
    await_workload(&scene, "first").await?;
    each(&resources, Object::ready).await?;
    assert_eq!(live_cluster(&scene).await?.labels, pairs([("blank", "")]));
    assert_eq!(live_project(&scene, "$name").await?.metadata.unwrap().labels, pairs([("blank", "")]));
    assert_eq!(application_spec(&scene, "$name").await?.project(), "default");
    scene.assert_quiet().await?;
    assert!(scene.proxy.calls_to("/Update").is_empty());

    // Kubernetes drops a null on its way in, except within a free-form value.
    let nulls = scene.apply(
        "
        kind: Application
        metadata: {name: $name-nulls}
        spec:
          forProvider:
            validate: false
            readiness: Exists
            destination: {server: '$in_cluster', namespace: $name}
            source: {repoURL: '$git', path: app, helm: {valuesObject: {list: [null], map: {}, text: ''}}}
        ",
    );
    nulls.await?.ready().await?;
    scene.assert_quiet().await?;
    each(&resources, Object::remove).await
}

#[tokio::test]
async fn an_edit_of_a_single_field_arrives_and_so_does_its_removal() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let allowed = json!({"clusterResourceWhitelist": [{"group": "", "kind": "Namespace"}]});
    let project = Sample::Project.apply(&scene, allowed).await?;
    let cluster = Sample::Cluster.apply(&scene, json!({"name": scene.name, "namespaces": [scene.name]})).await?;
    project.ready().await?;
    cluster.ready().await?;
    assert_eq!(project_spec(&scene, "$name").await?.cluster_resource_whitelist[0].kind(), "Namespace");
    assert_eq!(live_cluster(&scene).await?.namespaces, [&*scene.name]);

    project.edit(json!({"sourceNamespaces": ["apps-a"]})).await?;
    assert_eq!(project.event("sourceNamespaces").await?.message, "Updated sourceNamespaces");
    assert_eq!(project_spec(&scene, "$name").await?.source_namespaces, ["apps-a"]);

    project.edit(json!({"projectLabels": {"team": "shop"}})).await?;
    assert_eq!(project.event("projectLabels").await?.message, "Updated projectLabels.team");
    assert_eq!(live_project(&scene, "$name").await?.metadata.unwrap().labels, pairs([("team", "shop")]));

    project.edit(json!({"clusterResourceWhitelist": null})).await?;
    project.event("Updated clusterResourceWhitelist").await?;
    assert_eq!(project_spec(&scene, "$name").await?.cluster_resource_whitelist, []);

    let renamed = scene.expand("$name-renamed");
    cluster.edit(json!({"name": renamed})).await?;
    assert_eq!(cluster.event("Updated name").await?.message, "Updated name");
    becomes("the name", text(&renamed), || async { Ok(live_cluster(&scene).await?.name) }).await?;

    cluster.edit(json!({"namespaces": null})).await?;
    becomes("the namespaces", Vec::new(), || async { Ok(live_cluster(&scene).await?.namespaces) }).await?;
    cluster.ready().await?;
    scene.assert_quiet().await
}
