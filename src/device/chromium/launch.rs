//! Finds and starts Chromium.
//!
//! It is driven over pipes, so it opens no port, and it exits by itself if this process is killed
//! outright.

use std::path::{Path, PathBuf};
use std::process::Command;

use optotype_base::error::{Error, Result, reject};
use optotype_base::pattern;
use serde_json::json;

use super::cdp::Connection;
use crate::device::process::{Pipes, Process, ScratchFolder};

const NAMES: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];
const FLAGS: [&str; 18] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-smooth-scrolling",
    "--hide-scrollbars",
    // Each trial's new window would start two processes that it never uses.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
    // The same pixels on every machine, with text as a high-density screen draws it.
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--force-color-profile=srgb",
    "--force-device-scale-factor=1",
    "--use-mock-keychain",
];
/// Chromium puts a socket 46 bytes below its temporary folder, and a socket's path can have 107.
const LONGEST_TEMPORARY_FOLDER: usize = 61;
const NO_SANDBOX: &str = "OPTOTYPE_NO_SANDBOX";

pub struct Browser {
    pub process: Process,
    pub connection: Connection,
    pub version: String,
}

impl Browser {
    pub fn start(executable: Option<&Path>, extra_flag: &str) -> Result<Self> {
        let (process, pipes) = spawn(executable, extra_flag)?;
        let mut connection = Connection::over_pipes(pipes);
        let about = connection.call("Browser.getVersion", json!({}));
        let about = about.map_err(|error| failed_start(&error, &process))?;
        Ok(Self {
            version: about["product"].as_str().unwrap_or_default().to_owned(),
            process,
            connection,
        })
    }
}

fn failed_start(error: &Error, process: &Process) -> Error {
    let no_sandbox = pattern!(
        "No usable sandbox|Failed to move to new namespace|SUID sandbox helper|without --no-sandbox"
    );
    Error::Unavailable(match no_sandbox.is_match(&process.stderr()) {
        true => format!(
            "Chromium's sandbox cannot start, as in many containers and on Ubuntu 24.04; allow \
             it user namespaces, or name an installed Google Chrome with --chromium, or set \
             {NO_SANDBOX}=1 to do without it for pages that you trust"
        ),
        false => format!(
            "{error} on starting ({}); check that it runs headless",
            process.last_words()
        ),
    })
}

fn runs_without_sandbox() -> bool {
    // Chromium refuses to start its sandbox for root.
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        return true;
    }
    std::env::var(NO_SANDBOX).is_ok_and(|value| matches!(value.as_str(), "1" | "true"))
}

fn find(setting: Option<&Path>) -> Result<PathBuf> {
    match setting {
        Some(path) => which::which(path).or_else(|_| {
            reject!(
                "{} is not a program; correct --chromium or OPTOTYPE_CHROMIUM",
                path.display()
            )
        }),
        None => match NAMES.iter().find_map(|name| which::which(name).ok()) {
            Some(path) => Ok(path),
            None => reject!(
                "no Chromium or Chrome is on PATH; install one, \
                 or name it with --chromium or OPTOTYPE_CHROMIUM"
            ),
        },
    }
}

fn spawn(executable: Option<&Path>, extra_flag: &str) -> Result<(Process, Pipes)> {
    if cfg!(not(unix)) {
        reject!("driving Chromium needs Linux or macOS; on Windows, run optotype under WSL");
    }
    let profile = ScratchFolder::new()?;
    let mut command = Command::new("sh");
    // Chromium reads descriptor 3 and writes descriptor 4.
    command
        .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#])
        .arg(find(executable)?);
    command
        .args(FLAGS)
        .arg(extra_flag)
        .arg(format!("--user-data-dir={}", profile.path().display()));
    // Being killed, it never removes its temporary files. In here, they go with the profile.
    if profile.path().as_os_str().len() <= LONGEST_TEMPORARY_FOLDER {
        command.env("TMPDIR", profile.path());
    }
    if runs_without_sandbox() {
        command.arg("--no-sandbox");
    }
    Process::start(command, Some(profile))
}
