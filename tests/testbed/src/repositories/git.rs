use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use tempfile::TempDir;

use crate::process::{Program, scratch};

/// A Git repository with the branch `main`, which Argo CD reads through a `file://` URL.
pub struct GitRepository {
    parent: TempDir,
}

impl GitRepository {
    /// The last part of the repository's path and URLs.
    pub(super) const NAME: &str = "manifests.git";

    /// A repository with one empty commit.
    pub async fn new() -> Result<Self> {
        let repository = Self { parent: scratch("git")? };
        fs::create_dir(repository.path())?;
        repository.git(&["init", "--initial-branch=main"]).await?;
        repository.commit(&[]).await?;
        Ok(repository)
    }

    /// The `file://` URL. It ends in `.git`, and works without that too.
    pub fn url(&self) -> String {
        format!("file://{}", self.path().display())
    }

    /// Commits files, given as path and content, and returns the commit's id.
    pub async fn commit(&self, files: &[(&str, &str)]) -> Result<String> {
        for (path, content) in files {
            let path = self.path().join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, content)?;
        }
        self.git(&["add", "--all"]).await?;
        self.git(&["commit", "--allow-empty", "--message=Change the manifests"]).await?;
        Ok(self.git(&["rev-parse", "HEAD"]).await?.trim().to_owned())
    }

    /// Commits a ConfigMap whose key `value` holds `value` into `folder`, and returns the commit's id.
    pub async fn commit_config_map(&self, folder: &str, name: &str, value: &str) -> Result<String> {
        let manifest =
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  value: {value:?}\n");
        self.commit(&[(&format!("{folder}/{name}.yaml"), &manifest)]).await
    }

    /// Commits the removal of a file or folder, and returns the commit's id.
    pub async fn remove(&self, path: &str) -> Result<String> {
        self.git(&["rm", "-r", "--", path]).await?;
        self.commit(&[]).await
    }

    pub(super) fn parent(&self) -> &Path {
        self.parent.path()
    }

    fn path(&self) -> PathBuf {
        self.parent().join(Self::NAME)
    }

    async fn git(&self, args: &[&str]) -> Result<String> {
        Program::new("git", "git")
            .flag("-C", self.path())
            .flag("-c", "user.name=Testbed")
            .flag("-c", "user.email=testbed@example.invalid")
            .args(args)
            .output()
            .await
    }
}
