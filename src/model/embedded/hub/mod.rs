//! Finds a model's files: in the user's folder, in the Hugging Face cache, or on the hub.

mod download;
mod hash;
mod pins;
mod settings;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_smolvlm::Computed;

pub use self::pins::FILES;
use self::pins::{Pin, WEIGHTS};
use self::settings::Settings;

pub struct Source {
    pub folder: PathBuf,
    pub name: String,
    /// The SHA-256 of the weights, which is the same wherever they came from.
    pub revision: String,
}

/// That of [`Source::find`], with no download: it accepts no other weights than the pinned ones.
pub fn revision(repository: &str, folder: Option<&Path>) -> Result<String> {
    match folder {
        Some(folder) => Ok(Source::in_folder(folder)?.revision),
        None => Ok(Pin::of(repository)?.weights_sha256().to_owned()),
    }
}

/// Whether `recorded` is what 0.1.0 called the weights that are on this machine.
pub fn is_former_revision(repository: &str, folder: Option<&Path>, recorded: &str) -> bool {
    let without_download = Settings {
        offline: true,
        ..Settings::from_environment()
    };
    let source = match folder {
        Some(folder) => Source::in_folder(folder),
        None => Pin::of(repository).and_then(|pin| Source::pinned(pin, &without_download)),
    };
    source.is_ok_and(|source| source.was_called(recorded))
}

impl Source {
    /// 0.1.0 took the name of the file at the end of all links for its SHA-256.
    pub fn was_called(&self, recorded: &str) -> bool {
        let file = dunce::canonicalize(self.folder.join(WEIGHTS));
        file.is_ok_and(|file| file.ends_with(recorded))
    }

    /// The user's folder if there is one, and otherwise the hub's pinned copy.
    pub fn find(repository: &str, folder: Option<&Path>) -> Result<Self> {
        match folder {
            Some(folder) => Self::in_folder(folder),
            None => Self::pinned(Pin::of(repository)?, &Settings::from_environment()),
        }
    }

    fn in_folder(folder: &Path) -> Result<Self> {
        if let Some(missing) = missing_file(folder) {
            reject!(
                "{} has no {missing}; --weights needs a folder with {}",
                folder.display(),
                FILES.join(", ")
            );
        }
        let weights = folder.join(WEIGHTS);
        let revision = hash::from_name_or_content(&weights).at(&weights)?;
        Ok(Self {
            folder: folder.to_owned(),
            name: format!("SmolVLM weights {}", &revision[..12]),
            revision,
        })
    }

    fn pinned(pin: &Pin<'_>, settings: &Settings) -> Result<Self> {
        let repository = pin.repository;
        let folder = snapshot(pin, settings).map_err(|cause| {
            // The outermost error does not tell a refused certificate from a missing network.
            let cause = anyhow::Error::from_boxed(cause);
            Error::Unavailable(format!(
                "the weights of {repository} could not be had ({cause:#}); \
                 go online, or name a folder with --weights"
            ))
        })?;
        Ok(Self {
            folder,
            name: repository.to_owned(),
            revision: pin.weights_sha256().to_owned(),
        })
    }
}

/// A folder of the cache that holds the pinned files. The network is used only if there is none.
fn snapshot(pin: &Pin<'_>, settings: &Settings) -> Computed<PathBuf> {
    let root = settings.cache_of(pin.repository);
    let snapshots = root.join("snapshots");
    let pinned = snapshots.join(pin.commit);
    if missing_file(&pinned).is_some() {
        if let Some(equal) = equal_snapshot(pin, &snapshots) {
            return Ok(equal);
        }
        if settings.offline {
            return Err("they are not cached and HF_HUB_OFFLINE is set".into());
        }
        download::missing_files(pin, settings, &root)?;
    }
    if let Some(changed) = changed_file(pin, &pinned) {
        let root = root.display();
        return Err(format!("the cached {changed} is not the pinned one, so delete {root}").into());
    }
    Ok(pinned)
}

/// Most commits change only the model card, so another commit's snapshot may hold the same files.
fn equal_snapshot(pin: &Pin<'_>, snapshots: &Path) -> Option<PathBuf> {
    fs::read_dir(snapshots)
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .find(|folder| changed_file(pin, folder).is_none())
}

fn missing_file(folder: &Path) -> Option<&'static str> {
    FILES.into_iter().find(|file| !folder.join(file).is_file())
}

/// The first file that cannot be read or does not have its pinned hash.
fn changed_file(pin: &Pin<'_>, folder: &Path) -> Option<&'static str> {
    let changed = pin.files.iter().find(|file| {
        let found = hash::from_name_or_content(&folder.join(file.name));
        !found.is_ok_and(|found| found == file.sha256)
    })?;
    Some(changed.name)
}
