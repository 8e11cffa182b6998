//! Starts other programs, and makes sure that they end, with all that they started, however we end.

mod errand;
#[cfg_attr(windows, path = "job.rs")]
mod family;
mod scratch;
mod tail;
mod watcher;

use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use optotype_base::error::{Result, reject};

pub use self::errand::Errand;
pub use self::scratch::ScratchFolder;
pub use self::tail::Tail;
use crate::secrets::without_secrets;

const STDERR_KEPT: usize = 2000;

struct Running {
    child: Child,
    family: family::Family,
}

impl Running {
    fn end(mut self) {
        self.family.kill(&self.child);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

static RUNNING: Mutex<Vec<Running>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Running>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every program and removes every scratch folder, then runs `last` before more can start.
pub fn end_all_processes(last: impl FnOnce()) {
    let mut programs = running();
    errand::run_all();
    programs.drain(..).for_each(Running::end);
    scratch::remove_all(last);
}

/// Never returns while an interrupt is ending the programs, so that it is not recorded as a crash.
pub fn wait_if_interrupted() {
    drop(running());
}

pub struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
}

/// Dropping it ends the program.
pub struct Process {
    id: u32,
    /// `None` if it goes to our own.
    stderr: Option<Tail>,
    /// Fields are dropped after the program has been ended.
    _scratch: Option<ScratchFolder>,
}

impl Process {
    /// `scratch` is removed once the program has ended.
    pub fn start(mut command: Command, scratch: Option<ScratchFolder>) -> Result<(Self, Pipes)> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let (process, pipes) = Self::spawn(command, scratch)?;
        Ok((process, pipes.expect("piped")))
    }

    /// All that it writes goes to our stderr.
    pub fn start_aloud(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::null()).stdout(std::io::stderr());
        let (process, _) = Self::spawn(command, None)?;
        Ok(process)
    }

    fn spawn(
        mut command: Command,
        scratch: Option<ScratchFolder>,
    ) -> Result<(Self, Option<Pipes>)> {
        let mut family = family::Family::headed_by(&mut command);
        let mut programs = running();
        let mut child = command.spawn().or_else(|cause| {
            reject!(
                "`{}` cannot be started ({cause}); install it, or correct its name",
                command.get_program().display()
            )
        })?;
        family.has_started(&child);
        let stderr = child.stderr.take();
        let process = Self {
            id: child.id(),
            stderr: stderr.map(|stream| Tail::of(stream, 4 * STDERR_KEPT)),
            _scratch: scratch,
        };
        let streams = child.stdin.take().zip(child.stdout.take());
        programs.push(Running { child, family });
        Ok((
            process,
            streams.map(|(input, output)| Pipes { input, output }),
        ))
    }

    /// `None` if it is still running.
    pub fn wait(&self, timeout: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + timeout;
        loop {
            let mut programs = running();
            let program = programs
                .iter_mut()
                .find(|program| program.child.id() == self.id)?;
            let status = program.child.try_wait().ok()?;
            drop(programs);
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// For a program that has ended well: a daemon that it started, as adb does, may stay.
    pub fn release(self) {
        running().retain(|program| program.child.id() != self.id);
    }

    /// As much of it as is kept, with any secrets.
    pub fn stderr(&self) -> String {
        let bytes = self.stderr.as_ref().map(Tail::bytes).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The end of its stderr, which usually says what went wrong.
    pub fn last_words(&self) -> String {
        let text = without_secrets(self.stderr().trim());
        let start = text.ceil_char_boundary(text.len().saturating_sub(STDERR_KEPT));
        match &text[start..] {
            "" => "its stderr is empty".into(),
            end => format!("its stderr ends: {end}"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        running()
            .extract_if(.., |program| program.child.id() == self.id)
            .for_each(Running::end);
    }
}
