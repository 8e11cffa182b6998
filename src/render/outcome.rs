//! An outcome in words, the same for the terminal and the page.

use optotype_base::finding::{Finding, Severity};

use super::summary::Summary;
use super::words::count;
use crate::findings::outcome::{Outcome, Status};

/// The findings, and what was made of them.
pub fn summary(outcome: &Outcome) -> Summary {
    let mut summary = Summary::default();
    summary.findings(&outcome.findings());
    if !outcome.allowed.is_empty() {
        summary.text(format!(
            "Accepted with --allow: {}.",
            codes(&outcome.allowed)
        ));
    }
    if outcome.regressions.as_ref().is_some_and(Vec::is_empty) {
        summary.text("Nothing is worse than in the baseline.");
    }
    summary
}

/// What goes before a result's first line, if it fails its baseline.
pub fn baseline_lead(outcome: &Outcome) -> &'static str {
    match outcome.regressions.as_deref().map(Status::of) {
        None | Some(Status::Clean) => "",
        Some(Status::Fault) => "This is worse than the baseline. ",
        Some(_) => "This cannot be compared with the baseline. ",
    }
}

/// The first line of a check. `if_sound` may be untrue of a stack with an allowed fault.
pub fn headline(outcome: &Outcome, if_sound: &str) -> String {
    let of = |severity| outcome.own.iter().filter(move |it| it.severity == severity);
    let lead = baseline_lead(outcome);
    let (verdict, first) = if let Some(first) = of(Severity::Fault).next() {
        let stage = first.stage;
        let verdict = match of(Severity::Fault).count() {
            1 => format!("There is a fault at the {stage} stage. "),
            many => format!("There are {many} faults, the first at the {stage} stage. "),
        };
        (verdict, first)
    } else if let Some(doubt) = of(Severity::Inconclusive).next() {
        ("The result is inconclusive. ".into(), doubt)
    } else if let Some(regression) = outcome.regressions.iter().flatten().next() {
        (String::new(), regression)
    } else if let Some(first) = outcome.not_held.first() {
        let faults = count(outcome.not_held.len(), "fault");
        let codes = codes(&outcome.not_held);
        let verdict = format!("This passes with {faults} that its baseline did not look for");
        (format!("{verdict}: {codes}. "), first)
    } else if let Some(first) = outcome.allowed.first() {
        let faults = count(outcome.allowed.len(), "allowed fault");
        let codes = codes(&outcome.allowed);
        (format!("This passes with {faults}: {codes}. "), first)
    } else {
        return format!("No fault was found. {if_sound}");
    };
    format!("{lead}{verdict}{}.", gist(first))
}

fn codes(faults: &[Finding]) -> String {
    Vec::from_iter(faults.iter().map(|fault| fault.code)).join(", ")
}

/// A message's first clause.
fn gist(Finding { message, .. }: &Finding) -> &str {
    let ends = [": ", ". ", "; "].map(|stop| message.find(stop));
    let end = ends.into_iter().flatten().min().unwrap_or(message.len());
    message[..end].trim_end_matches('.')
}
