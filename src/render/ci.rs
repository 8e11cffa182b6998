//! A result as a CI system shows it: as JUnit XML, and as Markdown.

use maud::{Markup, html};
use optotype_base::console::{one_line, printable};
use optotype_base::finding::Severity;
use optotype_base::pattern;

use super::output::{Gate, Output, Status};
use crate::findings::outcome::Outcome;

/// A finding, a gate, or the error that stopped the command.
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
    let gates = output.judgement.iter().flat_map(|it| &it.gates);
    let gates = gates.map(|gate| Case {
        code: &gate.name,
        stage: "gate",
        severity: severity_of(gate.status),
        message: &gate.message,
        fix: "",
    });
    let mut cases = Vec::from_iter(findings.chain(gates).chain(error));
    // A command that did not pass never leaves a file in which everything did.
    let severity = severity_of(output.status);
    if severity != Severity::Note && cases.iter().all(|case| case.severity == Severity::Note) {
        cases.push(Case {
            code: "result",
            stage: "run",
            severity,
            message: headline(output),
            fix: "",
        });
    }
    cases
}

fn severity_of(status: Status) -> Severity {
    match status {
        Status::Clean => Severity::Note,
        Status::Fault => Severity::Fault,
        Status::BadInput | Status::Inconclusive => Severity::Inconclusive,
    }
}

fn headline(output: &Output) -> &str {
    match (&output.judgement, output.status) {
        (Some(judgement), _) => &judgement.headline,
        (None, Status::Clean) => excused(output).unwrap_or("clean"),
        (None, Status::Fault) => "a fault was found",
        (None, Status::BadInput | Status::Inconclusive) => "inconclusive",
    }
}

/// What a run that passes has, if it has faults.
fn excused(output: &Output) -> Option<&'static str> {
    let outcome = output.outcome.as_ref()?;
    if !outcome.not_held.is_empty() {
        return Some("only faults that the baseline did not look for");
    }
    (!outcome.allowed.is_empty()).then_some("only allowed faults")
}

/// Whether [`junit`] or [`markdown`] wrote what starts so.
pub fn is_report(text: &str) -> bool {
    pattern!(r#"^(## optotype |<\?xml .*\n<testsuites><testsuite name="optotype\.)"#).is_match(text)
}

/// A case for each gate or finding, and one that passes if no finding is a fault.
pub fn junit(command: &str, output: &Output) -> String {
    let cases = cases(output);
    let suite = format!("optotype.{}", command.replace(' ', "."));
    let has_gates = output.judgement.iter().any(|it| !it.gates.is_empty());
    let is_clean = output.status == Status::Clean && !has_gates;
    let passed = match &output.judgement {
        Some(judgement) => &judgement.headline,
        None => excused(output).unwrap_or("no fault"),
    };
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

pub fn markdown(command: &str, output: &Output) -> String {
    let headline = markdown_cell(headline(output));
    let table = match &output.judgement {
        Some(judgement) => table_of_gates(&judgement.gates),
        None => table_of_findings(&cases(output)),
    };
    let mut page = format!("## optotype {command}: {headline}\n\n{table}");
    // Indented, so that nothing in it can end the block.
    for line in printable(&output.text).lines() {
        page += &format!("\n    {line}");
    }
    page + "\n"
}

fn table_of_findings(cases: &[Case<'_>]) -> String {
    let header = "| Finding | Stage | Severity | Cause | Fix |\n|---|---|---|---|---|\n";
    let rows = cases.iter().map(|case| {
        let cells = [case.stage, case.severity.word(), case.message, case.fix].map(markdown_cell);
        format!("| `{}` | {} |\n", case.code, cells.join(" | "))
    });
    table(header, rows.collect())
}

fn table_of_gates(gates: &[Gate]) -> String {
    let rows = gates.iter().map(|gate| {
        let cells = [&gate.name, gate.result(), &gate.message].map(markdown_cell);
        format!("| {} |\n", cells.join(" | "))
    });
    table("| Gate | Result | Why |\n|---|---|---|\n", rows.collect())
}

fn table(header: &str, rows: String) -> String {
    if rows.is_empty() {
        return rows;
    }
    format!("{header}{rows}")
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
