//! A run folder: its manifest, its journals, and the exact bytes that were sent.

use std::fs::File;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_limited, read_text, write_whole};
use optotype_base::format::RUN_FOLDER;
use optotype_base::keywords;
use optotype_image::{Encoded, MAX_FILE_BYTES};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::schema::changes::differences;
use crate::schema::time::now;
use crate::store::{Journal, read_rows};

const MANIFEST: &str = "run.json";
const LOCK: &str = ".lock";

keywords! {
    /// The command that made a run.
    pub enum Kind {
        Calibrate = "calibrate",
        Agent = "agent",
        Experiment = "experiment",
        Replay = "replay",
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
            crate::Error::Input(format!(
                "{} is damaged ({cause}); restore it from a copy",
                file.display()
            ))
        };
        let mut json: Value =
            serde_json::from_str(&read_text(&file, 64 * MEGABYTE)?).map_err(damaged)?;
        RUN_FOLDER.upgrade(&mut json).at(path)?;
        Ok(Self {
            path: path.to_owned(),
            manifest: serde_json::from_value(json).map_err(damaged)?,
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
        let visible = std::fs::read_dir(path)
            .at(path)?
            .flatten()
            .any(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        if visible && !Self::holds_a_run(path) {
            reject!(
                "{} holds files that are not a run; give --out a new or empty folder",
                path.display()
            );
        }
        let lock = File::create(path.join(LOCK)).at(path)?;
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            reject!(
                "another optotype is running in {}; wait for it, or give --out another folder",
                path.display()
            );
        }
        let as_json =
            |setup: &T| serde_json::to_value(setup).expect("setups have only string keys");
        if !Self::holds_a_run(path) {
            let manifest = Manifest {
                format: RUN_FOLDER.version(),
                kind,
                optotype: env!("CARGO_PKG_VERSION").into(),
                created: now(),
                setup: as_json(setup),
            };
            write_whole(
                &path.join(MANIFEST),
                format!("{:#}\n", serde_json::json!(manifest)).as_bytes(),
            )?;
        }
        let folder = Self {
            _lock: Some(lock),
            ..Self::read(path)?
        };
        // Read into today's type first, so that a field added since then counts as its default.
        let changes = if folder.kind() == kind {
            differences(&as_json(&folder.setup()?), &as_json(setup))
        } else {
            vec![format!("it is from `{}`", folder.kind())]
        };
        if !changes.is_empty() {
            reject!(
                "{} holds a different run, which is never overwritten ({}); give --out another folder",
                path.display(),
                changes.join("; ")
            );
        }
        Ok(folder)
    }

    pub fn kind(&self) -> Kind {
        self.manifest.kind
    }

    pub fn created(&self) -> &str {
        &self.manifest.created
    }

    pub fn setup<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.manifest.setup).or_else(|cause| {
            reject!("{} is damaged or from a later release ({cause}); restore it from a copy, or upgrade optotype", self.path.join(MANIFEST).display())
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
        let path = self.path.join("images").join(&name);
        if !path.exists() {
            write_whole(&path, &image.bytes)?;
        }
        Ok(name)
    }

    pub fn image(&self, name: &str) -> Result<Encoded> {
        let path = self
            .path
            .join("images")
            .join(Path::new(name).file_name().unwrap_or_default());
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
        write_whole(&path, html.as_bytes()).map(|()| path)
    }
}
