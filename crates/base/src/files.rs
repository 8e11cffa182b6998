//! Reading files as people really save them, and writing files that are whole or absent.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::RwLock;

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::error::{AtPath, Error, Result, reject};

pub const MEGABYTE: u64 = 1 << 20;
/// Shared while a draft is on disk. An interrupt takes it alone before it ends the program, so none is left behind.
pub static WRITING: RwLock<()> = RwLock::new(());

pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).at(path)?;
    let length = file.metadata().at(path)?.len();
    let mut bytes = Vec::with_capacity(if length <= limit { length as usize } else { 0 });
    // A pipe reports no length, so the read is bounded too.
    let fits =
        length <= limit && file.take(limit + 1).read_to_end(&mut bytes).at(path)? as u64 <= limit;
    if !fits {
        reject!(
            "{} is over the limit of {} MB; use a smaller file",
            path.display(),
            limit / MEGABYTE
        );
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode_text(&read_limited(path, limit)?).at(path)
}

/// Decodes UTF-8, UTF-16 or Windows-1252, and makes every line end a line feed.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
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

/// One spelling for accented letters, which macOS file names store as a letter and a separate accent.
pub fn composed(text: &str) -> String {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc()
        .normalize(text)
        .into_owned()
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse_toml(&read_text(path, MEGABYTE)?).at(path)
}

/// Parses TOML whose keys may be in any letter case.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    let describe = |error: toml::de::Error| Error::Input(error.to_string().trim_end().to_owned());
    let written = toml::Value::Table(toml::from_str(text).map_err(describe)?);
    let folded = fold_keys(&written)?;
    // Only errors from the text itself carry a line number.
    if folded == written {
        toml::from_str(text)
    } else {
        folded.try_into()
    }
    .map_err(describe)
}

fn fold_keys(value: &toml::Value) -> Result<toml::Value> {
    Ok(match value {
        toml::Value::Table(table) => {
            let mut folded = toml::Table::new();
            for (key, value) in table {
                // The names of a tool's arguments are another program's, and keep their case.
                let value = if key.eq_ignore_ascii_case("arguments") {
                    value.clone()
                } else {
                    fold_keys(value)?
                };
                if folded.insert(key.to_lowercase(), value).is_some() {
                    reject!("the key `{key}` is given twice, in different letter case; keep one");
                }
            }
            folded.into()
        }
        toml::Value::Array(items) => items
            .iter()
            .map(fold_keys)
            .collect::<Result<Vec<_>>>()?
            .into(),
        other => other.clone(),
    })
}

/// The folder that a file's relative paths start from.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_by_rename(path, bytes, File::sync_data)
}

/// For a file that can be made again: whole or absent if the program is killed, but not if the power fails.
pub fn write_whole_unsynced(path: &Path, bytes: &[u8]) -> Result<()> {
    write_by_rename(path, bytes, |_| Ok(()))
}

fn write_by_rename(
    path: &Path,
    bytes: &[u8],
    finish: fn(&File) -> std::io::Result<()>,
) -> Result<()> {
    let folder = folder_of(path);
    std::fs::create_dir_all(folder).at(folder)?;
    let _writing = WRITING.read();
    let mut draft = tempfile::Builder::new()
        .make_in(folder, |draft| File::create_new(draft))
        .at(path)?;
    draft.write_all(bytes).at(path)?;
    finish(draft.as_file()).at(path)?;
    draft
        .persist(path)
        .map_err(|failure| failure.error)
        .at(path)?;
    Ok(())
}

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

    #[test]
    fn keys_are_read_in_any_case_but_never_twice() {
        let table: toml::Table = parse_toml("Name = 'Keep'").unwrap();
        assert_eq!(table["name"].as_str(), Some("Keep"));
        assert!(parse_toml::<toml::Table>("a = 1\nA = 2").is_err());
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(
            parse_toml::<toml::Table>(&format!("a = {}{}", "[".repeat(50_000), "]".repeat(50_000)))
                .is_err()
        );
    }
}
