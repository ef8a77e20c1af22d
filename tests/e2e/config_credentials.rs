//! Each source of a config's credentials. No poll comes within these tests, unless one says so.

use std::{collections::HashMap, fs, time::Duration};

use http::StatusCode;
use http_body_util::BodyExt;
use testbed::{
    net::http::{Front, reply, serve},
    process::scratch,
    wire::session::SessionCreateRequest,
};

use crate::support::*;

const LOGIN: &str = "session.SessionService/Create";

fn without_polls(scope: Scope) -> Setup {
    Setup { scope, poll: Duration::from_secs(3600), ..Setup::default() }
}

async fn account(scene: &Scene, suffix: &str) -> Result<(String, String)> {
    let name = format!("{}-{suffix}", scene.name);
    let token = scene.argocd.account(&name, &[&format!("g, {name}, role:admin")]).await?;
    Ok((name, token))
}

async fn use_credentials(scene: &Scene, credentials: Value) -> Result<Object> {
    scene.apply_config(scene.scope.config_kind(), "$name", json!({"credentials": credentials})).await
}

/// Waits for the config to report the account, has the provider write, and returns the token of that write.
async fn writes_as(scene: &Scene, account: &str) -> Result<String> {
    let config = scene.config().await?;
    config.until(&format!("the account {account}"), |it| it["status"]["account"] == account).await?;
    config.condition("Ready", "True", "Available").await?;
    token_of_a_write(scene).await
}

async fn token_of_a_write(scene: &Scene) -> Result<String> {
    let project = json!({"kind": "Project", "spec": {"forProvider": {"description": random_secret()}}});
    scene.apply_json(project).await?.ready().await?;
    Ok(scene.proxy.writes().last().and_then(|call| call.token()).context("no write with a token")?.to_owned())
}

#[tokio::test]
async fn a_changed_secret_is_in_use_at_once_and_a_bad_one_is_named() -> Result<()> {
    let scene = Scene::with(without_polls(Scope::Namespaced)).await?;
    assert_eq!(writes_as(&scene, &scene.name).await?, scene.token);
    let (name, token) = account(&scene, "next").await?;
    scene.secret("$name", &[("token", &format!("{token}\r\n"))]).await?;
    assert_eq!(writes_as(&scene, &name).await?, token);

    let (config, wrong) = (scene.config().await?, random_secret());
    scene.secret("$name", &[("token", &wrong)]).await?;
    config.not_ready("Unauthenticated").await?;
    assert_eq!(config.get().await?["status"]["account"], Value::Null);
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: later}}}").await?;
    project.not_synced("the token is not accepted").await?;
    scene.secret("$name", &[("token", "\n")]).await?;
    config.not_ready("is empty").await?;
    scene.secret("$name", &[("authToken", &scene.token)]).await?;
    let cause = scene.expand(r#"Secret $name/$name has no key "token"; its keys are ["authToken"]"#);
    config.not_ready(&cause).await?;
    project.not_synced(&cause).await?;

    scene.secret("$name", &[("token", &scene.token)]).await?;
    project.ready().await?;
    assert!(scene.proxy.calls().iter().all(|call| call.token().is_some_and(|token| !token.is_empty())));
    assert!([&scene.token, &token, &wrong].iter().all(|token| !scene.provider.log().contains(*token)));

    for source in ["Filesystem", "Environment", "AzureWorkloadIdentity"] {
        use_credentials(&scene, json!({"source": source}))
            .await?
            .not_ready("a namespaced ProviderConfig may not")
            .await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_pods_variables_files_and_workload_identity_each_give_a_token() -> Result<()> {
    let scene = Scene::with(without_polls(Scope::Cluster)).await?;
    scene.provider.kill();
    let (variable, file) = (account(&scene, "env").await?, account(&scene, "fs").await?);
    let azure = account(&scene, "azure").await?;
    let granted = json!({"access_token": azure.1, "expires_in": 3600}).to_string();
    let entra = serve(Front::default(), move |request| {
        let granted = granted.clone();
        async move {
            ensure!(request.uri().path() == "/tenant/oauth2/v2.0/token");
            let form = request.into_body().collect().await?.to_bytes();
            let form: HashMap<_, _> = form_urlencoded::parse(&form).collect();
            Ok(match ["client_id", "client_assertion", "scope"].map(|name| &*form[name]) {
                ["client", "federated", "api://argocd/.default"] => reply(StatusCode::OK, granted),
                _ => reply(StatusCode::BAD_REQUEST, r#"{"error_codes": [700016]}"#),
            })
        }
    })
    .await?;
    let folder = scratch("credentials")?;
    let (token_file, assertion) = (folder.path().join("token"), folder.path().join("assertion"));
    fs::write(&assertion, "federated")?;
    let env = vec![
        ("ARGOCD_TOKEN", variable.1.clone()),
        ("AZURE_AUTHORITY_HOST", format!("http://{}", entra.address())),
        ("AZURE_CLIENT_ID", "another-client".into()),
        ("AZURE_TENANT_ID", "tenant".into()),
        ("AZURE_FEDERATED_TOKEN_FILE", assertion.display().to_string()),
    ];
    let provider = scene.replica(|setup| setup.env = env).await?;
    provider.start().await?;

    let config = use_credentials(&scene, json!({"source": "Environment", "env": {"name": "ARGO_TOKEN"}})).await?;
    config.not_ready(r#"the provider has no variable "ARGO_TOKEN""#).await?;
    use_credentials(&scene, json!({"source": "Environment", "env": {"name": "ARGOCD_TOKEN"}})).await?;
    assert_eq!(writes_as(&scene, &variable.0).await?, variable.1);

    use_credentials(&scene, json!({"source": "Filesystem", "fs": {"path": token_file}})).await?;
    config.not_ready("check credentials.fs.path").await?;
    fs::write(&token_file, format!("{}\n", file.1))?;
    assert_eq!(writes_as(&scene, &file.0).await?, file.1);
    fs::write(&token_file, &scene.token)?;
    becomes("the token in use", scene.token.clone(), || token_of_a_write(&scene)).await?;

    let mut identity = json!({"source": "AzureWorkloadIdentity", "audiences": ["api://argocd/.default"]});
    use_credentials(&scene, identity.clone()).await?.not_ready("AADSTS700016").await?;
    identity["azureWorkloadIdentityOptions"] = json!({"clientID": "client"});
    use_credentials(&scene, identity).await?;
    assert_eq!(writes_as(&scene, &azure.0).await?, azure.1);
    Ok(())
}

#[tokio::test]
async fn a_config_without_credentials_is_ready_only_where_argo_cd_lets_anyone_in() -> Result<()> {
    let scene = Scene::with(Setup { scope: Scope::Namespaced, exclusive: true, ..Setup::default() }).await?;
    let config = use_credentials(&scene, json!({"source": "None"})).await?;
    config.not_ready("Unauthenticated").await?;

    scene.argocd.set_anonymous(true).await?;
    config.condition("Ready", "True", "Available").await?;
    assert_eq!(config.get().await?["status"]["account"], "anonymous");
    assert_eq!(scene.proxy.calls().last().context("no call")?.token(), None);
    Ok(())
}

#[tokio::test]
async fn a_password_logs_in_again_by_itself_and_a_wrong_one_is_tried_once() -> Result<()> {
    let poll = Duration::from_millis(200);
    let scene = Scene::with(Setup { scope: Scope::Namespaced, poll, ..Setup::default() }).await?;
    let (name, password) = (scene.expand("$name-user"), random_secret());
    scene.argocd.password_account(&name, &password, &[&format!("g, {name}, role:admin")]).await?;
    scene.secret("login", &[("password", "mistyped")]).await?;
    let credentials = json!({"username": name, "secretRef": scene.secret_ref("login", "password")});
    let config = use_credentials(&scene, credentials).await?;
    config.not_ready("the user name or password is wrong").await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {}}}").await?;
    project.not_synced("the user name or password is wrong").await?;
    // Argo CD locks an account at the fifth failure.
    scene.provider.kubernetes.await_calls(&scene.expand("/providerconfigs/$name"), 10).await?;

    scene.secret("login", &[("password", &format!("{password}\n"))]).await?;
    let session = writes_as(&scene, &name).await?;
    let tried = || -> Result<Vec<_>> {
        scene.proxy.calls_to(LOGIN).iter().map(|call| Ok(call.request::<SessionCreateRequest>()?.password)).collect()
    };
    assert_eq!(tried()?, ["mistyped", &password]);

    scene.proxy.on("ProjectService/Update").once().fail(Code::Unauthenticated, "invalid session: token is expired");
    assert_ne!(writes_as(&scene, &name).await?, session);
    assert_eq!(tried()?, ["mistyped", &password, &password]);
    assert!(!scene.provider.log().contains(&password));
    Ok(())
}
