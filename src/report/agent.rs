//! The result of an `agent` run.

use maud::html;
use optotype_base::error::{Error, Result};
use serde_json::json;

use crate::analysis::endpoints::failed_at;
use crate::report::filmstrip::{Projector, asides};
use crate::report::summary::Summary;
use crate::report::words::{count, dollars};
use crate::report::{Output, Status, page};
use crate::schema::episodes::AgentSetup;
use crate::schema::trial::Outcome;
use crate::store::{RunFolder, load_episodes};

pub fn build(folder: &RunFolder) -> Result<Output> {
    let (setup, episodes): (AgentSetup, _) = (folder.setup()?, load_episodes(folder)?);
    let trial = &episodes
        .rows
        .last()
        .ok_or(Error::Unavailable(
            "this run was interrupted before its trial ended; run it again".into(),
        ))?
        .trial;
    let headline = format!(
        "{}: {} in {}",
        setup.task.id,
        trial.outcome,
        count(trial.steps.len(), "step")
    );
    let image = setup
        .arm
        .path
        .map_or("no image".into(), |path| path.to_string());
    let about = format!(
        "{}\n{} on {} at {}, {image}. Cost: {}.",
        setup.task.instruction,
        setup.arm.model.name,
        episodes.browser,
        setup.screen,
        dollars(trial.usd())
    );

    let mut summary = Summary::default();
    summary.text(&about);
    let rows = (1..=trial.steps.len() + 1).flat_map(|number| {
        let step = trial
            .steps
            .get(number - 1)
            .map(|step| (step.described(), step.effect.clone().unwrap_or_default()));
        asides(trial, number, false)
            .chain(step)
            .chain(asides(trial, number, true))
            .map(move |(what, detail)| vec![number.to_string(), what, detail])
    });
    summary.table("", &["step", "action", "effect"], rows);
    let stage = failed_at(trial, !setup.task.pixels_only.is_empty());
    let failed = trial
        .checks
        .iter()
        .filter(|checked| !checked.passed)
        .map(|checked| {
            format!(
                "Failed check: {} {}",
                json!(checked.check),
                checked.error.as_deref().unwrap_or_default()
            )
        });
    let notes = trial
        .answer
        .iter()
        .map(|answer| format!("Answer: {answer}"))
        .chain(trial.error.clone())
        .chain(failed)
        .chain(stage.map(|stage| format!("Failed at: {stage}")));
    summary.text(
        [headline.clone()]
            .into_iter()
            .chain(notes)
            .collect::<Vec<_>>()
            .join("\n"),
    );

    let mut projector = Projector::new(folder);
    let strip = projector.strip(trial)?;
    let page = page::html(
        "agent",
        &headline,
        folder.created(),
        html! { p.lines { (about) } (strip) (projector.reel()) },
    );
    let status = match trial.outcome {
        Outcome::Passed | Outcome::Done => Status::Clean,
        outcome if outcome.is_error() => Status::Inconclusive,
        _ => Status::Fault,
    };
    let noise = Vec::from_iter(
        (1..)
            .zip(&trial.steps)
            .filter_map(|(number, step)| Some(json!({"step": number, "kind": step.noise?}))),
    );
    let json = json!({"outcome": trial.outcome, "steps": trial.steps.len(), "answer": trial.answer, "error": trial.error, "checks": trial.checks, "usd": trial.usd(), "tokens": trial.tokens(), "failed_at": stage, "interventions": trial.interventions, "noise": noise});
    Output::new(&json, summary.terminal(), status).with_report(folder, &page)
}
