//! What is written to stdout and stderr, either of which may be closed or full.

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use optotype_base::console::{note, printable, steers};
use optotype_base::json::with_format;
use serde_json::Value;

use crate::secrets::{redact, redact_json, redact_message};

/// The version of every command's JSON. Keys are only ever added, so it does not move.
const JSON_FORMAT: u32 = 1;

static STDOUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

pub fn print_json(json: &Value) {
    let mut json = Value::Object(with_format(JSON_FORMAT, json));
    if let Some(Value::String(error)) = json.get_mut("error") {
        *error = redact_message(error);
    }
    redact_json(&mut json);
    print_line(&fully_escaped(&json.to_string()));
}

/// Prints a report, whose line breaks are all our own.
pub fn print_text(text: &str) {
    print_line(&printable(&redact(text)));
}

pub fn print_bytes(bytes: &[u8]) {
    finish_writing(io::stdout().write_all(bytes));
}

/// As [`print_text`], for when stdout is kept for the result.
pub fn print_text_to_stderr(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(&redact(text)));
}

/// Prints one message, which may quote anything.
pub fn print_to_stderr(message: &str) {
    note(&redact_message(message));
}

/// Prints the help or the version.
pub fn print_help(help: &clap::Error) {
    finish_writing(help.print());
}

/// Why some of the result did not reach stdout, if any did not.
pub fn stdout_failure() -> Option<&'static io::Error> {
    STDOUT_FAILURE.get()
}

fn print_line(line: &str) {
    finish_writing(writeln!(io::stdout(), "{line}"));
}

/// A closed pipe is the reader's choice, and no failure.
fn finish_writing(written: io::Result<()>) {
    if let Err(cause) = written.and_then(|()| io::stdout().flush())
        && cause.kind() != ErrorKind::BrokenPipe
    {
        let _ = STDOUT_FAILURE.set(cause);
    }
}

/// The same JSON value. JSON itself demands an escape only for the controls below U+0020.
fn fully_escaped(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if steers(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
