use std::{
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::{
    net::Port,
    process::{Process, Program, scratch},
    tools,
};

/// An OCI registry on loopback, in plain HTTP.
pub struct Registry {
    crane: Program,
    _server: Process,
    port: Port,
}

/// An image's files, unpacked into a folder.
pub struct Image {
    pub config: Value,
    folder: TempDir,
}

impl Registry {
    pub async fn launch() -> Result<Self> {
        let (crane, port) = (Program::new("crane", tools::find("crane").await?), Port::reserve()?);
        let server = crane.clone().args(["registry", "serve"]).flag("--address", port.to_string()).spawn()?;
        server.ready(|| port.probe()).await?;
        Ok(Self { crane, _server: server, port })
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// The full reference of `name`, such as `org/image:tag`, in this registry.
    pub fn reference(&self, name: &str) -> String {
        format!("{}/{name}", self.port)
    }

    /// Pushes an image tarball, and returns its reference.
    pub async fn push(&self, tarball: &Path, name: &str) -> Result<String> {
        let reference = self.reference(name);
        self.crane.clone().flag("push", tarball).args([&reference]).output().await?;
        Ok(reference)
    }

    pub async fn manifest(&self, reference: &str) -> Result<Value> {
        self.json("manifest", reference).await
    }

    pub async fn pull(&self, reference: &str) -> Result<Image> {
        let image = Image { config: self.json("config", reference).await?, folder: scratch("image")? };
        let archive = image.folder.path().join("files.tar");
        self.crane.clone().flag("export", reference).args([&archive]).output().await?;
        fs::create_dir(image.root())?;
        Program::new("tar", "tar").flag("-xpf", &archive).flag("-C", image.root()).output().await?;
        Ok(image)
    }

    async fn json(&self, command: &str, reference: &str) -> Result<Value> {
        let text = self.crane.clone().flag(command, reference).output().await?;
        serde_json::from_str(&text).with_context(|| format!("crane {command} printed {text}"))
    }
}

impl Image {
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("root")
    }

    /// Where the image's absolute `path` is on this machine.
    pub fn file(&self, path: &str) -> PathBuf {
        self.root().join(path.trim_start_matches('/'))
    }

    pub fn entrypoint(&self) -> Result<&str> {
        self.config["config"]["Entrypoint"][0].as_str().context("the image has no entrypoint")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let file = self.file(path);
        file.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(file, content)?)
    }

    /// Copies in the libraries that the entrypoint is linked to, so that a debug binary can run in the image.
    pub async fn lend_libraries(&self) -> Result<()> {
        let listing = Program::new("ldd", "ldd").args([self.file(self.entrypoint()?)]).output().await?;
        for library in listing.split_whitespace().filter(|word| word.starts_with('/')) {
            self.write(library, [])?;
            fs::copy(library, self.file(library))?;
        }
        Ok(())
    }
}
