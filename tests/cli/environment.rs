//! What a program started by a test may inherit. A developer's keys and base URLs are not among
//! it, so no test can reach a vendor or spend money.

use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::process::Command;

const INHERITED: &[&str] = &[
    // To find programs and a place for files.
    "PATH",
    "HOME",
    "TMPDIR",
    "LANG",
    "OPTOTYPE_CHROMIUM",
    "OPTOTYPE_NO_SANDBOX",
    "RUST_BACKTRACE",
    // The same on Windows, whose sockets need the first.
    "SystemRoot",
    "ComSpec",
    "PATHEXT",
    "TEMP",
    "USERPROFILE",
    "ProgramFiles",
    "ProgramFiles(x86)",
    // To find or download the embedded model.
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "HUGGINGFACE_HUB_CACHE",
    "HF_ENDPOINT",
    "HF_HUB_OFFLINE",
    "TRANSFORMERS_OFFLINE",
    "HF_HUB_DOWNLOAD_TIMEOUT",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    // Only the proxy for HTTPS, since the tests' own servers speak plain HTTP.
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "no_proxy",
];

pub fn clean_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear();
    for name in INHERITED {
        if let Some(value) = std::env::var_os(name) {
            command.env(name, value);
        }
    }
    command.env("PATH", path_with_optotype());
    command
}

/// As after an install, and ahead of any release that the developer has.
pub fn path_with_optotype() -> OsString {
    let mut ours = std::path::absolute(env!("CARGO_BIN_EXE_optotype")).unwrap();
    ours.pop();
    let inherited = std::env::var_os("PATH").unwrap();
    join_paths([ours].into_iter().chain(split_paths(&inherited))).unwrap()
}

#[test]
#[cfg(unix)]
fn a_started_program_inherits_only_the_listed_variables() {
    // Cargo gives every test variables of its own, so there is always something to leave out.
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    let output = clean_command("env").output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    assert!(listing.contains("PATH="));
    for line in listing.lines() {
        let (name, _) = line.split_once('=').unwrap();
        assert!(INHERITED.contains(&name), "{name} was inherited");
    }
}
