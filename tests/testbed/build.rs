//! Generates the testbed's own clients and servers, so that it shares only `proto/` with the provider.

use std::{error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../proto");
    let mut services =
        fs::read_dir("../../proto/services")?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    services.sort();
    let descriptor = protox::compile(services, ["../../proto"])?;
    tonic_prost_build::configure()
        .build_transport(false)
        .btree_map(".")
        .disable_comments(["."])
        .compile_fds(descriptor)?;
    Ok(())
}
