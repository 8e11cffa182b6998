//! How often each policy proposed a stuck action again.

use optotype_base::console::one_line;
use optotype_base::error::Result;

use super::analysis::ReplayScores;
use super::rows::{Event, Setup};
use crate::render::output::{Output, Status};
use crate::render::page;
use crate::render::subject::{self, Subject};
use crate::render::summary::Summary;
use crate::render::words::{count, rate};
use crate::store::{EVENTS, RunFolder, TRIALS};

pub struct ReplayResult {
    folder: RunFolder,
    setup: Setup,
    scores: ReplayScores,
}

/// The result of a stored run, from its rows alone.
pub fn rescore(folder: RunFolder) -> Result<ReplayResult> {
    let setup = folder.setup()?;
    let samples = folder.rows(TRIALS)?;
    let last_event = folder.rows(EVENTS)?.pop();
    let halt = last_event.map(|Event::Halt { reason }| reason);
    Ok(ReplayResult {
        scores: ReplayScores::of(&setup, &samples, halt.as_deref()),
        setup,
        folder,
    })
}

/// Writes the run's report.html too.
pub fn output(result: &ReplayResult) -> Result<Output> {
    let ReplayResult { folder, scores, .. } = result;
    let models: Vec<&str> = scores.answered_by.iter().map(String::as_str).collect();
    let headline = format!(
        "{}, answered by {}",
        count(scores.states, "stuck state"),
        models.join(", ")
    );
    let rows = scores.policies.iter().map(|score| {
        vec![
            score.policy.clone(),
            rate(&score.same_action),
            score.malformed.to_string(),
        ]
    });
    let mut summary = Summary::default();
    summary.table(
        "Intervals are 95%, clustered by task",
        &["policy", "the same action again", "malformed"],
        rows,
    );
    summary.findings(&scores.findings);

    let text = format!("{}.\n{}", one_line(&headline), summary.terminal());
    let page = page::html(
        &subject(result),
        &headline,
        folder.created(),
        summary.html(),
    );
    Output::new(scores, text, Status::of(&scores.findings)).with_report(folder, &page)
}

fn subject(ReplayResult { setup, scores, .. }: &ReplayResult) -> Subject {
    let states = count(scores.states, "stuck state");
    let asked = setup.states.iter().map(|state| &state.model.name);
    Subject {
        command: "replay",
        given: Vec::new(),
        on: format!("{states} from the run that started {}", setup.source),
        model: subject::models(asked, &scores.answered_by),
    }
}
