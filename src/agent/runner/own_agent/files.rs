//! The files that a registration freezes with a command.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::Result;
use optotype_base::pattern;

use crate::agent::task::hash_file;
use crate::device::command_line::CommandLine;

/// Scripts and settings that the command names by a relative path. A file of another kind may be
/// one that it writes.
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
