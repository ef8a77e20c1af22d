//! `provider-argocd import` with no flags, after `argocd login`.

use std::{fs, path::Path};

use testbed::process::{Program, scratch};

use crate::support::*;

fn import(scene: &Scene, home: &Path) -> Program {
    let program = Program::new("provider-argocd", env!("CARGO_BIN_EXE_provider-argocd"));
    program.env("HOME", home).args(["import", "--kind", "projects", "--project", &scene.name])
}

/// With the real CLI where there is one. Otherwise, this writes what that does.
async fn log_in(scene: &Scene, home: &Path) -> Result<()> {
    let (address, account, password) = (scene.proxy.address().to_string(), scene.expand("$name-me"), random_secret());
    let token = scene.argocd.password_account(&account, &password, &[&format!("g, {account}, role:readonly")]).await?;
    if let Some(binary) = ArgoCd::binary() {
        let cli = Program::new("argocd", binary).env("HOME", home).env("ARGOCD_BINARY_NAME", "argocd");
        let login =
            cli.args(["login", &address, "--insecure"]).flag("--username", account).flag("--password", password);
        return login.output().await.map(drop);
    }
    let file = json!({
        "current-context": address,
        "contexts": [{"name": address, "server": address, "user": address}],
        "servers": [{"server": address, "insecure": true, "grpc-web-root-path": ""}],
        "users": [{"name": address, "auth-token": token}],
    });
    fs::create_dir_all(home.join(".config/argocd"))?;
    Ok(fs::write(home.join(".config/argocd/config"), file.to_string())?)
}

#[tokio::test]
async fn an_import_uses_the_saved_login_unless_a_server_is_named() -> Result<()> {
    let (scene, home) = (Scene::new(Scope::Cluster).await?, scratch("home")?);
    let failure = async |import: Program| import.output().await.err().map(|it| it.to_string()).unwrap_or_default();
    scene.plant_project(&scene.name, json!({"description": "by hand"})).await?;
    assert!(failure(import(&scene, home.path())).await.contains("run `argocd login`, or set --server"));

    log_in(&scene, home.path()).await?;
    assert!(import(&scene, home.path()).output().await?.contains("description: by hand"));

    let named = import(&scene, home.path()).flag("--server", scene.proxy.address().to_string()).args(["--insecure"]);
    assert!(failure(named).await.contains("Argo CD wants a login"));
    Ok(())
}
