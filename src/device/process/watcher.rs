//! A shell that tidies up after us, even if we are killed outright.
//!
//! It waits on a pipe from us, which the system closes however we end.

use std::ffi::OsStr;
use std::process::{Child, Command, Stdio};

/// Dropping it ends the shell with nothing done.
pub struct Watcher(Child);

impl Watcher {
    /// `script` finds `subject` in `$WATCHED`. `None` where no shell can be started.
    pub fn start(script: &str, subject: impl AsRef<OsStr>) -> Option<Self> {
        let mut command = shell_running(script);
        command
            .env("WATCHED", subject)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command.spawn().ok().map(Self)
    }
}

#[cfg(unix)]
impl Watcher {
    pub fn tell(&mut self, line: &str) {
        use std::io::Write;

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

#[cfg(unix)]
fn shell_running(script: &str) -> Command {
    use std::os::unix::process::CommandExt;

    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", script])
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("USERS_PATH", path)))
        // A signal to our whole group must not end it too.
        .process_group(0);
    command
}

#[cfg(windows)]
fn shell_running(script: &str) -> Command {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

    let windows = std::env::var_os("SystemRoot").unwrap_or_default();
    let system = std::path::Path::new(&windows).join("System32");
    let mut command = Command::new(system.join("cmd.exe"));
    command
        .raw_arg(format!("/d /v:off /c {script}"))
        .env_clear()
        .env("SystemRoot", windows)
        // It finds its programs here, and holds no folder of the user's open.
        .current_dir(system)
        // Ctrl-C must not end it too.
        .creation_flags(CREATE_NEW_PROCESS_GROUP);
    command
}
