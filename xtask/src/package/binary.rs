//! Builds the statically linked release binary.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use oci_spec::image::Arch;

use crate::project_root;

const NAME: &str = "provider-argocd";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Target {
    #[value(alias = "x86_64-unknown-linux-gnu")]
    Amd64,
    #[value(alias = "aarch64-unknown-linux-gnu")]
    Arm64,
}

impl Default for Target {
    fn default() -> Self {
        if cfg!(target_arch = "aarch64") { Self::Arm64 } else { Self::Amd64 }
    }
}

impl Target {
    pub(super) fn architecture(self) -> Arch {
        match self {
            Self::Amd64 => Arch::Amd64,
            Self::Arm64 => Arch::ARM64,
        }
    }

    fn triple(self) -> &'static str {
        match self {
            Self::Amd64 => "x86_64-unknown-linux-gnu",
            Self::Arm64 => "aarch64-unknown-linux-gnu",
        }
    }
}

/// Builds under `folder`, and returns the binary's path. It needs glibc 2.36, which reads packed relocations.
pub fn build(target: Target, folder: &Path) -> Result<PathBuf> {
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    // The project's own sources have relative paths already. These flags replace any of the user's.
    let flags = [
        "-Ctarget-feature=+crt-static".to_owned(),
        // The loader reads every relocation, so unpacked they cost memory as well as size.
        "-Clink-arg=-Wl,-z,pack-relative-relocs".to_owned(),
        format!("--remap-path-prefix={}=/cargo", cargo_home.context("set CARGO_HOME")?.display()),
        format!("--remap-path-prefix={}=/target", folder.display()),
    ];
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .current_dir(project_root())
        // With a target named, the flags spare build scripts and macros, which cannot be linked statically.
        .args(["build", "--locked", "--release", "--bin", NAME, "--target", target.triple(), "--target-dir"])
        .arg(folder)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "cannot build {NAME} for {}", target.triple());
    Ok(folder.join(target.triple()).join("release").join(NAME))
}
