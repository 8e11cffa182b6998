//! Starts Chromium and makes sure that it ends.
//!
//! It is driven over pipes, so it opens no port, and it exits by itself if this process is killed outright.

use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::error::{AtPath, Result, reject};

const NAMES: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];
const FLAGS: [&str; 17] = [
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
    // The same pixels on every machine, with text as a high-density screen draws it.
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--force-color-profile=srgb",
    "--force-device-scale-factor=1",
    "--use-mock-keychain",
];

/// Every browser that is running, with its profile folder.
static RUNNING: Mutex<Vec<(Child, tempfile::TempDir)>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<(Child, tempfile::TempDir)>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every browser, then runs `last` before any other can start.
pub fn close_all_browsers(last: impl FnOnce()) {
    let mut browsers = running();
    browsers.drain(..).for_each(close);
    last();
}

/// Never returns while an interrupt is closing the browsers, so that it is not recorded as a crash.
pub fn wait_if_interrupted() {
    drop(running());
}

fn close((mut child, profile): (Child, tempfile::TempDir)) {
    // The browser leads a process group, which its helpers are in.
    let _ = Command::new("sh").args(["-c", &format!("kill -s KILL -- -{}", child.id())]).stderr(Stdio::null()).status();
    let _ = child.kill();
    let _ = child.wait();
    // A helper may still be writing for a moment.
    if std::fs::remove_dir_all(profile.path()).is_err() {
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn find(setting: Option<&Path>) -> Result<PathBuf> {
    match setting {
        Some(path) => which::which(path)
            .or_else(|_| reject!("{} is not a program; correct --chromium or OPTOTYPE_CHROMIUM", path.display())),
        None => match NAMES.iter().find_map(|name| which::which(name).ok()) {
            Some(path) => Ok(path),
            None => reject!(
                "no Chromium or Chrome is on PATH; install one, or name it with --chromium or OPTOTYPE_CHROMIUM"
            ),
        },
    }
}

pub struct Process {
    id: u32,
    log: PathBuf,
}

impl Process {
    pub fn start(executable: Option<&Path>, extra_flag: &str) -> Result<(Self, ChildStdin, ChildStdout)> {
        if cfg!(not(unix)) {
            reject!("driving Chromium needs Linux or macOS; on Windows, run optotype under WSL");
        }
        let executable = find(executable)?;
        let profile = tempfile::Builder::new().prefix("optotype-").tempdir().at(&std::env::temp_dir())?;
        let log = profile.path().join("stderr.log");
        let mut command = Command::new("sh");
        // Chromium reads descriptor 3 and writes descriptor 4.
        command
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#])
            .arg(&executable)
            .args(FLAGS)
            .arg(extra_flag);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        #[cfg(unix)]
        {
            use std::os::unix::{fs::MetadataExt, process::CommandExt};
            // In a group of its own, Ctrl-C reaches only us, and is never mistaken for a crash.
            command.process_group(0);
            if profile.path().metadata().at(profile.path())?.uid() == 0 {
                command.arg("--no-sandbox");
            }
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(std::fs::File::create(&log).at(&log)?);
        let mut browsers = running();
        let mut child = command.spawn().at(&executable)?;
        let started =
            (Self { id: child.id(), log }, child.stdin.take().expect("piped"), child.stdout.take().expect("piped"));
        browsers.push((child, profile));
        Ok(started)
    }

    /// The last thing it printed, which usually says why it did not start.
    pub fn last_words(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default().lines().last().unwrap_or("it printed nothing").to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        running().extract_if(.., |(child, _)| child.id() == self.id).for_each(close);
    }
}
