//! An experiment's verdict, with the evidence for it.

use std::collections::BTreeMap;
use std::fmt::Display;

use maud::{Markup, html};
use optotype_base::error::Result;
use optotype_base::finding::Severity;
use optotype_stats::{Side, written_p};

use super::flips::{add_flips, filmstrips_of};
use super::plan::as_argument;
use super::spending::add_spending;
use super::{arms_chart, subject};
use crate::agent::endpoints::Endpoint;
use crate::agent::filmstrip::Filmstrips;
use crate::agent::policy::settings::PolicyName;
use crate::agent::rows::episodes::TrialRow;
use crate::experiment::ExperimentResult;
use crate::experiment::analysis::arms::ArmResult;
use crate::experiment::analysis::contrast::Contrast;
use crate::experiment::analysis::own_agents::SentByArm;
use crate::experiment::analysis::verdict::{Standing, Verdict};
use crate::experiment::analysis::wording::{Unit, written_estimate};
use crate::experiment::plan::{ArmPlan, Plan};
use crate::render::output::{Gate, NextStep, Output, Status};
use crate::render::page;
use crate::render::summary::Summary;
use crate::render::words::{difference, or_unknown, rate};

const CONTRAST_HEADER: [&str; 5] = ["stratum", "endpoint", "arms", "pairs", "difference"];

/// The verdict alone. It needs none of the run's images, and writes nothing.
pub fn verdict(result: &ExperimentResult) -> Output {
    let verdict = &result.verdict;
    let mut text = Summary::default();
    text.lines(
        [headline(verdict)]
            .into_iter()
            .chain(primary_result(verdict))
            .chain(stopped(verdict)),
    );
    text.extend(&summary(result));
    let output = Output::new(verdict, text.terminal(), Status::of(&verdict.findings));
    output.judged(headline(verdict), vec![test_case(verdict)])
}

/// The whole run is one case, so that no part of a run with no verdict shows as passed.
fn test_case(verdict: &Verdict) -> Gate {
    let mut sentences = vec![format!("{}.", headline(verdict))];
    sentences.extend(primary_result(verdict));
    let grave = verdict
        .findings
        .iter()
        .filter(|it| it.severity != Severity::Note);
    sentences.extend(grave.map(|finding| finding.message.clone()));
    Gate {
        name: verdict.plan.clone(),
        status: Status::of(&verdict.findings),
        message: sentences.join(" "),
    }
}

fn stopped(verdict: &Verdict) -> Option<String> {
    let stop = verdict.stopped.as_ref()?;
    let is_shown = |side| stop.is_better(side) == Some(true);
    let why = if is_shown(Side::A) || is_shown(Side::B) {
        "the primary test had decided"
    } else {
        "the rest had next to no chance of changing the outcome"
    };
    Some(format!(
        "Stopped after {} of {} tasks, since {why}. The primary test's p and interval allow for \
         the stop. The other figures of stratum `{}` do not.",
        stop.tasks_run, stop.tasks_planned, stop.stratum
    ))
}

/// Writes the run's report.html too.
pub fn output(result: &ExperimentResult) -> Result<Output> {
    let folder = &result.folder;
    let plan = &result.setup.frozen.plan;
    let mut filmstrips = Filmstrips::new(folder);
    let body = html! {
        @if let Some(sentence) = primary_result(&result.verdict) { p { (sentence) } }
        @if let Some(sentence) = stopped(&result.verdict) { p { (sentence) } }
        (arms_chart::chart(&result.verdict))
        (filmstrips_of(&result.verdict.flips, &result.trials, &mut filmstrips)?)
        h2 { "The figures" }
        (summary(result).html())
        (page::folded("Trials, in the order run", html! {
            @for row in &result.trials {
                details { (trial_heading(row, plan)) (filmstrips.of_trial(&row.trial)?) }
            }
        }))
        (filmstrips.images())
    };
    let headline = headline(&result.verdict);
    let page = page::html(&subject::of(result), &headline, folder.created(), body);
    let mut output = verdict(result);
    output.next = Some(match result.verdict.status {
        Standing::Unfinished if result.verdict.gates_a_build => NextStep::again(
            "To resume, if nothing under test has changed",
            &["--resume"],
            "--resume",
        ),
        Standing::Unfinished => NextStep::again(
            "To resume, once the cause is put right or the limit raised",
            &[],
            "",
        ),
        _ => {
            let command = format!("experiment verdict {}", as_argument(&folder.path));
            NextStep::other(
                "To have anyone judge it again, from its folder alone",
                command,
            )
        }
    });
    output.with_report(folder, &page)
}

/// The primary comparison, in a sentence.
fn primary_result(verdict: &Verdict) -> Option<String> {
    let test = verdict.tests.first().filter(|test| test.pairs > 0)?;
    let comparison = &test.comparison;
    let [a, b] = &comparison.arms;
    let passes = |name: &String| {
        let is_it = |arm: &&ArmResult| arm.arm == *name && arm.stratum == comparison.stratum;
        let passed = verdict.arms.iter().find(is_it)?.passed;
        Some(format!("{} of {}", passed.k, passed.n))
    };
    let mut sentence = format!("{a} passed {}, and {b} passed {}.", passes(a)?, passes(b)?);
    if test.difference.is_some() {
        let gap = gap(test);
        let what = match comparison.endpoint {
            Endpoint::Passed => "pass rate".into(),
            other => other.to_string().replace('_', " "),
        };
        sentence += &format!(" From {a} to {b}, the change in {what} is {gap}.");
    }
    Some(sentence)
}

fn trial_heading(row: &TrialRow, plan: &Plan) -> Markup {
    let trial = &row.trial;
    let answer = trial.answer.as_deref().unwrap_or_default();
    html! {
        summary {
            (row.task)
            @if plan.repeats > 1 { ", repeat " (row.repeat + 1) }
            ", arm " (row.arm) ": "
            b.(if trial.passed() { "good" } else { "bad" }) { (trial.outcome) }
            " " code { (format!("{answer:.80}")) }
        }
    }
}

fn headline(verdict: &Verdict) -> String {
    if verdict.gates_a_build {
        let result = match Status::of(&verdict.findings) {
            Status::Clean => "passed",
            Status::Fault => "failed",
            Status::BadInput | Status::Inconclusive => "undecided",
        };
        return format!("Gate {result}: {}", verdict.outcome());
    }
    let label = if verdict.exploratory {
        "Exploratory result"
    } else if verdict.verdict.is_some() {
        "Verdict"
    } else {
        "Outcome"
    };
    let caveat = if verdict.one_step { " (one-step)" } else { "" };
    let standing = match (verdict.confirmatory, verdict.exploratory) {
        (true, _) if verdict.verdict.is_some() => " (confirmatory)",
        (false, false) => " (not confirmatory)",
        _ => "",
    };
    format!("{label}{caveat}: {}{standing}", verdict.outcome())
}

fn summary(result: &ExperimentResult) -> Summary {
    let verdict = &result.verdict;
    let mut summary = Summary::default();
    let plan = &result.setup.frozen.plan;
    summary.lines(about(verdict, plan, result.folder.created()));
    add_arms(&mut summary, &verdict.arms);
    add_spending(&mut summary, &verdict.spending);
    add_sent(&mut summary, &verdict.sent);
    add_loop_levels(&mut summary, &verdict.arms, plan);
    add_what_happened(&mut summary, &verdict.arms);
    add_flips(&mut summary, &verdict.flips);
    add_tests(&mut summary, verdict);
    add_described(&mut summary, &verdict.descriptive, plan);
    add_claims(&mut summary, verdict);
    add_attempts(&mut summary, verdict);
    summary.findings(&verdict.findings);
    summary
}

fn about(verdict: &Verdict, plan: &Plan, started: &str) -> [String; 4] {
    let mut models: Vec<String> = verdict.answered_by.iter().cloned().collect();
    if models.is_empty() {
        models.push(plan.model.name.in_words());
    }
    let errors: Vec<String> = verdict
        .exclusions_by_arm
        .iter()
        .map(|(arm, count)| format!("{arm}: {count}"))
        .collect();
    let registration = registration(verdict);
    let our_loop = format!(
        "{}{} on {} at {}",
        models.join(", "),
        reached_at(verdict),
        verdict.browser,
        plan.screen,
    );
    let what_ran = match (plan.runs_our_loop(), verdict.sent.is_empty()) {
        (true, true) => our_loop,
        (true, false) => format!("{our_loop}, beside commands of your own"),
        (false, _) => format!("Commands of your own{}", reached_at(verdict)),
    };
    let conditions = format!(
        "{what_ran}. {} pairs, {} excluded (errors by arm: {}). Intervals are 95%.",
        verdict.pairs,
        verdict.excluded,
        errors.join(", "),
    );
    [
        format!("{}, {registration}.", verdict.plan),
        confirmatory(verdict, started),
        format!("Hypothesis: {}", verdict.hypothesis),
        conditions,
    ]
}

fn confirmatory(verdict: &Verdict, started: &str) -> String {
    match &verdict.commit {
        _ if verdict.gates_a_build => format!("This run of the gate began at {started}."),
        Some(commit) if verdict.confirmatory => format!(
            "Confirmatory: yes. Commit {commit:.12} held the registration before the first trial, \
             this is the first attempt, and its rows agree with its logs."
        ),
        _ => "Confirmatory: no. The findings say why.".into(),
    }
}

fn reached_at(verdict: &Verdict) -> String {
    if verdict.hosts.is_empty() {
        return String::new();
    }
    let hosts = Vec::from_iter(verdict.hosts.iter().map(String::as_str));
    format!(" (from {})", hosts.join(", "))
}

fn registration(verdict: &Verdict) -> String {
    let Some(stamp) = &verdict.registration else {
        if verdict.gates_a_build {
            return "a gate for a build".into();
        }
        return "EXPLORATORY: no registration covers this run".into();
    };
    let mut text = format!("registered {} as {:.12}", stamp.registered, stamp.hash);
    if let Some(original) = &stamp.replicates {
        text += &format!(", replicating {original:.12}");
    }
    for amended in &stamp.supersedes {
        text += &format!(", amending {amended:.12}");
    }
    text
}

fn add_arms(summary: &mut Summary, arms: &[ArmResult]) {
    let rows = arms.iter().map(|arm| {
        vec![
            arm.stratum.clone(),
            arm.arm.clone(),
            rate(&arm.passed),
            or_unknown(arm.mean_steps, 1),
            or_unknown(arm.mean_tokens, 0),
            or_unknown(arm.mean_seconds, 1),
        ]
    });
    let header = ["stratum", "arm", "passed", "steps", "tokens", "seconds"];
    summary.table("Arms (means are per trial)", &header, rows);
}

fn add_sent(summary: &mut Summary, arms: &[SentByArm]) {
    let rows = arms.iter().filter(|arm| arm.trials_seen > 0).map(|arm| {
        let images = Vec::from_iter(arm.images.iter().map(String::as_str));
        vec![
            arm.arm.clone(),
            format!("{} of {}", arm.trials_seen, arm.trials),
            if arm.verified { "yes" } else { "no" }.into(),
            images.join(", "),
        ]
    });
    let header = ["arm", "trials seen", "verified", "images"];
    summary.table("What the commands sent", &header, rows);
}

/// Some endpoints count only what one policy does, and are nothing in arms that lack it.
fn can_apply<'a>(endpoint: Endpoint, mut arms: impl Iterator<Item = &'a ArmPlan>) -> bool {
    let needed = match endpoint {
        Endpoint::Rollbacks | Endpoint::RollbackDepth => PolicyName::Rollback,
        Endpoint::EarlyStops => PolicyName::R3,
        _ => return true,
    };
    arms.any(|arm| arm.policy.iter().any(|policy| policy.name == needed))
}

fn add_loop_levels(summary: &mut Summary, arms: &[ArmResult], plan: &Plan) {
    let mut measured = Vec::new();
    for arm in arms {
        let levels = arm.endpoints.iter().filter(|(_, level)| level.out_of > 0.0);
        measured.extend(levels.map(|(&endpoint, level)| (arm, endpoint, level)));
    }
    measured.retain(|&(_, endpoint, _)| can_apply(endpoint, plan.arm.iter()));
    measured.sort_by_key(|&(arm, endpoint, _)| (&arm.stratum, endpoint));
    let rows = measured.into_iter().map(|(arm, endpoint, measure)| {
        let estimate = written_estimate(measure.estimate, Unit::of_level(endpoint));
        vec![
            arm.stratum.clone(),
            endpoint.to_string(),
            arm.arm.clone(),
            format!("{}/{}", measure.amount, measure.out_of),
            estimate,
        ]
    });
    let header = ["stratum", "endpoint", "arm", "count", "level"];
    summary.table("The loop", &header, rows);
}

fn add_what_happened(summary: &mut Summary, arms: &[ArmResult]) {
    let mut rows = Vec::new();
    for arm in arms {
        let in_inputs = format!(" in {} inputs", arm.inputs);
        let tallies = [
            ("failures", tally(&arm.failed_at, "")),
            ("interventions", tally(&arm.interventions, "")),
            ("noise", tally(&arm.injected, &in_inputs)),
        ];
        for (what, counts) in tallies {
            if !counts.is_empty() {
                rows.push(vec![
                    arm.stratum.clone(),
                    arm.arm.clone(),
                    what.into(),
                    counts,
                ]);
            }
        }
    }
    summary.table("What happened", &["stratum", "arm", "", "counts"], rows);
}

fn tally(counts: &BTreeMap<impl Display, usize>, suffix: &str) -> String {
    let counts: Vec<String> = counts
        .iter()
        .map(|(kind, count)| format!("{count} {kind}{suffix}"))
        .collect();
    counts.join(", ")
}

fn add_tests(summary: &mut Summary, verdict: &Verdict) {
    let title = if verdict.exploratory {
        "Planned tests, exploratory"
    } else if verdict.gates_a_build {
        "Planned tests, primary first"
    } else {
        "Registered tests, primary first"
    };
    let mut header = CONTRAST_HEADER.to_vec();
    header.extend(["better / worse", "test", "p", "p, Holm"]);
    let rows = verdict.tests.iter().map(|test| {
        let mut row = contrast_row(test);
        row.extend([
            format!("{} / {}", test.only_b, test.only_a),
            test.test.to_string(),
        ]);
        if test.is_cut_short() {
            row.push("not made".into());
        } else {
            row.extend([test.p, test.p_holm.unwrap_or(test.p)].map(written_p));
        }
        row
    });
    summary.table(title, &header, rows);
}

fn add_described(summary: &mut Summary, contrasts: &[Contrast], plan: &Plan) {
    let applies = |Contrast { comparison, .. }: &&Contrast| {
        let is_compared = |arm: &&ArmPlan| comparison.arms.contains(&arm.name);
        can_apply(comparison.endpoint, plan.arm.iter().filter(is_compared))
    };
    let rows = contrasts.iter().filter(applies).map(contrast_row);
    summary.table("Described, not tested", &CONTRAST_HEADER, rows);
}

fn contrast_row(contrast: &Contrast) -> Vec<String> {
    let comparison = &contrast.comparison;
    let [a, b] = &comparison.arms;
    vec![
        comparison.stratum.clone(),
        comparison.endpoint.to_string(),
        format!("{b} less {a}"),
        contrast.pairs.to_string(),
        gap(contrast),
    ]
}

fn gap(contrast: &Contrast) -> String {
    if contrast.comparison.endpoint.is_share() && contrast.difference.is_some() {
        difference(contrast.difference, 100.0) + " points"
    } else {
        difference(contrast.difference, 1.0)
    }
}

fn add_claims(summary: &mut Summary, verdict: &Verdict) {
    let kinds = [
        ("gate", &verdict.gates),
        ("decision", &verdict.decisions),
        ("prediction", &verdict.predictions),
    ];
    let mut rows = Vec::new();
    for (kind, claims) in kinds {
        for claim in claims {
            let holds = match claim.holds {
                Some(true) => "yes",
                Some(false) => "no",
                None => "open",
            };
            rows.push(vec![
                kind.into(),
                claim.name.clone(),
                holds.into(),
                claim.evidence.clone(),
            ]);
        }
    }
    let header = ["kind", "name", "holds", "evidence"];
    summary.table("The plan's rules", &header, rows);
}

fn add_attempts(summary: &mut Summary, verdict: &Verdict) {
    let rows = verdict.attempts.iter().map(|attempt| {
        let kind = if attempt.exploratory {
            "exploratory"
        } else {
            "registered"
        };
        vec![
            attempt.started.clone(),
            attempt.run.clone(),
            format!("{:.12}", attempt.plan_hash),
            attempt.model.to_string(),
            kind.into(),
            attempt.outcome.clone().unwrap_or("did not end".into()),
        ]
    });
    let header = ["started", "run", "plan", "model", "kind", "outcome"];
    summary.table(
        "Every known attempt at this plan, and earlier ones under other names",
        &header,
        rows,
    );
}
