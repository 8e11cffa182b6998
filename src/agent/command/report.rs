//! The result of an `agent` run.

use maud::html;
use optotype_base::error::{Error, Result};
use optotype_base::finding::Finding;
use serde::Serialize;
use serde_json::json;

use crate::agent::endpoints::{FailedAt, failed_at};
use crate::agent::filmstrip::{Aside, Filmstrips, asides_before, asides_on_action};
use crate::agent::policy::noise::NoiseKind;
use crate::agent::rows::episodes::AgentSetup;
use crate::agent::rows::loading::load_episodes;
use crate::agent::rows::trial::{Intervention, Outcome, Trial};
use crate::agent::task::definition::Checked;
use crate::agent::thinking;
use crate::editions::Edition;
use crate::render::output::{Output, Status};
use crate::render::page;
use crate::render::subject::{Subject, models};
use crate::render::summary::Summary;
use crate::render::words::{count, dollars};
use crate::store::RunFolder;

pub struct AgentResult {
    folder: RunFolder,
    setup: AgentSetup,
    device_name: String,
    /// The run's last.
    trial: Trial,
    failed_at: Option<FailedAt>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct AgentJson<'a> {
    outcome: Outcome,
    steps: usize,
    answer: Option<&'a str>,
    error: Option<&'a str>,
    checks: &'a [Checked],
    usd: Option<f64>,
    tokens: Option<f64>,
    failed_at: Option<FailedAt>,
    interventions: &'a [Intervention],
    noise: Vec<InjectedNoise>,
    edition: Edition,
    findings: &'a [Finding],
}

#[derive(Serialize)]
struct InjectedNoise {
    step: usize,
    kind: NoiseKind,
}

/// The result of a stored run, from its rows alone.
pub fn rescore(folder: RunFolder) -> Result<AgentResult> {
    let setup: AgentSetup = folder.setup()?;
    let mut episodes = load_episodes(&folder)?;
    let Some(last) = episodes.rows.pop() else {
        return Err(Error::Unavailable(
            "this run was interrupted before its trial ended; run it again".into(),
        ));
    };
    let needs_pixels = !setup.task.pixels_only.is_empty();
    Ok(AgentResult {
        folder,
        setup,
        device_name: episodes.browser,
        failed_at: failed_at(&last.trial, needs_pixels),
        findings: Vec::from_iter(thinking::dropped_in_trial(&last.trial)),
        trial: last.trial,
    })
}

/// Writes the run's report.html too.
pub fn output(result: &AgentResult) -> Result<Output> {
    let AgentResult { folder, trial, .. } = result;
    let headline = format!(
        "{}: {} in {}",
        result.setup.task.id,
        trial.outcome,
        count(trial.steps.len(), "step")
    );

    let mut summary = Summary::default();
    summary.lines(about(result));
    summary.table("", &["step", "action", "effect"], step_rows(trial));
    summary.lines(ending(&headline, result));
    summary.findings(&result.findings);

    let mut filmstrips = Filmstrips::new(folder);
    let strip = filmstrips.of_trial(trial)?;
    let mut findings = Summary::default();
    findings.findings(&result.findings);
    let body = html! {
        p { "Sent: " (image_and_cost(result)) }
        (findings.html())
        (strip)
        (filmstrips.images())
    };
    let page = page::html(&subject(result), &headline, folder.created(), body);
    Output::new(&as_json(result), summary.terminal(), status(trial.outcome))
        .with_report(folder, &page)
}

fn subject(result: &AgentResult) -> Subject {
    let AgentSetup {
        task, arm, screen, ..
    } = &result.setup;
    let mut on = format!("{} at {screen}", result.device_name);
    if let Some(url) = &task.url {
        on += &format!(", from {url}");
    }
    let answered = result.trial.replies().flat_map(|reply| &reply.model);
    Subject {
        command: "agent",
        given: vec![("Task", task.instruction.clone())],
        on,
        model: models([&arm.model.name], answered),
    }
}

fn about(result: &AgentResult) -> [String; 2] {
    let setup = &result.setup;
    let model = &setup.arm.model;
    let mut names = result.trial.replies().filter_map(|it| it.model.clone());
    let own_name = names.next().filter(|_| model.is_examinee());
    let conditions = format!(
        "{} on {} at {}, {}",
        own_name.unwrap_or_else(|| model.name.in_words()),
        result.device_name,
        setup.screen,
        image_and_cost(result)
    );
    [setup.task.instruction.clone(), conditions]
}

fn image_and_cost(result: &AgentResult) -> String {
    let image = match result.setup.arm.path {
        Some(path) => path.to_string(),
        None => "no image".into(),
    };
    format!("{image}. Cost: {}.", dollars(result.trial.usd()))
}

fn step_rows(trial: &Trial) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    // A policy may act before a step that then never comes.
    for number in 1..=trial.steps.len() + 1 {
        let aside_row = |aside: Aside| vec![number.to_string(), aside.label, aside.detail];
        rows.extend(asides_before(trial, number).into_iter().map(aside_row));
        if let Some(step) = trial.steps.get(number - 1) {
            let effect = step.effect.clone().unwrap_or_default();
            rows.push(vec![number.to_string(), step.described(), effect]);
        }
        rows.extend(asides_on_action(trial, number).into_iter().map(aside_row));
    }
    rows
}

fn ending(headline: &str, result: &AgentResult) -> Vec<String> {
    let trial = &result.trial;
    let mut lines = vec![headline.to_owned()];
    if let Some(answer) = &trial.answer {
        lines.push(format!("Answer: {answer}"));
    }
    if let Some(error) = &trial.error {
        lines.push(error.clone());
    }
    for failed in trial.checks.iter().filter(|checked| !checked.passed) {
        let error = failed.error.as_deref().unwrap_or_default();
        lines.push(format!("Failed check: {} {error}", json!(failed.check)));
    }
    if let Some(stage) = result.failed_at {
        lines.push(format!("Failed at: {stage}"));
    }
    lines
}

fn status(outcome: Outcome) -> Status {
    match outcome {
        Outcome::Passed | Outcome::Done => Status::Clean,
        _ if outcome.is_error() => Status::Inconclusive,
        _ => Status::Fault,
    }
}

fn as_json(result: &AgentResult) -> AgentJson<'_> {
    let trial = &result.trial;
    let mut noise = Vec::new();
    for (number, step) in (1..).zip(&trial.steps) {
        if let Some(kind) = step.noise {
            noise.push(InjectedNoise { step: number, kind });
        }
    }
    AgentJson {
        outcome: trial.outcome,
        steps: trial.steps.len(),
        answer: trial.answer.as_deref(),
        error: trial.error.as_deref(),
        checks: &trial.checks,
        usd: trial.usd(),
        tokens: trial.tokens(),
        failed_at: result.failed_at,
        interventions: &trial.interventions,
        noise,
        edition: result.setup.edition,
        findings: &result.findings,
    }
}
