//! Leaves no program and no temporary file behind, however a command ends.

use std::sync::mpsc::channel;
use std::time::Duration;

use crate::device::end_all_processes;
use crate::render::terminal::print_text_to_stderr;

const INTERRUPTED: i32 = 130;
/// Writing to a pipe that nobody reads never returns.
const WAIT_FOR_STDERR: Duration = Duration::from_millis(200);

/// Tidies up on Ctrl-C, SIGTERM and SIGHUP, and when it is dropped, as a panic drops it too.
pub struct TidyEnding;

impl TidyEnding {
    pub fn arrange() -> Self {
        // A host program may have its own handler, which is then left in place.
        let _ = ctrlc::set_handler(on_interrupt);
        Self
    }
}

impl Drop for TidyEnding {
    fn drop(&mut self) {
        end_all_processes(|| {});
    }
}

/// Rows are on disk as soon as they are finished, so only other programs have to be seen to.
fn on_interrupt() {
    let _no_drafts = optotype_base::files::WRITING.write();
    end_all_processes(|| {
        say_interrupted();
        std::process::exit(INTERRUPTED);
    });
}

fn say_interrupted() {
    let (saying, said) = channel::<()>();
    let _ = std::thread::Builder::new().spawn(move || {
        print_text_to_stderr(
            "\nInterrupted. A run keeps its finished trials, and the same command resumes it.",
        );
        drop(saying);
    });
    let _ = said.recv_timeout(WAIT_FOR_STDERR);
}
