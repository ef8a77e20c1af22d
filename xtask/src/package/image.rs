//! Lays an image out as `docker save` does, which is what an `.xpkg` file is.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use oci_spec::image::{Arch, ConfigBuilder, Descriptor, ImageConfigurationBuilder, MediaType, Os, RootFsBuilder};
use serde_json::{Value, json};

use super::layer::{Entry, Layer, archive, sha256};

/// The annotation that tells Crossplane what a layer is for.
const PURPOSE: &str = "io.crossplane.xpkg";
const LAYER_TYPE: &str = "application/vnd.docker.image.rootfs.diff.tar.gzip";
/// Crossplane runs the image as 2000 whatever this says. It is a number so that `runAsNonRoot` can be checked.
const USER: &str = "65532:65532";

pub struct Image {
    architecture: Arch,
    entrypoint: &'static str,
    layers: Vec<(Layer, Option<&'static str>)>,
}

impl Image {
    pub fn new(architecture: Arch, entrypoint: &'static str) -> Self {
        Self { architecture, entrypoint, layers: Vec::new() }
    }

    pub fn add(&mut self, layer: Layer, purpose: Option<&'static str>) {
        self.layers.push((layer, purpose));
    }

    pub fn into_tarball(self) -> Result<Vec<u8>> {
        let (mut entries, mut names, mut diff_ids) = (Vec::new(), Vec::new(), Vec::new());
        let mut labels = HashMap::from([
            ("org.opencontainers.image.licenses".to_owned(), env!("CARGO_PKG_LICENSE").to_owned()),
            ("org.opencontainers.image.version".to_owned(), env!("CARGO_PKG_VERSION").to_owned()),
        ]);
        let mut descriptors = BTreeMap::new();
        for (Layer { compressed, diff_id }, purpose) in self.layers {
            let digest = sha256(&compressed)?;
            // A tarball has no image manifest to annotate. `crossplane xpkg push` makes the annotation from the
            // label, and `crane push` takes it from the descriptor.
            if let Some(purpose) = purpose {
                labels.insert(format!("{PURPOSE}:{digest}"), purpose.to_owned());
                let mut descriptor =
                    Descriptor::new(MediaType::from(LAYER_TYPE), compressed.len() as u64, digest.clone());
                descriptor.set_annotations(Some([(PURPOSE.to_owned(), purpose.to_owned())].into()));
                descriptors.insert(diff_id.to_string(), descriptor);
            }
            let name = format!("{}.tar.gz", digest.digest());
            entries.push(Entry::file(&name, compressed));
            names.push(name);
            diff_ids.push(diff_id.to_string());
        }

        let process = ConfigBuilder::default().user(USER).entrypoint([self.entrypoint.to_owned()]).labels(labels);
        let configuration = ImageConfigurationBuilder::default()
            .os(Os::Linux)
            .architecture(self.architecture)
            .config(process.build()?)
            .rootfs(RootFsBuilder::default().typ("layers").diff_ids(diff_ids).build()?)
            .build()?;
        let configuration = canonical(serde_json::to_value(configuration)?);
        let configuration_name = format!("{}.json", sha256(configuration.as_bytes())?.digest());
        let manifest = json!([{"Config": configuration_name, "Layers": names, "LayerSources": descriptors}]);
        entries.push(Entry::file(&configuration_name, configuration));
        entries.push(Entry::file("manifest.json", canonical(manifest)));
        Ok(archive(&entries)?)
    }
}

/// The OCI types keep labels in hash maps, whose order differs from run to run.
fn canonical(mut json: Value) -> String {
    json.sort_all_objects();
    json.to_string()
}
