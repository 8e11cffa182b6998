//! Temporary folders that are removed even if a signal ends the program.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use optotype_base::error::{AtPath, Result};
use tempfile::TempDir;

use super::watcher::Watcher;

const WAIT_FOR_WRITERS: Duration = Duration::from_secs(3);
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

/// The programs that write in the folder are being killed at the same moment.
#[cfg(unix)]
const REMOVE_AFTER_US: &str =
    r#"PATH="/usr/bin:/bin:$USERS_PATH"; read -r _; sleep 1; rm -rf -- "$WATCHED""#;
/// cmd has no other pause that works without a console.
#[cfg(windows)]
const REMOVE_AFTER_US: &str = r#"set /p line= & ping -n 3 127.0.0.1 & rmdir /s /q "%WATCHED%""#;

struct Folder {
    on_disk: TempDir,
    _watcher: Option<Watcher>,
}

static FOLDERS: Mutex<Vec<Folder>> = Mutex::new(Vec::new());

fn folders() -> MutexGuard<'static, Vec<Folder>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every folder, then runs `last` before any other can be made.
pub fn remove_all(last: impl FnOnce()) {
    let mut folders = folders();
    folders.drain(..).for_each(remove);
    last();
}

fn remove(folder: Folder) {
    // A helper that was killed may still be writing, or on Windows hold its files open.
    let path = folder.on_disk.path();
    let started = Instant::now();
    while std::fs::remove_dir_all(path).is_err()
        && path.exists()
        && started.elapsed() < WAIT_FOR_WRITERS
    {
        std::thread::sleep(BETWEEN_TRIES);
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
        folders.push(Folder {
            on_disk: folder,
            _watcher: Watcher::start(REMOVE_AFTER_US, &path),
        });
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        folders()
            .extract_if(.., |folder| folder.on_disk.path() == self.0)
            .for_each(remove);
    }
}
