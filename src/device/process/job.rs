//! A program together with all that it started, as a job object of Windows.

use std::io::{stderr, stdin, stdout};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

/// It is killed when we end, unless it has been dropped: the system closes our handle to the job
/// however we end. `None` where no job can be made.
pub struct Family(Option<Job>);

impl Family {
    /// Makes a command the head of a new family.
    pub fn headed_by(command: &mut Command) -> Self {
        keep_our_streams_to_ourselves();
        // In a group of its own, Ctrl-C reaches only us, and is never mistaken for a crash.
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED);
        Self(Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok())
    }

    /// The head runs only once it has joined, so all that it starts is a member.
    pub fn has_started(&mut self, head: &Child) {
        if let Some(job) = &self.0 {
            let _ = job.assign_process(head.as_raw_handle() as isize);
        }
        resume(head);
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

/// A child gets our own streams besides those that it is given. If a daemon that it left held
/// them, whoever reads our output would wait for that daemon to end.
#[expect(unsafe_code, reason = "the standard library has no such call")]
fn keep_our_streams_to_ourselves() {
    let streams = [
        stdin().as_raw_handle(),
        stdout().as_raw_handle(),
        stderr().as_raw_handle(),
    ];
    for stream in streams {
        // SAFETY: it touches no memory of ours, and only fails if a stream is missing.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

#[expect(unsafe_code, reason = "the standard library hides a child's thread")]
fn resume(child: &Child) {
    #[link(name = "ntdll", kind = "raw-dylib")]
    unsafe extern "system" {
        fn NtResumeProcess(process: RawHandle) -> i32;
    }
    // SAFETY: the handle is open for as long as `child` is borrowed.
    unsafe { NtResumeProcess(child.as_raw_handle()) };
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_head_does_nothing_until_it_has_joined() {
        let mut command = Command::new("cmd");
        command.args(["/d", "/c", "exit 7"]).stdin(Stdio::null());
        let mut family = Family::headed_by(&mut command);
        let mut head = command.spawn().unwrap();
        std::thread::sleep(Duration::from_secs(1));
        assert_eq!(head.try_wait().unwrap(), None);
        family.has_started(&head);
        assert_eq!(head.wait().unwrap().code(), Some(7));
    }
}
