//! Temporary folders that are removed even if a signal ends the program.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use optotype_base::error::{AtPath, Result};
use tempfile::TempDir;

const WAIT_FOR_WRITERS: Duration = Duration::from_millis(200);

static FOLDERS: Mutex<Vec<TempDir>> = Mutex::new(Vec::new());

fn folders() -> MutexGuard<'static, Vec<TempDir>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every folder, then runs `last` before any other can be made.
pub fn remove_all(last: impl FnOnce()) {
    let mut folders = folders();
    folders.drain(..).for_each(remove);
    last();
}

fn remove(folder: TempDir) {
    // A helper may still be writing for a moment. Dropping the folder tries again.
    if std::fs::remove_dir_all(folder.path()).is_err() {
        std::thread::sleep(WAIT_FOR_WRITERS);
    }
}

/// Dropping it removes the folder.
pub struct ScratchFolder(PathBuf);

impl ScratchFolder {
    pub fn new() -> Result<Self> {
        let mut folders = folders();
        let folder = tempfile::Builder::new()
            .prefix("optotype-")
            .tempdir()
            .at(&std::env::temp_dir())?;
        let path = folder.path().to_owned();
        folders.push(folder);
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        folders()
            .extract_if(.., |folder| folder.path() == self.0)
            .for_each(remove);
    }
}
