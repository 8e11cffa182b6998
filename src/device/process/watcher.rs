//! A shell that tidies up after us, even if we are killed outright.
//!
//! It waits on a pipe from us, which the system closes however we end.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Dropping it ends the shell with nothing done.
pub struct Watcher(Child);

impl Watcher {
    /// `script` finds `subject` in `$WATCHED`. `None` where no shell can be started.
    pub fn start(script: &str, subject: impl AsRef<OsStr>) -> Option<Self> {
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", script])
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("USERS_PATH", path)))
            .env("WATCHED", subject)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // A signal to our whole group must not end it too.
            .process_group(0);
        command.spawn().ok().map(Self)
    }

    pub fn tell(&mut self, line: &str) {
        if let Some(pipe) = &mut self.0.stdin {
            let _ = pipe.write_all(format!("{line}\n").as_bytes());
        }
    }

    /// Lets the script go on as if we had ended, and waits for it.
    pub fn act_now(mut self) {
        self.tell("");
        let _ = self.0.wait();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
