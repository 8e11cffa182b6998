//! Downloads a pinned commit into the cache, in the layout that the Python library shares.
//!
//! `refs` is never written: it says what other programs take for `main`.
//! The hf-hub crate would bring the whole Xet stack for three plain downloads.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use optotype_base::console::note;
use optotype_base::files::folder_of;
use optotype_smolvlm::Computed;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::{Method, StatusCode, header, redirect};

use super::hash;
use super::pins::{Pin, PinnedFile};
use super::settings::Settings;

/// Completes the pinned commit's snapshot under `root`.
pub fn missing_files(pin: &Pin<'_>, settings: &Settings, root: &Path) -> Computed<()> {
    let hub = Hub { pin, settings };
    for file in pin.files() {
        let link = root.join("snapshots").join(pin.commit).join(file.name);
        if link.is_file() {
            continue;
        }
        let listing = hub.listing(file)?;
        let blob = root.join("blobs").join(&listing.etag);
        fs::create_dir_all(folder_of(&blob))?;
        let lock = File::create(root.join("download.lock"))?;
        lock.lock()?;
        if !blob.is_file() {
            note(&format!(
                "Downloading {} of {} ({:.1} MB) into {}",
                file.name,
                pin.repository,
                listing.size as f64 / 1e6,
                root.display()
            ));
            hub.save(file, listing.size, &blob)?;
        }
        // Another process may have made it while this one waited for the lock.
        if !link.is_file() {
            fs::create_dir_all(folder_of(&link))?;
            #[cfg(unix)]
            std::os::unix::fs::symlink(Path::new("../../blobs").join(&listing.etag), &link)?;
            #[cfg(not(unix))]
            fs::hard_link(&blob, &link)?;
        }
    }
    Ok(())
}

/// What the hub says of a file.
struct Listing {
    /// The file's name in the cache: a SHA-256 for a large file, and a git hash for a small one.
    etag: String,
    size: u64,
}

struct Hub<'a> {
    pin: &'a Pin<'a>,
    settings: &'a Settings,
}

impl Hub<'_> {
    fn client(&self, redirects: redirect::Policy) -> Computed<Client> {
        let builder = Client::builder().redirect(redirects);
        Ok(builder.timeout(self.settings.timeout).build()?)
    }

    /// It may carry the token, so it follows no redirect that leaves the hub.
    fn request(&self, method: Method, file: PinnedFile<'_>) -> Computed<RequestBuilder> {
        let client = self.client(redirect::Policy::custom(stay_on_the_hub))?;
        let endpoint = self.settings.endpoint.trim_end_matches('/');
        let Pin {
            repository, commit, ..
        } = self.pin;
        let url = format!("{endpoint}/{repository}/resolve/{commit}/{}", file.name);
        let request = client.request(method, url);
        Ok(match &self.settings.token {
            Some(token) => request.bearer_auth(token.trim()),
            None => request,
        })
    }

    fn listing(&self, file: PinnedFile<'_>) -> Computed<Listing> {
        // A file's hash is on the hub's own reply, not on that of the storage host.
        let request = self.request(Method::HEAD, file)?;
        let reply = request.send()?.error_for_status()?;
        let etag = plain_header(&reply, ["x-linked-etag", "etag"])?;
        if hash::is_sha256(&etag) {
            check_hash(file, &etag)?;
        }
        let size = plain_header(&reply, ["x-linked-size", "content-length"])?.parse()?;
        Ok(Listing { etag, size })
    }

    /// Keeps the file only if its hash is the pinned one.
    fn save(&self, file: PinnedFile<'_>, size: u64, blob: &Path) -> Computed<()> {
        let partial = blob.with_extension("incomplete");
        self.continue_download(file, size, &partial)?;
        if let Err(mismatch) = check_hash(file, &hash::from_content(&partial)?) {
            fs::remove_file(&partial)?;
            return Err(mismatch);
        }
        Ok(fs::rename(partial, blob)?)
    }

    fn continue_download(&self, file: PinnedFile<'_>, size: u64, partial: &Path) -> Computed<()> {
        let output = File::options().create(true).append(true).open(partial)?;
        let have = output.metadata()?.len();
        let response = self.content(file, (1..size).contains(&have).then_some(have))?;
        let resumed = response.status() == StatusCode::PARTIAL_CONTENT;
        let start = if resumed { have } else { 0 };
        output.set_len(start)?;

        let bar = self.progress_bar(size)?.with_position(start);
        let mut output = io::BufWriter::with_capacity(1 << 20, output);
        io::copy(&mut bar.wrap_read(response), &mut output)?;
        bar.finish_and_clear();
        Ok(output.flush()?)
    }

    /// From the hub, or from the storage host that it redirects to.
    fn content(&self, file: PinnedFile<'_>, from_byte: Option<u64>) -> Computed<Response> {
        let send = |mut request: RequestBuilder| {
            if let Some(start) = from_byte {
                request = request.header(header::RANGE, format!("bytes={start}-"));
            }
            // The storage host's address is signed, so it stays out of messages.
            let response = request.send().and_then(Response::error_for_status);
            response.map_err(reqwest::Error::without_url)
        };
        let reply = send(self.request(Method::GET, file)?)?;
        let location = reply.headers().get(header::LOCATION);
        let Some(location) = location.filter(|_| reply.status().is_redirection()) else {
            return Ok(reply);
        };
        // A new request, since reqwest puts the token back when that host redirects to itself.
        let storage = reply.url().join(location.to_str()?)?;
        let client = self.client(redirect::Policy::limited(10))?;
        Ok(send(client.get(storage))?)
    }

    fn progress_bar(&self, size: u64) -> Computed<ProgressBar> {
        if !self.settings.show_progress {
            return Ok(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
        Ok(ProgressBar::new(size).with_style(style))
    }
}

fn check_hash(file: PinnedFile<'_>, found: &str) -> Computed<()> {
    let PinnedFile { name, sha256 } = file;
    if found == sha256 {
        return Ok(());
    }
    let message = format!(
        "the hub's {name} was refused as damaged or changed: its SHA-256 is {found}, \
         not the pinned {sha256}; try again, and check HF_ENDPOINT if it is set"
    );
    Err(message.into())
}

fn stay_on_the_hub(hop: redirect::Attempt<'_>) -> redirect::Action {
    let same_host = hop.previous()[0].origin() == hop.url().origin();
    if same_host && hop.previous().len() < 5 {
        hop.follow()
    } else {
        hop.stop()
    }
}

/// The first of these headers that was sent. It may become a file name, so it must be plain.
fn plain_header(reply: &Response, names: [&str; 2]) -> Computed<String> {
    let value = names
        .iter()
        .find_map(|name| reply.headers().get(*name)?.to_str().ok())
        .unwrap_or_default();
    let value = value.trim_start_matches("W/").trim_matches('"');
    if value.is_empty() || !value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(format!("the hub sent no {}", names[0]).into());
    }
    Ok(value.to_owned())
}
