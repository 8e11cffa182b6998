//! A result as a CI system shows it: as JUnit XML, and as Markdown.

use maud::{Markup, html};
use optotype_base::console::{one_line, printable};
use optotype_base::finding::Severity;

use super::output::{Output, Status};
use crate::findings::baseline::GatedCommand;
use crate::findings::outcome::Outcome;

/// A finding, or the error that stopped the command.
struct Case<'a> {
    code: &'a str,
    stage: &'a str,
    severity: Severity,
    message: &'a str,
    fix: &'a str,
}

fn cases(output: &Output) -> Vec<Case<'_>> {
    let findings = output.outcome.iter().flat_map(Outcome::each_finding);
    let findings = findings.map(|finding| Case {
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

/// What a run that passes has, if it has faults.
fn excused(output: &Output) -> Option<&'static str> {
    let outcome = output.outcome.as_ref()?;
    if !outcome.not_held.is_empty() {
        return Some("only faults that the baseline did not look for");
    }
    (!outcome.allowed.is_empty()).then_some("only allowed faults")
}

/// A case for each finding, and one that passes if none of them is a fault.
pub fn junit(command: GatedCommand, output: &Output) -> String {
    let cases = cases(output);
    let suite = format!("optotype.{command}");
    let is_clean = output.status == Status::Clean;
    let passed = excused(output).unwrap_or("no fault");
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
                @if is_clean { testcase classname=(suite) name=(passed) {} }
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
        Status::Clean => excused(output).unwrap_or("clean"),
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
