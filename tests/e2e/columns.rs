//! What `kubectl get` and `kubectl explain` show.

use std::collections::BTreeMap;

use http::{Request, header::ACCEPT};
use testbed::{
    keys::{gpg_key, gpg_key_id, ssh_key},
    kubernetes::read_manifests,
};

use crate::support::*;

both_scopes!(the_table_of_each_kind_answers_the_usual_questions);

async fn the_table_of_each_kind_answers_the_usual_questions(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let manifests = "
        {kind: Project, spec: {forProvider: {
            description: ours, roles: [{name: ci}], sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}}}
        ---
        {kind: Cluster, spec: {forProvider: {name: $name-edge, projectRef: {name: $name},
            config: {kubeconfigSecretRef: {namespace: $name, name: $name-cluster, key: kubeconfig}}}}}
        ---
        {kind: Application, spec: {forProvider: {projectRef: {name: $name}, syncPolicy: {automated: {}},
            source: {repoURL: '$git', path: app}, destination: {serverRef: {name: $name}, namespace: $name}}}}
        ---
        {kind: ApplicationSet, spec: {forProvider: {readiness: Healthy, generators: [{list: {elements: []}}],
            template: {metadata: {name: none}, spec: {project: default, destination: {}}}}}}
        ---
        {kind: RepositoryCredentials, spec: {forProvider: {url: 'https://$name.test/', username: robot,
            dropCredentials: true}}}
        ---
        {kind: Repository, spec: {forProvider: {repo: '$git'}}}
        ---
        {kind: Token, spec: {forProvider: {projectRef: {name: $name}, role: ci, expiresIn: 1h}}}
        ---
        {kind: WriteRepository, spec: {forProvider: {repo: '$git', project: $name, username: robot}}}
        ---
        {kind: RepositoryCertificate, spec: {forProvider: {
            serverName: $name.test, certType: ssh, certSubType: ssh-ed25519, certData: '$key'}}}
        ---
        {kind: AccountToken, spec: {forProvider: {account: $name}}}";
    scene.define("key", &ssh_key(1));
    scene.apply_all(manifests).await?;
    let token = scene.object("Token", &scene.name).await?;
    token.ready().await?;
    scene.define("expiry", token.get().await?["status"]["atProvider"]["expiry"].as_str().context("no expiry")?);
    scene.define("version", scene.argocd.version());
    scene.define("argocd", &scene.proxy.address().to_string());

    for (kind, expected) in [
        ("Project", "READY=True SYNCED=True EXTERNAL-NAME=$name +DESCRIPTION=ours"),
        ("Application", "READY=True HEALTH=Healthy SYNC-STATUS=Synced PROJECT=$name SERVER=$server"),
        ("Application", "+EXTERNAL-NAME=$name +TARGET-NAMESPACE=$name +CLUSTER= +REQUESTED-SYNC="),
        ("Cluster", "READY=True CONNECTION=Successful SERVER=$server PROJECT=$name +EXTERNAL-NAME=$name-edge"),
        ("ApplicationSet", "READY=True EXTERNAL-NAME=$name PROJECT=default UP-TO-DATE=True APPS-READY=0/0"),
        ("RepositoryCredentials", "READY=True URL=https://$name.test/ USERNAME=robot"),
        ("Repository", "READY=True CONNECTION=Successful URL=$git PROJECT="),
        ("Token", "READY=True PROJECT=$name ROLE=ci EXPIRY=$expiry"),
        ("WriteRepository", "READY=True URL=$git PROJECT=$name"),
        ("RepositoryCertificate", "READY=True SERVER=$name.test TYPE=ssh ALGORITHM=ssh-ed25519"),
        ("AccountToken", "READY=True ACCOUNT=$name EXPIRY="),
        ("ProviderConfig", "READY=True SERVER=$argocd VERSION=$version ACCOUNT=$name +SECRET-NAME=$name"),
    ] {
        await_row(&scene, kind, expected).await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_table_of_a_gpg_key_says_whose_it_is() -> Result<()> {
    let scene = Scene::exclusive(Scope::Cluster).await?;
    let key = json!({"kind": "GPGKey", "spec": {"forProvider": {"keyData": gpg_key(41, "Signer")}}});
    let key = scene.apply_json(key).await?;
    await_row(&scene, "GPGKey", &format!("READY=True KEY-ID={} OWNER=Signer", gpg_key_id(41))).await?;
    key.remove().await
}

async fn await_row(scene: &Scene, kind: &str, expected: &str) -> Result<()> {
    let expected = scene.expand(expected);
    eventually(&format!("the row of the {kind} to show {expected}"), || async {
        let row = row(scene, kind).await?;
        let mut cells = expected.split(' ').filter_map(|cell| cell.split_once('='));
        ensure!(cells.all(|(column, text)| row.get(column).is_some_and(|cell| cell == text)), "it is {row:?}");
        Ok(())
    })
    .await
}

/// The cells of the scene's object, by column. One that needs `-o wide` has a `+` before its name.
async fn row(scene: &Scene, kind: &str) -> Result<BTreeMap<String, String>> {
    let (name, plural) =
        (&scene.name, Kind::named(kind).map_or(kind.to_lowercase() + "s", |it| it.traits().plural.into()));
    let namespace = if scene.scope == Scope::Namespaced { format!("/namespaces/{name}") } else { String::new() };
    let request = Request::get(format!("/apis/{}{namespace}/{plural}/{name}", scene.scope.api_version(kind)?));
    let request = request.header(ACCEPT, "application/json;as=Table;g=meta.k8s.io;v=v1").body(Vec::new())?;
    let table: Value = scene.plane.client().request(request).await?;
    let columns = table["columnDefinitions"].as_array().context("no columns")?.iter();
    let cells = table["rows"][0]["cells"].as_array().context("no row")?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let heading =
        |column: &Value| format!("{}{}", if column["priority"] == 0 { "" } else { "+" }, text(&column["name"]));
    Ok(columns.map(heading).zip(cells.iter().map(text)).collect())
}

#[test]
fn every_field_of_every_spec_is_described() -> Result<()> {
    let (mut described, mut bare) = (0, Vec::new());
    for crd in read_manifests(Stage::crds())? {
        let fields = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
        let name = crd["metadata"]["name"].as_str().context("no name")?;
        let mut unvisited = Vec::from_iter(fields.get("spec").map(|spec| (format!("{name} spec"), spec)));
        while let Some((path, field)) = unvisited.pop() {
            match field["description"].as_str() {
                Some(text) if !text.trim().is_empty() => described += 1,
                _ => bare.push(path.clone()),
            }
            // Each generator repeats the set's own template, and describing every copy would outgrow etcd.
            if path.contains(".generators.") && path.ends_with(".template") {
                continue;
            }
            let inner = field.get("items").or(field.get("additionalProperties")).unwrap_or(field);
            let inner = inner["properties"].as_object().into_iter().flatten();
            unvisited.extend(inner.map(|(key, inner)| (format!("{path}.{key}"), inner)));
        }
    }
    assert_eq!(bare, [""; 0]);
    assert!(described > 2_000, "only {described} fields were found");
    Ok(())
}
