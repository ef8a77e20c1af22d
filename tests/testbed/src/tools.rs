//! Finds the programs that the testbed runs, and installs those that are missing.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

/// Each program with the conda-forge package that holds it.
const PACKAGES: &[(&str, &str)] = &[
    ("crane", "crane"),
    ("etcd", "etcd"),
    ("gpg", "gnupg"),
    ("helm", "kubernetes-helm"),
    ("kube-apiserver", "kubernetes-server=1.34"),
    ("kube-controller-manager", "kubernetes-server=1.34"),
    ("kubectl", "kubernetes-client=1.34"),
    ("redis-server", "redis-server"),
];

/// The path of `program`: from `PATH`, or else installed once into `target/tools`.
pub async fn find(program: &str) -> Result<PathBuf> {
    if let Some(path) = on_path(program) {
        return Ok(path);
    }
    let &(_, package) =
        PACKAGES.iter().find(|(name, _)| *name == program).with_context(|| format!("{program} is not on PATH"))?;
    let prefix = tokio::task::spawn_blocking(move || install(package)).await?;
    Ok(prefix.with_context(|| format!("{program} is not on PATH, and installing it failed"))?.join("bin").join(program))
}

/// The path of `program`, if it is on `PATH`.
pub fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// The path in an environment variable, unless that is unset or empty.
pub fn path_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// [`path_from`], for a test that cannot run without it.
pub fn required_path(variable: &str) -> Result<PathBuf> {
    path_from(variable).with_context(|| format!("this test needs {variable}"))
}

fn install(package: &str) -> Result<PathBuf> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no workspace root")?;
    let tools = workspace.join("target/tools");
    fs::create_dir_all(&tools)?;
    // Several test processes may find the same program missing.
    let lock = File::create(tools.join("lock"))?;
    lock.lock()?;

    let prefix = tools.join(package.replace('=', "-"));
    let complete = prefix.join(".complete");
    if complete.exists() {
        return Ok(prefix);
    }
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    crate::announce(&format!("installing {package} from conda-forge into {}", prefix.display()));
    let output = Command::new("micromamba")
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(&prefix)
        .arg(package)
        .output()
        .context("cannot run micromamba")?;
    ensure!(output.status.success(), "micromamba failed: {}", String::from_utf8_lossy(&output.stderr));
    File::create(complete)?;
    Ok(prefix)
}
