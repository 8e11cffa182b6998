//! A result as JUnit XML and as Markdown, for a CI system to show.

use maud::html;
use serde_json::Value;

use crate::report::{Output, Status};

/// Each finding's code, stage, severity, message and fix.
fn findings(output: &Output) -> Vec<[String; 5]> {
    let field = |finding: &Value, name: &str| finding[name].as_str().unwrap_or_default().to_owned();
    let all = output.json["findings"].as_array().into_iter().flatten();
    let mut rows: Vec<_> = all
        .map(|finding| {
            ["code", "stage", "severity", "message", "fix"].map(|name| field(finding, name))
        })
        .collect();
    rows.extend(
        output.json["error"]
            .as_str()
            .map(|error| ["error", "run", "inconclusive", error, ""].map(str::to_owned)),
    );
    rows
}

/// XML cannot hold control characters, even escaped.
fn plain(text: &str) -> String {
    text.replace(
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

/// A case for each finding, and one that passes if none of them is a fault.
pub fn junit(command: &str, output: &Output) -> String {
    let (rows, suite, clean) = (
        findings(output),
        format!("optotype.{command}"),
        output.status == Status::Clean,
    );
    let count = |severity: &str| rows.iter().filter(|row| row[2] == severity).count();
    let xml = html! {
        testsuites {
            testsuite name=(suite) tests=(rows.len() + usize::from(clean)) failures=(count("fault")) errors=(count("inconclusive")) {
                @if clean { testcase classname=(suite) name="no fault" {} }
                @for [code, stage, severity, message, fix] in &rows {
                    testcase classname={ (suite) "." (stage) } name=(code) {
                        @match severity.as_str() {
                            "fault" => failure type=(code) message=(message) { (message) " " (fix) },
                            "inconclusive" => error type=(code) message=(message) { (message) " " (fix) },
                            _ => system-out { (message) " " (fix) },
                        }
                    }
                }
                system-out { (output.text) }
            }
        }
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n",
        plain(&xml.into_string())
    )
}

pub fn markdown(command: &str, output: &Output) -> String {
    let verdict = match output.status {
        Status::Clean => "clean",
        Status::Fault => "a fault was found",
        Status::BadInput | Status::Inconclusive => "inconclusive",
    };
    let mut page = format!("## optotype {command}: {verdict}\n\n");
    let rows = findings(output);
    if !rows.is_empty() {
        page += "| Finding | Stage | Severity | Cause | Fix |\n|---|---|---|---|---|\n";
    }
    let escaped = |c: char| {
        if "\\`*_[]<>|&~!@#$".contains(c) {
            format!("\\{c}")
        } else {
            c.to_string()
        }
    };
    for [code, rest @ ..] in rows {
        let cells = rest.map(|cell| {
            plain(&cell)
                .replace('\n', " ")
                .chars()
                .map(escaped)
                .collect::<String>()
        });
        page += &format!("| `{code}` | {} |\n", cells.join(" | "));
    }
    // Indented, so that nothing in it can end the block.
    page + &plain(&output.text)
        .lines()
        .map(|line| format!("\n    {line}"))
        .collect::<String>()
        + "\n"
}
