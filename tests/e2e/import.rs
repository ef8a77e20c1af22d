//! `provider-argocd import`, and what applying its output does.

use std::{fs, process::Stdio};

use prost::Message;
use testbed::{
    keys,
    kubernetes::parse_manifests,
    net::Port,
    process::{Program, Terminal, scratch},
    repositories::RepositoryServer,
    tools,
    wire::v1alpha1::{Application, ApplicationList, ClusterList, RepositoryCertificateList},
};
use tokio::process::Command;

use crate::support::*;

/// Text that some YAML reader takes for something else, or that is easily changed by quoting.
const AWKWARD: [&str; 24] = [
    "y",
    "No",
    "on",
    "~",
    "null",
    "=",
    "<<",
    "1e3",
    "0x1F",
    "0o7",
    "010",
    "1_000",
    "12:30",
    ".inf",
    "2001-01-01",
    "",
    " a ",
    "a: b #c",
    "{{ .x }}",
    "a\n\n",
    " a\n\tb \n",
    "a\r\nb",
    "---\n...",
    "é\u{1b}\u{2028}\u{feff}😀",
];

/// Begins the URL of no repository, so nothing connects to it.
const TEMPLATED: &str = "https://127.0.0.1:1";

struct Run {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Run {
    async fn of(command: &mut Command) -> Result<Self> {
        let output = command.output().await?;
        let (out, err) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
        Ok(Self { code: output.status.code(), out, err })
    }

    /// Each manifest's kind and external name.
    fn listed(&self) -> Result<Vec<String>> {
        ensure!(self.code == Some(0), "the import ended with {:?}: {}", self.code, self.err);
        let name = |it: &Value| it["metadata"]["annotations"]["crossplane.io/external-name"].clone();
        let line = |it: &Value| format!("{} {}", it["kind"], name(it)).replace('"', "");
        Ok(parse_manifests(&self.out)?.iter().map(line).collect())
    }
}

/// An import through the scene's proxy, set up by the variables of the `argocd` CLI.
fn import(scene: &Scene, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_provider-argocd"));
    command.env_clear().env("ARGOCD_SERVER", scene.proxy.address().to_string()).env("ARGOCD_AUTH_TOKEN", &scene.token);
    command.env("ARGOCD_OPTS", "--loglevel debug --insecure").kill_on_drop(true);
    command.arg("import").args(scene.expand(arguments).split_whitespace());
    command
}

fn has_write_templates(scene: &Scene) -> bool {
    scene.argocd.serves(Kind::WriteRepositoryCredentials)
}

fn app_spec(scene: &Scene, project: &str) -> Value {
    scene.app_parameters(json!({"project": scene.expand(project)}))
}

async fn plant_application(scene: &Scene, metadata: Value, spec: Value) -> Result<()> {
    let request = json!({"application": {"metadata": metadata, "spec": spec}, "validate": false});
    // Argo CD's cache may not hold a new project yet.
    eventually("the Application", || scene.argocd.send("ApplicationService/Create", request.clone())).await
}

/// Fills Argo CD as its users would have, with a password that the returned host asks for.
async fn plant_installation(scene: &Scene, password: &str) -> Result<RepositoryServer> {
    let argocd = &scene.argocd;
    let role = json!({"name": "ci", "policies": ["p,proj:shop:ci,applications,get,shop/*,allow"]});
    let anywhere = json!([{"server": "*", "namespace": "*"}]);
    let project =
        json!({"sourceRepos": ["*"], "destinations": anywhere, "sourceNamespaces": ["apps-*"], "roles": [role]});
    scene.plant_project("shop", project).await?;
    argocd.send("ProjectService/CreateToken", json!({"project": "shop", "role": "ci"})).await?;

    let host = RepositoryServer::open(&scene.git, "robot", password).await?;
    for project in ["", "shop"] {
        let entry =
            json!({"repo": host.git_url(), "project": project, "username": "robot", "password": password, "depth": 1});
        argocd.create("RepositoryService/CreateRepository", entry).await?;
    }
    // Argo CD 2.14 cannot hold it in the project of a Repository with its URL.
    let pushed = json!({"repo": host.git_url(), "project": "pushers", "username": "robot", "password": password});
    argocd.create("RepositoryService/CreateWriteRepository", pushed).await?;
    scene.argocd.add_template(false, &format!("{TEMPLATED}/shop"), password).await?;
    if has_write_templates(scene) {
        // It is listed under the read template's URL.
        scene.argocd.add_template(true, TEMPLATED, password).await?;
    }
    for host in ["git.test", "[git.test]:2222"] {
        scene.argocd.add_certificate(keys::host_entry(host, 1)).await?;
    }
    scene.argocd.add_gpg_key(&keys::gpg_key(1, "Signer")).await?;

    let config = json!({"bearerToken": scene.cluster.access().token, "tlsClientConfig": {"insecure": true}});
    let cluster = json!({"server": scene.cluster.url(), "name": "Édge / EU_1", "shard": 0, "labels": {"tier": "edge"}, "config": config});
    argocd.create("ClusterService/Create", cluster).await?;

    let annotations = json!({"owner": "shop", "notified.notifications.argoproj.io": "{}"});
    let finalizers = ["resources-finalizer.argocd.argoproj.io"];
    let metadata =
        json!({"name": "web", "labels": {"tier": "edge"}, "annotations": annotations, "finalizers": finalizers});
    let mut automated = app_spec(scene, "shop");
    automated["syncPolicy"] = json!({"automated": {}});
    plant_application(scene, metadata, automated).await?;

    scene.plane.create_namespace("apps-shop").await?;
    let mut awkward = app_spec(scene, "shop");
    let keyed: Value = AWKWARD.iter().map(|text| (*text, 1.5)).collect();
    awkward["source"]["helm"] =
        json!({"valuesObject": {"list": AWKWARD, "keyed": keyed, "off": null}, "values": "a: 1\nb: 2\n"});
    plant_application(scene, json!({"name": "web", "namespace": "apps-shop"}), awkward).await?;

    let template = json!({"metadata": {"name": "made-{{n}}"}, "spec": app_spec(scene, "shop")});
    let spec = json!({"generators": [{"list": {"elements": [{"n": "1"}]}}], "template": template});
    argocd.create("ApplicationSetService/Create", json!({"metadata": {"name": "maker"}, "spec": spec})).await?;
    eventually("the set's Application", || async { argocd.application("made-1").await?.context("absent") }).await?;
    Ok(host)
}

/// Applies with the real kubectl, whose YAML reader is not ours, and waits until each resource is Synced.
async fn apply(scene: &Scene, yaml: &str) -> Result<Vec<Object>> {
    let folder = scratch("import")?;
    let file = folder.path().join("import.yaml");
    fs::write(&file, yaml)?;
    let kubectl = Program::new("kubectl", tools::find("kubectl").await?).env("KUBECONFIG", scene.plane.kubeconfig());
    kubectl.args(["apply", "--server-side"]).flag("--filename", &file).output().await?;
    let mut resources = Vec::new();
    for manifest in parse_manifests(yaml)? {
        let text = |pointer| manifest.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let objects = scene.plane.objects();
        let resource = objects.object(text("/apiVersion"), text("/kind"), &scene.name, text("/metadata/name")).await?;
        resource.patch(json!({"metadata": {"labels": {SCENE_LABEL: scene.name}}})).await?;
        resources.push(resource);
    }
    each(&resources, Object::synced).await?;
    Ok(resources)
}

const WEB: &str = "\
---
apiVersion: applications.argocd.crossplane.io/v1alpha1
kind: Application
metadata:
  annotations:
    crossplane.io/external-name: web
  name: web
spec:
  forProvider:
    annotations:
      owner: shop
    destination:
      namespace: $name
      server: https://kubernetes.default.svc
    finalizers:
    - resources-finalizer.argocd.argoproj.io
    labels:
      tier: edge
    project: shop
    source:
      path: app
      repoURL: $git
    syncPolicy:
      automated: {}
  managementPolicies:
  - Observe
";

#[tokio::test]
async fn applying_a_whole_import_changes_nothing_in_argo_cd() -> Result<()> {
    let scene = Scene::on(Stage::private().await?, Setup::default()).await?;
    scene.apply_config(ConfigKind::Namespaced, "$name", json!({})).await?;
    let password = random_secret();
    let host = plant_installation(&scene, &password).await?;
    scene.define("host", &host.git_url());
    scene.define("key", &keys::gpg_key_id(1));
    scene.define("templated", TEMPLATED);

    scene.proxy.on("GPGKeyService/List").once().fail(Code::Unknown, "another call is using the keyring");
    let observing = Run::of(&mut import(&scene, "--namespace $name --provider-config $name")).await?;
    let expected = [
        "Project default",
        "Project shop",
        "RepositoryCertificate [git.test]:2222",
        "RepositoryCertificate git.test",
        "GPGKey $key",
        "RepositoryCredentials $templated/shop",
        "WriteRepositoryCredentials $templated/shop",
        "Repository $host",
        "Repository $host",
        "WriteRepository $host",
        "Cluster Édge / EU_1",
        "Cluster in-cluster",
        "ApplicationSet maker",
        "Application web",
        "Application web",
    ];
    let write_templates = usize::from(has_write_templates(&scene));
    let expected =
        expected.iter().filter(|line| write_templates > 0 || !line.starts_with("WriteRepositoryCredentials"));
    assert_eq!(observing.listed()?, Vec::from_iter(expected.map(|line| scene.expand(line))));
    for (said, times) in [
        ("Application: skipped 1 that an ApplicationSet owns", 1),
        ("Project shop: cannot read the tokens of its roles", 1),
        ("cannot read its password, token or keys", 3),
        ("cannot read its password, token, keys or settings", 1 + write_templates),
        ("its username is printed", 1 + write_templates),
        ("cannot read its certData", 2),
        ("WriteRepositoryCredentials: Argo CD lists only those", write_templates),
        ("cannot read its bearer token", 1),
        ("\r", 0),
    ] {
        assert_eq!(observing.err.matches(said).count(), times, "{said:?} in {}", observing.err);
    }
    let cluster_scoped = Run::of(&mut import(&scene, "--provider-config $name")).await?;
    for resource in apply(&scene, &format!("{}{}", observing.out, cluster_scoped.out)).await? {
        resource.condition("UpToDate", "True", "ObserveMatched").await?;
    }

    let managing = Run::of(&mut import(&scene, "--manage -n $name --provider-config $name --grpc-web")).await?;
    assert_eq!(managing.listed()?, observing.listed()?);
    for resource in apply(&scene, &managing.out).await? {
        let resource = resource.get().await?;
        let policy = if resource["kind"] == "WriteRepositoryCredentials" { "Observe" } else { "*" };
        assert_eq!(resource["spec"]["managementPolicies"], json!([policy]));
    }
    scene.assert_quiet().await?;
    assert!(scene.proxy.writes().is_empty(), "{:#?}", scene.proxy.writes());
    let stored = scene.argocd.stored.repository(false, &host.git_url(), "shop").await?.context("no repository")?;
    assert_eq!(stored.password(), password);

    assert_eq!(Run::of(&mut import(&scene, "--manage -n $name --provider-config $name")).await?.out, managing.out);
    // Servers before 3.4 add the switches of `automated`, as false.
    if scene.argocd.at_least(3, 4) {
        assert_eq!(Run::of(&mut import(&scene, "-k application -l tier=edge")).await?.out, scene.expand(WEB));
    }
    for (filters, expected) in [
        ("-l tier=edge", &["Cluster Édge / EU_1", "Application web"][..]),
        ("--project shop --kind projects,Repositories,cluster", &["Project shop", "Repository $host"]),
        ("--project default", &["Project default"]),
    ] {
        let expected: Vec<_> = expected.iter().map(|line| scene.expand(line)).collect();
        assert_eq!(Run::of(&mut import(&scene, filters)).await?.listed()?, expected, "{filters}");
    }
    Ok(())
}

#[tokio::test]
async fn an_import_that_fails_or_falls_short_says_so() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.provider.kill();
    scene.open_project("$name", &[]).await?;
    plant_application(&scene, json!({"name": scene.name}), app_spec(&scene, "$name")).await?;
    let nobody = Port::reserve()?;
    scene.define("nobody", &nobody.to_string());

    let assert_fails = async |arguments: &str, expected: &str| {
        let Run { code, out, err } = Run::of(&mut import(&scene, arguments)).await?;
        ensure!(code == Some(1) && out.is_empty(), "{arguments}: {code:?}\n{out}");
        ensure!(err.lines().count() == 1 && err.contains(expected) && !err.contains("marked"), "{arguments}: {err}");
        Ok(())
    };
    for (arguments, expected) in [
        ("--server $nobody", "the connection was refused; check the port in --server"),
        ("--server=", "set --server or ARGOCD_SERVER"),
        ("--server http://$nobody", "--plaintext is not given"),
        ("--plaintext", "remove --plaintext"),
        ("--insecure=false", "--server-crt, or pass --insecure"),
        ("--auth-token marked", "it is wrong, expired or revoked; check --auth-token"),
        ("--auth-token=", "Argo CD wants a login"),
    ] {
        assert_fails(arguments, expected).await?;
    }
    // A read is sent twice.
    scene.proxy.on("ApplicationService/List").times(2).lose_reply();
    assert_fails("-p $name -k project,application", "cannot list Application: the connection to Argo CD was lost")
        .await?;

    let (_, unread) = std::io::pipe()?;
    let importing = import(&scene, "-p $name -k project").stdout(unread).stderr(Stdio::piped()).spawn()?;
    let ended = importing.wait_with_output().await?;
    assert_eq!((ended.status.code(), &*String::from_utf8(ended.stderr)?), (Some(0), ""));

    scene.proxy.on("ApplicationSetService/List").once().fail(Code::Unimplemented, "unknown service");
    let lacking = Run::of(&mut import(&scene, "-k applicationsets")).await?;
    assert_eq!(
        lacking.err,
        "ApplicationSet: this Argo CD has no such kind (unknown service)\nFound nothing to import\n"
    );

    // Argo CD tells its namespace only to those who are logged in.
    scene.proxy.on("SettingsService/Get").once().answer("");
    let untold = Run::of(&mut import(&scene, "-k application -p $name")).await?;

    scene.set_policy(&["p, $name, applications, get, $name/*, allow"]).await?;
    let (within, beyond) = (
        Run::of(&mut import(&scene, "-k application -p $name")).await?,
        Run::of(&mut import(&scene, "-k application")).await?,
    );
    assert_eq!((within.code, within.listed()?), (Some(0), vec![scene.expand("Application $name")]));
    assert_eq!(untold.out, within.out);
    let gap = scene.expand(
        "INCOMPLETE: Application: Argo CD hides what account $name may not read; \
         it lacks the policy line `p, $name, applications, get, */*, allow`\n",
    );
    assert_eq!((beyond.code, beyond.out), (Some(3), format!("# {gap}{}", within.out)));
    assert!(beyond.err.ends_with(&gap), "{}", beyond.err);
    Ok(())
}

#[tokio::test]
async fn entries_that_only_a_hand_made_secret_or_config_map_can_hold_are_left_alone() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let nameless = json!({"server": scene.cluster.url(), "config": {"tlsClientConfig": {}}});
    let clusters: ClusterList = wire_message("ClusterList", json!({"items": [nameless]}))?;
    scene.proxy.on("ClusterService/List").answer(clusters.encode_to_vec());
    scene.proxy.on("ClusterService/Get").answer(clusters.items[0].encode_to_vec());
    let marked = json!({"serverName": "@cert-authority", "certType": "ssh", "certSubType": "*.example.org"});
    let hosts: RepositoryCertificateList = wire_message("RepositoryCertificateList", json!({"items": [marked]}))?;
    scene.proxy.on("CertificateService/ListCertificates").answer(hosts.encode_to_vec());

    let run = Run::of(&mut import(&scene, "--manage -k cluster,repositorycertificate --provider-config $name")).await?;
    assert_eq!(run.listed()?, [format!("Cluster {}", scene.cluster.url())]);
    assert!(run.err.contains("RepositoryCertificate: skipped 1 marked @cert-authority"), "{}", run.err);
    let resources = apply(&scene, &run.out).await?;
    scene.assert_quiet().await?;
    assert!(scene.proxy.writes().is_empty(), "{:#?}", scene.proxy.writes());
    resources[0].patch(json!({"spec": {"deletionPolicy": "Orphan"}})).await?;
    resources[0].remove().await
}

#[tokio::test]
async fn a_terminal_is_shown_progress_that_leaves_no_trace() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.provider.kill();
    let items =
        Vec::from_iter((0..60).map(|number| json!({"metadata": {"name": format!("app-{number}")}, "spec": {}})));
    let list: ApplicationList = wire_message("ApplicationList", json!({"items": items}))?;
    scene.proxy.on("ApplicationService/List").answer(list.encode_to_vec());

    let (terminal, device) = Terminal::open()?;
    let importing = import(&scene, "-k application").stdout(Stdio::piped()).stderr(device).spawn()?;
    let manifests = String::from_utf8(importing.wait_with_output().await?.stdout)?;
    assert_eq!(parse_manifests(&manifests)?.len(), 60);
    let shown = terminal.transcript()?;
    assert!(shown.contains(": 50\r\x1b[K") && shown.ends_with("\r\x1b[KPrinted 60 Application\r\n"), "{shown:?}");
    Ok(())
}

#[tokio::test]
async fn a_list_larger_than_any_other_reply_may_be_is_imported_whole() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.provider.kill();
    let status = json!({"conditions": [{"message": "x".repeat(1 << 20)}]});
    let big: Application = wire_message("Application", json!({"spec": app_spec(&scene, "default"), "status": status}))?;
    let names: Vec<_> = (10..80).map(|number| format!("app-{number}")).collect();
    let named = |name: &String| {
        let mut app = big.clone();
        app.metadata.get_or_insert_default().name = Some(name.clone());
        app
    };
    let list = ApplicationList { metadata: None, items: names.iter().rev().map(named).collect() }.encode_to_vec();
    assert!(list.len() > argocd_client::MAX_REPLY_BYTES);
    scene.proxy.on("ApplicationService/List").answer(list);

    let run = Run::of(&mut import(&scene, "-k application")).await?;
    assert_eq!((run.code, &*run.err), (Some(0), "Printed 70 Application\n"));
    assert_eq!(run.listed()?, Vec::from_iter(names.iter().map(|name| format!("Application {name}"))));
    Ok(())
}
