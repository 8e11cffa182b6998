//! Where a path leads.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// The folders in which a name stands for a file that is already open.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/proc", "/dev/fd"];

/// The folder that a file's relative paths start from.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn lead_to_one_file(one: &Path, other: &Path) -> bool {
    end_of_links(one) == end_of_links(other)
}

/// Whether writing there adds to a device, a pipe or an open file, and so replaces nothing.
pub fn is_stream(path: &Path) -> bool {
    let is_special = |existing: Metadata| !existing.is_file();
    fs::metadata(path).is_ok_and(is_special) || is_descriptor(&end_of_links(path))
}

/// Where a path leads, whether or not anything is there.
pub fn end_of_links(path: &Path) -> PathBuf {
    let mut place = in_real_folder(path);
    for _ in 0..MOST_LINKS {
        match fs::read_link(&place) {
            Ok(next) if !is_descriptor(&place) => {
                place = in_real_folder(&folder_of(&place).join(next));
            }
            _ => break,
        }
    }
    place
}

fn in_real_folder(path: &Path) -> PathBuf {
    match (dunce::canonicalize(folder_of(path)), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path.to_owned(),
    }
}

fn is_descriptor(place: &Path) -> bool {
    DESCRIPTOR_FOLDERS
        .iter()
        .any(|folder| place.starts_with(folder))
}
