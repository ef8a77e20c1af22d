//! Keeps `package/crds` equal to what the provider generates.

use std::{fs, path::PathBuf};

use provider_argocd::kinds;

fn folder() -> PathBuf {
    crate::project_root().join("package/crds")
}

pub fn write() -> anyhow::Result<()> {
    let files = kinds::crd_files()?;
    if folder().exists() {
        fs::remove_dir_all(folder())?;
    }
    fs::create_dir_all(folder())?;
    for (name, yaml) in &files {
        fs::write(folder().join(name), yaml)?;
    }
    println!("wrote {} CRDs to {}", files.len(), folder().display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_crds_are_current() {
        let files = kinds::crd_files().unwrap();
        assert_eq!(fs::read_dir(folder()).unwrap().count(), files.len(), "run cargo xtask crds");
        for (name, yaml) in files {
            assert!(fs::read_to_string(folder().join(&name)).unwrap() == yaml, "{name} is stale; run cargo xtask crds");
        }
    }
}
