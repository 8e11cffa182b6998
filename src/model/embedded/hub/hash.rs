//! The SHA-256 of files too large to hold in memory.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn from_content(path: &Path) -> io::Result<String> {
    let mut reader = io::BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut hasher = Sha256::new();
    io::copy(&mut reader, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// A snapshot's large file is a link to a blob that is named by its SHA-256, which saves reading
/// gigabytes twice. Only that first link is followed: the blob may be a link in turn, into a shared
/// store whose names are as long but are hashes of another kind.
pub fn from_name_or_content(path: &Path) -> io::Result<String> {
    if let Ok(blob) = path.read_link()
        && path.is_file()
        && blob
            .parent()
            .is_some_and(|folder| folder.ends_with("blobs"))
        && let Some(name) = blob.file_name().and_then(|name| name.to_str())
        && is_sha256(name)
    {
        return Ok(name.to_owned());
    }
    from_content(path)
}
