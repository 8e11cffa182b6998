//! Whether a run, as its rows stand, has come to its stop.

use optotype_stats::Side;
use serde::Serialize;

use super::rule::{Look, StopRule};
use crate::agent::rows::episodes::Episodes;
use crate::agent::runner::schedule::{ScheduledTrial, schedule, schedule_by_task};
use crate::experiment::analysis::arms::Pairs;
use crate::experiment::registration::Frozen;

/// Nothing records a stop. It follows from the rows of the primary stratum, which then never change.
#[derive(Clone, Debug, Serialize)]
pub struct Stop {
    pub stratum: String,
    pub tasks_run: usize,
    pub tasks_planned: usize,
    pub pairs_saved: usize,
    /// Whether A is better in the primary test, and whether B is. `None` if that is still open.
    #[serde(skip)]
    is_better: [Option<bool>; 2],
}

impl Stop {
    pub fn in_run(frozen: &Frozen, episodes: &Episodes) -> Option<Self> {
        Self::of(frozen, &Pairs::of(frozen, episodes))
    }

    pub fn of(frozen: &Frozen, pairs: &Pairs<'_>) -> Option<Self> {
        let rule = StopRule::of(frozen)?;
        let primary = frozen.plan.primary_comparison();
        let stratum = &primary.stratum;
        let tasks_run = whole_tasks_run(frozen, pairs, stratum)?;
        if !(1..rule.tasks).contains(&tasks_run) {
            return None;
        }
        // Later tasks may yet bring the share within its limit.
        let excluded = pairs.excluded_in(stratum) as f64 / (tasks_run * rule.repeats) as f64;
        if excluded > frozen.plan.max_excluded || excluded == 1.0 {
            return None;
        }

        let mut amounts = vec![pairs.amounts(&primary)];
        amounts.extend(pairs.extreme_amounts(&primary));
        let tests = Vec::from_iter(amounts.iter().filter_map(|it| it.sequential_test()));
        let passes = Vec::from_iter(rule.counts.iter().map(|rule| {
            let count = pairs.count(&rule.arm, stratum, rule.condition.of_first);
            [count.passed, count.passed + count.planned - count.included]
        }));
        let look = Look {
            tests: &tests,
            passes: &passes,
        };
        rule.is_met(&look).then(|| Self {
            stratum: stratum.clone(),
            tasks_run,
            tasks_planned: rule.tasks,
            pairs_saved: (rule.tasks - tasks_run) * rule.repeats,
            is_better: [Side::A, Side::B].map(|side| rule.is_better(side, &look)),
        })
    }

    pub fn is_better(&self, side: Side) -> Option<bool> {
        self.is_better[side as usize]
    }
}

/// `None` unless the tasks that were run are the first in the seeded order, and each is complete.
fn whole_tasks_run(frozen: &Frozen, pairs: &Pairs<'_>, stratum: &str) -> Option<usize> {
    let run = pairs.repeats_run(stratum);
    let trials = trials_in_order(frozen);
    let tasks = trials.chunk_by(|one, next| one.task == next.task);
    let tasks = tasks.map(|trials| &frozen.tasks[trials[0].task]);
    let mut first = tasks.filter(|task| task.stratum == stratum).take(run.len());
    let are_whole = first.all(|task| run.get(&*task.id) == Some(&frozen.plan.repeats));
    are_whole.then_some(run.len())
}

/// Every trial of the plan.
pub fn trials_in_order(frozen: &Frozen) -> Vec<ScheduledTrial> {
    let plan = &frozen.plan;
    let strata = Vec::from_iter(frozen.tasks.iter().map(|task| &*task.stratum));
    let order = if plan.stop_early {
        schedule_by_task
    } else {
        schedule
    };
    order(&strata, plan.repeats, frozen.arms.len(), plan.seed)
}
