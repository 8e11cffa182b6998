//! The files through which a run and its examinee talk. The run puts no right answer in them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::write_whole;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Locked while a run is alive. It also marks the folder as a queue.
pub const RUN_LOCK: &str = "queue.lock";
/// Locked while an examinee waits.
pub const EXAMINEE_LOCK: &str = "examinee.lock";
/// Which run asked last.
pub const RUN: &str = "asked-by.json";
/// The first identity that an examinee of this run gave.
pub const IDENTITY: &str = "examinee.json";
/// The [`Posted`] question, until the run has its answer.
pub const QUESTION: &str = "question.json";
pub const ID_DIGITS: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Posted {
    pub id: String,
    pub text: String,
    /// Names of files in the folder.
    pub images: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    /// From when the question was handed out, if it was.
    pub seconds: Option<f64>,
}

/// What is kept of each question.
#[derive(Clone, Copy)]
pub enum Record {
    /// A hash of its text and images.
    Asked,
    /// When it was first handed out, or null until a resumed run hands it out again.
    Taken,
    /// Its [`Answer`].
    Answered,
}

impl Record {
    pub fn of(self, id: &str) -> String {
        match self {
            Self::Asked => format!("{id}.asked"),
            Self::Taken => format!("{id}.taken"),
            Self::Answered => format!("{id}.answered"),
        }
    }
}

pub struct QueueFolder(pub PathBuf);

impl QueueFolder {
    pub fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    /// None if the folder cannot be read.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        names.collect()
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.0.join(name);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.at(&path)?,
        };
        match serde_json::from_slice(&bytes) {
            Ok(contents) => Ok(Some(contents)),
            Err(cause) => reject!(
                "{} is damaged ({cause}); use a new folder, with a new examinee",
                path.display()
            ),
        }
    }

    pub fn write(&self, name: &str, contents: &impl Serialize) -> Result<()> {
        write_whole(&self.0.join(name), json!(contents).to_string().as_bytes())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.0.join(name);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.at(&path),
        }
    }

    /// Whether this was the first to write the file, which is otherwise left as it is.
    pub fn write_once(&self, name: &str, contents: &impl Serialize) -> Result<bool> {
        let path = self.0.join(name);
        match write_new(&self.0, &path, json!(contents).to_string().as_bytes()) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(false),
            written => written.at(&path).map(|()| true),
        }
    }

    /// `None` if another holds the lock. It ends with the file, or with a killed process.
    pub fn lock(&self, name: &str) -> Result<Option<File>> {
        let path = self.0.join(name);
        let file = File::create(&path).at(&path)?;
        Ok(is_granted(file.try_lock()).at(&path)?.then_some(file))
    }

    pub fn has_live_run(&self) -> Result<bool> {
        if !self.has(RUN_LOCK) {
            return Ok(false);
        }
        let path = self.0.join(RUN_LOCK);
        let file = File::open(&path).at(&path)?;
        Ok(!is_granted(file.try_lock_shared()).at(&path)?)
    }
}

fn is_granted(locking: Result<(), TryLockError>) -> io::Result<bool> {
    match locking {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

fn write_new(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    // With the usual permissions, since the run may be another user's.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    draft.persist_noclobber(path)?;
    Ok(())
}
