//! OSWorld's `summary/results.json`, to which every run adds a row for each task.

use std::io::Read;

use optotype_base::error::{Result, reject};
use optotype_base::files::composed;
use serde::Deserialize;
use serde_json::Value;

use super::log::{Attempt, Log, Outcome};
use super::{Choice, json_stream};
use crate::compare::scoresheet::Harness;

pub const SUMMARY: &str = "summary/results.json";
const GIVE_THE_FOLDER: &str = "give the model's own folder instead, which holds the domains";

#[derive(Deserialize)]
struct Row {
    application: String,
    task_id: String,
    status: String,
    score: Value,
}

impl Row {
    /// `success` says only that the task ran.
    fn outcome(&self) -> Result<Outcome> {
        let Self {
            task_id,
            status,
            score,
            ..
        } = self;
        match (status.as_str(), score_in(&score.to_string())) {
            ("error", _) => Ok(Outcome::Error),
            ("success", Some(outcome)) => Ok(outcome),
            ("success", None) => reject!("`{task_id}` has the score {score}; make it a number"),
            _ => reject!("`{task_id}` has the status `{status}`; make it `success` or `error`"),
        }
    }
}

/// Whatever an evaluator returned, as Python or JSON writes it.
pub fn score_in(text: &str) -> Option<Outcome> {
    match text.trim().to_lowercase().as_str() {
        "true" => Some(Outcome::Score(1.0)),
        "false" => Some(Outcome::Score(0.0)),
        "" | "none" | "null" | "nan" => Some(Outcome::Unscored),
        number => number.parse().ok().map(Outcome::Score),
    }
}

pub fn attempt(task: String, domain: &str, outcome: Outcome) -> Attempt {
    Attempt {
        task,
        repeat: 1,
        outcome,
        stratum: Some(composed(&domain.to_lowercase())),
        amounts: Vec::new(),
    }
}

pub fn read_summary(source: impl Read, choice: &Choice<'_>) -> Result<Log> {
    if choice.model.is_some() {
        reject!("OSWorld's summary names no models; {GIVE_THE_FOLDER}");
    }
    let rows: Vec<Row> = json_stream::parse(source, None, "OSWorld's summary")?;
    let mut log = Log::new(Harness::OsWorld, "summary".into());
    let mut rescored = 0;
    for row in rows {
        let outcome = row.outcome()?;
        let earlier = log.add(attempt(row.task_id, &row.application, outcome))?;
        let had_score = earlier.is_some_and(|earlier| matches!(earlier.outcome, Outcome::Score(_)));
        rescored += usize::from(had_score);
    }
    // OSWorld never reruns a task that has a score, but all models in a result folder share this file.
    let doubt = format!(
        "later rows replace {rescored} of its scores, as when several models share a summary; \
         {GIVE_THE_FOLDER}"
    );
    if rescored > 1 && rescored * 2 > log.attempts() {
        reject!("{doubt}");
    }
    if rescored > 0 {
        log.cautions.push(doubt + ".");
    }
    Ok(log)
}
