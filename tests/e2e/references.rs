//! Fields that take their value from other resources.

use std::time::Instant;

use testbed::repositories::GitRepository;

use crate::support::*;

both_scopes!(every_reference_resolves_to_what_argo_cd_needs_and_does_not_fight_a_composition);

const REFERRERS: &str = "
kind: Project
metadata: {labels: {role: team}}
spec:
  forProvider:
    sourceReposRefs: [{name: $name}]
    destinations: [{serverRef: {name: $name}, namespace: '*'}, {nameSelector: {matchLabels: {of: $name}}, namespace: '*'}]
    roles: [{name: ci}]
---
kind: Application
spec:
  forProvider:
    projectRef: {name: $name}
    destination: {serverSelector: {matchLabels: {of: $name}}, namespace: $name}
    source: {repoURLRef: {name: $name}, path: app}
---
kind: Application
metadata: {name: $name-sources}
spec:
  forProvider:
    projectSelector: {matchLabels: {role: team, testbed/scene: $name}}
    destination: {nameRef: {name: $name}, namespace: $name}
    sources: [{repoURLSelector: {matchLabels: {of: $name}}, path: app}]
---
kind: ApplicationSet
spec:
  forProvider:
    generators:
      - list:
          elements: []
          template: {metadata: {}, spec: {projectRef: {name: $name}, destination: {nameRef: {name: $name}}}}
    template:
      metadata: {name: $name-generated}
      spec:
        projectRef: {name: $name}
        destination: {serverRef: {name: $name}}
        source: {repoURLRef: {name: $name}, path: app}
---
kind: Token
spec:
  forProvider: {projectRef: {name: $name}, role: ci}
---
kind: Repository
metadata: {name: $name-scoped}
spec:
  forProvider: {repo: '$git', projectRef: {name: $name}}
";

const TARGETS: &str = "
kind: Repository
metadata: {labels: {of: $name}}
spec:
  forProvider: {repo: '$git'}
---
kind: Cluster
metadata: {labels: {of: $name}}
spec:
  forProvider:
    name: $name-edge
    config: {kubeconfigSecretRef: {namespace: $name, name: $name-cluster, key: kubeconfig}}
";

async fn every_reference_resolves_to_what_argo_cd_needs_and_does_not_fight_a_composition(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let referrers = scene.apply_all(REFERRERS).await?;
    let [project, app, sources, set, token, _] = &referrers[..] else { bail!("six referrers") };
    let waiting = project.not_synced("cannot resolve references: destinations.serverRef: Cluster").await?;
    assert!(waiting.ends_with("does not exist"), "{waiting}");
    token.not_synced("projectRef: waiting for the external object of Project").await?;
    assert_eq!(scene.verbs_naming(""), [""; 0]);

    each(scene.apply_all(TARGETS).await?.iter().chain(&referrers), Object::synced).await?;
    let (name, git, server, edge) = (&*scene.name, scene.git.url(), scene.cluster.url(), scene.expand("$name-edge"));
    let live = scene.argocd.project(name).await?.and_then(|it| it.spec).context("no Project")?;
    assert_eq!(live.source_repos, [&*git]);
    assert_eq!((live.destinations[0].server(), live.destinations[1].name()), (&*server, &*edge));
    assert_eq!(live.roles[0].jwt_tokens.len(), 1);
    let live = scene.argocd.application(name).await?.and_then(|it| it.spec).context("no Application")?;
    assert_eq!(live.project(), name);
    assert_eq!(live.destination.unwrap_or_default().server(), server);
    assert_eq!(live.source.unwrap_or_default().repo_url(), git);
    let live = scene.argocd.application(sources.name()).await?.and_then(|it| it.spec).context("no Application")?;
    assert_eq!((live.project(), live.sources[0].repo_url()), (name, &*git));
    assert_eq!(live.destination.unwrap_or_default().name(), edge);
    let live = scene.argocd.application_set(name).await?.and_then(|it| it.spec).context("no ApplicationSet")?;
    let main = live.template.and_then(|it| it.spec).context("no template")?;
    assert_eq!(main.project(), name);
    assert_eq!(main.destination.unwrap_or_default().server(), server);
    assert_eq!(main.source.unwrap_or_default().repo_url(), git);
    let inner = live.generators[0].list.clone().and_then(|it| it.template?.spec).context("no generator template")?;
    assert_eq!(inner.project(), name);
    assert_eq!(inner.destination.unwrap_or_default().name(), edge);
    assert!(scene.argocd.repository(&git, name).await?.is_some());

    // Results are written to the spec, but not into an item of a list.
    let at = async |resource: &Object, pointer: &str| {
        anyhow::Ok(resource.get().await?["spec"]["forProvider"].pointer(pointer).cloned())
    };
    assert_eq!(at(project, "/sourceRepos").await?, Some(json!([git])));
    assert_eq!(at(app, "/destination/server").await?, Some(json!(server)));
    assert_eq!(at(app, "/destination/serverRef/name").await?, Some(json!(name)));
    assert_eq!(at(set, "/template/spec/source/repoURL").await?, Some(json!(git)));
    assert_eq!(at(project, "/destinations/0/server").await?, None);
    assert_eq!(at(sources, "/sources/0/repoURL").await?, None);
    assert_eq!(at(set, "/generators/0/list/template/spec/project").await?, None);

    let start = Instant::now();
    for _ in 0..2 {
        scene.apply_all(REFERRERS).await?;
        scene.apply_all(TARGETS).await?;
        scene.passes(1).await?;
    }
    assert_eq!(scene.methods_written_since(start), [""; 0]);
    let patches = scene.provider.kubernetes.calls_to("PATCH");
    assert!(patches.iter().all(|patch| patch.at < start), "{patches:#?}");
    Ok(())
}

async fn repository(scene: &Scene, metadata: Value, git: &GitRepository) -> Result<Object> {
    let manifest = json!({"kind": "Repository", "metadata": metadata, "spec": {"forProvider": {"repo": git.url()}}});
    let repository = scene.apply(&manifest.to_string()).await?;
    repository.synced().await?;
    Ok(repository)
}

async fn project(scene: &Scene, metadata: Value, parameters: Value) -> Result<Object> {
    scene
        .apply(&json!({"kind": "Project", "metadata": metadata, "spec": {"forProvider": parameters}}).to_string())
        .await
}

async fn allows(scene: &Scene, project: &Object, repositories: &[&GitRepository]) -> Result<()> {
    let mut urls: Vec<_> = repositories.iter().map(|git| git.url()).collect();
    urls.sort();
    let allowed =
        || async { Ok(scene.argocd.project(project.name()).await?.and_then(|it| Some(it.spec?.source_repos))) };
    becomes(&format!("the sources of {project}"), Some(urls), allowed).await
}

async fn another_git() -> Result<GitRepository> {
    let git = GitRepository::new().await?;
    git.commit_config_map("app", "workload", "other").await?;
    Ok(git)
}

#[tokio::test]
async fn policies_say_when_to_resolve_and_a_target_wakes_those_who_follow_it() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let (first, second, moved) = (&scene.git, &another_git().await?, &another_git().await?);
    let (labels, always) = (json!({"of": "$name"}), json!({"resolve": "Always", "resolution": "Optional"}));
    let named = |suffix: &str| json!({"name": format!("$name-{suffix}"), "labels": labels});
    let selector = json!({"sourceReposSelector": {"matchLabels": labels, "policy": always}});
    let reselecting = project(&scene, named("reselecting"), selector).await?;
    let reference = json!({"sourceReposRefs": [{"name": "$name-first", "policy": always}]});
    let rereading = project(&scene, named("rereading"), reference).await?;
    let once = project(&scene, named("once"), json!({"sourceReposSelector": {"matchLabels": labels}})).await?;
    let valued = json!({"sourceRepos": [second.url()], "sourceReposRefs": [{"name": "$name-missing"}]});
    let valued = project(&scene, named("valued"), valued).await?;
    once.not_synced("sourceReposSelector: no Repository").await?;
    allows(&scene, &valued, &[second]).await?;
    for optional in [&reselecting, &rereading] {
        optional.ready().await?;
        allows(&scene, optional, &[]).await?;
    }

    repository(&scene, named("first"), first).await?;
    for follower in [&reselecting, &rereading, &once] {
        allows(&scene, follower, &[first]).await?;
    }
    let leaving = repository(&scene, named("second"), second).await?;
    allows(&scene, &reselecting, &[first, second]).await?;
    repository(&scene, named("first"), moved).await?;
    allows(&scene, &reselecting, &[moved, second]).await?;
    allows(&scene, &rereading, &[moved]).await?;
    leaving.patch(json!({"metadata": {"labels": {"of": null}}})).await?;
    allows(&scene, &reselecting, &[moved]).await?;

    // It follows the move of the target that it chose, and chooses no other.
    once.edit(json!({"description": "another pass"})).await?;
    once.ready().await?;
    allows(&scene, &once, &[moved]).await
}

#[tokio::test]
async fn a_selector_can_keep_to_its_composite_and_looks_in_one_namespace() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    let part_of = async |composite: &str, name: &str| {
        let owner = scene.apply(&format!("{{kind: ConfigMap, metadata: {{name: {composite}}}}}")).await?.get().await?;
        let uid = &owner["metadata"]["uid"];
        let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": composite, "uid": uid, "controller": true});
        anyhow::Ok(json!({"name": name, "ownerReferences": [owner]}))
    };
    let (theirs, ours) = (&scene.git, &another_git().await?);
    repository(&scene, part_of("theirs", "theirs").await?, theirs).await?;
    repository(&scene, part_of("ours", "ours").await?, ours).await?;
    let siblings = json!({"sourceReposSelector": {"matchControllerRef": true}});
    allows(&scene, &project(&scene, part_of("ours", "$name").await?, siblings.clone()).await?, &[ours]).await?;
    project(&scene, json!({"name": "$name-unowned"}), siblings).await?.not_synced("no Repository").await?;

    scene.plane.create_namespace(&scene.expand("$name-far")).await?;
    scene.apply_config(ConfigKind::ClusterWide, "$name", json!({})).await?;
    let far = scene
        .apply(
            "kind: Project
metadata: {name: $name-far, namespace: $name-far}
spec:
  providerConfigRef: {kind: ClusterProviderConfig}
  forProvider: {sourceReposSelector: {matchLabels: {testbed/scene: $name}}}",
        )
        .await?;
    far.not_synced("no Repository").await?;
    far.edit(json!({"sourceReposSelector": {"namespace": scene.name}})).await?;
    allows(&scene, &far, &[ours, theirs]).await?;
    assert_eq!(far.get().await?["spec"]["forProvider"]["sourceReposRefs"][0]["namespace"], scene.name);
    Ok(())
}

#[tokio::test]
async fn a_value_stays_while_its_target_is_ready_only_by_another_providers_word() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let paused = "{kind: Repository, spec: {managementPolicies: [], forProvider: {repo: '$git'}}}";
    let target = scene.apply(paused).await?;
    target.not_synced("ReconcilePaused").await?;
    scene.provider.kill();
    let since = "2025-01-01T00:00:00Z";
    let ready = json!({"type": "Ready", "status": "True", "reason": "Available", "lastTransitionTime": since});
    target.patch_status(json!({"status": {"conditions": [ready]}})).await?;
    scene.plant_project("$name", json!({"sourceRepos": [scene.git.url()]})).await?;
    let reference = json!({"name": "$name", "policy": {"resolve": "Always", "resolution": "Optional"}});
    let follower = project(&scene, json!({}), json!({"sourceRepos": ["$git"], "sourceReposRefs": [reference]})).await?;

    scene.provider.start().await?;
    follower.ready().await?;
    assert_eq!(follower.get().await?["spec"]["forProvider"]["sourceRepos"], json!([scene.git.url()]));
    assert_eq!(scene.verbs_naming(""), [""; 0]);
    Ok(())
}
