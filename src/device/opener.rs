//! Opens pages with the user's own command, for a device that has no way to.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use serde_json::json;

use super::command::command_for;
use super::command_line::CommandLine;
use super::pages::Server;
use super::process::{Process, Tail};

/// How long a page that is open has to obey.
const STEERING: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

pub struct Opener {
    line: CommandLine,
    folder: Option<PathBuf>,
    timeout: Duration,
    /// A browser goes on running, and is ended with this.
    running: Option<Process>,
    /// The page that loaded last is one of ours.
    is_on_our_page: bool,
}

impl Opener {
    pub fn new(line: CommandLine, folder: Option<PathBuf>, timeout: Duration) -> Self {
        Self {
            line,
            folder,
            timeout,
            running: None,
            is_on_our_page: false,
        }
    }

    /// A page of ours is sent on to the next, so that the command runs once and opens one window.
    pub fn open(&mut self, url: &str, pages: &Server) -> Result<()> {
        let before = pages.latest_page();
        let is_ours = url.starts_with(&format!("http://{}", pages.address));
        if !self.steer(url, pages) {
            self.run(url, pages, is_ours)?;
        }
        if is_ours {
            pages.wait_for_hello_after(before, STEERING);
        }
        self.is_on_our_page = is_ours;
        Ok(())
    }

    /// Leaves the last page, if one is open.
    pub fn blank(&mut self, pages: &Server) -> Result<()> {
        if self.running.is_none() {
            return Ok(());
        }
        self.open(&pages.blank_url(), pages)
    }

    fn steer(&self, url: &str, pages: &Server) -> bool {
        // The page answers before it leaves.
        let script = format!("setTimeout(() => location.assign({}), 50)", json!(url));
        self.is_on_our_page && pages.evaluate(&script, STEERING).is_some()
    }

    /// Returns when the page has loaded, or when the command has ended well.
    fn run(&mut self, url: &str, pages: &Server, is_ours: bool) -> Result<()> {
        let line = self.line.filled(&[("url", Some(url.to_owned()))])?;
        // The browser that it replaces may hold a profile's lock.
        self.stop();
        let before = pages.latest_page();
        let (process, pipes) = Process::start(command_for(&line, self.folder.as_deref()), None)?;
        // Unread, its output would stop it.
        Tail::of(pipes.output, 0);
        let process = self.running.insert(process);

        let deadline = Instant::now() + if is_ours { self.timeout } else { STEERING };
        while !pages.wait_for_hello_after(before, POLL) && Instant::now() < deadline {
            match process.wait(Duration::ZERO) {
                Some(status) if status.success() => break,
                Some(status) => {
                    let problem = format!("`{}` failed ({status})", self.line);
                    return Err(Error::Unavailable(format!(
                        "{problem}; {}",
                        process.last_words()
                    )));
                }
                None => {}
            }
        }
        Ok(())
    }

    /// A command that has ended by itself handed the page to a browser that is the user's to close.
    fn stop(&mut self) {
        if let Some(process) = self.running.take()
            && process
                .wait(Duration::ZERO)
                .is_some_and(|status| status.success())
        {
            process.release();
        }
    }
}

impl Drop for Opener {
    fn drop(&mut self) {
        self.stop();
    }
}
