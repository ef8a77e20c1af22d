//! Child processes that log to a file and never outlive the process that started them.

mod janitor;
mod terminal;
mod usage;

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::Mutex,
};

use anyhow::{Context, Result, anyhow, ensure};
pub use janitor::scratch;
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};
use tempfile::TempDir;
pub use terminal::Terminal;

use crate::{eventually, net::Network};

const TAIL_LINES: usize = 40;

/// What to run. It inherits only `PATH`, so that no proxy or kubeconfig of the user's leads it off loopback.
#[derive(Clone)]
pub struct Program {
    name: String,
    path: PathBuf,
    args: Vec<OsString>,
    env: BTreeMap<String, OsString>,
    network: Option<Network>,
}

impl Program {
    /// `name` stands for the program in messages.
    pub fn new(name: &str, path: impl Into<PathBuf>) -> Self {
        let env = env::var_os("PATH").map(|path| ("PATH".to_owned(), path)).into_iter().collect();
        Self { name: name.to_owned(), path: path.into(), args: Vec::new(), env, network: None }
    }

    pub fn named(mut self, name: &str) -> Self {
        name.clone_into(&mut self.name);
        self
    }

    /// Makes a program written in Go spend memory to save CPU.
    pub fn thrifty(self) -> Self {
        self.env("GOGC", "300")
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Adds a flag and its value as two arguments.
    pub fn flag(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.args([name.as_ref(), value.as_ref()])
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    /// Runs the program in `network`, as is needed for one that listens on all interfaces.
    pub fn inside(mut self, network: &Network) -> Self {
        self.network = Some(network.clone());
        self
    }

    /// A process for this program, not yet started.
    pub fn prepare(self) -> Result<Process> {
        Ok(Process { home: scratch(&self.name)?, program: self, child: Mutex::default() })
    }

    pub fn spawn(self) -> Result<Process> {
        let process = self.prepare()?;
        process.start()?;
        Ok(process)
    }

    /// Runs the program to a successful end, and returns all that it printed.
    pub async fn output(self) -> Result<String> {
        let process = self.spawn()?;
        let status = process.exited().await?;
        ensure!(status.success(), "{status}\n{}", process.log_tail());
        Ok(process.log())
    }

    fn command(&self, home: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.args).env_clear().env("HOME", home).env("TMPDIR", home).envs(&self.env);
        janitor::adopt(&mut command);
        command
    }
}

/// A program that can be stopped and started again, with one log across its runs. Dropping it kills it.
pub struct Process {
    program: Program,
    home: TempDir,
    child: Mutex<Option<Child>>,
}

impl Process {
    /// Starts the program, unless it is running.
    pub fn start(&self) -> Result<()> {
        let mut child = self.child.lock().unwrap();
        if child.as_mut().is_some_and(is_alive) {
            return Ok(());
        }
        let log = File::options().create(true).append(true).open(self.log_path())?;
        let mut command = self.program.command(self.home.path());
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let spawned = match &self.program.network {
            Some(network) => network.enter(move || command.spawn()),
            None => command.spawn(),
        };
        *child = Some(spawned.with_context(|| format!("cannot run {}", self.program.path.display()))?);
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        self.pid().is_some()
    }

    /// The id of the process, while it runs.
    pub fn pid(&self) -> Option<u32> {
        self.child.lock().unwrap().as_mut().and_then(|child| is_alive(child).then(|| child.id()))
    }

    /// Sends SIGKILL, and returns once the process is gone.
    pub fn kill(&self) {
        if let Some(child) = self.child.lock().unwrap().as_mut() {
            // Both fail only for a child that is gone already.
            let _ = child.kill();
            let _ = child.wait();
        }
    }

    /// Sends SIGTERM, and waits for the exit.
    pub async fn terminate(&self) -> Result<ExitStatus> {
        kill_process(self.running()?, Signal::TERM)?;
        self.exited().await
    }

    /// Stops the process where it is. Its connections stay open and silent, as across a broken network.
    pub fn suspend(&self) -> Result<()> {
        Ok(kill_process(self.running()?, Signal::STOP)?)
    }

    pub fn resume(&self) -> Result<()> {
        Ok(kill_process(self.running()?, Signal::CONT)?)
    }

    /// Makes allocations fail once this run of the process holds so many bytes of data.
    pub fn cap_memory(&self, bytes: u64) -> Result<()> {
        prlimit(Some(self.running()?), Resource::Data, Rlimit { current: Some(bytes), maximum: Some(bytes) })?;
        Ok(())
    }

    /// Waits for the process to end.
    pub async fn exited(&self) -> Result<ExitStatus> {
        let status = || self.child.lock().unwrap().as_mut().context("never started")?.try_wait()?.context("it runs");
        eventually(&format!("{} to exit", self.program.name), || async { status() })
            .await
            .map_err(|error| self.with_log(&error))
    }

    /// Waits until `probe` succeeds, but no longer than the process lives.
    pub async fn ready<T, F: Future<Output = Result<T>>>(&self, probe: impl Fn() -> F) -> Result<T> {
        let outcome = eventually(&format!("{} to be ready", self.program.name), || async {
            if self.is_running() { probe().await.map(Some) } else { Ok(None) }
        })
        .await;
        outcome.map_err(|error| self.with_log(&error))?.with_context(|| self.not_running())
    }

    /// Standard output and standard error of every run so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log_path()).unwrap_or_default()).into_owned()
    }

    /// The end of the log under a heading, for failure messages.
    pub fn log_tail(&self) -> String {
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
        format!("--- the log of {} ends:\n{tail}", self.program.name)
    }

    fn running(&self) -> Result<Pid> {
        self.pid().and_then(|pid| Pid::from_raw(pid.cast_signed())).with_context(|| self.not_running())
    }

    fn log_path(&self) -> PathBuf {
        self.home.path().join("log")
    }

    fn not_running(&self) -> String {
        format!("{} is not running\n{}", self.program.name, self.log_tail())
    }

    fn with_log(&self, error: &anyhow::Error) -> anyhow::Error {
        anyhow!("{error:#}\n{}", self.log_tail())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn is_alive(child: &mut Child) -> bool {
    matches!(child.try_wait(), Ok(None))
}
