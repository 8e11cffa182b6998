//! Reading files as people really save them, and writing files that are whole or absent.

use std::fs::{File, Permissions};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::RwLock;

use sha2::{Digest, Sha256};

use crate::error::{AtPath, Error, Result, reject};

pub const MEGABYTE: u64 = 1 << 20;

/// Shared while a draft is on disk. An interrupt takes it alone before it ends the program, so
/// that no draft is left behind.
pub static WRITING: RwLock<()> = RwLock::new(());

/// Reads a whole file, unless it is over `limit` bytes.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    crate::outputs::refuse_reading(path)?;
    let file = File::open(path).at(path)?;
    let stated_length = file.metadata().at(path)?.len();
    if stated_length > limit {
        return Err(over_the_limit(path, limit));
    }
    // A pipe states no length, so the read is bounded too.
    read_into(
        Vec::with_capacity(stated_length as usize),
        file,
        path,
        limit,
    )
}

/// Reads to the end of a stream, which errors call `name`, unless it is over `limit` bytes.
pub fn read_stream(stream: impl Read, name: &Path, limit: u64) -> Result<Vec<u8>> {
    read_into(Vec::new(), stream, name, limit)
}

fn read_into(mut bytes: Vec<u8>, stream: impl Read, path: &Path, limit: u64) -> Result<Vec<u8>> {
    stream.take(limit + 1).read_to_end(&mut bytes).at(path)?;
    if bytes.len() as u64 > limit {
        return Err(over_the_limit(path, limit));
    }
    Ok(bytes)
}

fn over_the_limit(path: &Path, limit: u64) -> Error {
    Error::Input(format!(
        "{} is over the limit of {} MB; use a smaller file",
        path.display(),
        limit / MEGABYTE
    ))
}

/// Reads a text file in any common encoding, unless it is over `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode_text(&read_limited(path, limit)?).at(path)
}

/// Decodes UTF-8, UTF-16 or Windows-1252, and makes every line end a line feed.
fn decode_text(bytes: &[u8]) -> Result<String> {
    let assumed = match bytes {
        [1..=255, 0, 1..=255, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => encoding_rs::UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    let (text, _, damaged) = assumed.decode(bytes);
    if damaged || text.contains('\0') {
        reject!("not a text file; save it as UTF-8");
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// One spelling for accented letters, which macOS file names store as a letter and an accent.
pub fn composed(text: &str) -> String {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc()
        .normalize(text)
        .into_owned()
}

/// The folder that a file's relative paths start from.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Writes a file that is whole or absent, even if the power fails.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_by_rename(path, bytes, None, File::sync_data)
}

pub(crate) fn write_by_rename(
    path: &Path,
    bytes: &[u8],
    permissions: Option<Permissions>,
    finish: fn(&File) -> std::io::Result<()>,
) -> Result<()> {
    let folder = folder_of(path);
    std::fs::create_dir_all(folder).at(folder)?;
    let _writing = WRITING.read();
    let mut draft = tempfile::Builder::new()
        .make_in(folder, |draft| File::create_new(draft))
        .at(path)?;
    if let Some(permissions) = permissions {
        // Some file systems have no permissions to set.
        let _ = draft.as_file().set_permissions(permissions);
    }
    draft.write_all(bytes).at(path)?;
    finish(draft.as_file()).at(path)?;
    draft
        .persist(path)
        .map_err(|failure| failure.error)
        .at(path)?;
    Ok(())
}

/// The SHA-256 hash, in hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_reads_as_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}café\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [
            "\u{feff}café\r\n".as_bytes(),
            b"caf\xe9\r",
            &utf16,
            &utf16[2..],
        ] {
            assert_eq!(decode_text(bytes).unwrap(), "café\n");
        }
    }
}
