//! Reading files as people really save them, and writing files that are whole or absent.

mod decoded;
pub(crate) mod links;

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::RwLock;

use sha2::{Digest, Sha256};

pub use decoded::Decoded;
pub use links::folder_of;

use crate::error::{AtPath, Error, Result};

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

/// Reads a text file, unless it is over `limit` bytes, and makes every line end a line feed.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode_text(&read_limited(path, limit)?).at(path)
}

fn decode_text(bytes: &[u8]) -> io::Result<String> {
    let text = io::read_to_string(Decoded::new(bytes))?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // UTF-16 without its mark can pass as UTF-8 that is full of zeros.
    match text.split_once('\0') {
        Some((before, _)) => Err(decoded::not_text(before.split('\n').count())),
        None => Ok(text),
    }
}

/// One spelling for accented letters, which macOS file names store as a letter and an accent.
pub fn composed(text: &str) -> String {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc()
        .normalize(text)
        .into_owned()
}

/// With `/` between its parts, which every system reads.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Writes a file that is whole or absent, even if the power fails.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_by_rename(path, bytes, None, File::sync_data)
}

pub(crate) fn write_by_rename(
    path: &Path,
    bytes: &[u8],
    permissions: Option<Permissions>,
    finish: fn(&File) -> io::Result<()>,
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
    // Unlike `persist`, this replaces a file on Windows while another program is reading it.
    std::fs::rename(&draft, path).at(path)?;
    draft.disable_cleanup(true);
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
    fn every_line_end_reads_as_a_line_feed() {
        let text = decode_text("\u{feff}café\r\n合计\rb\n".as_bytes());
        assert_eq!(text.unwrap(), "café\n合计\nb\n");
    }

    #[test]
    fn any_other_encoding_is_refused_by_line() {
        for (what, bytes, line) in [
            ("GBK", &b"a\n\xba\xcf\xbc\xc6\n"[..], 2),
            ("a stray byte", b"caf\xc3\xa9\r\n\r\nit\x92s", 3),
            ("Windows-1252", b"a\rcaf\xe9", 2),
            ("UTF-16 with no mark", b"a\0\n\0", 1),
            ("half a UTF-16 pair", b"\xff\xfe\n\0\x3d\xd8a\0", 2),
        ] {
            let refusal = decode_text(bytes).unwrap_err().to_string();
            let expected = format!("line {line} is not UTF-8 text; save it as UTF-8");
            assert_eq!(refusal, expected, "{what}");
        }
    }
}
