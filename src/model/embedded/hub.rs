//! Fetches a model into the Hugging Face cache, in the layout that the Python library shares.
//!
//! The hf-hub crate would bring the whole Xet stack for three plain downloads.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::{folder_of, write_whole};
use optotype_smolvlm::Computed;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::{Method, StatusCode, header, redirect};
use sha2::{Digest, Sha256};

pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

pub struct Source {
    pub folder: PathBuf,
    pub name: String,
    /// The SHA-256 of the weights, which is the same wherever they came from.
    pub revision: String,
}

impl Source {
    /// The user's folder if there is one, and otherwise the hub's copy.
    pub fn find(repository: &str, folder: Option<&Path>) -> Result<Self> {
        folder.map_or_else(|| fetch(repository), Self::folder)
    }

    fn folder(folder: &Path) -> Result<Self> {
        if let Some(missing) = FILES.iter().find(|file| !folder.join(file).is_file()) {
            reject!(
                "{} has no {missing}; --weights needs a folder with {}",
                folder.display(),
                FILES.join(", ")
            );
        }
        let weights = folder.join(FILES[2]).canonicalize().at(folder)?;
        // In the cache a file is named by its hash, which saves reading gigabytes twice.
        let named = weights
            .file_name()
            .and_then(|name| name.to_str())
            .filter(|name| name.len() == 64)
            .map(str::to_owned);
        let revision = named.map_or_else(|| hash_of(&weights).at(&weights), Ok)?;
        Ok(Self {
            folder: folder.to_owned(),
            name: format!("SmolVLM weights {}", &revision[..12]),
            revision,
        })
    }
}

fn hash_of(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(
        &mut io::BufReader::with_capacity(1 << 20, File::open(path)?),
        &mut hasher,
    )?;
    Ok(format!("{:x}", hasher.finalize()))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn switched_on(name: &str) -> bool {
    variable(name)
        .is_some_and(|value| matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on"))
}

fn home() -> PathBuf {
    let cache = || {
        variable("XDG_CACHE_HOME").map_or_else(
            || std::env::home_dir().unwrap_or_default().join(".cache"),
            PathBuf::from,
        )
    };
    variable("HF_HOME").map_or_else(|| cache().join("huggingface"), PathBuf::from)
}

/// Uses the cached snapshot if it is whole, and the network only otherwise.
fn fetch(repository: &str) -> Result<Source> {
    let cache = variable("HF_HUB_CACHE")
        .or_else(|| variable("HUGGINGFACE_HUB_CACHE"))
        .map_or_else(|| home().join("hub"), PathBuf::from);
    let root = cache.join(format!("models--{}", repository.replace('/', "--")));
    let cached = fs::read_to_string(root.join("refs/main"))
        .ok()
        .map(|commit| root.join("snapshots").join(commit.trim()));
    let snapshot =
        match cached.filter(|snapshot| FILES.iter().all(|file| snapshot.join(file).is_file())) {
            Some(snapshot) => Ok(snapshot),
            None if switched_on("HF_HUB_OFFLINE") => {
                Err("they are not cached and HF_HUB_OFFLINE is set".into())
            }
            None => download(repository, &root),
        };
    let snapshot = snapshot.map_err(|cause| {
        Error::Unavailable(format!(
            "the weights of {repository} could not be had ({cause}); go online, or name a folder with --weights"
        ))
    })?;
    Ok(Source {
        name: repository.to_owned(),
        ..Source::folder(&snapshot)?
    })
}

struct Hub {
    client: Client,
    endpoint: String,
    token: Option<String>,
}

impl Hub {
    fn new(redirects: redirect::Policy) -> Computed<Self> {
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT")
            .and_then(|value| value.parse().ok())
            .unwrap_or(30);
        let token_file =
            variable("HF_TOKEN_PATH").map_or_else(|| home().join("token"), PathBuf::from);
        Ok(Self {
            client: Client::builder()
                .redirect(redirects)
                .timeout(Duration::from_secs(seconds))
                .build()?,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: variable("HF_TOKEN")
                .or_else(|| fs::read_to_string(token_file).ok())
                .filter(|_| !switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
        })
    }

    fn request(
        &self,
        method: Method,
        repository: &str,
        revision: &str,
        file: &str,
    ) -> RequestBuilder {
        let request = self.client.request(
            method,
            format!(
                "{}/{repository}/resolve/{revision}/{file}",
                self.endpoint.trim_end_matches('/')
            ),
        );
        match &self.token {
            Some(token) => request.bearer_auth(token.trim()),
            None => request,
        }
    }
}

fn download(repository: &str, root: &Path) -> Computed<PathBuf> {
    // A file's commit and hash are on the hub's own reply, not on the storage host that it redirects to.
    let same_host = |hop: redirect::Attempt<'_>| {
        if hop.previous().len() < 5 && hop.previous()[0].origin() == hop.url().origin() {
            hop.follow()
        } else {
            hop.stop()
        }
    };
    let (metadata, content) = (
        Hub::new(redirect::Policy::custom(same_host))?,
        Hub::new(redirect::Policy::limited(10))?,
    );
    let mut commit = "main".to_owned();
    for file in FILES {
        let head = metadata
            .request(Method::HEAD, repository, &commit, file)
            .send()?
            .error_for_status()?;
        let field = |names: &[&str]| {
            let value = names
                .iter()
                .find_map(|name| head.headers().get(*name)?.to_str().ok());
            let value =
                value.map(|value| value.trim_start_matches("W/").trim_matches('"').to_owned());
            // These become file names.
            value
                .filter(|value| {
                    !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric())
                })
                .ok_or(format!("the hub sent no {}", names[0]))
        };
        commit = field(&["x-repo-commit"])?;
        let (hash, size) = (
            field(&["x-linked-etag", "etag"])?,
            field(&["x-linked-size", "content-length"])?.parse()?,
        );
        let blob = root.join("blobs").join(&hash);
        fs::create_dir_all(folder_of(&blob))?;
        let lock = File::create(root.join("download.lock"))?;
        lock.lock()?;
        if !blob.is_file() {
            eprintln!(
                "Downloading {file} of {repository} ({:.1} MB) into {}",
                size as f64 / 1e6,
                root.display()
            );
            save(
                content.request(Method::GET, repository, &commit, file),
                &blob,
                &hash,
                size,
            )?;
        }
        let link = root.join("snapshots").join(&commit).join(file);
        fs::create_dir_all(folder_of(&link))?;
        if !link.is_file() {
            #[cfg(unix)]
            std::os::unix::fs::symlink(Path::new("../../blobs").join(&hash), &link)?;
            #[cfg(not(unix))]
            fs::hard_link(&blob, &link)?;
        }
    }
    write_whole(&root.join("refs/main"), commit.as_bytes())?;
    Ok(root.join("snapshots").join(commit))
}

/// Continues a partial download, and keeps the file only if its length and hash are right.
fn save(request: RequestBuilder, blob: &Path, hash: &str, size: u64) -> Computed<()> {
    let partial = blob.with_extension("incomplete");
    let mut file = File::options().create(true).append(true).open(&partial)?;
    let have = file.metadata()?.len();
    let request = if (1..size).contains(&have) {
        request.header(header::RANGE, format!("bytes={have}-"))
    } else {
        request
    };
    let response = request
        .send()
        .and_then(|response| response.error_for_status())
        .map_err(reqwest::Error::without_url)?;
    let start = if response.status() == StatusCode::PARTIAL_CONTENT {
        have
    } else {
        0
    };
    file.set_len(start)?;
    let bar = if switched_on("HF_HUB_DISABLE_PROGRESS_BARS") {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(size)
    };
    let bar = bar
        .with_style(ProgressStyle::with_template(
            "{wide_bar} {bytes}/{total_bytes} {eta}",
        )?)
        .with_position(start);
    io::copy(
        &mut bar.wrap_read(response),
        &mut io::BufWriter::with_capacity(1 << 20, &mut file),
    )?;
    bar.finish_and_clear();
    // Small files are named by a git hash instead.
    if file.metadata()?.len() != size || (hash.len() == 64 && hash_of(&partial)? != hash) {
        fs::remove_file(&partial)?;
        return Err("the download was damaged".into());
    }
    Ok(fs::rename(partial, blob)?)
}
