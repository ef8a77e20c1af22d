//! Tar archives and image layers that hold nothing of when, where or by whom they were made.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use aws_lc_rs::digest::{SHA256, digest};
use flate2::{Compression, write::GzEncoder};
use oci_spec::image::Digest;
use tar::{Builder, EntryType, Header};

pub struct Entry {
    path: PathBuf,
    mode: u32,
    content: Vec<u8>,
}

pub struct Layer {
    pub compressed: Vec<u8>,
    /// The digest of the archive before compression.
    pub diff_id: Digest,
}

impl Entry {
    pub fn file(path: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { path: path.trim_start_matches('/').into(), mode: 0o644, content: content.into() }
    }

    pub fn executable(path: &str, content: Vec<u8>) -> Self {
        Self { mode: 0o755, ..Self::file(path, content) }
    }
}

impl Layer {
    pub fn of(entries: impl AsRef<[Entry]>) -> Result<Self> {
        let archive = archive(entries.as_ref())?;
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&archive)?;
        Ok(Self { compressed: encoder.finish()?, diff_id: sha256(&archive)? })
    }
}

/// The entries and their folders, which belong to root and which every user may read.
pub fn archive(entries: &[Entry]) -> io::Result<Vec<u8>> {
    let mut builder = Builder::new(Vec::new());
    let mut append = |path: &Path, kind, mode, content: &[u8]| {
        let mut header = Header::new_ustar();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        header.set_size(content.len() as u64);
        builder.append_data(&mut header, path, content)
    };
    let folders: BTreeSet<_> = entries.iter().flat_map(|entry| entry.path.ancestors().skip(1)).collect();
    for folder in folders.into_iter().filter(|folder| !folder.as_os_str().is_empty()) {
        append(folder, EntryType::Directory, 0o755, &[])?;
    }
    for entry in entries {
        append(&entry.path, EntryType::Regular, entry.mode, &entry.content)?;
    }
    builder.into_inner()
}

pub fn sha256(bytes: &[u8]) -> Result<Digest> {
    let hex: String = digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(format!("sha256:{hex}").parse()?)
}
