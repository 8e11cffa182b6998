//! Downloads a pinned commit into the cache, in the layout that the Python library shares.
//!
//! `refs` is never written: it says what other programs take for `main`.
//! The hf-hub crate would bring the whole Xet stack for three plain downloads.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use optotype_base::console::note;
use optotype_base::files::folder_of;
use optotype_smolvlm::Computed;
use reqwest::blocking::{Client, Response};
use reqwest::{StatusCode, Url, header, redirect};

use super::hash;
use super::pins::{Pin, PinnedFile};
use super::settings::Settings;

const MOST_REDIRECTS: usize = 10;
const MOST_RETRIES: usize = 5;
const PAUSE_BEFORE_RETRY: Duration = Duration::from_secs(1);

/// Completes the pinned commit's snapshot under `root`.
pub fn missing_files(pin: &Pin<'_>, settings: &Settings, root: &Path) -> Computed<()> {
    fs::create_dir_all(root.join("blobs"))?;
    let lock = File::create(root.join("download.lock"))?;
    lock.lock()?;
    for file in &pin.files {
        let link = root.join("snapshots").join(pin.commit).join(file.name);
        if link.is_file() {
            continue;
        }
        let blob = root.join("blobs").join(file.blob());
        if !blob.is_file() {
            Download {
                pin,
                file,
                settings,
            }
            .save(&blob)?;
        }
        fs::create_dir_all(folder_of(&link))?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(Path::new("../../blobs").join(file.blob()), &link)?;
        #[cfg(not(unix))]
        fs::hard_link(&blob, &link)?;
    }
    Ok(())
}

struct Download<'a> {
    pin: &'a Pin<'a>,
    file: &'a PinnedFile<'a>,
    settings: &'a Settings,
}

impl Download<'_> {
    /// Keeps the file only if its hash is the pinned one.
    fn save(&self, blob: &Path) -> Computed<()> {
        let partial = blob.with_extension("incomplete");
        let mut retries = 0;
        while let Err(cause) = self.complete(&partial) {
            let has_begun = partial.exists();
            if !has_begun || retries == MOST_RETRIES {
                return Err(cause);
            }
            retries += 1;
            std::thread::sleep(PAUSE_BEFORE_RETRY);
        }
        let PinnedFile { name, sha256, .. } = self.file;
        let found = hash::from_content(&partial)?;
        if found != *sha256 {
            fs::remove_file(&partial)?;
            let message = format!(
                "the hub's {name} was refused as damaged or changed: its SHA-256 is {found}, \
                 not the pinned {sha256}; try again, and check HF_ENDPOINT if it is set"
            );
            return Err(message.into());
        }
        Ok(fs::rename(partial, blob)?)
    }

    /// Goes on from the bytes that `partial` has.
    fn complete(&self, partial: &Path) -> Computed<()> {
        let name = self.file.name;
        let have = fs::metadata(partial).map_or(0, |file| file.len());
        let reply = self.reply_from(have)?;
        // Windows cannot truncate a file that is open to append, so each case opens it its own way.
        let output = match reply.status() {
            StatusCode::RANGE_NOT_SATISFIABLE if have > 0 => return Ok(()),
            StatusCode::PARTIAL_CONTENT => File::options().append(true).open(partial)?,
            StatusCode::OK => File::create(partial)?,
            status => return Err(format!("the hub answered {status} for {name}").into()),
        };
        let size = reply.content_length().unwrap_or_default();
        note(&format!(
            "Downloading {name} of {} ({:.1} MB) into {}",
            self.pin.repository,
            size as f64 / 1e6,
            self.settings.cache_of(self.pin.repository).display()
        ));
        let bar = self.progress_bar(size)?;
        let mut output = io::BufWriter::with_capacity(1 << 20, output);
        io::copy(&mut bar.wrap_read(reply), &mut output)?;
        bar.finish_and_clear();
        Ok(output.flush()?)
    }

    fn url(&self) -> String {
        let endpoint = self.settings.endpoint.trim_end_matches('/');
        let (repository, commit) = (self.pin.repository, self.pin.commit);
        format!(
            "{endpoint}/{repository}/resolve/{commit}/{}",
            self.file.name
        )
    }

    /// Follows redirects itself, since reqwest puts the token back when another host redirects
    /// to itself.
    fn reply_from(&self, first_byte: u64) -> Computed<Response> {
        let client = Client::builder().redirect(redirect::Policy::none());
        let client = client.timeout(self.settings.timeout).build()?;
        let mut url = Url::parse(&self.url())?;
        let hub = url.origin();
        for _ in 0..=MOST_REDIRECTS {
            let is_the_hub = url.origin() == hub;
            let mut request = client.get(url);
            if let Some(token) = self.settings.token.as_ref().filter(|_| is_the_hub) {
                request = request.bearer_auth(token.trim());
            }
            if first_byte > 0 {
                request = request.header(header::RANGE, format!("bytes={first_byte}-"));
            }
            // A storage host's address is signed, so it stays out of messages.
            let reply = request.send().map_err(|cause| match is_the_hub {
                true => cause,
                false => cause.without_url(),
            })?;
            match reply.headers().get(header::LOCATION) {
                Some(next) if reply.status().is_redirection() => {
                    url = reply.url().join(next.to_str()?)?;
                }
                _ => return Ok(reply),
            }
        }
        Err("the hub redirects without end".into())
    }

    fn progress_bar(&self, size: u64) -> Computed<ProgressBar> {
        if !self.settings.show_progress {
            return Ok(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
        Ok(ProgressBar::new(size).with_style(style))
    }
}
