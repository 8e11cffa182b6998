//! How to spell this program in a command that someone will run later.

use std::path::{Path, PathBuf};

use optotype_base::shell;

const NAME: &str = "optotype";

/// Set by `npx` and its kin, by `uvx` and by `cargo run`, which change `PATH` for one command alone.
const SET_BY_RUNNERS: [&str; 3] = ["npm_execpath", "UV", "CARGO"];

/// Its name, or its full path if it is not on the user's `PATH`.
///
/// A runner's own spelling would not do: in another folder it may fetch another version, or none.
pub fn program() -> String {
    let path = own_path().filter(|_| !is_on_users_path());
    shell::quoted_program(&path.unwrap_or(NAME.into()))
}

fn own_path() -> Option<PathBuf> {
    let is_ours = |path: &Path| path.file_stem().is_some_and(|stem| stem == NAME);
    let running = std::env::current_exe().ok()?;
    if is_ours(&running) {
        return Some(running);
    }
    // From the wheel, what runs is Python, and our script is its first argument.
    let script = std::path::absolute(std::env::args_os().nth(1)?).ok()?;
    is_ours(&script).then_some(script)
}

fn is_on_users_path() -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some();
    !SET_BY_RUNNERS.iter().any(is_set) && which::which(NAME).is_ok()
}
