//! Writes to a path that the user gave, which may be a link, a device or a pipe.
//!
//! A run folder's own files go through [`crate::files`], which follows no link that it holds.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::error::{AtPath, Error, Result};
use crate::files::links::end_of_links;
pub use crate::files::links::{is_stream, lead_to_one_file};
use crate::files::write_by_rename;
use crate::outputs::refuse_replacing_an_input;

/// A plain file is whole or as it was, even if the power fails, and keeps its permissions.
pub fn write_named(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, File::sync_data)
}

/// For a file that can be made again, and so need not outlast a power failure.
pub fn write_named_unsynced(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, |_| Ok(()))
}

/// Adds to what is there.
pub fn append_to_named(path: &Path, bytes: &[u8]) -> Result<()> {
    let opened = File::options().append(true).create(true).open(path);
    pour(opened.at(path)?, bytes).at(path)
}

fn write(path: &Path, bytes: &[u8], finish: fn(&File) -> io::Result<()>) -> Result<()> {
    refuse_replacing_an_input(path)?;
    let existing = match fs::metadata(path) {
        Ok(existing) => existing,
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            return write_by_rename(&end_of_links(path), bytes, None, finish);
        }
        Err(cause) => return Err(cause).at(path),
    };
    if let Some(stream) = standard_stream(&existing) {
        return pour(stream, bytes).at(path);
    }
    if is_stream(path) {
        return append_to_named(path, bytes);
    }
    let target = end_of_links(path);
    match write_by_rename(&target, bytes, Some(existing.permissions()), finish) {
        Err(Error::Io { cause, .. }) if forbids_replacing(&cause) => {
            fs::write(path, bytes).at(path)
        }
        outcome => outcome,
    }
}

/// As for a file that is mounted into a container, or whose folder is not ours to write.
fn forbids_replacing(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        ErrorKind::PermissionDenied | ErrorKind::ResourceBusy | ErrorKind::ReadOnlyFilesystem
    )
}

/// A closed pipe is the reader's choice.
fn pour(mut stream: File, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes) {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// Our stdout or stderr, if that is the file. Opened again, it would have a position of its own,
/// and what we print next would overwrite what was written.
#[cfg(unix)]
fn standard_stream(file: &Metadata) -> Option<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let descriptors = [
        io::stdout().as_fd().try_clone_to_owned(),
        io::stderr().as_fd().try_clone_to_owned(),
    ];
    let is_the_file = |other: Metadata| other.dev() == file.dev() && other.ino() == file.ino();
    let mut streams = descriptors.into_iter().flatten().map(File::from);
    streams.find(|stream| stream.metadata().is_ok_and(is_the_file))
}

#[cfg(not(unix))]
fn standard_stream(_: &Metadata) -> Option<File> {
    None
}
