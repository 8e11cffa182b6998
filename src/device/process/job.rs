//! A program together with all that it started, as a job object of Windows.

use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use win32job::{ExtendedLimitInfo, Job};

pub const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// It is killed when we end, unless it has been dropped: the system closes our handle to the job
/// however we end. `None` where no job can be made.
pub struct Family(Option<Job>);

impl Family {
    /// Makes a command the head of a new family.
    pub fn headed_by(command: &mut Command) -> Self {
        // In a group of its own, Ctrl-C reaches only us, and is never mistaken for a crash.
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
        Self(Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok())
    }

    /// The head joins while it is still loading, and what it starts from then on is a member.
    pub fn has_started(&mut self, head: &Child) {
        if let Some(job) = &self.0 {
            let _ = job.assign_process(head.as_raw_handle() as isize);
        }
    }

    pub fn kill(mut self, _head: &Child) {
        drop(self.0.take());
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            let _ = job.set_extended_limit_info(&ExtendedLimitInfo::new());
        }
    }
}
