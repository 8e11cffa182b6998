//! What a search is given, and what it comes to.

use optotype_base::keywords;

use crate::tally::{Tally, total};

#[derive(Clone, Debug)]
pub struct Plan {
    /// The size at which each candidate delivers the needed text, cheapest first.
    pub need_px: Vec<f64>,
    /// The same for a target to click. `None` if the model is not asked to point.
    pub target_px: Option<Vec<f64>>,
    pub goal: Goal,
    /// What a sweep has shown. It steers, and is no part of any test.
    pub known: Vec<(Call, Tally)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Provisional,
    Confirmed,
}

keywords! {
    pub enum Skill {
        Reading = "reading",
        Pointing = "pointing",
    }
}

/// One chart. Its answer counts strings read, or targets hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    pub candidate: usize,
    pub skill: Skill,
}

keywords! {
    /// What a leg of the search came to.
    pub enum Standing {
        /// It only chose where to test.
        Steering = "steering",
        /// It shows what the model does with detail to spare.
        Reference = "reference",
        Undecided = "undecided",
        /// It did too badly to be worth more calls, which does not show that it is below the aim.
        PassedOver = "passed_over",
        /// It is below the aim, with 95% confidence.
        RuledOut = "ruled_out",
        Provisional = "provisional",
        Confirmed = "confirmed",
        /// It is not shown to meet the aim, and the reference does no better.
        Best = "best",
    }
}

/// Calls in a row at one candidate, and what came of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Leg {
    pub call: Call,
    pub answers: Vec<Tally>,
    pub standing: Standing,
}

impl Leg {
    pub fn total(&self) -> Tally {
        total(&self.answers)
    }
}

/// A limit of the model's own, which a larger image did not lift.
#[derive(Clone, Debug, PartialEq)]
pub struct Ceiling {
    pub skill: Skill,
    pub candidate: usize,
    pub answers: Vec<Tally>,
    /// The larger candidate that did no better, and its answers. `None` if none is larger.
    pub reference: Option<(usize, Vec<Tally>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub candidate: usize,
    /// How its reading stands: provisional, confirmed or best.
    pub standing: Standing,
    /// Empty if it meets the aim in every skill.
    pub ceilings: Vec<Ceiling>,
}

#[derive(Clone, Debug)]
pub struct Course {
    pub legs: Vec<Leg>,
    /// `None` once the search has ended.
    pub next: Option<Call>,
    pub pick: Option<Pick>,
}
