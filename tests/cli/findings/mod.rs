//! Findings, baselines and the files that CI shows.

mod catalogue;
mod ci_files;
mod older_baselines;
mod outcome;
mod rare;

use crate::environment::clean_command;
use crate::support::Scratch;

/// What the command prints for a person, once it has ended with this status.
#[track_caller]
fn printed(scratch: &Scratch, status: i32, line: &str) -> String {
    let output = clean_command(env!("CARGO_BIN_EXE_optotype"))
        .args(shlex::split(line).unwrap())
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}
