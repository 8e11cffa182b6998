//! Whether more tasks of the primary stratum could change the verdict.

use std::ops::RangeInclusive;

use optotype_stats::{SequentialTest, Side, is_significant};

use crate::experiment::plan::condition::{Claim, Condition, Form};
use crate::experiment::registration::Frozen;

/// A plan's gates and decisions, as far as they can be settled before its last task.
#[derive(Clone)]
pub struct StopRule {
    /// Of the primary stratum.
    pub tasks: usize,
    pub repeats: usize,
    alpha: f64,
    /// The registered tests, which share `alpha`.
    tests: usize,
    gates: Vec<Vec<Part>>,
    decisions: Vec<Vec<Part>>,
    pub counts: Vec<CountRule>,
}

/// A condition.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// The primary test shows this side to be better.
    Better(Side),
    /// By its place in the rule's counts.
    Count(usize),
    /// Its test or interval holds only at a size that was fixed beforehand.
    NeedsEveryTask,
    /// It is about another stratum, which is run in full.
    Elsewhere,
}

#[derive(Clone)]
pub struct CountRule {
    pub arm: String,
    /// `None` for an arm that is not in the primary test.
    pub side: Option<Side>,
    pub condition: Condition,
    /// The pairs that it is about.
    pub planned: usize,
    /// `None` if no number of passes meets it.
    allowed: Option<RangeInclusive<usize>>,
}

/// What is known after a task.
pub struct Look<'a> {
    /// The primary test, and then the same with trials that have no result at each extreme.
    pub tests: &'a [SequentialTest],
    /// For each of the rule's counts, the fewest and the most passes that it could end with.
    pub passes: &'a [[usize; 2]],
}

impl StopRule {
    /// For a plan with a decision for each way that its one test can fall.
    pub fn of_one_test(tasks: usize, alpha: f64) -> Self {
        Self {
            tasks,
            repeats: 1,
            alpha,
            tests: 1,
            gates: Vec::new(),
            decisions: vec![vec![Part::Better(Side::B)], vec![Part::Better(Side::A)]],
            counts: Vec::new(),
        }
    }

    /// `None` unless the plan may stop early.
    pub fn of(frozen: &Frozen) -> Option<Self> {
        let plan = &frozen.plan;
        if !plan.stop_early {
            return None;
        }
        let tasks = frozen.tasks_in(&plan.primary_comparison().stratum);
        let mut rule = Self {
            repeats: plan.repeats,
            tests: plan.tests().len(),
            ..Self::of_one_test(tasks, plan.alpha)
        };
        let mut parts = |claim: &Claim| {
            let conditions = claim.when.iter();
            Vec::from_iter(conditions.map(|condition| rule.part(condition, frozen)))
        };
        let gates = plan.gate.iter().map(&mut parts).collect();
        let decisions = plan.decision.iter().map(&mut parts).collect();
        Some(Self {
            gates,
            decisions,
            ..rule
        })
    }

    fn part(&mut self, condition: &Condition, frozen: &Frozen) -> Part {
        let primary = frozen.plan.primary_comparison();
        if condition.stratum(&primary) != primary.stratum {
            return Part::Elsewhere;
        }
        match condition.form(&primary) {
            Some(Form::Better(claimed)) if claimed.is_same_test(&primary) => {
                let side = primary.side_of(&claimed.arms[1]);
                side.map_or(Part::NeedsEveryTask, Part::Better)
            }
            Some(Form::Count(arm)) => {
                let planned = condition.of_first.map_or(self.tasks, usize::from) * self.repeats;
                let mut allowed = (0..=planned).filter(|&passes| condition.allows(passes, planned));
                let least = allowed.next();
                self.counts.push(CountRule {
                    arm: arm.into(),
                    side: primary.side_of(arm),
                    condition: condition.clone(),
                    planned,
                    allowed: least.map(|least| least..=allowed.next_back().unwrap_or(least)),
                });
                Part::Count(self.counts.len() - 1)
            }
            _ => Part::NeedsEveryTask,
        }
    }

    /// Whether a gate or a decision turns on this side's being better.
    pub fn asks_about(&self, side: Side) -> bool {
        let mut claims = self.gates.iter().chain(&self.decisions);
        claims.any(|parts| parts.contains(&Part::Better(side)))
    }

    pub fn is_met(&self, look: &Look<'_>) -> bool {
        let gates = Vec::from_iter(self.gates.iter().map(|gate| self.holds(gate, look)));
        if gates.contains(&Some(false)) {
            return true;
        }
        let sides = [Side::A, Side::B];
        // A primary test that no rule names is still what the plan is for.
        let is_test_served = sides.iter().any(|&side| self.asks_about(side))
            || sides.iter().all(|&it| self.is_better(it, look).is_some());
        if gates.contains(&None) || !is_test_served {
            return false;
        }
        for decision in &self.decisions {
            match self.holds(decision, look) {
                None => return false,
                Some(true) if !decision.contains(&Part::Elsewhere) => return true,
                Some(_) => {}
            }
        }
        true
    }

    /// As far as the primary stratum goes. `None` while its other tasks matter.
    fn holds(&self, parts: &[Part], look: &Look<'_>) -> Option<bool> {
        let mut all = Some(true);
        for part in parts {
            let holds = match *part {
                Part::Better(side) => self.is_better(side, look),
                Part::Count(index) => self.counts[index].holds(look.passes[index]),
                Part::NeedsEveryTask => None,
                Part::Elsewhere => Some(true),
            };
            match holds {
                Some(false) => return Some(false),
                Some(true) => {}
                None => all = None,
            }
        }
        all
    }

    /// Yes once the test shows it, and no once it shows the opposite or has no hope of showing it.
    pub fn is_better(&self, side: Side, look: &Look<'_>) -> Option<bool> {
        let is_lost = |test: &SequentialTest| {
            self.shows(test, side.other()) || test.is_hopeless(side, self.alpha)
        };
        if look.tests.iter().all(|test| self.shows(test, side)) {
            Some(true)
        } else {
            look.tests.iter().all(is_lost).then_some(false)
        }
    }

    /// After Holm's correction, whatever the other tests come to.
    pub fn shows(&self, test: &SequentialTest, side: Side) -> bool {
        is_significant(test.p(side) * self.tests as f64, self.alpha)
    }
}

impl CountRule {
    fn holds(&self, [fewest, most]: [usize; 2]) -> Option<bool> {
        match &self.allowed {
            Some(allowed) if allowed.contains(&fewest) && allowed.contains(&most) => Some(true),
            Some(allowed) if fewest <= *allowed.end() && *allowed.start() <= most => None,
            _ => Some(false),
        }
    }
}
