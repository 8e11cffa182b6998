//! A program together with all that it started, which may leave its process group and outlive it.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::process::{Pid, Signal, kill_process_group};

use super::watcher::Watcher;

/// It is killed when we end, unless it has been dropped.
pub struct Family {
    watcher: Option<Watcher>,
}

impl Family {
    /// Makes a command the head of a new family.
    pub fn headed_by(command: &mut Command) -> Self {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        // Its members inherit this variable, even those that are in a family within it.
        let mark = format!("OPTOTYPE_FAMILY_{}_{number}", std::process::id());
        // In a group of its own, Ctrl-C reaches only us, and is never mistaken for a crash.
        command.process_group(0).env(&mark, "1");
        Self {
            watcher: Watcher::start(include_str!("family.sh"), mark),
        }
    }

    pub fn has_started(&mut self, head: &Child) {
        if let Some(watcher) = &mut self.watcher {
            watcher.tell(&head.id().to_string());
        }
    }

    pub fn kill(self, head: &Child) {
        if let Some(watcher) = self.watcher {
            watcher.act_now();
        }
        // In case there was no watcher, or something else had ended it.
        let _ = kill_process_group(Pid::from_child(head), Signal::KILL);
    }
}
