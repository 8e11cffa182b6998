//! When a test of one candidate is won, and when it is not worth going on with.

use super::course::Standing;
use super::trial::{PASS_OVER_AT, log_likelihood_ratio};
use crate::betting::{AIM, CONFIRMATION_ALPHA, staking};
use crate::tally::{Tally, total};

/// The log likelihood ratio that gives a provisional answer. 36 of 36 reach it.
const PROVISIONAL_AT: f64 = 2.5;
/// One bad call among good ones does not pass a candidate over.
const WORST_CALL: f64 = -2.0;
/// After so many calls, a candidate that is under this share will not be confirmed soon.
const LEAST_SHARES: [(usize, f64); 3] = [(1, 0.6), (10, 0.87), (25, AIM)];
/// Nearly all is staked on each call, since the reserve makes up for one that reads nothing.
const STAKE: f64 = 0.97;
/// Of the whole risk, this share is kept back for the tests after the first.
const RESERVED: f64 = 0.1;

/// What is left of the chance allowed that a search confirms a candidate wrongly.
///
/// A test stakes it, and hands on what it has not lost. So all the tests are one fair game, and a
/// candidate that is passed over for being just short costs almost nothing.
#[derive(Clone, Copy)]
pub struct Risk {
    staked: f64,
    reserve: f64,
}

impl Risk {
    pub fn new() -> Self {
        Self {
            staked: CONFIRMATION_ALPHA * (1.0 - RESERVED),
            reserve: CONFIRMATION_ALPHA * RESERVED,
        }
    }

    pub fn after(self, answers: &[Tally]) -> Self {
        Self {
            staked: self.staked * evidence(answers).min(1.0) + self.reserve / 2.0,
            reserve: self.reserve / 2.0,
        }
    }
}

pub fn standing_of(answers: &[Tally], risk: Risk) -> Standing {
    if total(answers).share() < AIM {
        Standing::Undecided
    } else if evidence(answers) * risk.staked >= 1.0 {
        Standing::Confirmed
    } else if capped_ratio(answers) >= PROVISIONAL_AT {
        Standing::Provisional
    } else {
        Standing::Undecided
    }
}

pub fn is_unpromising(answers: &[Tally]) -> bool {
    let share = total(answers).share();
    let is_behind = |&(calls, least): &(usize, f64)| answers.len() >= calls && share < least;
    LEAST_SHARES.iter().any(is_behind) || capped_ratio(answers) <= PASS_OVER_AT
}

fn evidence(answers: &[Tally]) -> f64 {
    answers
        .iter()
        .map(|it| staking(STAKE, it.share()))
        .product()
}

fn capped_ratio(answers: &[Tally]) -> f64 {
    let ratios = answers.iter().map(|&answer| log_likelihood_ratio(answer));
    ratios.map(|ratio| ratio.max(WORST_CALL)).sum()
}
