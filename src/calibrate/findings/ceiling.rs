//! Misses that are the model's own, and that no setting cures.

use optotype_base::finding::{Finding, finding};
use optotype_image::PathInternals;
use optotype_stats::betting::AIM;
use optotype_stats::search::Skill;

use super::need::{BestIsUnconfirmed, BestIsUnderTheAim, written_need};
use crate::calibrate::analysis::ceiling::{Ceiling, Reached};
use crate::calibrate::rows::Run;

finding! {
    /// The model misses some strings or targets however large the image is. The recommended setting
    /// is the cheapest at which it does as well as at any. Only another model, a retry or a tap by
    /// element id will do better.
    pub ModelCeiling(skill: Skill, percent: f64, evidence: String) = "model_ceiling", Note at Model;
    let (does, remedy) = match skill {
        Skill::Reading => ("reads", "try another model, or have your agent look again when it fails"),
        Skill::Pointing => ("hits", "try another model, or have it tap by element id"),
    };
    let what = if skill == Skill::Reading { "the needed text" } else { "its targets" };
    message("At its best the model {does} about {percent:.0}% of {what}: {evidence}.");
    fix("A larger image will not help: {remedy}.");
}

pub fn of_ceilings(run: &Run, ceilings: &[Ceiling]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for ceiling in ceilings {
        let (skill, share) = (ceiling.measure, ceiling.share());
        // A model that hits nothing is reported as unable to point.
        if share > 0.0 {
            findings.push(ModelCeiling(skill, 100.0 * share, evidence(ceiling)).raise());
        }
        if skill == Skill::Reading && run.terms.need_is_gate {
            findings.push(if share < AIM {
                BestIsUnderTheAim(written_need(run)).raise()
            } else {
                BestIsUnconfirmed(written_need(run)).raise()
            });
        }
    }
    findings
}

fn evidence(ceiling: &Ceiling) -> String {
    let both = Vec::from_iter([&ceiling.reached].into_iter().chain(&ceiling.larger));
    let at = |it: &&Reached| {
        format!(
            "{} of {} at {}",
            it.share.k,
            it.share.n,
            it.path.size_rule()
        )
    };
    let mut words = Vec::from_iter(both.iter().map(at)).join(", and ");
    let calls: usize = both.iter().map(|it| it.calls).sum();
    let failed: usize = both.iter().map(|it| it.failed_calls).sum();
    if failed > 0 {
        words += &format!(". It got nothing in {failed} of those {calls} calls");
    }
    words
}
