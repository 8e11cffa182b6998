//! What a candidate's own calls show, with no curve.

use crate::betting::{AIM, evidence_against};
use crate::summary::mean;
use crate::tally::{Tally, total};

/// A sequential ratio test between these two shares gives the provisional answer.
const FALLS_SHORT: f64 = 0.89;
const DOES_WELL: f64 = 0.96;
/// Its bounds, in log likelihood ratio.
pub const ACCEPT_AT: f64 = 3.0;
pub const PASS_OVER_AT: f64 = -2.5;
/// The evidence at which a candidate is ruled out, which is 95% confidence.
const RULE_OUT_AT: f64 = 20.0;
/// A reference that does this well, as with one bad call in twenty, shows no ceiling.
const NO_CEILING: f64 = 0.93;
/// The standard errors by which one candidate must trail another to be called worse.
const TELLS_APART: f64 = 2.0;

pub fn log_likelihood_ratio(answer: Tally) -> f64 {
    let for_each_read = (DOES_WELL / FALLS_SHORT).ln();
    let for_each_miss = ((1.0 - DOES_WELL) / (1.0 - FALLS_SHORT)).ln();
    f64::from(answer.read) * for_each_read + f64::from(answer.missed) * for_each_miss
}

pub fn is_ruled_out(answers: &[Tally]) -> bool {
    let bets = answers.iter().map(|it| evidence_against(it.share()));
    bets.product::<f64>() >= RULE_OUT_AT
}

/// Calls that fail whole are compared apart from the rest, whose misses they would drown.
pub fn is_worse(answers: &[Tally], reference: &[Tally]) -> bool {
    let is_answered = |answer: &Tally| Some(f64::from(answer.read > 0));
    let share_if_answered = |answer: &Tally| (answer.read > 0).then(|| answer.share());
    has_no_ceiling_to_blame(answers, reference)
        || trails(answers, reference, is_answered)
        || trails(answers, reference, share_if_answered)
}

pub fn has_no_ceiling_to_blame(answers: &[Tally], reference: &[Tally]) -> bool {
    total(answers).share() < AIM && total(reference).share() >= NO_CEILING
}

fn trails(answers: &[Tally], reference: &[Tally], value: fn(&Tally) -> Option<f64>) -> bool {
    let mean_and_its_variance = |answers: &[Tally]| {
        let values: Vec<f64> = answers.iter().filter_map(value).collect();
        let centre = mean(values.iter().copied())?;
        let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
        let count = values.len() as f64;
        Some((centre, squares / (count * (count - 1.0).max(1.0))))
    };
    let both = mean_and_its_variance(answers).zip(mean_and_its_variance(reference));
    both.is_some_and(|((own, variance), (other, other_variance))| {
        other - own > TELLS_APART * (variance + other_variance).sqrt()
    })
}
