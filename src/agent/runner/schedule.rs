//! The order in which an experiment's trials are run.

use optotype_base::seeded::Draws;

/// One trial to run, by its place in the lists of tasks and arms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScheduledTrial {
    pub task: usize,
    pub repeat: usize,
    pub arm: usize,
}

/// Each pair's arms back to back, forwards and backwards in turn, so that each arm precedes each
/// other equally often. `strata` holds each task's stratum.
pub fn schedule(strata: &[&str], repeats: usize, arms: usize, seed: u64) -> Vec<ScheduledTrial> {
    let mut draws = Draws::new(seed, "schedule");
    let mut arm_order: Vec<usize> = (0..arms).collect();
    let mut trials = Vec::new();
    for repeat in 0..repeats {
        let mut tasks: Vec<usize> = (0..strata.len()).collect();
        draws.shuffle(&mut tasks);
        // A stratum's tasks run together, so that the alternation is even within each.
        tasks.sort_by_key(|&task| strata[task]);
        for task in tasks {
            for &arm in &arm_order {
                trials.push(ScheduledTrial { task, repeat, arm });
            }
            arm_order.reverse();
        }
    }
    trials
}

/// The same, but a task's repeats run together, so that the run can stop after any task.
pub fn schedule_by_task(
    strata: &[&str],
    repeats: usize,
    arms: usize,
    seed: u64,
) -> Vec<ScheduledTrial> {
    let mut arm_order: Vec<usize> = (0..arms).collect();
    let mut trials = Vec::new();
    for ScheduledTrial { task, .. } in schedule(strata, 1, 1, seed) {
        for repeat in 0..repeats {
            trials.extend(
                arm_order
                    .iter()
                    .map(|&arm| ScheduledTrial { task, repeat, arm }),
            );
            arm_order.reverse();
        }
    }
    trials
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pairs_arms_run_back_to_back_and_the_order_alternates_within_each_stratum() {
        let strata = ["a", "b", "a", "b", "a", "a"];
        let trials = schedule(&strata, 2, 3, 7);
        assert_eq!(trials.len(), 36);

        for (index, pair) in trials.chunks(3).enumerate() {
            for trial in pair {
                assert_eq!(trial.task, pair[0].task);
                assert_eq!(trial.repeat, pair[0].repeat);
            }
            let arms: Vec<usize> = pair.iter().map(|trial| trial.arm).collect();
            let expected = if index % 2 == 0 { [0, 1, 2] } else { [2, 1, 0] };
            assert_eq!(arms, expected);
        }

        let forwards_in_b = trials
            .chunks(3)
            .filter(|pair| strata[pair[0].task] == "b" && pair[0].arm == 0);
        assert_eq!(forwards_in_b.count(), 2);
        assert_ne!(trials, schedule(&strata, 2, 3, 8));
    }
}
