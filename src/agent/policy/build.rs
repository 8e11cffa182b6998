//! From a policy as it is written to the policy at work.

use super::{
    Detector, Policy, budget, notice, r3, reset, rollback, selective_reset, subgoal, verify_stop,
};
use crate::schema::policy::{PolicyName, PolicySpec};

pub fn build(spec: &PolicySpec) -> Box<dyn Policy> {
    let detector = || Detector {
        after: spec.get("after"),
        cycles: spec.get("cycles"),
    };
    match spec.name {
        PolicyName::Notice => Box::new(notice::Notice(detector())),
        PolicyName::SelectiveReset => Box::new(selective_reset::SelectiveReset::new(detector())),
        PolicyName::Reset => Box::new(reset::Reset::new(detector())),
        PolicyName::R3 => Box::new(r3::R3::new(detector(), spec.get("attempts"))),
        PolicyName::Budget => Box::new(budget::Budget(spec.clone())),
        PolicyName::Rollback => Box::new(rollback::Rollback::new(
            spec.get("horizon"),
            spec.get("budget"),
        )),
        PolicyName::Subgoal => Box::new(subgoal::Subgoal::new(spec.get("stall"))),
        PolicyName::VerifyStop => Box::new(verify_stop::VerifyStop {
            by_device: spec.by_device,
            rejections_left: spec.get("rejections"),
        }),
    }
}

/// All that it says to a model, for a registration to freeze.
pub fn words(spec: &PolicySpec) -> &'static [&'static str] {
    match spec.name {
        PolicyName::Notice => &[notice::NO_EFFECT, notice::CYCLE],
        PolicyName::SelectiveReset => &[selective_reset::REMOVED],
        PolicyName::Reset | PolicyName::R3 => &[],
        PolicyName::Budget => &[budget::NO_EFFECT, budget::OVER_CAP],
        PolicyName::Rollback => &rollback::WORDS,
        PolicyName::Subgoal => &[subgoal::PLANNER, subgoal::RECORD, subgoal::RECORDED],
        PolicyName::VerifyStop => &[verify_stop::VERIFIER, verify_stop::UNFINISHED],
    }
}
