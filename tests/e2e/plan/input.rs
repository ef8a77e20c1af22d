//! What a plan reads, and as whom.

use std::fs;

use testbed::{process::scratch, proxy::ArgoCdProxy};

use super::{application, apply_all, plan, resource, run, stream};
use crate::support::*;

#[tokio::test]
async fn folders_are_read_at_any_depth_and_bad_input_is_named_by_file_and_document() -> Result<()> {
    let (scene, folder) = (Scene::new(Scope::Namespaced).await?, scratch("manifests")?);
    let project = |suffix| stream(&scene, &[resource(&scene, "Project", suffix, json!({}))]);
    fs::create_dir_all(folder.path().join("inner"))?;
    fs::write(folder.path().join("inner/b.YML"), format!("\u{feff}{}", project("b")?.replace('\n', "\r\n")))?;
    fs::write(folder.path().join("a.yaml"), project("a")? + "---\n{apiVersion: apps/v1, kind: Deployment}")?;
    fs::write(folder.path().join("README.md"), "not: [YAML")?;
    let arguments = ["-o", "json", "-f", folder.path().to_str().context("no name")?];
    let printed = run(scene.plane.admin(), &arguments, "").await?;
    assert_eq!(printed.actions()?, ["create"; 2]);
    assert_eq!(printed.json()?["notes"], json!(["Documents of other kinds are left out: Deployment"]));

    let version = scene.scope.api_version("Project")?;
    for (bad, expected) in [
        ("a: [b".to_owned(), "it is not valid YAML"),
        ("replicas: 3".to_owned(), "it has no apiVersion or no kind"),
        (format!("{{apiVersion: {version}, kind: project}}"), "provider-argocd has no kind project in"),
        (format!("{{apiVersion: {version}, kind: Project}}"), "it has no metadata.name"),
        (format!("{{apiVersion: {version}, kind: Project, metadata: {{name: ../a}}}}"), "metadata.name is \"../a\""),
        (project("a")?.replace("---\n", ""), &scene.expand("Project $name/$name-a is also in")),
    ] {
        fs::write(folder.path().join("z.yaml"), format!("{}---\n{bad}\n", project("z")?))?;
        let printed = run(scene.plane.admin(), &arguments, "").await?;
        assert_eq!((printed.code, printed.out.as_str()), (2, ""));
        assert!(printed.errors.contains(&format!("z.yaml, document 2: {expected}")), "{}", printed.errors);
    }
    for (path, expected) in [("-", "holds no document"), ("/no/such/file", "cannot read /no/such/file")] {
        let printed = run(scene.plane.admin(), &["-f", path], "").await?;
        assert!(printed.code == 2 && printed.errors.contains(expected), "{}", printed.errors);
    }
    Ok(())
}

#[tokio::test]
async fn rendered_resources_are_matched_with_those_that_crossplane_has_named() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    // Any object will do as the composite, and the garbage collector needs one that exists.
    let composite = scene.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: shop}}").await?;
    let composed = |manifest: Value, template: &str, uid: &Value| {
        let owner =
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "name": "shop", "uid": uid, "controller": true});
        let annotations = json!({"crossplane.io/composition-resource-name": template});
        merged(manifest, json!({"metadata": {"annotations": annotations, "ownerReferences": [owner]}}))
    };
    let project = |suffix, description: &str| {
        let everywhere = json!([{"server": "*", "namespace": "*"}]);
        resource(
            &scene,
            "Project",
            suffix,
            json!({"description": description, "sourceRepos": ["*"], "destinations": everywhere}),
        )
    };
    let uid = composite.get().await?["metadata"]["uid"].take();
    let dropped = resource(&scene, "Repository", "q9z4m", json!({"repo": scene.git.url()}));
    let stored = [composed(project("x7k2p", "old"), "project", &uid), composed(dropped, "dropped", &uid)];
    each(&apply_all(&scene, &stored).await?, Object::ready).await?;

    let app = application(&scene, "", json!({"project": null, "projectSelector": {"matchControllerRef": true}}));
    let mut rendered = vec![json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "shop"}})];
    for (manifest, template) in [(project("", "new"), "project"), (app, "app")] {
        let manifest = scene.complete(composed(manifest, template, &json!("")))?;
        rendered.push(merged(manifest, json!({"metadata": {"name": null, "generateName": scene.expand("$name-")}})));
    }
    let input = |documents: &[Value]| String::from_iter(documents.iter().map(|it| format!("---\n{it}\n")));
    let printed = run(scene.plane.admin(), &["-o", "json", "-f", "-"], &input(&rendered)).await?;
    assert_eq!(printed.actions()?, ["update", "create", "delete"], "{}", printed.out);
    let names = Vec::from_iter(printed.resources()?.into_iter().map(|mut it| it["name"].take()));
    assert_eq!(names, ["$name-x7k2p", "$name-app", "$name-q9z4m"].map(|name| scene.expand(name)));
    let chosen = json!({"path": "project", "to": scene.expand("$name-x7k2p")});
    assert!(printed.resources()?[1]["changes"].as_array().is_some_and(|it| it.contains(&chosen)), "{}", printed.out);

    // Without the composite, the documents may be only some of its resources.
    let printed = run(scene.plane.admin(), &["-o", "json", "-f", "-"], &input(&rendered[1..2])).await?;
    assert_eq!(printed.actions()?, ["update"]);
    // A composite's own manifest says nothing of them, but a rendering with none of them does.
    let emptied = merged(rendered[0].clone(), json!({"status": {"conditions": []}}));
    for (composite, deleted) in [(&rendered[0], 0), (&emptied, 2)] {
        let printed = run(scene.plane.admin(), &["-o", "json", "-f", "-"], &composite.to_string()).await?;
        assert_eq!(printed.actions()?, vec!["delete"; deleted]);
    }
    Ok(())
}

#[tokio::test]
async fn a_changed_config_is_used_only_if_it_is_trusted() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let config = json!({"kind": "ProviderConfig", "spec": scene.config().await?.get().await?["spec"]});
    let mut manifests = [config, resource(&scene, "Project", "a", json!({}))];
    assert_eq!(plan(&scene, &manifests, &[]).await?.actions()?, ["create"]);

    let forwarded = ArgoCdProxy::open(&scene.argocd, Ingress::default(), &scene.writes).await?;
    let addresses =
        json!({"serverAddr": forwarded.address().to_string(), "sameServerAs": scene.proxy.address().to_string()});
    merge(&mut manifests[0]["spec"], addresses);
    let printed = plan(&scene, &manifests, &[]).await?;
    assert!(printed.code == 2 && printed.errors.contains("add --trust-configs"), "{}", printed.errors);
    assert_eq!(forwarded.connections(), 0);
    assert_eq!(plan(&scene, &manifests, &["--trust-configs"]).await?.actions()?, ["create"]);
    assert!(!forwarded.calls_to("ProjectService/Get").is_empty() && forwarded.writes().is_empty());
    Ok(())
}

#[tokio::test]
async fn someone_who_may_only_read_one_namespace_can_plan_it_and_is_told_what_was_not_checked() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let project = |description: &str| [resource(&scene, "Project", "a", json!({"description": description}))];
    apply_all(&scene, &project("old")).await?[0].ready().await?;
    let (reader, input) = (scene.plane.service_account(&scene.name, "reader").await?, stream(&scene, &project("new"))?);
    let arguments = ["-o", "json", "-f", "-"];
    let printed = run(&reader, &arguments, &input).await?;
    assert!(printed.code == 2 && printed.errors.contains("without the right to list projects."), "{}", printed.errors);

    let roles = "
        {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]}
        ---
        {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, subjects: [{kind: ServiceAccount, name: reader}],
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: $name}}";
    scene.apply_all(roles).await?;
    let printed = eventually("the role to be in force", || async {
        let printed = run(&reader, &arguments, &input).await?;
        ensure!(printed.code == 1, "{}{}", printed.out, printed.errors);
        Ok(printed)
    });
    let printed = printed.await?;
    assert_eq!(printed.resources()?[0]["changes"], json!([{"path": "description", "from": "old", "to": "new"}]));
    assert!(printed.out.contains("not checked against its schema") && printed.out.contains("may go unnoticed"));
    Ok(())
}

#[tokio::test]
async fn many_applications_take_one_list_and_not_a_get_each() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let quick = json!({"validate": false, "deleteCascade": false});
    let mut manifests = Vec::from_iter((0..56).map(|n| application(&scene, &n.to_string(), quick.clone())));
    each(&apply_all(&scene, &manifests).await?, Object::ready).await?;
    scene.provider.kill();
    manifests[55]["spec"]["forProvider"]["revisionHistoryLimit"] = 2.into();
    let count = |method| scene.proxy.calls_to(method).len();
    let before = [count("ApplicationService/Get"), count("ApplicationService/List")];
    let actions = plan(&scene, &manifests, &[]).await?.actions()?;
    assert_eq!(actions, [vec!["none"; 55], vec!["update"]].concat());
    // The one update reads once more, as it would just before its write.
    assert_eq!([count("ApplicationService/Get") - before[0], count("ApplicationService/List") - before[1]], [51, 1]);
    Ok(())
}
