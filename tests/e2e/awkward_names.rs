//! A name or URL with `*`, `/`, `%`, `+`, a comma or a newline stays data: it never reaches a neighbour's object.

use std::os::unix::fs::symlink;

use tempfile::TempDir;
use testbed::wire::repository::RepoQuery;

use crate::support::*;

/// A folder in which the scene's repository goes by each of these names, and that folder's URL.
fn aliases(scene: &Scene, names: &[&str]) -> Result<(TempDir, String)> {
    let folder = tempfile::tempdir()?;
    for name in names {
        symlink(scene.git.url().trim_start_matches("file://"), folder.path().join(name))?;
    }
    let url = format!("file://{}", folder.path().display());
    Ok((folder, url))
}

#[tokio::test]
async fn repositories_whose_urls_decode_or_match_alike_stay_apart() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    // Each is deleted while those that it could be taken for are still there.
    let names = ["a*", "a,b", "a%252Bb", "a%2Bb", "a+b", "a%20b", "a"];
    let (_folder, base) = aliases(&scene, &["a*", "a,b", "a%2Bb", "a+b", "a b", "a"])?;
    let mut entries = Vec::new();
    for (number, (name, project)) in [("a", "*")].into_iter().chain(names.map(|name| (name, "team"))).enumerate() {
        let url = format!("{base}/{name}");
        let parameters = json!({"repo": url, "project": project, "name": "first"});
        entries.push((scene.declare(Kind::Repository, &number.to_string(), parameters).await?, url, project));
    }
    each(entries.iter().map(|(repository, ..)| repository), Object::ready).await?;

    let name_of = async |url: &str, project: &str| {
        anyhow::Ok(scene.argocd.stored.repository(false, url, project).await?.and_then(|entry| entry.name))
    };
    for (position, (repository, url, project)) in entries.iter().enumerate() {
        repository.edit(json!({"name": "second"})).await?;
        repository.ready().await?;
        assert_eq!(name_of(url, project).await?.as_deref(), Some("second"), "{url}");
        repository.remove().await?;
        assert_eq!(name_of(url, project).await?, None, "{url}");
        for (_, neighbour, project) in &entries[position + 1..] {
            assert_eq!(name_of(neighbour, project).await?.as_deref(), Some("first"), "{neighbour} after {url}");
        }
    }
    assert_eq!(scene.proxy.calls_to("CreateRepository").iter().filter(|call| call.succeeded()).count(), entries.len());
    Ok(())
}

#[tokio::test]
async fn a_suggested_policy_line_works_and_grants_nothing_on_a_neighbour() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let (_folder, base) = aliases(&scene, &["a*,b", "ax,b"])?;
    let (ours, theirs) = (format!("{base}/a*,b"), format!("{base}/ax,b"));
    let neighbour = scene.declare(Kind::Repository, "theirs", json!({"repo": theirs, "project": "team"})).await?;
    neighbour.ready().await?;
    scene.set_policy(&[]).await?;

    let repository = scene.declare(Kind::Repository, "ours", json!({"repo": ours, "project": "team"})).await?;
    let mut lines = Vec::new();
    for action in ["get", "create"] {
        let denial = repository.not_synced(&format!("repositories, {action}, ")).await?;
        lines.push(denial.split('`').nth(1).context("no line is suggested")?.to_owned());
        scene.set_policy(&Vec::from_iter(lines.iter().map(String::as_str))).await?;
    }
    repository.ready().await?;
    let listed = scene.argocd.caller(&scene.token).repositories().list_repositories(RepoQuery::default()).await?;
    assert_eq!(Vec::from_iter(listed.get_ref().items.iter().map(|entry| entry.repo())), [&ours]);
    Ok(())
}

#[tokio::test]
async fn names_that_look_like_patterns_or_paths_touch_no_neighbour() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let app = scene.app_parameters(json!({"project": scene.name, "readiness": "Exists"}));
    let token = |role: &str, id: &str| json!({"project": scene.name, "role": role, "id": id});
    let config = &scene.instance("", "", 0).site.cluster_config;
    let cluster = |server: String, name: &str| json!({"server": server, "name": name, "config": config});
    scene.open_project("$name", &["ci"]).await?;
    for (kind, parameters) in [
        (Kind::Application, app.clone()),
        (Kind::Token, token("ci", "a")),
        (Kind::Cluster, cluster(scene.cluster.url(), &scene.name)),
    ] {
        scene.declare(kind, "neighbour", parameters).await?.ready().await?;
    }

    // Argo CD can hold no object under these names, so it is never asked.
    let writes = scene.proxy.writes().len();
    for (number, name) in
        ["*", "argocd/$name-neighbour", "$name%2Dneighbour", "a+b", "a,$name", "a\n$name"].iter().enumerate()
    {
        for (kind, parameters) in [(Kind::Application, &app), (Kind::Project, &json!({}))] {
            let annotations = json!({"crossplane.io/external-name": scene.expand(name)});
            let metadata = json!({"name": format!("{}-{number}", scene.name), "annotations": annotations});
            let named = scene
                .apply_json(json!({"kind": kind.name(), "metadata": metadata, "spec": {"forProvider": parameters}}))
                .await?;
            named.not_synced("use at most 253 lower-case letters").await?;
            named.remove().await?;
        }
    }
    assert_eq!(scene.proxy.writes().len(), writes);

    let other = scene.another_cluster("other").await?;
    let cases = [
        (Kind::Token, token("ci", "*"), true),
        (Kind::Token, token("ci", "a,b/%61+\na"), true),
        (Kind::Token, token("*", "a"), false),
        (Kind::Application, merged(app, json!({"project": "*"})), false),
        (Kind::Cluster, cluster(other.url(), &scene.expand("*,%+/\n$name")), true),
        (Kind::Cluster, cluster(format!("{}/*", scene.cluster.url()), "pattern"), false),
        (Kind::Cluster, cluster(format!("{}/a%2Fb", scene.cluster.url()), "escape"), false),
    ];
    let life = async |number: usize, (kind, parameters, is_valid): (Kind, Value, bool)| {
        let awkward = scene.declare(kind, &format!("awkward-{number}"), parameters).await?;
        if is_valid {
            awkward.ready().await?
        } else {
            drop(awkward.not_synced("failed").await?)
        }
        awkward.remove().await
    };
    futures::future::try_join_all(cases.into_iter().enumerate().map(|(number, case)| life(number, case))).await?;

    assert_eq!(Vec::from_iter(scene.argocd.project_tokens(&scene.name).await?.into_iter().map(|(id, _)| id)), ["a"]);
    assert_eq!(scene.argocd.cluster(&other.url()).await?, None);
    assert!(scene.argocd.cluster(&scene.cluster.url()).await?.is_some());
    assert!(scene.argocd.application(&scene.expand("$name-neighbour")).await?.is_some());
    // Had a neighbour been deleted, it would have been put back.
    for (method, creations) in [("CreateToken", 3), ("ClusterService/Create", 2), ("ApplicationService/Create", 1)] {
        assert_eq!(scene.proxy.calls_to(method).iter().filter(|call| call.succeeded()).count(), creations, "{method}");
    }
    Ok(())
}

#[tokio::test]
async fn a_line_break_in_a_config_adds_no_header() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.secret("broken", &[("token", &format!("{}\r\nx-added: 1", scene.token))]).await?;
    for (name, patch, field) in [
        ("token", json!({"credentials": {"secretRef": {"name": "broken"}}}), "token"),
        ("root", json!({"grpcWebRootPath": "a HTTP/1.1\r\nx-added: 1"}), "grpcWebRootPath"),
        ("address", json!({"serverAddr": format!("{}\r\nx-added: 1", scene.proxy.address())}), "serverAddr"),
    ] {
        let config = scene.apply_config(ConfigKind::Namespaced, name, patch).await?;
        let refusal = config.not_ready(field).await?;
        assert!(!refusal.contains(&scene.token), "{refusal}");
    }
    assert!(scene.proxy.calls().iter().all(|call| call.header("x-added").is_none()));
    Ok(())
}
