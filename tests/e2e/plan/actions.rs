//! What a plan shows for each thing that can happen.

use super::{application, apply_all, plan, resource};
use crate::support::*;

both_scopes!(
    each_action_is_shown_and_then_taken,
    references_resolve_among_the_files_and_follow_a_move,
    a_deletion_names_the_workloads_that_would_go
);

async fn each_action_is_shown_and_then_taken(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    scene.open_project("$name-theirs", &[]).await?;
    scene.plant_project("$name-found", json!({"description": "by hand"})).await?;
    Kind::Application.put(&scene.instance("$name-taken", "$name-theirs", 1)).await?;
    let moved = testbed::repositories::GitRepository::new().await?;
    let repository = |url: String| resource(&scene, "Repository", "git", json!({"repo": url}));
    let labelled = json!({"labels": {"tier": "old"}, "revisionHistoryLimit": 3});
    let same = resource(&scene, "Project", "same", json!({"description": "as it is"}));
    let before = [application(&scene, "edited", labelled), repository(moved.url()), same.clone()];
    each(&apply_all(&scene, &before).await?, Object::ready).await?;
    let unchanged = plan(&scene, &before, &["-o", "text"]).await?;
    assert_eq!((unchanged.code, unchanged.out.as_str()), (0, "Plan: 3 unchanged.\n"), "{}", unchanged.errors);

    let manifests = [
        resource(&scene, "Project", "new", json!({"description": "fresh", "sourceRepos": ["*"]})),
        application(&scene, "edited", json!({"labels": {"tier": "new"}, "source": {"targetRevision": "main"}})),
        repository(scene.git.url()),
        resource(&scene, "Project", "found", json!({"description": "ours"})),
        same,
        application(&scene, "taken", json!({})),
    ];
    let printed = plan(&scene, &manifests, &[]).await?;
    assert_eq!(printed.actions()?, ["create", "update", "move", "adopt", "none", "refuse"], "{}", printed.out);
    let planned = printed.resources()?;
    assert_eq!(
        planned[0]["changes"],
        json!([{"path": "description", "to": "fresh"}, {"path": "sourceRepos", "to": ["*"]}])
    );
    let edits = json!([
        {"path": "labels.tier", "from": "old", "to": "new"},
        {"path": "source.targetRevision", "to": "main"},
        {"path": "revisionHistoryLimit", "from": 3},
    ]);
    assert_eq!((&planned[1]["changes"], &planned[1]["origin"]), (&edits, &json!("standard input, document 2")));
    assert_eq!((&planned[2]["object"], &planned[2]["replaces"]), (&json!(scene.git.url()), &json!([moved.url()])));
    assert_eq!(planned[3]["changes"], json!([{"path": "description", "from": "by hand", "to": "ours"}]));
    assert_eq!((printed.code, plan(&scene, &manifests[..5], &[]).await?.code), (2, 1));
    let markdown = plan(&scene, &manifests, &["-o", "markdown"]).await?.out;
    assert!(markdown.starts_with("### Plan: 1 to create, 1 to update, 1 to move, 1 to adopt, 1 refused, 1 unchanged."));
    assert!(markdown.contains("\n- labels.tier: \"old\"\n+ labels.tier: \"new\"\n"), "{markdown}");
    assert_eq!(scene.object("Project", "$name-new").await?.find().await?, None);
    assert_eq!(scene.object("Repository", "$name-git").await?.get().await?["spec"]["forProvider"]["repo"], moved.url());

    let applied = apply_all(&scene, &manifests).await?;
    each(&applied[..5], Object::ready).await?;
    assert_eq!(applied[5].not_synced("").await?, planned[5]["cause"]);
    applied[1].event("Updated labels.tier, source.targetRevision, revisionHistoryLimit").await?;
    applied[2].event("DeletedExternalResource").await?;
    applied[3].event("AdoptedExternalResource").await?;
    eventually("a plan without changes", || async {
        let printed = plan(&scene, &manifests[..5], &[]).await?;
        ensure!(printed.code == 0, "{}", printed.out);
        Ok(())
    })
    .await
}

async fn references_resolve_among_the_files_and_follow_a_move(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let next = scene.another_cluster("next").await?;
    let manifests = |secret: &str| {
        let (cluster, project) =
            (json!({"name": scene.expand("$name-edge")}), json!({"name": scene.expand("$name-team")}));
        let destination = json!({"server": null, "serverRef": cluster});
        let open = json!({"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]});
        let config = json!({"kubeconfigSecretRef": scene.secret_ref(secret, "kubeconfig")});
        [
            application(&scene, "web", json!({"project": null, "projectRef": project, "destination": destination})),
            resource(
                &scene,
                "Cluster",
                "edge",
                json!({"name": cluster["name"], "projectRef": project, "config": config}),
            ),
            resource(&scene, "Project", "team", open),
        ]
    };
    let printed = plan(&scene, &manifests("$name-cluster"), &[]).await?;
    assert_eq!(printed.actions()?, ["create"; 3], "{}", printed.out);
    let changes = printed.resources()?[0]["changes"].as_array().cloned().context("no changes")?;
    assert!(changes.contains(&json!({"path": "destination.server", "to": scene.cluster.url()})), "{changes:?}");
    assert!(changes.contains(&json!({"path": "project", "to": scene.expand("$name-team")})), "{changes:?}");
    let alone = plan(&scene, &manifests("$name-cluster")[..1], &[]).await?;
    assert!(alone.actions()? == ["refuse"] && alone.out.contains("does not exist"), "{}", alone.out);

    each(&apply_all(&scene, &manifests("$name-cluster")).await?, Object::ready).await?;
    let printed = plan(&scene, &manifests("$name-next"), &[]).await?;
    assert_eq!(printed.actions()?, ["update", "move", "none"], "{}", printed.out);
    let followed = json!([{"path": "destination.server", "from": scene.cluster.url(), "to": next.url()}]);
    assert_eq!(printed.resources()?[0]["changes"], followed);
    assert!(printed.out.contains("-web will follow") && !printed.out.contains(&next.access().token), "{}", printed.out);
    Ok(())
}

async fn a_deletion_names_the_workloads_that_would_go(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    for name in ["kept", "made"] {
        scene.git.commit_config_map(name, name, "first").await?;
    }
    let deploying = |path| json!({"source": {"path": path}, "syncPolicy": {"automated": {}}});
    let synced = |path, more| merged(merged(deploying(path), json!({"readiness": "Synced"})), more);
    let template =
        json!({"metadata": {"name": scene.expand("$name-made")}, "spec": scene.app_parameters(deploying("made"))});
    let set =
        json!({"generators": [{"list": {"elements": [{"a": "b"}]}}], "template": template, "readiness": "Healthy"});
    let orphaned = json!({"spec": {"managementPolicies": ["Observe", "Create", "Update"]}});
    let manifests = [
        application(&scene, "whole", synced("app", json!({}))),
        application(&scene, "kept", synced("kept", json!({"deleteCascade": false}))),
        resource(&scene, "ApplicationSet", "set", set),
        merged(resource(&scene, "Project", "orphan", json!({})), orphaned),
        resource(&scene, "Project", "never", json!({})),
    ];
    let applied = apply_all(&scene, &manifests[..4]).await?;
    each(&applied, Object::ready).await?;
    let named = |names: &[&str]| json!(Vec::from_iter(names.iter().map(|name| scene.expand(name))));
    let made = format!("Application {}/$name-made", ArgoCd::NAMESPACE);
    let expected = [named(&["ConfigMap $name/workload"]), Value::Null, named(&[&made, "ConfigMap $name/made"])];
    eventually("the workloads in a plan", || async {
        let printed = plan(&scene, &manifests, &["--delete"]).await?;
        ensure!(
            (printed.code, printed.actions()?)
                == (1, ["delete", "delete", "delete", "orphan", "none"].map(String::from).into())
        );
        ensure!(
            printed.resources()?.iter().zip(&expected).all(|(it, names)| it["workloads"] == *names),
            "{}",
            printed.out
        );
        Ok(())
    })
    .await?;

    each(&applied, Object::remove).await?;
    for name in ["workload", "made"] {
        scene.object("ConfigMap", name).await?.gone().await?;
    }
    assert!(scene.object("ConfigMap", "kept").await?.find().await?.is_some());
    assert!(scene.argocd.project(applied[3].name()).await?.is_some());
    Ok(())
}

#[tokio::test]
async fn no_credential_is_shown_and_no_account_is_made() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let [old, new, in_url] = [(); 3].map(|()| random_secret());
    let secret = |value: &str| json!({"kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": value}});
    let password = json!({"name": "db", "key": "password"});
    let values = json!({"valuesFrom": [{"secretKeyRef": password, "targetPath": "db.password"}], "validate": false});
    let template = json!({"url": scene.expand("https://$name.test/"), "username": "robot", "passwordRef": password});
    let mut manifests = vec![
        secret(&old),
        application(&scene, "web", values),
        resource(&scene, "RepositoryCredentials", "git", template),
    ];
    each(&apply_all(&scene, &manifests).await?[1..], Object::ready).await?;
    assert_eq!(plan(&scene, &manifests, &[]).await?.actions()?, ["none"; 2]);

    manifests[0] = secret(&new);
    let account = json!({"name": scene.name, "namespace": scene.name});
    let config =
        json!({"kubeconfigSecretRef": scene.secret_ref("$name-cluster", "kubeconfig"), "serviceAccount": account});
    manifests.push(resource(&scene, "Cluster", "edge", json!({"config": config})));
    manifests.push(application(
        &scene,
        "url",
        json!({"source": {"repoURL": format!("https://a:{in_url}@git.test/x")}}),
    ));
    let printed = plan(&scene, &manifests, &[]).await?;
    assert_eq!(printed.actions()?, ["update", "update", "create", "create"], "{}", printed.out);
    assert_eq!(printed.resources()?[0]["changes"], json!([{"path": "source.helm.valuesObject.db.password"}]));
    for text in [printed.out, plan(&scene, &manifests, &["-o", "text"]).await?.out] {
        assert!([&old, &new, &in_url, &scene.cluster.access().token].iter().all(|it| !text.contains(*it)), "{text}");
    }
    assert_eq!(scene.secret_value("db", "password").await?, old);
    let account = scene.plane.objects().object("v1", "ServiceAccount", &scene.name, &scene.name).await?;
    assert_eq!(account.find().await?, None);
    Ok(())
}

#[tokio::test]
async fn order_syncs_rivals_and_mistakes_are_foreseen() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let after = |suffix: &str| json!({"dependsOn": [{"name": format!("{}-{suffix}", scene.name)}]});
    let annotated =
        |manifest, name: &str, value: &str| merged(manifest, json!({"metadata": {"annotations": {name: value}}}));
    let first = application(&scene, "first", json!({"syncRequest": {"prune": true}}));
    scene.apply_json(first.clone()).await?.ready().await?;
    let manifests = [
        annotated(first, "argocd.crossplane.io/sync-requested-at", "now"),
        application(&scene, "second", after("first")),
        application(&scene, "lost", after("typo")),
        annotated(
            application(&scene, "rival", json!({})),
            "crossplane.io/external-name",
            &scene.expand("$name-second"),
        ),
        application(&scene, "invalid", json!({"destination": null})),
        application(&scene, "misspelt", json!({"sauce": {}})),
    ];
    let printed = plan(&scene, &manifests, &[]).await?;
    assert_eq!(printed.actions()?, ["update", "create", "refuse", "refuse", "refuse", "refuse"], "{}", printed.out);
    let expected =
        ["sync (prune)", "It will wait", "-typo does not exist", "already belongs to", "names no cluster", "sauce"];
    for (planned, expected) in printed.resources()?.iter().zip(expected) {
        assert!(planned.to_string().contains(expected), "{planned}");
    }

    scene.provider.kill();
    scene.proxy.cut_off().await;
    let printed = plan(&scene, &manifests[..1], &[]).await?;
    assert_eq!((printed.code, printed.actions()?), (2, vec!["unknown".to_owned()]));
    Ok(())
}
