//! Builds the Crossplane package, an image tarball, with no container daemon.

mod binary;
mod image;
mod layer;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
pub use binary::Target;
use image::Image;
use layer::{Entry, Layer};

use crate::project_root;

const ENTRYPOINT: &str = "/usr/local/bin/provider-argocd";
const PEM_LINE_BYTES: usize = 48;

#[derive(clap::Args)]
pub struct Options {
    /// The platform to build for
    #[arg(long, value_enum, default_value_t)]
    target: Target,
    /// Package this binary instead of building one. The image has no libraries, so it must be statically linked
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Where to write the package [default: target/package/provider-argocd-<version>-<architecture>.xpkg]
    #[arg(long, short)]
    output: Option<PathBuf>,
}

/// The files that a package is made from. The same files always give the same bytes.
pub struct Sources {
    pub target: Target,
    pub binary: PathBuf,
    pub metadata: PathBuf,
    pub crds: PathBuf,
    pub examples: PathBuf,
}

pub fn build(Options { target, binary, output }: Options) -> Result<()> {
    let folder = project_root().join("target/package");
    let binary = binary.map_or_else(|| binary::build(target, &folder), Ok)?;
    let name = format!("provider-argocd-{}-{}.xpkg", env!("CARGO_PKG_VERSION"), target.architecture());
    let output = output.unwrap_or_else(|| folder.join(name));
    Sources::of_project(target, binary).write(&output)?;
    println!("{}", output.display());
    Ok(())
}

impl Sources {
    pub fn of_project(target: Target, binary: PathBuf) -> Self {
        let root = project_root();
        let (metadata, crds) = (root.join("package/crossplane.yaml"), root.join("package/crds"));
        Self { target, binary, metadata, crds, examples: root.join("examples") }
    }

    pub fn write(&self, output: &Path) -> Result<()> {
        let definitions = yaml_stream([vec![self.metadata.clone()], yaml_files(&self.crds)?].concat())?;
        let examples = yaml_stream(yaml_files(&self.examples)?)?;
        let mut image = Image::new(self.target.architecture(), ENTRYPOINT);
        image.add(self.runtime()?, None);
        image.add(Layer::of([Entry::file("/package.yaml", definitions)])?, Some("base"));
        image.add(Layer::of([Entry::file("/.up/examples.yaml", examples)])?, Some("upbound"));
        let tarball = image.into_tarball()?;
        let write = || {
            output.parent().map(fs::create_dir_all).transpose()?;
            fs::write(output, tarball)
        };
        write().with_context(|| format!("cannot write {}", output.display()))
    }

    fn runtime(&self) -> Result<Layer> {
        Layer::of([
            Entry::executable(ENTRYPOINT, read(&self.binary)?),
            // The two sources that a static glibc has built in. It would load any other from a library.
            Entry::file("/etc/nsswitch.conf", "hosts: files dns\n"),
            Entry::file("/etc/ssl/certs/ca-certificates.crt", certificate_authorities()),
            Entry::file("/usr/share/licenses/provider-argocd/LICENSE", read(&project_root().join("LICENSE"))?),
        ])
    }
}

/// Mozilla's roots as PEM. They come from a crate, so Cargo.lock decides them and the building machine does not.
fn certificate_authorities() -> String {
    let pem = |der: &[u8]| {
        let lines: String = der.chunks(PEM_LINE_BYTES).map(|line| BASE64_STANDARD.encode(line) + "\n").collect();
        format!("-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")
    };
    webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|certificate| pem(certificate)).collect()
}

/// The YAML files anywhere under `folder`, in the order of their paths.
fn yaml_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(yaml_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// Joins the files that hold Kubernetes manifests. Line ends are evened out, since Git may have changed them.
fn yaml_stream(files: Vec<PathBuf>) -> Result<String> {
    let mut stream = String::new();
    for file in files {
        let text = String::from_utf8(read(&file)?).with_context(|| file.display().to_string())?;
        if text.lines().any(|line| line.starts_with("apiVersion:")) {
            let lines = text.lines().skip_while(|line| *line == "---");
            stream.extend(["---"].into_iter().chain(lines).flat_map(|line| [line, "\n"]));
        }
    }
    Ok(stream)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

#[cfg(test)]
mod tests {
    use testbed::process::scratch;

    use super::*;

    fn package_of(line_end: &str, names: [&str; 2]) -> Result<Vec<u8>> {
        let folder = scratch("sources")?;
        let manifests = folder.path().join("manifests");
        fs::create_dir(&manifests)?;
        for name in names {
            fs::write(manifests.join(name), format!("apiVersion: v1{line_end}kind: {name}{line_end}"))?;
        }
        let (binary, output) = (folder.path().join("binary"), folder.path().join("new/package.xpkg"));
        fs::write(&binary, "code")?;
        Sources { crds: manifests.clone(), examples: manifests, ..Sources::of_project(Target::Arm64, binary) }
            .write(&output)?;
        read(&output)
    }

    #[test]
    fn neither_folder_nor_order_nor_line_ends_change_a_byte() -> Result<()> {
        let first = package_of("\n", ["a.yaml", "b.yaml"])?;
        // Each hash map has an order of its own, so a single repeat could match by chance.
        for _ in 0..8 {
            assert!(package_of("\r\n", ["b.yaml", "a.yaml"])? == first);
        }
        assert!(package_of("\n", ["a.yaml", "c.yaml"])? != first);
        assert!(String::from_utf8_lossy(&first).contains(r#""architecture":"arm64""#));
        Ok(())
    }

    #[test]
    fn a_missing_binary_is_named() {
        let error = Sources::of_project(Target::Amd64, "no-such-binary".into()).runtime().err().unwrap();
        assert_eq!(error.to_string(), "cannot read no-such-binary");
    }
}
