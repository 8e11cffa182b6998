//! A run folder: its manifest, its journals, and the exact bytes that were sent.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::{MEGABYTE, read_limited, read_text, write_whole};
use optotype_base::format::RUN_FOLDER;
use optotype_base::keywords;
use optotype_image::{Encoded, MAX_FILE_BYTES};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::changes::differences;
use super::journal::{Journal, read_rows};
use super::time::now;
use crate::secrets::{redact, redacted_setup};

pub const TRIALS: &str = "trials.jsonl";
pub const ATTEMPTS: &str = "attempts.jsonl";
pub const SENT: &str = "sent.jsonl";
pub const CHARGES: &str = "charges.jsonl";
pub const IMAGES: &str = "images.jsonl";
pub const CONVERSATIONS: &str = "conversations.jsonl";
pub const EVENTS: &str = "events.jsonl";

const MANIFEST: &str = "run.json";
const LOCK: &str = ".lock";
/// There from a start until its result has reached the user.
const UNREPORTED: &str = ".unreported";
const IMAGE_FOLDER: &str = "images";
const MOST_MANIFEST_BYTES: u64 = 64 * MEGABYTE;

keywords! {
    /// The command that made a run.
    pub enum Kind {
        Calibrate = "calibrate",
        Agent = "agent",
        Experiment = "experiment",
        Replay = "replay",
        Exam = "exam",
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    kind: Kind,
    optotype: String,
    created: String,
    /// Everything that affects the answers. A run resumes only if this is unchanged.
    setup: Value,
}

pub struct RunFolder {
    pub path: PathBuf,
    manifest: Manifest,
    /// The last start ended before it had given its result, as when the disk filled.
    pub owes_its_result: bool,
    _lock: Option<File>,
}

impl RunFolder {
    pub fn holds_a_run(path: &Path) -> bool {
        path.join(MANIFEST).is_file()
    }

    /// Opens a run to read it.
    pub fn read(path: &Path) -> Result<Self> {
        if !Self::holds_a_run(path) {
            reject!(
                "{} is not a run folder: it has no {MANIFEST}; give the folder that a run printed",
                path.display()
            );
        }
        let file = path.join(MANIFEST);
        let damaged = |cause: serde_json::Error| {
            Error::Input(format!(
                "{} is damaged ({cause}); restore it from a copy",
                file.display()
            ))
        };
        let text = read_text(&file, MOST_MANIFEST_BYTES)?;
        let mut json: Value = serde_json::from_str(&text).map_err(damaged)?;
        RUN_FOLDER.upgrade(&mut json).at(path)?;
        Ok(Self {
            path: path.to_owned(),
            manifest: serde_json::from_value(json).map_err(damaged)?,
            owes_its_result: path.join(UNREPORTED).exists(),
            _lock: None,
        })
    }

    /// Starts a run, or resumes the same one. Anything else already there is left alone.
    pub fn claim<T: Serialize + DeserializeOwned>(
        path: &Path,
        kind: Kind,
        setup: &T,
    ) -> Result<Self> {
        std::fs::create_dir_all(path).at(path)?;
        if has_visible_files(path)? && !Self::holds_a_run(path) {
            reject!(
                "{} holds files that are not a run; give --out a new or empty folder",
                path.display()
            );
        }
        let lock = lock(path)?;
        if !Self::holds_a_run(path) {
            write_manifest(path, kind, redacted_setup(&as_json(setup)))?;
        }
        let folder = Self {
            _lock: Some(lock),
            ..Self::read(path)?
        };
        let changes = folder.changes_to(kind, setup)?;
        if !changes.is_empty() {
            reject!(
                "{} holds a different run, which is never overwritten ({}); \
                 give --out another folder",
                path.display(),
                changes.join("; ")
            );
        }
        File::create(path.join(UNREPORTED)).at(path)?;
        Ok(folder)
    }

    pub fn mark_reported(path: &Path) {
        // A folder that is only being read may have no such file, or not be ours to change.
        let _ = std::fs::remove_file(path.join(UNREPORTED));
    }

    /// The files in which a run at this path keeps its rows, whether or not it has begun.
    pub fn records_in(path: &Path) -> [PathBuf; 8] {
        [
            MANIFEST,
            TRIALS,
            ATTEMPTS,
            SENT,
            CHARGES,
            EVENTS,
            IMAGES,
            CONVERSATIONS,
        ]
        .map(|name| path.join(name))
    }

    /// How the run that is asked for differs from the one that is stored.
    fn changes_to<T: Serialize + DeserializeOwned>(
        &self,
        kind: Kind,
        setup: &T,
    ) -> Result<Vec<String>> {
        if self.kind() != kind {
            return Ok(vec![format!("it is from `{}`", self.kind())]);
        }
        // Read into today's type first, so that a field added since then counts as its default.
        let stored: T = self.setup()?;
        Ok(differences(&as_json(&stored), &as_json(setup)))
    }

    pub fn kind(&self) -> Kind {
        self.manifest.kind
    }

    pub fn created(&self) -> &str {
        &self.manifest.created
    }

    pub fn stored_setup(&self) -> &Value {
        &self.manifest.setup
    }

    pub fn setup<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.manifest.setup).or_else(|cause| {
            reject!(
                "{} is damaged or from a later release ({cause}); \
                 restore it from a copy, or upgrade optotype",
                self.path.join(MANIFEST).display()
            )
        })
    }

    pub fn journal(&self, name: &str) -> Result<Journal> {
        Journal::open(self.path.join(name))
    }

    pub fn rows<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        read_rows(&self.path.join(name))
    }

    /// Stores an image once, under its hash, and returns its name.
    pub fn store(&self, image: &Encoded) -> Result<String> {
        let name = image.file_name();
        let path = self.path.join(IMAGE_FOLDER).join(&name);
        if !path.exists() {
            write_whole(&path, &image.bytes)?;
        }
        Ok(name)
    }

    pub fn image(&self, name: &str) -> Result<Encoded> {
        // A stored name must not lead out of the folder.
        let file_name = Path::new(name).file_name().unwrap_or_default();
        let path = self.path.join(IMAGE_FOLDER).join(file_name);
        let image = Encoded::sniff(read_limited(&path, MAX_FILE_BYTES)?).at(&path)?;
        if image.file_name() != name {
            reject!(
                "{} has changed since it was sent; restore it from a copy",
                path.display()
            );
        }
        Ok(image)
    }

    pub fn write_report(&self, html: &str) -> Result<PathBuf> {
        let path = self.path.join("report.html");
        write_whole(&path, redact(html).as_bytes())?;
        Ok(path)
    }
}

fn has_visible_files(folder: &Path) -> Result<bool> {
    let mut entries = std::fs::read_dir(folder).at(folder)?.flatten();
    Ok(entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.')))
}

/// The folder is ours until the file is dropped. A file system that has no locks is no obstacle.
fn lock(folder: &Path) -> Result<File> {
    let file = File::create(folder.join(LOCK)).at(folder)?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        reject!(
            "another optotype is running in {}; wait for it, or give --out another folder",
            folder.display()
        );
    }
    Ok(file)
}

fn write_manifest(folder: &Path, kind: Kind, setup: Value) -> Result<()> {
    let manifest = Manifest {
        format: RUN_FOLDER.version(),
        kind,
        optotype: env!("CARGO_PKG_VERSION").into(),
        created: now(),
        setup,
    };
    let text = format!("{:#}\n", json!(manifest));
    write_whole(&folder.join(MANIFEST), text.as_bytes())
}

fn as_json(setup: &impl Serialize) -> Value {
    serde_json::to_value(setup).expect("setups have only string keys")
}
