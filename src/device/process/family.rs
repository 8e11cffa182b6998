//! A program together with all that it started, which may leave its process group and outlive it.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// The variable that marks a family's members, since they inherit it.
const MARK: &str = "OPTOTYPE_PROCESS";

pub struct Family {
    name: String,
}

impl Family {
    /// Makes a command the head of a new family.
    pub fn headed_by(command: &mut Command) -> Self {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let name = format!("{}-{number}", std::process::id());
        // In a group of its own, Ctrl-C reaches only us, and is never mistaken for a crash.
        command.process_group(0).env(MARK, &name);
        Self { name }
    }

    pub fn kill(&self, head: &Child) {
        let head = Pid::from_child(head);
        // They are listed first, because a process loses its parentage when its parent dies.
        let members = self.members_under(head);
        // Any of them may have ended already.
        let _ = kill_process_group(head, Signal::KILL);
        for member in members {
            let _ = kill_process(member, Signal::KILL);
        }
    }

    /// By parentage or by their mark. No system call lists them, so there are none without /proc.
    fn members_under(&self, head: Pid) -> Vec<Pid> {
        let mark = format!("{MARK}={}", self.name);
        let mut members = vec![head];
        let mut others = Vec::new();
        for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
            let Some(process) = Listed::read(&entry.path()) else {
                continue;
            };
            if has_setting(&entry.path(), &mark) {
                members.push(process.id);
            } else {
                others.push(process);
            }
        }
        while let Some(child) = others.iter().position(|other| other.is_child_of(&members)) {
            members.push(others.swap_remove(child).id);
        }
        members.split_off(1)
    }
}

/// A process as its folder in /proc describes it.
struct Listed {
    id: Pid,
    parent: Option<Pid>,
}

impl Listed {
    fn read(folder: &Path) -> Option<Self> {
        let id = parse_id(folder.file_name()?.to_str()?)?;
        let status = std::fs::read(folder.join("stat")).ok()?;
        // It reads `id (name) state parent ...`, and the name may hold anything.
        let status = String::from_utf8_lossy(&status);
        let (_, after_name) = status.rsplit_once(") ")?;
        let parent = after_name.split(' ').nth(1).and_then(parse_id);
        Some(Self { id, parent })
    }

    fn is_child_of(&self, parents: &[Pid]) -> bool {
        self.parent.is_some_and(|parent| parents.contains(&parent))
    }
}

fn parse_id(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

fn has_setting(folder: &Path, setting: &str) -> bool {
    let environment = std::fs::read(folder.join("environ")).unwrap_or_default();
    let mut settings = environment.split(|&byte| byte == 0);
    settings.any(|one| one == setting.as_bytes())
}
