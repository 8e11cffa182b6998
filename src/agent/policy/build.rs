//! From a policy as it is written to the policy at work.

use super::budget::Budget;
use super::inertia::{Notice, Reset, SelectiveReset};
use super::r3::R3;
use super::rollback::Rollback;
use super::seam::Policy;
use super::settings::{PolicyName, PolicySpec};
use super::stuck::StuckDetector;
use super::subgoal::Subgoal;
use super::verify_stop::VerifyStop;
use crate::editions::Wording;

/// A policy at work in one trial.
pub struct ActivePolicy {
    pub name: PolicyName,
    pub policy: Box<dyn Policy>,
    /// Those that it keeps out of the history.
    pub hidden_steps: Vec<usize>,
}

impl ActivePolicy {
    pub fn in_acting_order(specs: &[PolicySpec], wording: &'static Wording) -> Vec<Self> {
        let start = |spec: &PolicySpec| Self {
            name: spec.name,
            policy: build(spec, wording),
            hidden_steps: Vec::new(),
        };
        let mut policies: Vec<Self> = specs.iter().map(start).collect();
        policies.sort_by_key(|policy| policy.name);
        policies
    }
}

pub fn build(spec: &PolicySpec, wording: &'static Wording) -> Box<dyn Policy> {
    let detector = || StuckDetector {
        after: spec.get("after"),
        cycles: spec.get("cycles"),
    };
    match spec.name {
        PolicyName::Notice => Box::new(Notice {
            detector: detector(),
            words: &wording.notice,
        }),
        PolicyName::SelectiveReset => Box::new(SelectiveReset {
            detector: detector(),
            wording,
            removed_steps: Default::default(),
        }),
        PolicyName::Reset => Box::new(Reset {
            detector: detector(),
            dropped_steps: 0,
        }),
        PolicyName::R3 => Box::new(R3::new(detector(), spec.get("attempts"))),
        PolicyName::Budget => Box::new(Budget::new(spec, wording)),
        PolicyName::Rollback => Box::new(Rollback::new(spec, wording)),
        PolicyName::Subgoal => Box::new(Subgoal::new(spec, wording)),
        PolicyName::VerifyStop => Box::new(VerifyStop::new(spec, wording)),
    }
}

/// The words of a policy that a registration spells out. Its edition fixes the rest.
pub fn registered_words(name: PolicyName, wording: &Wording) -> Vec<&'static str> {
    let Wording {
        notice,
        selective_reset,
        budget,
        rollback,
        subgoal,
        verify_stop,
        ..
    } = wording;
    match name {
        PolicyName::Notice => vec![notice.no_effect, notice.cycle.0],
        PolicyName::SelectiveReset => vec![selective_reset.removed.0],
        PolicyName::Reset | PolicyName::R3 => Vec::new(),
        PolicyName::Budget => vec![budget.no_effect, budget.over_cap.0],
        PolicyName::Rollback => vec![
            rollback.reviewer,
            rollback.reflection.0,
            rollback.asked,
            rollback.go_on,
            rollback.spent,
        ],
        PolicyName::Subgoal => vec![subgoal.planner, subgoal.note.0, subgoal.recorded],
        PolicyName::VerifyStop => vec![verify_stop.verifier, verify_stop.unfinished],
    }
}
