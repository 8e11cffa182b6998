//! Append-only JSON Lines that survive a kill at any moment.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_limited};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

const MOST_BYTES: u64 = 1024 * MEGABYTE;

pub struct Journal {
    path: PathBuf,
    file: File,
    writing: Mutex<()>,
}

/// The file without a last row that was cut short.
fn whole_rows(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = if path.exists() {
        read_limited(path, MOST_BYTES)?
    } else {
        Vec::new()
    };
    let last_row = bytes
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |end| end + 1);
    if serde_json::from_slice::<IgnoredAny>(without_mark(&bytes[last_row..])).is_err() {
        bytes.truncate(last_row);
    }
    Ok(bytes)
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// No rows if there is no file.
pub fn read_rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = whole_rows(path)?;
    let rows = (1..)
        .zip(without_mark(&bytes).split(|&byte| byte == b'\n'))
        .filter(|(_, row)| !row.trim_ascii().is_empty());
    rows.map(|(line, row)| {
        serde_json::from_slice(row).or_else(|cause| {
            reject!(
                "{} is damaged at line {line} ({cause}); restore it from a copy",
                path.display()
            )
        })
    })
    .collect()
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Self> {
        let kept = whole_rows(&path)?;
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .at(&path)?;
        if file.metadata().at(&path)?.len() != kept.len() as u64 {
            File::options()
                .write(true)
                .open(&path)
                .and_then(|file| file.set_len(kept.len() as u64))
                .at(&path)?;
        }
        if kept.last().is_some_and(|&byte| byte != b'\n') {
            file.write_all(b"\n").at(&path)?;
        }
        Ok(Self {
            path,
            file,
            writing: Mutex::new(()),
        })
    }

    pub fn append(&self, row: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(row).expect("rows have only string keys");
        line.push(b'\n');
        let writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        (&self.file).write_all(&line).at(&self.path)?;
        drop(writing);
        self.file.sync_data().at(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kill_at_any_byte_loses_only_the_row_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let (path, written) = (folder.path().join("rows"), "[\"é\"]\n[\"b\"]\n".as_bytes());
        for cut in 0..=written.len() {
            std::fs::write(&path, &written[..cut]).unwrap();
            Journal::open(path.clone())
                .unwrap()
                .append(&["next"])
                .unwrap();
            let finished = written[..cut].iter().filter(|&&byte| byte == b']').count();
            assert_eq!(
                read_rows::<Vec<String>>(&path).unwrap().concat(),
                [&["é", "b"][..finished], &["next"]].concat()
            );
        }
    }
}
