//! The project's own commands.

mod crds;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write package/crds from the protos and the kinds
    Crds,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Crds => crds::write(),
    }
}

fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the project")
}
