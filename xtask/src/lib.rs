//! What the project's commands share with its tests.

pub mod bench;
pub mod package;

use std::path::Path;

pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the project")
}
