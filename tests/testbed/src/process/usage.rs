//! What a running process uses, as the kernel reports it.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result};

use super::Process;

/// The unit of the times in `/proc`, whatever the kernel's own clock.
const TICK: Duration = Duration::from_millis(10);

impl Process {
    /// Resident memory in bytes.
    pub fn resident_memory(&self) -> Result<u64> {
        self.memory("VmRSS:")
    }

    /// The part of that which no file backs, so that the kernel cannot take it back.
    pub fn anonymous_memory(&self) -> Result<u64> {
        self.memory("RssAnon:")
    }

    /// The most that was resident during this run of the process, in bytes.
    pub fn peak_memory(&self) -> Result<u64> {
        self.memory("VmHWM:")
    }

    /// User and system time of all threads during this run of the process.
    pub fn cpu_time(&self) -> Result<Duration> {
        let stat = fs::read_to_string(self.in_proc("stat")?)?;
        // The program's name may hold spaces. `utime` and `stime` are the twelfth and thirteenth field after it.
        let (_, fields) = stat.rsplit_once(')').context("no name in the process's stat")?;
        let ticks = fields.split_whitespace().skip(11).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?;
        Ok(TICK * ticks)
    }

    pub fn open_sockets(&self) -> Result<usize> {
        let targets = fs::read_dir(self.in_proc("fd")?)?.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
        Ok(targets.filter(|target| target.to_string_lossy().starts_with("socket:")).count())
    }

    fn memory(&self, field: &str) -> Result<u64> {
        let status = fs::read_to_string(self.in_proc("status")?)?;
        let kibibytes = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
        Ok(kibibytes.with_context(|| format!("no {field} in the process's status"))?.trim().parse::<u64>()? * 1024)
    }

    fn in_proc(&self, entry: &str) -> Result<PathBuf> {
        Ok(format!("/proc/{}/{entry}", self.pid().with_context(|| self.not_running())?).into())
    }
}
