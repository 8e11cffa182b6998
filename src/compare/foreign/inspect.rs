//! Inspect's logs: one JSON object, or an archive whose summaries spare us the transcripts.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use optotype_base::error::{Error, Result, reject};
use optotype_base::files::composed;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use zip::ZipArchive;
use zip::result::ZipError;

use super::inspect_scores::Scores;
use super::json_stream::Limits;
use super::log::{Attempt, Log, Outcome, amounts};
use super::{Choice, inspect_scores, json_stream};
use crate::compare::scoresheet::{Amounts, Harness};

const WHAT: &str = "an Inspect log";
const NEWEST_VERSION: u32 = 2;
const RETRY: &str = "finish it with `inspect eval-retry`, and compare the log that that writes";
/// Summaries shorten a long target, and change its spacing.
const TARGET_LETTERS: usize = 40;

const HEADER_LIMITS: Limits = Limits {
    megabytes: 16,
    entries: 1000,
    megabytes_an_entry: 16,
};
const SUMMARY_LIMITS: Limits = Limits {
    megabytes: 1024,
    entries: 1_000_000,
    megabytes_an_entry: 4,
};

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    version: u32,
    status: String,
    eval: Spec,
    results: Option<IgnoredAny>,
    #[serde(default)]
    invalidated: bool,
    /// Only in a `.json` log.
    samples: Option<Vec<Sample>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    task: String,
    model: String,
    dataset: Dataset,
    config: Config,
}

#[derive(Default, Deserialize)]
struct Dataset {
    sample_ids: Option<Vec<IgnoredAny>>,
}

#[derive(Default, Deserialize)]
struct Config {
    epochs: Option<usize>,
}

/// A sample or its summary.
#[derive(Deserialize)]
struct WrittenSample {
    id: Value,
    epoch: usize,
    #[serde(default)]
    target: Value,
    scores: Option<Scores>,
    error: Option<IgnoredAny>,
    /// A word in a summary, and an object with a `type` in a sample.
    #[serde(default)]
    limit: Value,
    #[serde(default)]
    model_usage: BTreeMap<String, Usage>,
    total_time: Option<f64>,
    turn_count: Option<f64>,
}

#[derive(Deserialize)]
struct Usage {
    total_tokens: Option<f64>,
}

/// The little that is kept of each.
#[derive(Deserialize)]
#[serde(from = "WrittenSample")]
struct Sample {
    id: String,
    epoch: usize,
    target: u32,
    scores: Scores,
    /// What it is whatever its scores say.
    exclusion: Option<Outcome>,
    amounts: Amounts,
}

impl From<WrittenSample> for Sample {
    fn from(sample: WrittenSample) -> Self {
        let was_stopped = sample.limit == "operator" || sample.limit["type"] == "operator";
        let exclusion = match sample.error {
            Some(_) => Some(Outcome::Error),
            None => was_stopped.then_some(Outcome::Unscored),
        };
        let tokens = sample.model_usage.values().map(|usage| usage.total_tokens);
        let tokens = tokens.reduce(|sum, more| Some(sum? + more?)).flatten();
        Self {
            id: text_of(&sample.id),
            epoch: sample.epoch,
            target: fingerprint(&sample.target),
            scores: sample.scores.unwrap_or_default(),
            exclusion,
            amounts: amounts([
                ("steps", sample.turn_count),
                ("tokens", tokens),
                ("seconds", sample.total_time),
            ]),
        }
    }
}

fn text_of(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

fn fingerprint(target: &Value) -> u32 {
    let text = text_of(target.get(0).unwrap_or(target));
    let letters = text.chars().filter(|letter| !letter.is_whitespace());
    crc32fast::hash(letters.take(TARGET_LETTERS).collect::<String>().as_bytes())
}

pub fn read_json(source: impl Read, choice: &Choice<'_>) -> Result<Log> {
    let mut header: Header = json_stream::parse(source, None, WHAT)?;
    header.check(choice)?;
    let samples = header.samples.take().unwrap_or_default();
    header.log(samples, choice)
}

pub fn read_archive(source: impl Read + Seek, choice: &Choice<'_>) -> Result<Log> {
    let mut archive = ZipArchive::new(source).map_err(damaged)?;
    if archive.index_for_name("header.json").is_none() {
        if archive.index_for_name("_journal/start.json").is_some() {
            reject!("its run is still going, or was killed; wait for it, or {RETRY}");
        }
        reject!("it is a ZIP archive, but no Inspect log; unpack it, or save a spreadsheet as CSV");
    }
    let header: Header = member(&mut archive, "header.json", HEADER_LIMITS)?;
    header.check(choice)?;
    let samples = member(&mut archive, "summaries.json", SUMMARY_LIMITS)?;
    header.log(samples, choice)
}

fn member<T: DeserializeOwned>(
    archive: &mut ZipArchive<impl Read + Seek>,
    name: &str,
    limits: Limits,
) -> Result<T> {
    json_stream::parse(archive.by_name(name).map_err(damaged)?, Some(limits), WHAT)
}

fn damaged(cause: ZipError) -> Error {
    Error::Input(format!(
        "it cannot be read as {WHAT} ({cause}); let its run finish, or copy it again"
    ))
}

impl Header {
    fn check(&self, choice: &Choice<'_>) -> Result<()> {
        if self.version > NEWEST_VERSION {
            reject!(
                "it is an Inspect log of version {}, and only those up to {NEWEST_VERSION} are \
                 known; update optotype",
                self.version
            );
        }
        // A run that goes on after errors is marked as failed too, but has results. The samples of
        // one that stopped are the quick ones, which are no fair share.
        let went_on = self.status == "error" && self.results.is_some();
        if self.status != "success" && !went_on {
            return Err(self.unfinished());
        }
        if self.invalidated {
            reject!("some of its samples were invalidated; {RETRY}");
        }
        if choice.model.is_some_and(|model| model != self.eval.model) {
            reject!(
                "its one model is `{}`; remove --model-a or --model-b",
                self.eval.model
            );
        }
        Ok(())
    }

    fn unfinished(&self) -> Error {
        Error::Input(format!(
            "its run did not finish (status `{}`); {RETRY}. \
             With `--no-fail-on-error`, Inspect goes on past a sample's error",
            self.status
        ))
    }

    fn planned(&self) -> Option<usize> {
        let samples = self.eval.dataset.sample_ids.as_ref()?.len();
        Some(samples.saturating_mul(self.eval.config.epochs.unwrap_or(1)))
    }

    fn log(&self, samples: Vec<Sample>, choice: &Choice<'_>) -> Result<Log> {
        if samples.is_empty() {
            reject!("it holds no samples; run Inspect again without `--no-log-samples`");
        }
        let scores = samples.iter().map(|sample| &sample.scores);
        let scorer = inspect_scores::choose(scores, choice.scorer)?;
        let Spec { task, model, .. } = &self.eval;
        let mut log = Log::new(Harness::Inspect, format!("{task}, {model}, {scorer}"));
        for sample in samples {
            let outcome = match sample.exclusion {
                Some(exclusion) => exclusion,
                None => sample.scores.outcome(&scorer, &sample.id)?,
            };
            log.sheet
                .targets
                .insert(composed(&sample.id), sample.target);
            log.add(Attempt {
                task: sample.id,
                repeat: sample.epoch,
                outcome,
                stratum: None,
                amounts: sample.amounts,
            })?;
        }
        let logged = log.attempts();
        if let Some(planned) = self.planned().filter(|&planned| planned > logged) {
            if self.status != "success" {
                return Err(self.unfinished());
            }
            let caution = format!("it holds only {logged} of the {planned} samples planned.");
            log.cautions.push(caution);
        }
        Ok(log)
    }
}
