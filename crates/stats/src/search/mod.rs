//! Finds the cheapest candidate at which a reader reads [`AIM`] of the strings, a call at a time.
//!
//! A few calls steer to a likely candidate. That one is then tested on its own calls alone, and if
//! it falls short the next is. The search is a pure function of the results so far, so a run
//! resumes by recording them again. For that reason its constants are part of an edition.

mod steering;
mod trial;

use self::steering::Steering;
use self::trial::CandidateTrial;
pub use self::trial::{Goal, Standing};
use crate::betting::CONFIRMATION_ALPHA;
use crate::tally::Tally;

/// Calls in a row at one candidate, and what came of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub candidate: usize,
    pub calls: usize,
    pub strings: Tally,
    pub standing: Standing,
}

pub struct Search {
    goal: Goal,
    candidates: usize,
    steering: Steering,
    /// Those begun so far, the last being the one in hand.
    trials: Vec<CandidateTrial>,
    unspent_alpha: f64,
}

impl Search {
    /// `need_px` is the size at which each candidate delivers the text, cheapest first.
    pub fn new(need_px: &[f64], goal: Goal) -> Self {
        let mut search = Self {
            goal,
            candidates: need_px.len(),
            steering: Steering::new(need_px),
            trials: Vec::new(),
            unspent_alpha: CONFIRMATION_ALPHA,
        };
        search.advance();
        search
    }

    /// The candidate to make the next call at; `None` once the search has ended.
    pub fn next_candidate(&self) -> Option<usize> {
        match self.trials.last() {
            None => self.steering.next_candidate(),
            Some(trial) => trial.wants_call().then_some(trial.candidate),
        }
    }

    /// Takes the result of a call at [`Self::next_candidate`].
    pub fn record(&mut self, strings: Tally) {
        match self.trials.last_mut() {
            None => self.steering.record(strings),
            Some(trial) => trial.record(strings),
        }
        self.advance();
    }

    /// The way that it has taken.
    pub fn legs(&self) -> Vec<Leg> {
        let steered = self
            .steering
            .calls()
            .iter()
            .map(|&(candidate, strings)| Leg {
                candidate,
                calls: 1,
                strings,
                standing: Standing::Steering,
            });
        let tested = self
            .trials
            .iter()
            .filter(|trial| trial.calls > 0)
            .map(|trial| Leg {
                candidate: trial.candidate,
                calls: trial.calls,
                strings: trial.strings,
                standing: trial.standing(),
            });
        steered.chain(tested).collect()
    }

    /// The leg of the candidate that is provisional or confirmed, if one is.
    pub fn pick(&self) -> Option<Leg> {
        let is_picked =
            |leg: &Leg| matches!(leg.standing, Standing::Provisional | Standing::Confirmed);
        self.legs().pop().filter(is_picked)
    }

    /// No search ends in fewer calls.
    pub const FEWEST_CALLS: usize = 2;

    /// No search among this many candidates takes more calls.
    pub fn most_calls(candidates: usize, goal: Goal) -> usize {
        steering::MOST_CALLS + candidates * goal.most_calls_at_a_candidate()
    }

    /// Begins the next trial, if steering is over or the trial in hand has fallen short.
    fn advance(&mut self) {
        let candidate = match self.trials.last() {
            None if self.steering.next_candidate().is_none() => self.steering.likeliest(),
            Some(trial) if trial.standing() == Standing::PassedOver => trial.candidate + 1,
            _ => return,
        };
        if candidate >= self.candidates {
            return;
        }
        // Each trial takes half of what is left, so that all their errors together stay in bounds.
        let is_last = candidate + 1 == self.candidates;
        let alpha = if is_last {
            self.unspent_alpha
        } else {
            self.unspent_alpha / 2.0
        };
        self.unspent_alpha -= alpha;
        self.trials
            .push(CandidateTrial::new(candidate, self.goal, alpha, is_last));
    }
}
