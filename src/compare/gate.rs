//! Whether a comparison lets a build pass.

use optotype_stats::stated_p;

use super::comparison::{Comparison, Conclusion, Group};
use crate::render::output::{Gate, Status};
use crate::render::words::{count, difference};

/// Five tasks that all go one way give a p of 0.0625.
const FEWEST_TASKS_TO_FAIL: usize = 6;

pub fn b_is_no_worse(comparison: &Comparison) -> Gate {
    let (status, message) = judge(comparison);
    Gate {
        name: "B is no worse than A".into(),
        status,
        message,
    }
}

/// The whole and the strata each fail an equal B at most 2.5% of the time, so 5% together.
fn judge(comparison: &Comparison) -> (Status, String) {
    let all = &comparison.all;
    let first_with = |conclusion| {
        let strata = comparison.strata.iter();
        let strata = strata.map(|(name, group)| (format!(" in the stratum {name}"), group));
        let mut groups = [(String::new(), all)].into_iter().chain(strata);
        groups.find(|(_, group)| group.conclusion == conclusion)
    };
    if let Some((place, group)) = first_with(Conclusion::APassesMore) {
        let message = format!("B is worse{place}: {}.", figures(group));
        return (Status::Fault, message);
    }
    if let Some((place, group)) = first_with(Conclusion::Open) {
        let pairs = count(group.bounds.doubtful_pairs, "pair");
        let message = format!(
            "The conclusion is open{place}, for want of a sure result in {pairs}. Run them again."
        );
        return (Status::Inconclusive, message);
    }
    if all.tasks_passed_by_a < FEWEST_TASKS_TO_FAIL && all.conclusion == Conclusion::NotDetected {
        let message = format!(
            "A passed only {}, so B could have failed everything unnoticed. \
             Compare on at least {FEWEST_TASKS_TO_FAIL} that A can pass.",
            count(all.tasks_passed_by_a, "paired task")
        );
        return (Status::Inconclusive, message);
    }
    let message = format!("B was not found to be worse: {}.", figures(all));
    (Status::Clean, message)
}

fn figures(group: &Group) -> String {
    format!(
        "{} points on {}, {}",
        difference(group.difference, 100.0),
        count(group.tasks, "task"),
        stated_p(group.p_holm.unwrap_or(group.p))
    )
}
