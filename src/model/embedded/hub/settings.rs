//! The Hugging Face variables that are honoured.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

pub struct Settings {
    pub cache: PathBuf,
    pub endpoint: String,
    pub token: Option<String>,
    pub timeout: Duration,
    pub offline: bool,
    pub show_progress: bool,
}

impl Settings {
    pub fn from_environment() -> Self {
        let cache = path_in("HF_HUB_CACHE")
            .or_else(|| path_in("HUGGINGFACE_HUB_CACHE"))
            .unwrap_or_else(|| home().join("hub"));
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT")
            .and_then(|value| value.parse().ok())
            .unwrap_or(30);
        Self {
            cache,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: token(),
            timeout: Duration::from_secs(seconds),
            offline: match variable("HF_HUB_OFFLINE") {
                Some(_) => switched_on("HF_HUB_OFFLINE"),
                None => switched_on("TRANSFORMERS_OFFLINE"),
            },
            show_progress: !switched_on("HF_HUB_DISABLE_PROGRESS_BARS"),
        }
    }

    /// The folder that holds a repository's blobs and snapshots.
    pub fn cache_of(&self, repository: &str) -> PathBuf {
        let name = repository.replace('/', "--");
        self.cache.join(format!("models--{name}"))
    }
}

fn token() -> Option<String> {
    if switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    let file = path_in("HF_TOKEN_PATH").unwrap_or_else(|| home().join("token"));
    variable("HF_TOKEN").or_else(|| fs::read_to_string(file).ok())
}

fn home() -> PathBuf {
    path_in("HF_HOME").unwrap_or_else(|| {
        let usual = || std::env::home_dir().unwrap_or_default().join(".cache");
        let caches = path_in("XDG_CACHE_HOME").unwrap_or_else(usual);
        caches.join("huggingface")
    })
}

/// With `~` and variables filled in, as huggingface_hub does. A Dockerfile or a `.env` leaves them.
fn path_in(name: &str) -> Option<PathBuf> {
    let user_home = || std::env::home_dir()?.into_os_string().into_string().ok();
    let written = variable(name)?;
    let path = shellexpand::full_with_context_no_errors(&written, user_home, variable);
    Some(path.into_owned().into())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn switched_on(name: &str) -> bool {
    let value = variable(name).unwrap_or_default().to_lowercase();
    matches!(value.as_str(), "1" | "true" | "yes" | "on")
}
