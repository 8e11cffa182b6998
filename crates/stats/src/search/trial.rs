//! Tests one candidate on its own calls, with no curve.

use optotype_base::keywords;

use crate::betting::{AIM, evidence_against, evidence_for};
use crate::tally::Tally;

/// A sequential ratio test between these two shares gives the provisional answer.
const FALLS_SHORT: f64 = 0.89;
const DOES_WELL: f64 = 0.96;
/// Its bounds, in log likelihood ratio.
const ACCEPT_AT: f64 = 3.0;
const PASS_OVER_AT: f64 = -2.5;
/// The evidence at which the last candidate is given up, which is 95% confidence.
const RULE_OUT_AT: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Provisional,
    Confirmed,
}

impl Goal {
    pub(super) fn most_calls_at_a_candidate(self) -> usize {
        match self {
            Self::Provisional => 30,
            Self::Confirmed => 120,
        }
    }
}

keywords! {
    /// What a leg of the search came to.
    pub enum Standing {
        /// It only chose where to start.
        Steering = "steering",
        Undecided = "undecided",
        /// It read too little to be worth more calls, which does not show that it is below the aim.
        PassedOver = "passed_over",
        /// It is below the aim, with 95% confidence.
        RuledOut = "ruled_out",
        Provisional = "provisional",
        Confirmed = "confirmed",
    }
}

pub struct CandidateTrial {
    pub candidate: usize,
    pub calls: usize,
    pub strings: Tally,
    goal: Goal,
    alpha: f64,
    /// With nothing to move on to, it is given up only on strong evidence.
    is_last: bool,
    evidence_for: f64,
    evidence_against: f64,
}

impl CandidateTrial {
    pub fn new(candidate: usize, goal: Goal, alpha: f64, is_last: bool) -> Self {
        Self {
            candidate,
            calls: 0,
            strings: Tally::default(),
            goal,
            alpha,
            is_last,
            evidence_for: 1.0,
            evidence_against: 1.0,
        }
    }

    pub fn record(&mut self, strings: Tally) {
        self.calls += 1;
        self.strings += strings;
        self.evidence_for *= evidence_for(strings.share());
        self.evidence_against *= evidence_against(strings.share());
    }

    pub fn wants_call(&self) -> bool {
        let is_open = match self.standing() {
            Standing::Undecided => true,
            Standing::Provisional => self.goal == Goal::Confirmed,
            _ => false,
        };
        is_open && !self.is_out_of_calls()
    }

    pub fn standing(&self) -> Standing {
        if self.evidence_for >= 1.0 / self.alpha && self.strings.share() >= AIM {
            return Standing::Confirmed;
        }
        let ratio = self.log_likelihood_ratio();
        let is_accepted = ratio >= ACCEPT_AT;
        if self.is_last && self.evidence_against >= RULE_OUT_AT {
            return Standing::RuledOut;
        }
        let has_reached_goal = is_accepted && self.goal == Goal::Provisional;
        let is_futile = ratio <= PASS_OVER_AT || (self.is_out_of_calls() && !has_reached_goal);
        if is_futile && !self.is_last {
            Standing::PassedOver
        } else if is_accepted {
            Standing::Provisional
        } else {
            Standing::Undecided
        }
    }

    fn is_out_of_calls(&self) -> bool {
        self.calls >= self.goal.most_calls_at_a_candidate()
    }

    fn log_likelihood_ratio(&self) -> f64 {
        let for_each_read = (DOES_WELL / FALLS_SHORT).ln();
        let for_each_miss = ((1.0 - DOES_WELL) / (1.0 - FALLS_SHORT)).ln();
        f64::from(self.strings.read) * for_each_read
            + f64::from(self.strings.missed) * for_each_miss
    }
}
