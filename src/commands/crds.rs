//! `provider-argocd crds`: prints the CRDs as YAML.

use std::{
    error::Error,
    io::{self, Write},
};

use crate::kinds;

pub fn run() -> Result<(), Box<dyn Error>> {
    for (_, yaml) in kinds::crd_files()? {
        write!(io::stdout(), "---\n{yaml}")?;
    }
    Ok(())
}
