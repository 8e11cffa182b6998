//! What is frozen of the files that tasks and commands name.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::Result;
use optotype_base::files::{MEGABYTE, read_limited, sha256};
use optotype_base::pattern;

use super::definition::Definition;
use crate::device::command_line::CommandLine;

/// A checkout may change the line ends of text, and that changes no page.
pub fn hash_file(path: &Path) -> Result<String> {
    let bytes = read_limited(path, 64 * MEGABYTE)?;
    Ok(match std::str::from_utf8(&bytes) {
        Ok(text) => sha256(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
        Err(_) => sha256(&bytes),
    })
}

/// What a registration freezes with a command: the scripts and settings that it names by a relative
/// path. A file of another kind may be one that it writes.
pub fn hash_named_files(line: &CommandLine, folder: &Path) -> Result<BTreeMap<String, String>> {
    let is_source = pattern!(r"(?i)\.(py|[cm]?[jt]s|sh|rb|toml|ya?ml)$");
    let mut hashes = BTreeMap::new();
    for word in line.words() {
        let name = word.split_once('=').map_or(&**word, |(_, value)| value);
        let path = folder.join(name);
        if is_source.is_match(name) && Path::new(name).is_relative() && path.is_file() {
            hashes.insert(name.to_owned(), hash_file(&path)?);
        }
    }
    Ok(hashes)
}

/// The hashes of the scripts that a task's commands name.
pub fn hash_scripts(task: &Definition, folder: &Path) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::new();
    for line in task.commands() {
        let line = line.filled(&[("task", Some(task.id.clone()))])?;
        hashes.extend(hash_named_files(&line, folder)?);
    }
    Ok(hashes)
}
