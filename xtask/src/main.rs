//! The project's own commands.

mod crds;
mod demo;
mod reference;

use clap::Parser;
use xtask::{bench, package, project_root};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure provider binaries on the testbed, and print a table of figures and targets
    Bench(Box<bench::Options>),
    /// Write package/crds and docs/api from the protos and the kinds
    Crds,
    /// Run the provider on the testbed: apply the examples, see drift repaired, and delete them
    Demo(demo::Options),
    /// Build the Crossplane package, and print its path
    Package(package::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options).map(|report| print!("{report}")),
        Task::Demo(options) => demo::run(&options),
        Task::Crds => crds::write().and_then(|()| reference::write()),
        Task::Package(options) => package::build(options),
    }
}
