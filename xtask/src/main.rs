//! The project's own commands.

mod crds;
mod demo;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write package/crds from the protos and the kinds
    Crds,
    /// Run the provider on the testbed: apply the examples, see drift repaired, and delete them
    Demo(demo::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Crds => crds::write(),
        Task::Demo(options) => demo::run(&options),
    }
}

fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the project")
}
