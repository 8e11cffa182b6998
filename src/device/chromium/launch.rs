//! Starts Chromium, and connects to it.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::pattern;
use serde_json::json;

use super::cdp::Connection;
use super::installed;
use super::socket::Socket;
use crate::device::process::{Process, ScratchFolder};

const FLAGS: [&str; 19] = [
    "--headless",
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
    // On Windows, Edge and an administrator's Chrome would start a copy of themselves, and exit.
    "--edge-skip-compat-layer-relaunch",
    "--do-not-de-elevate",
];
/// Chromium puts a socket 46 bytes below its temporary folder, and a socket's path can have 107.
const LONGEST_TEMPORARY_FOLDER: usize = 61;
const NO_SANDBOX: &str = "OPTOTYPE_NO_SANDBOX";
const START: Duration = Duration::from_secs(60);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

/// How the browser is spoken to.
#[derive(Clone, Copy)]
enum Link {
    /// No port is opened. Only a Unix shell can hand them over.
    Pipes,
    /// On loopback, chosen by the browser.
    Port,
}

pub struct Browser {
    pub running: RunningBrowser,
    pub connection: Connection,
    pub version: String,
}

/// Dropping it ends the browser.
pub struct RunningBrowser {
    _socket: Option<Socket>,
    process: Process,
}

impl Browser {
    pub fn start(executable: Option<&Path>, extra_flag: &str) -> Result<Self> {
        let link = if cfg!(unix) { Link::Pipes } else { Link::Port };
        Self::start_with(link, &installed::find(executable)?, extra_flag)
    }

    fn start_with(link: Link, executable: &Path, extra_flag: &str) -> Result<Self> {
        let profile = ScratchFolder::new()?;
        let port_file = profile.path().join("DevToolsActivePort");
        let mut command = command_for(link, executable, profile.path());
        command.arg(extra_flag);
        let (process, pipes) = Process::start(command, Some(profile))?;
        let (_socket, mut connection) = match link {
            Link::Pipes => (None, Connection::over_pipes(pipes)),
            Link::Port => {
                let (socket, connection) = Socket::connect(&address_in(&port_file, &process)?)?;
                (Some(socket), connection)
            }
        };
        let running = RunningBrowser { _socket, process };
        let about = connection.call("Browser.getVersion", json!({}));
        let about = about.map_err(|error| failed_start(&error.to_string(), &running.process))?;
        Ok(Self {
            version: about["product"].as_str().unwrap_or_default().to_owned(),
            running,
            connection,
        })
    }
}

/// Waits for the browser to write its port and the path of its socket.
fn address_in(port_file: &Path, process: &Process) -> Result<String> {
    let whole = pattern!(r"^(\d+)\s+(/devtools/browser/[\w-]{36})");
    let started = Instant::now();
    while started.elapsed() < START {
        let written = std::fs::read_to_string(port_file).unwrap_or_default();
        if let Some(found) = whole.captures(&written) {
            return Ok(format!("ws://127.0.0.1:{}{}", &found[1], &found[2]));
        }
        if process.wait(BETWEEN_LOOKS).is_some() {
            return Err(failed_start("the browser has exited", process));
        }
    }
    let problem = "the browser opened no debugging port, which a company's policy may forbid,";
    Err(failed_start(problem, process))
}

fn failed_start(problem: &str, process: &Process) -> Error {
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
            "{problem} on starting ({}); check that it runs headless",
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

fn command_for(link: Link, executable: &Path, profile: &Path) -> Command {
    let mut command;
    match link {
        Link::Pipes => {
            command = Command::new("sh");
            // Chromium reads descriptor 3 and writes descriptor 4.
            command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#]);
            command.arg(executable).arg("--remote-debugging-pipe");
        }
        Link::Port => {
            command = Command::new(executable);
            command.arg("--remote-debugging-port=0");
        }
    }
    command.args(FLAGS);
    command.arg(format!("--user-data-dir={}", profile.display()));
    // Being killed, it never removes its temporary files. In here, they go with the profile.
    if cfg!(unix) && profile.as_os_str().len() <= LONGEST_TEMPORARY_FOLDER {
        command.env("TMPDIR", profile);
    }
    if runs_without_sandbox() {
        command.arg("--no-sandbox");
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Chromium"]
    fn a_browser_is_driven_over_its_port_as_on_windows() {
        let executable = installed::find(None).unwrap();
        let mut browser = Browser::start_with(Link::Port, &executable, "--mute-audio").unwrap();
        let blank = json!({"url": "about:blank"});
        let tab = browser
            .connection
            .call("Target.createTarget", blank.clone());
        assert!(tab.unwrap()["targetId"].is_string());

        drop(browser.running);
        assert!(
            browser
                .connection
                .call("Target.createTarget", blank)
                .is_err()
        );
    }

    #[test]
    fn a_program_that_is_no_browser_is_not_waited_for() {
        let this_test = std::env::current_exe().unwrap();
        let refusal = Browser::start_with(Link::Port, &this_test, "--mute-audio").err();
        let refusal = refusal.unwrap().to_string();
        assert!(refusal.contains("has exited on starting"), "{refusal}");
    }
}
