//! Append-only JSON Lines that survive a kill or a full disk at any moment.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use optotype_base::console::note;
use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_limited};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::torn;
use crate::secrets::{redact, redact_json};

const MOST_BYTES: u64 = 1024 * MEGABYTE;

pub struct Journal {
    path: PathBuf,
    file: File,
    /// Held while writing. It is false once the file ends with part of a row.
    is_whole: Mutex<bool>,
}

impl Journal {
    /// Drops a last row that a kill cut short. Every other line stays, readable or not.
    pub fn open(path: PathBuf) -> Result<Self> {
        let kept = whole_lines(&path)?;
        let kept_length = kept.len() as u64;
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .at(&path)?;
        if file.metadata().at(&path)?.len() != kept_length {
            shorten(&path, kept_length).at(&path)?;
        }
        if kept.last().is_some_and(|&byte| byte != b'\n') {
            file.write_all(b"\n").at(&path)?;
        }
        Ok(Self {
            path,
            file,
            is_whole: Mutex::new(true),
        })
    }

    /// Writes the whole row, without any known secret, or leaves the file as it was.
    pub fn append(&self, row: &impl Serialize) -> Result<()> {
        let line = redacted_line(row);
        let written = self.write_or_undo(line.as_bytes());
        let synced = written.and_then(|()| self.file.sync_data());
        synced.map_err(with_remedy).at(&self.path)
    }

    fn write_or_undo(&self, line: &[u8]) -> io::Result<()> {
        let mut is_whole = self.is_whole.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_whole {
            return Err(io::Error::other("an earlier row was left unfinished"));
        }
        let length = self.file.metadata()?.len();
        let written = (&self.file).write_all(line);
        if written.is_err() {
            // What cannot be taken back stays last, where the next start drops it.
            *is_whole = shorten(&self.path, length).is_ok();
        }
        written
    }
}

fn redacted_line(row: &impl Serialize) -> String {
    let line = serde_json::to_string(row).expect("rows have only string keys");
    if redact(&line) == line {
        return line + "\n";
    }
    // String by string, so that no replacement can break the JSON around it.
    let mut row = serde_json::to_value(row).expect("rows have only string keys");
    redact_json(&mut row);
    format!("{row}\n")
}

fn shorten(path: &Path, length: u64) -> io::Result<()> {
    // Windows cannot shorten a file through a handle that only appends.
    File::options().write(true).open(path)?.set_len(length)
}

fn with_remedy(cause: io::Error) -> io::Error {
    let message = format!(
        "a row could not be written ({cause}); \
         make room on the disk, and the same command resumes the run"
    );
    io::Error::new(cause.kind(), message)
}

/// No rows if there is no file. A line that cannot be read is an error.
pub fn read_rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = whole_lines(path)?;
    let mut rows = Vec::new();
    for (number, line) in numbered_lines(&bytes) {
        match rows_of_line(path, number, line) {
            Ok(found) => rows.extend(found),
            Err(cause) => reject!(
                "{} is damaged at line {number} ({cause}); restore it from a copy",
                path.display()
            ),
        }
    }
    Ok(rows)
}

/// The rows that can be read, and the numbers (from 1) of the lines that cannot.
pub fn read_rows_leniently<T: DeserializeOwned>(path: &Path) -> Result<(Vec<T>, Vec<usize>)> {
    let bytes = whole_lines(path)?;
    let mut rows = Vec::new();
    let mut unreadable = Vec::new();
    for (number, line) in numbered_lines(&bytes) {
        match rows_of_line(path, number, line) {
            Ok(found) => rows.extend(found),
            Err(_) => unreadable.push(number),
        }
    }
    Ok((rows, unreadable))
}

/// A line holds one row, unless a failed write tore it.
fn rows_of_line<T: DeserializeOwned>(
    path: &Path,
    number: usize,
    line: &[u8],
) -> serde_json::Result<Vec<T>> {
    let cause = match serde_json::from_slice(line) {
        Ok(row) => return Ok(vec![row]),
        Err(cause) => cause,
    };
    let rows = torn::whole_rows(line).ok_or(cause)?;
    warn_of_tear(path, number);
    Ok(rows)
}

/// Says it once, however often the file is read.
fn warn_of_tear(path: &Path, number: usize) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let warning = format!(
        "warning: {} was torn at line {number} by a failed write, as on a full disk; \
         every whole row is kept, and an unfinished one is left out.",
        path.display()
    );
    let mut said = SAID.lock().unwrap_or_else(PoisonError::into_inner);
    if said.insert(warning.clone()) {
        note(&redact(&warning));
    }
}

/// The lines that are not blank, numbered as an editor would.
fn numbered_lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = without_byte_order_mark(bytes).split(|&byte| byte == b'\n');
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.trim_ascii().is_empty())
}

/// The file without a last row that was cut short.
fn whole_lines(path: &Path) -> Result<Vec<u8>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let mut bytes = read_limited(path, MOST_BYTES)?;
    let last_newline = bytes.iter().rposition(|&byte| byte == b'\n');
    let last_line = last_newline.map_or(0, |end| end + 1);
    if is_cut_short(without_byte_order_mark(&bytes[last_line..])) {
        bytes.truncate(last_line);
    }
    Ok(bytes)
}

/// Whether a line with no newline is what is left of an interrupted write: the start of a row,
/// or the zeros that a power cut leaves. Anything else is somebody's text.
fn is_cut_short(line: &[u8]) -> bool {
    match line.trim_ascii_start().first() {
        None | Some(0) => true,
        Some(b'{' | b'[') => serde_json::from_slice::<IgnoredAny>(line).is_err(),
        Some(_) => false,
    }
}

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn append_next(path: &Path) {
        let journal = Journal::open(path.to_owned()).unwrap();
        journal.append(&["next"]).unwrap();
    }

    #[test]
    fn a_kill_at_any_byte_loses_only_the_row_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        let written = "[\"é\"]\n[\"b\"]\n".as_bytes();
        for cut in 0..=written.len() {
            std::fs::write(&path, &written[..cut]).unwrap();
            append_next(&path);
            let finished = written[..cut].iter().filter(|&&byte| byte == b']').count();
            assert_eq!(
                read_rows::<Vec<String>>(&path).unwrap().concat(),
                [&["é", "b"][..finished], &["next"]].concat()
            );
        }
    }

    #[test]
    fn conflict_markers_are_kept_and_named_by_line() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        let conflict = "<<<<<<< HEAD\n[\"ours\"]\n=======\n\n[\"theirs\"]\n>>>>>>> main";
        for ending in ["", "\n"] {
            std::fs::write(&path, format!("{conflict}{ending}")).unwrap();
            append_next(&path);
            let text = std::fs::read_to_string(&path).unwrap();
            assert_eq!(text, format!("{conflict}\n[\"next\"]\n"));

            let (rows, unreadable) = read_rows_leniently::<Vec<String>>(&path).unwrap();
            assert_eq!(rows.concat(), ["ours", "theirs", "next"]);
            assert_eq!(unreadable, [1, 3, 6]);

            let error = read_rows::<Vec<String>>(&path).unwrap_err();
            assert!(error.to_string().contains("damaged at line 1"), "{error}");
        }
    }
}
