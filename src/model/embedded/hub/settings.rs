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
        let cache = variable("HF_HUB_CACHE")
            .or_else(|| variable("HUGGINGFACE_HUB_CACHE"))
            .map_or_else(|| home().join("hub"), PathBuf::from);
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT")
            .and_then(|value| value.parse().ok())
            .unwrap_or(30);
        Self {
            cache,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: token(),
            timeout: Duration::from_secs(seconds),
            offline: switched_on("HF_HUB_OFFLINE"),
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
    let file = variable("HF_TOKEN_PATH").map_or_else(|| home().join("token"), PathBuf::from);
    variable("HF_TOKEN").or_else(|| fs::read_to_string(file).ok())
}

fn home() -> PathBuf {
    if let Some(home) = variable("HF_HOME") {
        return home.into();
    }
    let caches = match variable("XDG_CACHE_HOME") {
        Some(folder) => PathBuf::from(folder),
        None => std::env::home_dir().unwrap_or_default().join(".cache"),
    };
    caches.join("huggingface")
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn switched_on(name: &str) -> bool {
    let value = variable(name).unwrap_or_default().to_lowercase();
    matches!(value.as_str(), "1" | "true" | "yes" | "on")
}
