//! What is written to stdout and stderr.

use std::io::Write;

use optotype_base::json::with_format;
use serde_json::Value;

/// The version of every command's JSON. Keys are only ever added, so it does not move.
const JSON_FORMAT: u32 = 1;

pub fn print_json(json: &Value) {
    print_line(&Value::Object(with_format(JSON_FORMAT, json)).to_string());
}

pub fn print_text(text: &str) {
    print_line(&printable(text));
}

pub fn print_to_stderr(text: &str) {
    eprintln!("{}", printable(text));
}

/// A closed pipe is the reader's choice, and no reason to panic.
fn print_line(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// Keeps a model's or a file's text from steering the terminal.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{fffd}",
    )
}
