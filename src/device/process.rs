//! Starts other programs, and makes sure that they end, with all that they started.

use std::io::Read;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use optotype_base::error::{Result, reject};
use tempfile::TempDir;

use crate::schema::secrets::without_secrets;

/// Marks a program's descendants, which may leave its process group and outlive it.
const FAMILY: &str = "OPTOTYPE_PROCESS";
const STDERR_KEPT: usize = 2000;

struct Running {
    child: Child,
    family: String,
    scratch: Option<TempDir>,
}

static RUNNING: Mutex<Vec<Running>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Running>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every program, then runs `last` before any other can start.
pub fn end_all_processes(last: impl FnOnce()) {
    let mut programs = running();
    programs.drain(..).for_each(end);
    last();
}

/// Never returns while an interrupt is ending the programs, so that it is not recorded as a crash.
pub fn wait_if_interrupted() {
    drop(running());
}

fn end(
    Running {
        mut child,
        family,
        scratch,
    }: Running,
) {
    let targets = [format!("-{}", child.id())]
        .into_iter()
        .chain(descendants(child.id(), &family));
    let _ = Command::new("sh")
        .args(["-c", r#"kill -s KILL -- "$@""#, "sh"])
        .args(targets)
        .stderr(Stdio::null())
        .status();
    let _ = child.kill();
    let _ = child.wait();
    // A helper may still be writing for a moment.
    if scratch
        .as_ref()
        .is_some_and(|scratch| std::fs::remove_dir_all(scratch.path()).is_err())
    {
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// By parentage or by the mark in their environment; none where there is no /proc.
fn descendants(root: u32, family: &str) -> Vec<String> {
    let (mark, mut found, mut others) = (
        format!("{FAMILY}={family}"),
        vec![root.to_string()],
        Vec::new(),
    );
    for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let (id, read) = (entry.file_name().to_string_lossy().into_owned(), |name| {
            std::fs::read(entry.path().join(name))
        });
        let Some(Ok(status)) = id.parse::<u32>().is_ok().then(|| read("stat")) else {
            continue;
        };
        if read("environ").is_ok_and(|all| {
            all.split(|&byte| byte == 0)
                .any(|one| one == mark.as_bytes())
        }) {
            found.push(id);
        } else if let Some(parent) = String::from_utf8_lossy(&status)
            .rsplit(") ")
            .next()
            .and_then(|rest| rest.split(' ').nth(1))
        {
            others.push((id, parent.to_owned()));
        }
    }
    while let Some(child) = others.iter().position(|(_, parent)| found.contains(parent)) {
        found.push(others.swap_remove(child).0);
    }
    found.split_off(1)
}

/// The end of what a stream has carried.
pub struct Tail {
    bytes: Arc<Mutex<Vec<u8>>>,
    ended: Receiver<()>,
}

impl Tail {
    pub fn of(mut stream: impl Read + Send + 'static, most: usize) -> Self {
        let (bytes, (ending, ended)) = (Arc::new(Mutex::new(Vec::new())), channel());
        let shared = Arc::clone(&bytes);
        std::thread::spawn(move || {
            let mut piece = vec![0; 1 << 16];
            while let Ok(length @ 1..) = stream.read(&mut piece) {
                let mut bytes = shared.lock().unwrap_or_else(PoisonError::into_inner);
                if bytes.len() > 2 * most {
                    *bytes = bytes[bytes.len() - most..].to_vec();
                }
                bytes.extend(&piece[..length]);
            }
            drop(ending);
        });
        Self { bytes, ended }
    }

    /// Waits only a moment for the stream to end, since a daemon may have inherited it.
    pub fn bytes(&self) -> Vec<u8> {
        let _ = self.ended.recv_timeout(Duration::from_millis(300));
        self.bytes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

pub struct Process {
    id: u32,
    stderr: Tail,
}

impl Process {
    /// `scratch` is removed once the program has ended.
    pub fn start(
        mut command: Command,
        scratch: Option<TempDir>,
    ) -> Result<(Self, ChildStdin, ChildStdout)> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let family = format!("{}-{}", std::process::id(), STARTED.fetch_add(1, Relaxed));
        // In a group of its own, Ctrl-C reaches only us, and is never mistaken for a crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
            .env(FAMILY, &family)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut programs = running();
        let mut child = command.spawn().or_else(|cause| {
            reject!(
                "`{}` cannot be started ({cause}); install it, or correct its name",
                command.get_program().display()
            )
        })?;
        let process = Self {
            id: child.id(),
            stderr: Tail::of(child.stderr.take().expect("piped"), 4 * STDERR_KEPT),
        };
        let (input, output) = (
            child.stdin.take().expect("piped"),
            child.stdout.take().expect("piped"),
        );
        programs.push(Running {
            child,
            family,
            scratch,
        });
        Ok((process, input, output))
    }

    /// `None` if it is still running.
    pub fn wait(&self, timeout: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + timeout;
        loop {
            let status = running()
                .iter_mut()
                .find(|program| program.child.id() == self.id)?
                .child
                .try_wait();
            match status {
                Ok(None) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(2))
                }
                other => return other.ok().flatten(),
            }
        }
    }

    /// For a program that has ended well: a daemon that it started, as adb does, may stay.
    pub fn release(self) {
        running().retain(|program| program.child.id() != self.id);
    }

    /// The end of its stderr, which usually says what went wrong.
    pub fn last_words(&self) -> String {
        let text = without_secrets(String::from_utf8_lossy(&self.stderr.bytes()).trim());
        match &text[text.ceil_char_boundary(text.len().saturating_sub(STDERR_KEPT))..] {
            "" => "its stderr is empty".into(),
            end => format!("its stderr ends: {end}"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        running()
            .extract_if(.., |program| program.child.id() == self.id)
            .for_each(end);
    }
}
