//! One endpoint's level in an arm, and its difference between two, from amounts grouped by task.

use optotype_stats::{
    Estimate, FEWEST_TO_RESAMPLE, PairCounts, Rate, bootstrap, bootstrap_mean,
    clustered_difference, sign_flip_p,
};
use serde::Serialize;

use crate::schema::condition::{Comparison, Endpoint};

/// An amount, and how many things it is out of.
type Amount = [f64; 2];

fn total(amounts: impl Iterator<Item = Amount>) -> Amount {
    amounts.fold([0.0; 2], |sum, amount| {
        [sum[0] + amount[0], sum[1] + amount[1]]
    })
}

fn ratio([amount, out_of]: Amount) -> Option<f64> {
    (out_of > 0.0).then(|| amount / out_of)
}

#[derive(Clone, Debug, Serialize)]
pub struct Level {
    pub amount: f64,
    pub out_of: f64,
    /// `None` with too few tasks.
    pub estimate: Option<Estimate>,
}

impl Level {
    pub fn of(endpoint: Endpoint, by_task: &[Vec<Amount>], seed: u64) -> Self {
        let tasks: Vec<Amount> = by_task
            .iter()
            .map(|trials| total(trials.iter().copied()))
            .filter(|task| task[1] > 0.0)
            .collect();
        let [amount, out_of] = total(tasks.iter().copied());
        let estimate = if endpoint.is_share() {
            let rate = Rate::clustered(
                tasks
                    .iter()
                    .map(|&[amount, out_of]| (amount as usize, out_of as usize)),
            );
            rate.value.map(|value| Estimate {
                value,
                interval: rate.interval,
            })
        } else {
            bootstrap(tasks.len(), seed, |picked| {
                ratio(total(picked.iter().map(|&task| tasks[task])))
            })
        };
        Self {
            amount,
            out_of,
            estimate,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    #[serde(flatten)]
    pub comparison: Comparison,
    pub pairs: usize,
    pub tasks: usize,
    /// Pairs in which only A did well; for an amount, tasks in which A did better.
    pub only_a: usize,
    pub only_b: usize,
    /// B less A.
    pub difference: Option<Estimate>,
    /// B over A, less one. An end is null where A may be nothing.
    pub relative: Option<Estimate>,
    pub test: &'static str,
    pub p: f64,
    /// Only for a registered test.
    pub p_holm: Option<f64>,
}

impl Contrast {
    /// `by_task` holds each pair's amounts in A and in B.
    pub fn of(comparison: &Comparison, by_task: &[Vec<[Amount; 2]>], seed: u64) -> Self {
        let endpoint = comparison.endpoint;
        let totals: Vec<[Amount; 2]> = by_task
            .iter()
            .map(|pairs| [0, 1].map(|arm| total(pairs.iter().map(|pair| pair[arm]))))
            .collect();
        // A ratio that only a task or two bear on would resample to the same figure every time.
        let is_informed = [0, 1].iter().all(|&arm| {
            totals.iter().filter(|task| task[arm][1] > 0.0).count() >= FEWEST_TO_RESAMPLE
        });
        let levels = |picked: &[usize]| {
            let [a, b] =
                [0, 1].map(|arm| ratio(total(picked.iter().map(|&task| totals[task][arm]))));
            a.zip(b).filter(|_| is_informed)
        };
        let (mut counts, difference, test): (Vec<PairCounts>, _, _) = if endpoint.is_yes_or_no() {
            let counts: Vec<_> = by_task
                .iter()
                .map(|pairs| PairCounts::of(pairs.iter().map(|[a, b]| (a[0] == 1.0, b[0] == 1.0))))
                .collect();
            let (difference, is_single) = (
                clustered_difference(&counts),
                by_task.iter().all(|pairs| pairs.len() == 1),
            );
            (
                counts,
                difference,
                if is_single {
                    "exact McNemar"
                } else {
                    "exact sign flip by task"
                },
            )
        } else {
            let signs = totals
                .iter()
                .filter_map(|&[a, b]| ratio(a).zip(ratio(b)))
                .map(|(a, b)| PairCounts::of([(a > b, b > a)]));
            let difference = if by_task
                .iter()
                .flatten()
                .flatten()
                .all(|amount| amount[1] == 1.0)
            {
                bootstrap_mean(
                    &Vec::from_iter(
                        by_task
                            .iter()
                            .map(|pairs| pairs.iter().map(|[a, b]| b[0] - a[0]).collect()),
                    ),
                    seed,
                )
            } else {
                bootstrap(totals.len(), seed, |picked| {
                    levels(picked).map(|(a, b)| b - a)
                })
                .filter(|gap| gap.interval[0] < gap.interval[1])
            };
            (signs.collect(), difference, "exact sign test by task")
        };
        for task in counts.iter_mut().filter(|_| !endpoint.more_is_better()) {
            std::mem::swap(&mut task.only_a, &mut task.only_b);
        }
        // B's share of the two is resampled, since the ratio itself has no bound.
        let is_defined = levels(&Vec::from_iter(0..totals.len())).is_some_and(|(a, _)| a > 0.0);
        let share = bootstrap(totals.len(), seed, |picked| {
            levels(picked).map(|(a, b)| ratio([b, a + b]).unwrap_or(0.5))
        });
        let change = |share: f64| share / (1.0 - share) - 1.0;
        Self {
            comparison: comparison.clone(),
            pairs: by_task.iter().map(Vec::len).sum(),
            tasks: by_task.len(),
            only_a: counts.iter().map(|task| task.only_a).sum(),
            only_b: counts.iter().map(|task| task.only_b).sum(),
            relative: share.filter(|_| is_defined).map(|share| Estimate {
                value: change(share.value),
                interval: share.interval.map(change),
            }),
            p: sign_flip_p(&counts),
            p_holm: None,
            difference,
            test,
        }
    }
}

#[cfg(test)]
mod tests {
    use optotype_base::seeded::Draws;
    use rayon::prelude::*;

    use super::*;

    /// Both arms draw from one process. Tasks differ in difficulty, and by chance each suits one arm, which a test
    /// that took repeats as independent would mistake for a difference.
    fn simulated(seed: u64, endpoint: Endpoint, tasks: usize, repeats: usize) -> Contrast {
        let mut draws = Draws::new(seed, "a/a");
        let task = |_| {
            let (difficulty, suits) = (draws.normal(), [(); 2].map(|()| 0.7 * draws.normal()));
            let mut trial = |arm: usize| match endpoint {
                Endpoint::Passed => [(draws.normal() + suits[arm] > difficulty).into(), 1.0],
                Endpoint::Tokens => [
                    (8.0 + 0.5 * (difficulty + suits[arm] + draws.normal())).exp(),
                    1.0,
                ],
                _ => {
                    let looped = if draws.normal() + suits[arm] + difficulty > 1.0 {
                        1 + draws.below(12)
                    } else {
                        0
                    };
                    [looped as f64, (looped + 3 + draws.below(6)) as f64]
                }
            };
            (0..repeats).map(|_| [trial(0), trial(1)]).collect()
        };
        let by_task: Vec<Vec<[Amount; 2]>> = (0..tasks).map(task).collect();
        Contrast::of(
            &Comparison {
                arms: Default::default(),
                stratum: String::new(),
                endpoint,
            },
            &by_task,
            seed,
        )
    }

    #[test]
    fn one_event_gives_no_interval_however_many_tasks_had_none() {
        let by_task: Vec<_> = (0..100)
            .map(|task| vec![[[0.0, f64::from(task == 0)]; 2]])
            .collect();
        let comparison = Comparison {
            arms: Default::default(),
            stratum: String::new(),
            endpoint: Endpoint::Converted,
        };
        assert_eq!(Contrast::of(&comparison, &by_task, 1).difference, None);
    }

    #[test]
    fn no_test_calls_a_difference_in_more_than_66_of_1000_a_a_experiments() {
        let leaves_out_zero = |estimate: Option<Estimate>| {
            estimate.is_some_and(|found| found.interval[0] > 0.0 || found.interval[1] < 0.0)
        };
        for (endpoint, tasks, repeats) in [
            (Endpoint::Passed, 100, 1),
            (Endpoint::Passed, 26, 5),
            (Endpoint::Tokens, 26, 2),
            (Endpoint::Repeats, 52, 1),
        ] {
            let runs: Vec<Contrast> = (0..1000)
                .into_par_iter()
                .map(|seed| simulated(seed, endpoint, tasks, repeats))
                .collect();
            let calls =
                |rule: &dyn Fn(&Contrast) -> bool| runs.iter().filter(|run| rule(run)).count();
            let counts = [
                calls(&|run| run.p <= 0.05),
                calls(&|run| leaves_out_zero(run.difference)),
                calls(&|run| leaves_out_zero(run.relative)),
            ];
            println!(
                "{endpoint}, {tasks} tasks x {repeats}: {} {}, difference {}, relative {}",
                runs[0].test, counts[0], counts[1], counts[2]
            );
            assert!(
                counts.iter().all(|count| (10..=66).contains(count)),
                "{endpoint}: {counts:?}"
            );
        }
    }
}
