//! A result as a CI system shows it: held to its baseline, as JUnit XML, and as Markdown.

use maud::{Markup, html};
use optotype_base::console::{one_line, printable};
use optotype_base::finding::{Finding, Severity};
use serde_json::json;

use super::output::{Output, Status};
use super::summary::Summary;
use crate::findings::baseline::GatedCommand;
use crate::stack::report::NO_FAULT;

/// A finding, or the error that stopped the command.
struct Case<'a> {
    code: &'a str,
    stage: &'a str,
    severity: Severity,
    message: &'a str,
    fix: &'a str,
}

fn cases(output: &Output) -> Vec<Case<'_>> {
    let findings = output.findings.iter().map(|finding| Case {
        code: finding.code,
        stage: finding.stage.word(),
        severity: finding.severity,
        message: &finding.message,
        fix: &finding.fix,
    });
    let error = output.json["error"].as_str().map(|message| Case {
        code: "error",
        stage: "run",
        severity: Severity::Inconclusive,
        message,
        fix: "",
    });
    findings.chain(error).collect()
}

/// Adds how the result compares with its baseline.
pub fn add_regressions(output: &mut Output, regressions: Vec<Finding>) {
    let mut summary = Summary::default();
    summary.findings(&regressions);
    if regressions.is_empty() {
        summary.text("Nothing is worse than in the baseline.");
    }
    let lead = match Status::of(&regressions) {
        Status::Clean => "",
        Status::Fault => "This is worse than the baseline. ",
        _ => "This cannot be compared with the baseline. ",
    };
    output.findings.extend(regressions);
    output.status = Status::of(&output.findings);
    let before = match output.text.strip_prefix(NO_FAULT) {
        Some(rest) if output.status != Status::Clean => rest.trim_start(),
        _ => &output.text,
    };
    output.text = format!("{lead}{before}\n\n{}", summary.terminal());
    output.json["findings"] = json!(output.findings);
}

/// A case for each finding, and one that passes if none of them is a fault.
pub fn junit(command: GatedCommand, output: &Output) -> String {
    let cases = cases(output);
    let suite = format!("optotype.{command}");
    let is_clean = output.status == Status::Clean;
    let count = |severity| {
        cases
            .iter()
            .filter(|case| case.severity == severity)
            .count()
    };
    let xml = html! {
        testsuites {
            testsuite
                name=(suite)
                tests=(cases.len() + usize::from(is_clean))
                failures=(count(Severity::Fault))
                errors=(count(Severity::Inconclusive))
            {
                @if is_clean { testcase classname=(suite) name="no fault" {} }
                @for case in &cases { (junit_case(&suite, case)) }
                system-out { (output.text) }
            }
        }
    };
    // XML cannot hold these two, nor most control characters, even escaped.
    let xml = printable(&xml.into_string()).replace(['\u{fffe}', '\u{ffff}'], " ");
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{xml}\n")
}

fn junit_case(suite: &str, case: &Case<'_>) -> Markup {
    let message = one_line(case.message);
    let body = format!("{message} {}", one_line(case.fix));
    html! {
        testcase classname={ (suite) "." (case.stage) } name=(case.code) {
            @match case.severity {
                Severity::Fault => failure type=(case.code) message=(message) { (body) },
                Severity::Inconclusive => error type=(case.code) message=(message) { (body) },
                _ => system-out { (body) },
            }
        }
    }
}

pub fn markdown(command: GatedCommand, output: &Output) -> String {
    let verdict = match output.status {
        Status::Clean => "clean",
        Status::Fault => "a fault was found",
        Status::BadInput | Status::Inconclusive => "inconclusive",
    };
    let mut page = format!("## optotype {command}: {verdict}\n\n");
    let cases = cases(output);
    if !cases.is_empty() {
        page += "| Finding | Stage | Severity | Cause | Fix |\n|---|---|---|---|---|\n";
    }
    for case in cases {
        let cells = [case.stage, case.severity.word(), case.message, case.fix].map(markdown_cell);
        page += &format!("| `{}` | {} |\n", case.code, cells.join(" | "));
    }
    // Indented, so that nothing in it can end the block.
    for line in printable(&output.text).lines() {
        page += &format!("\n    {line}");
    }
    page + "\n"
}

fn markdown_cell(text: &str) -> String {
    let mut cell = String::new();
    for character in one_line(&text.replace('\n', " ")).chars() {
        if "\\`*_[]<>|&~!@#$".contains(character) {
            cell.push('\\');
        }
        cell.push(character);
    }
    cell
}
