use std::{fs::File, io::Read, os::fd::OwnedFd};

use anyhow::Result;
use rustix::{
    io::Errno,
    pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt},
};

/// A pseudo-terminal, for a program that writes little and behaves otherwise towards a pipe.
pub struct Terminal(File);

impl Terminal {
    /// Also returns the end to give to the program.
    pub fn open() -> Result<(Self, OwnedFd)> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let screen = openpt(flags)?;
        unlockpt(&screen)?;
        let device = ioctl_tiocgptpeer(&screen, flags)?;
        Ok((Self(screen.into()), device))
    }

    /// All that was written until the other end was closed, which Linux reports as an error.
    pub fn transcript(mut self) -> Result<String> {
        let mut text = Vec::new();
        match self.0.read_to_end(&mut text) {
            Err(error) if Errno::from_io_error(&error) != Some(Errno::IO) => Err(error.into()),
            _ => Ok(String::from_utf8(text)?),
        }
    }
}
