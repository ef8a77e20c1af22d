//! Finds the programs that the testbed runs, and installs those that are missing.

use std::{
    env,
    fs::{self, File, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};

/// Each program with the conda-forge package that holds it.
const PACKAGES: &[(&str, &str)] = &[
    ("crane", "crane"),
    ("etcd", "etcd"),
    ("gpg", "gnupg"),
    ("helm", "kubernetes-helm"),
    ("kube-apiserver", "kubernetes-server=1.34"),
    ("kube-controller-manager", "kubernetes-server=1.34"),
    ("kubectl", "kubernetes-client=1.34"),
    ("nginx", "nginx"),
    ("redis-server", "redis-server"),
    ("traefik", "traefik"),
];
/// conda-forge lacks these, so they come from the system's package archive: each program, its package and its path there.
const FROM_APT: &[(&str, &str, &str)] =
    &[("haproxy", "haproxy", "usr/sbin/haproxy"), ("promtool", "prometheus", "usr/bin/promtool")];

/// Puts a package under a prefix, with its programs in `bin`.
type Fetch = fn(&str, &Path) -> Result<()>;

/// The path of `program`: from `PATH`, or else installed once into `target/tools`.
pub async fn find(program: &str) -> Result<PathBuf> {
    if let Some(path) = on_path(program) {
        return Ok(path);
    }
    let (package, fetch): (_, Fetch) = match PACKAGES.iter().find(|(name, _)| *name == program) {
        Some(&(_, package)) => (package, from_conda_forge),
        None if let Some(&(_, package, _)) = FROM_APT.iter().find(|(name, ..)| *name == program) => (package, from_apt),
        None => bail!("{program} is not on PATH"),
    };
    let prefix = tokio::task::spawn_blocking(move || install(package, fetch)).await?;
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

fn install(package: &str, fetch: Fetch) -> Result<PathBuf> {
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
    crate::announce(&format!("installing {package} into {}", prefix.display()));
    fetch(package, &prefix)?;
    File::create(complete)?;
    Ok(prefix)
}

fn from_conda_forge(package: &str, prefix: &Path) -> Result<()> {
    let create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
    run(Command::new("micromamba").args(create).arg(prefix).arg(package)).map(drop)
}

/// Unpacks the package and the libraries that the system lacks. That needs no root, and starts no service.
fn from_apt(package: &str, prefix: &Path) -> Result<()> {
    let (program, _, path) = FROM_APT.iter().find(|(_, name, _)| *name == package).context("no such package")?;
    let (archives, launcher) = (prefix.join("archives"), prefix.join("bin").join(program));
    fs::create_dir_all(&archives)?;
    let plan = run(Command::new("apt-get").args(["--simulate", "--no-install-recommends", "install", package]))?;
    let missing = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
    run(Command::new("apt-get").args(["download", package]).args(missing).current_dir(&archives))?;
    for archive in fs::read_dir(&archives)? {
        run(Command::new("dpkg").arg("--extract").arg(archive?.path()).arg(prefix))?;
    }
    fs::create_dir_all(prefix.join("bin"))?;
    let libraries = format!("$root/usr/lib:$root/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let script =
        format!("#!/bin/sh\nroot=$(dirname \"$0\")/..\nLD_LIBRARY_PATH=\"{libraries}\" exec \"$root/{path}\" \"$@\"\n");
    fs::write(&launcher, script)?;
    Ok(fs::set_permissions(launcher, Permissions::from_mode(0o755))?)
}

fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
