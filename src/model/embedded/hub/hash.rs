//! The SHA-256 of files too large to hold in memory.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn from_content(path: &Path) -> io::Result<String> {
    let mut reader = io::BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut hasher = Sha256::new();
    io::copy(&mut reader, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// In the cache a large file is named by its hash, which saves reading gigabytes twice.
pub fn from_name_or_content(path: &Path) -> io::Result<String> {
    let target = path.canonicalize()?;
    match target.file_name().and_then(|name| name.to_str()) {
        Some(name) if is_sha256(name) => Ok(name.to_owned()),
        _ => from_content(&target),
    }
}
