//! What was measured, against what, and on which machine.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result};
use aws_lc_rs::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use testbed::process::Program;

use super::Options;

/// A provider binary.
pub struct Subject {
    /// Its version, and a digest that tells two builds apart.
    pub description: String,
    pub program: Program,
    pub crds: PathBuf,
    /// Whether it cannot be told to listen on loopback only.
    pub listens_everywhere: bool,
}

impl Subject {
    pub async fn ours(options: &Options) -> Result<Self> {
        let path = options.provider.as_ref().context("--provider is missing")?.canonicalize()?;
        let program = Program::new("provider", &path);
        let version = program.clone().args(["--version"]).output().await?;
        Ok(Self { description: describe(version.trim(), &path)?, program, crds: our_crds(), listens_everywhere: false })
    }

    pub fn baseline(options: &Options) -> Result<Self> {
        let path = options.baseline.as_ref().context("--baseline is missing")?.canonicalize()?;
        Ok(Self {
            description: describe(&options.baseline_name, &path)?,
            program: Program::new("baseline", path),
            crds: options.baseline_crds.clone().context("--baseline-crds is missing")?,
            listens_everywhere: true,
        })
    }
}

pub fn our_crds() -> PathBuf {
    crate::project_root().join("package/crds")
}

fn describe(name: &str, binary: &Path) -> Result<String> {
    let hash = digest(&SHA256, &fs::read(binary)?);
    let start: String = hash.as_ref().iter().take(4).map(|byte| format!("{byte:02x}")).collect();
    Ok(format!("{name} (SHA-256 {start}…)"))
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setting {
    pub subject: String,
    pub servers: String,
    pub hardware: String,
    pub date: String,
}

impl Setting {
    pub fn new(subject: &str, servers: String) -> Result<Self> {
        let date = jiff::Timestamp::now().strftime("%F").to_string();
        Ok(Self { subject: subject.to_owned(), servers, hardware: hardware()?, date })
    }
}

fn hardware() -> Result<String> {
    let field = |file: &str, name: &str| {
        let text = fs::read_to_string(file)?;
        let value = text.lines().find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim().to_owned()));
        anyhow::Ok(value)
    };
    // Only x86 names its model there.
    let processor = field("/proc/cpuinfo", "model name")?.unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    let memory = field("/proc/meminfo", "MemTotal")?.context("no MemTotal in /proc/meminfo")?;
    let gibibytes = memory.trim_end_matches(" kB").parse::<f64>()? / f64::from(1 << 20);
    Ok(format!("{} cores of {processor}, {gibibytes:.0} GiB", thread::available_parallelism()?))
}
