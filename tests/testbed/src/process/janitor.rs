//! Cleans up after this process, however it ends.
//!
//! Destructors do not run on SIGKILL, nor for statics. So every child joins one process group, every file lies under
//! one folder, and a shell outside that group waits for its pipe from us to close, then removes both.

use std::{
    io,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::LazyLock,
};

use tempfile::TempDir;

/// Argo CD leaves folders that their owner may not list, and a dying child may still create a file.
const SWEEP: &str = r#"
read -r _
kill -s KILL -- "-$1"
for attempt in 1 2 3; do chmod -R u+rwx "$2"; rm -rf "$2" && break; sleep 1; done
"#;

struct Janitor {
    root: PathBuf,
    /// Keeps the group in being while it has no other member.
    group_leader: Child,
    _sweeper: Child,
}

static JANITOR: LazyLock<Janitor> = LazyLock::new(|| Janitor::start().expect("sh and cat can be run"));

impl Janitor {
    fn start() -> io::Result<Self> {
        let root = TempDir::with_prefix("testbed-")?.keep();
        let group_leader = on_a_pipe(&mut Command::new("cat"))?;
        let group = group_leader.id().to_string();
        let sweeper = on_a_pipe(Command::new("sh").args(["-c", SWEEP, "janitor", &group]).arg(&root))?;
        Ok(Self { root, group_leader, _sweeper: sweeper })
    }
}

fn on_a_pipe(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// A new folder that goes when it is dropped, or at the latest with this process.
pub fn scratch(name: &str) -> io::Result<TempDir> {
    TempDir::with_prefix_in(format!("{name}-"), &JANITOR.root)
}

/// Makes `command`, and whatever it starts, end with this process.
pub(super) fn adopt(command: &mut Command) {
    command.process_group(JANITOR.group_leader.id().cast_signed());
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::process::ExitStatusExt};

    use rustix::process::Signal;

    use super::*;

    #[test]
    fn children_and_files_go_when_the_pipe_closes() -> io::Result<()> {
        let Janitor { root, mut group_leader, _sweeper: mut sweeper } = Janitor::start()?;
        fs::write(root.join("log"), "")?;
        let mut child = Command::new("sleep").arg("600").process_group(group_leader.id().cast_signed()).spawn()?;

        // Waiting closes the pipe, as the end of this process would.
        sweeper.wait()?;
        group_leader.wait()?;

        assert_eq!(child.wait()?.signal(), Some(Signal::KILL.as_raw()));
        assert!(!root.exists());
        Ok(())
    }
}
