//! What any harness's log comes down to, and which of its attempts pass, fail or are left out.

use std::collections::BTreeMap;

use optotype_base::error::{Result, reject};
use optotype_base::files::composed;

use super::repeats::name_clash;
use crate::compare::scoresheet::{
    Amounts, Entry, Harness, HarnessReading, Scoresheet, repeat_name,
};

/// A mean of full marks can fall short of 1 by rounding.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// The harness itself says whether it passed.
    Verdict(bool),
    Score(f64),
    Error,
    Unscored,
}

impl Outcome {
    pub fn is_result(self) -> bool {
        matches!(self, Self::Verdict(_) | Self::Score(_))
    }
}

pub struct Attempt {
    pub task: String,
    /// From 1.
    pub repeat: usize,
    pub outcome: Outcome,
    pub stratum: Option<String>,
    pub amounts: Amounts,
}

impl Attempt {
    fn name(&self) -> String {
        repeat_name(&self.task, self.repeat)
    }

    fn score(&self) -> Option<f64> {
        match self.outcome {
            Outcome::Score(score) => Some(score),
            _ => None,
        }
    }
}

/// Those of the amounts that are given.
pub fn amounts<const N: usize>(given: [(&str, Option<f64>); N]) -> Amounts {
    let is_plausible = |value: &f64| (0.0..1e15).contains(value);
    Amounts::known(&given.map(|(name, value)| (name, value.filter(is_plausible))))
}

pub struct Log {
    harness: Harness,
    /// Which part of the file this is, in words.
    part: String,
    attempts: BTreeMap<String, Attempt>,
    pub cautions: Vec<String>,
    /// All but the results, which wait for the pass mark.
    pub sheet: Scoresheet,
}

impl Log {
    pub fn new(harness: Harness, part: String) -> Self {
        Self {
            harness,
            part,
            attempts: BTreeMap::new(),
            cautions: Vec::new(),
            sheet: Scoresheet::default(),
        }
    }

    pub fn attempts(&self) -> usize {
        self.attempts.len()
    }

    /// Gives back the attempt that this one supersedes, if any.
    pub fn add(&mut self, mut attempt: Attempt) -> Result<Option<Attempt>> {
        attempt.task = composed(&attempt.task);
        let (repeat, outcome) = (attempt.repeat, attempt.outcome);
        let earlier = self.attempts.insert(attempt.name(), attempt);
        if let Some(earlier) = &earlier {
            if earlier.repeat != repeat {
                return Err(name_clash(&earlier.name()));
            }
            if earlier.outcome.is_result() && earlier.outcome != outcome {
                self.sheet.overruled.insert(earlier.name());
            }
            self.sheet.superseded += 1;
        }
        Ok(earlier)
    }

    pub fn into_scoresheet(self, pass_at: Option<f64>) -> Result<Scoresheet> {
        let pass_at = self.pass_mark(pass_at)?;
        let mut reading = HarnessReading {
            name: self.harness,
            part: self.part,
            passed: 0,
            failed: 0,
            errors: Vec::new(),
            unscored: Vec::new(),
            partial: 0,
            pass_at,
            cautions: self.cautions,
        };
        let results = self.attempts.into_iter().map(|(name, attempt)| {
            let entry = Entry {
                passed: tally(&mut reading, &name, attempt.outcome),
                repeat: attempt.repeat,
                cluster: Some(attempt.task.into()),
                stratum: attempt.stratum.map(Into::into),
                amounts: attempt.amounts,
            };
            (name.into(), entry)
        });
        let results = results.collect();
        if reading.passed + reading.failed == 0 {
            reject!(
                "nothing in it passed or failed (errors: {}, unscored: {}); \
                 run it again until it gives scores",
                reading.errors.len(),
                reading.unscored.len()
            );
        }
        Ok(Scoresheet {
            results,
            agent: Some(reading.part.clone()),
            harness: Some(reading),
            ..self.sheet
        })
    }

    /// `None` if there are no scores. Full marks are assumed only of scores that look like passes
    /// and failures.
    fn pass_mark(&self, chosen: Option<f64>) -> Result<Option<f64>> {
        let scores = || self.attempts.values().filter_map(Attempt::score);
        if scores().next().is_none() {
            return Ok(None);
        }
        if chosen.is_some() {
            return Ok(chosen);
        }
        let fix = "say which score is a pass with --pass-at";
        if let Some(score) = scores().find(|score| !(0.0..=1.0 + ROUNDING).contains(score)) {
            reject!("it has a score of {score:?}, which is not from 0 to 1; {fix}");
        }
        let partial = scores().filter(|&score| is_partial(score)).count();
        let all = scores().count();
        if partial * 2 > all {
            reject!("{partial} of its {all} scores are between 0 and 1; {fix}");
        }
        Ok(Some(1.0))
    }
}

fn is_partial(score: f64) -> bool {
    score > 0.0 && score < 1.0 - ROUNDING
}

/// Counts an outcome, and says whether it is a pass. `None` if it is left out.
fn tally(reading: &mut HarnessReading, name: &str, outcome: Outcome) -> Option<bool> {
    let passed = match outcome {
        Outcome::Verdict(passed) => passed,
        Outcome::Score(score) => {
            reading.partial += usize::from(is_partial(score));
            reading.pass_at.is_some_and(|mark| score >= mark - ROUNDING)
        }
        Outcome::Error => {
            reading.errors.push(name.to_owned());
            return None;
        }
        Outcome::Unscored => {
            reading.unscored.push(name.to_owned());
            return None;
        }
    };
    reading.passed += usize::from(passed);
    reading.failed += usize::from(!passed);
    Some(passed)
}
