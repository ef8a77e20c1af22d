//! Generates the testbed's own clients and servers, so that it shares only `proto/` with the provider.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../proto");
    let mut services =
        fs::read_dir("../../proto/services")?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    services.sort();
    let mut compiler = protox::Compiler::new(["../../proto"])?;
    compiler.include_imports(true).open_files(services)?;
    // The simulator reads the fields' options from it.
    fs::write(Path::new(&env::var("OUT_DIR")?).join("descriptor.bin"), compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure()
        .build_transport(false)
        .include_file("packages.rs")
        .btree_map(".")
        .disable_comments(["."])
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
