//! Reads ConfigMaps from Git repositories that are files or on loopback, by running `git`.

use std::{
    collections::BTreeMap,
    process::Stdio,
    sync::{Arc, Mutex},
};

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;
use tokio::{process::Command, sync::Semaphore};

use super::{Rendered, dial, missing_path};
use crate::{
    simulator::lock,
    wire::v1alpha1::{ApplicationSource, Repository},
};

/// A commit, a path in it, and whether its subdirectories count.
type Directory = (String, String, bool);

pub struct Git {
    read: Mutex<BTreeMap<Directory, Arc<[ConfigMap]>>>,
    processes: Semaphore,
}

impl Default for Git {
    fn default() -> Self {
        Self { read: Mutex::default(), processes: Semaphore::new(8) }
    }
}

impl Git {
    /// The commit that a branch, a tag or `HEAD` points at.
    pub async fn resolve(&self, repository: &Repository, revision: &str) -> Result<String, String> {
        if revision.len() == 40 && revision.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Ok(revision.into());
        }
        let revision = if revision.is_empty() { "HEAD" } else { revision };
        let references = self.run(repository, &["ls-remote", "--", url_of(repository)?, revision]).await;
        let references =
            references.map_err(|cause| format!("unable to ls-remote {revision} on repository: {cause}"))?;
        let commit = references.split_whitespace().next();
        commit.map(Into::into).ok_or_else(|| format!("unable to resolve '{revision}' to a commit SHA"))
    }

    pub async fn render(&self, repository: &Repository, source: &ApplicationSource) -> Result<Rendered, String> {
        let revision = self.resolve(repository, source.target_revision()).await?;
        if source.path().is_empty() {
            return Ok(Rendered { revision, manifests: Arc::default() });
        }
        let recurses = source.directory.as_ref().is_some_and(|directory| directory.recurse());
        let directory = (revision.clone(), source.path().to_owned(), recurses);
        let known = lock(&self.read).get(&directory).cloned();
        let manifests = match known {
            Some(manifests) => manifests,
            None => self.read_directory(repository, &directory).await?.ok_or_else(|| missing_path(source))?.into(),
        };
        lock(&self.read).insert(directory, manifests.clone());
        Ok(Rendered { revision, manifests })
    }

    async fn read_directory(
        &self,
        repository: &Repository,
        (commit, path, recurses): &Directory,
    ) -> Result<Option<Vec<ConfigMap>>, String> {
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        let clone = scratch.path().to_string_lossy();
        self.run(repository, &["clone", "--quiet", "--bare", "--template=", "--", url_of(repository)?, &clone]).await?;
        let steps: Vec<_> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let tree = format!("{commit}:{}", steps.join("/"));
        let Ok(listing) = self.run(repository, &["-C", &clone, "ls-tree", "-r", "-z", &tree]).await else {
            return Ok(None);
        };

        // An entry is a mode, a type, an object id, a tab and a name.
        let files: Vec<_> = listing.split('\0').filter_map(|entry| entry.split_once('\t')).collect();
        let is_chart = files.iter().any(|(_, name)| *name == "Chart.yaml");
        let mut manifests = Vec::new();
        for (details, name) in files {
            let is_manifest = [".yaml", ".yml", ".json"].iter().any(|extension| name.ends_with(extension));
            if !is_manifest || !if is_chart { name.starts_with("templates/") } else { *recurses || !name.contains('/') }
            {
                continue;
            }
            let blob = details.rsplit(' ').next().unwrap_or_default();
            match config_maps_in(&self.run(repository, &["-C", &clone, "cat-file", "blob", blob]).await?) {
                Ok(found) => manifests.extend(found),
                // Helm is not run, so only those templates count that are plain YAML.
                Err(_) if is_chart => {}
                Err(cause) => return Err(format!("Failed to unmarshal {name:?}: {cause}")),
            }
        }
        Ok(Some(manifests))
    }

    async fn run(&self, repository: &Repository, arguments: &[&str]) -> Result<String, String> {
        let _permit = self.processes.acquire().await;
        let mut git = Command::new("git");
        // Without the user's environment there is no proxy, credential helper or rewritten URL.
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_TERMINAL_PROMPT", "0");
        git.args(["-c", "http.followRedirects=false", "-c", &format!("http.sslVerify={}", !repository.insecure())]);
        if let Some(credentials) = dial::authorization(repository) {
            git.env("HEADER", format!("Authorization: {credentials}")).arg("--config-env=http.extraHeader=HEADER");
        }
        let output = git.args(arguments).stdin(Stdio::null()).kill_on_drop(true).output().await;
        let output = output.map_err(|error| format!("cannot run git: {error}"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        match complaint.lines().next().unwrap_or_default() {
            _ if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            line if line.contains("could not read Username") => Err("authentication required".into()),
            line if line.contains("not found") || line.contains("does not appear") => {
                Err("repository not found".into())
            }
            line if line.contains("Failed to connect") => Err("dial tcp: connect: connection refused".into()),
            line => Err(line.into()),
        }
    }
}

fn url_of(repository: &Repository) -> Result<&str, String> {
    let url = repository.repo().trim();
    match url.split_once("://") {
        Some(("file", _)) => Ok(url),
        Some(("http" | "https", _)) => dial::loopback(url).map(|_| url),
        _ => Err(format!("dial tcp {url}: connect: network is unreachable")),
    }
}

fn config_maps_in(yaml: &str) -> Result<Vec<ConfigMap>, String> {
    let documents: Vec<Value> = serde_saphyr::from_str_multiple(yaml).map_err(|error| error.to_string())?;
    let config_maps =
        documents.into_iter().filter(|document| document.get("kind").is_some_and(|kind| kind == "ConfigMap"));
    config_maps.map(|document| serde_json::from_value(document).map_err(|error| error.to_string())).collect()
}
