//! Two sets of results paired by task.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::{Result, reject};
use optotype_stats::{
    Estimate, PairCounts, Rate, bootstrap_mean, clustered_difference, holm, sign_flip_p,
};
use serde::Serialize;

use crate::analysis::flips::Flip;
use crate::store::foreign::{AMOUNTS, Amount, Finished, Results};

const ALPHA: f64 = 0.05;

type Pair<'a> = (&'a Finished, &'a Finished);

#[derive(Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub all: Group,
    /// Empty unless the rows name more than one stratum.
    pub strata: BTreeMap<String, Group>,
    pub unmatched_a: Vec<String>,
    pub unmatched_b: Vec<String>,
    pub skipped_a: Vec<String>,
    pub skipped_b: Vec<String>,
    /// Amounts that are left out, each with the first value that could not be read.
    pub unreadable: BTreeMap<&'static str, String>,
    /// Only for two of our own runs.
    pub flips: Vec<Flip>,
}

#[derive(Serialize)]
pub struct Group {
    pub pairs: usize,
    pub tasks: usize,
    pub only_a: usize,
    pub only_b: usize,
    pub p: f64,
    /// Only for a stratum.
    pub p_holm: Option<f64>,
    pub conclusion: &'static str,
    /// B less A.
    pub difference: Option<Estimate>,
    pub passed_a: Rate,
    pub passed_b: Rate,
    pub amounts: Vec<Gap>,
}

#[derive(Serialize)]
pub struct Gap {
    pub name: &'static str,
    pub pairs: usize,
    /// B less A; `None` with too few pairs.
    pub difference: Option<Estimate>,
}

impl Comparison {
    pub fn of(a: &Results, b: &Results) -> Result<Self> {
        let (mut pairs, mut by_stratum) = (Vec::new(), BTreeMap::<&str, Vec<Pair<'_>>>::new());
        for (task, in_a) in a {
            let (Some(in_a), Some(Some(in_b))) = (in_a, b.get(task)) else {
                continue;
            };
            let mut named = BTreeSet::from_iter(
                [in_a, in_b]
                    .into_iter()
                    .filter_map(|row| row.stratum.as_deref()),
            );
            if named.len() > 1 {
                reject!(
                    "the two files put `{task}` in different strata; give it the same `stratum` in both"
                );
            }
            by_stratum
                .entry(named.pop_first().unwrap_or("main"))
                .or_default()
                .push((in_a, in_b));
            pairs.push((in_a, in_b));
        }
        if pairs.is_empty() {
            reject!("no task has a result in both files; check that they use the same task ids");
        }
        if by_stratum.len() == 1 {
            by_stratum.clear();
        }
        let mut unreadable = BTreeMap::new();
        for (name, amount) in pairs
            .iter()
            .flat_map(|(a, b)| a.amounts.iter().chain(&b.amounts))
        {
            if let Amount::Unreadable(problem) = amount {
                unreadable.entry(*name).or_insert_with(|| problem.clone());
            }
        }
        let adjusted = holm(
            &by_stratum
                .values()
                .map(|pairs| p_of(&by_task(pairs)))
                .collect::<Vec<_>>(),
        );
        let strata = by_stratum.iter().zip(adjusted);
        let tasks = |of: &Results, keep: &dyn Fn(&String, bool) -> bool| {
            of.iter()
                .filter(|(task, row)| keep(task, row.is_some()))
                .map(|(task, _)| task.clone())
                .collect()
        };
        Ok(Self {
            all: Group::of(&pairs, None, &unreadable),
            strata: strata
                .map(|((&name, pairs), p)| (name.into(), Group::of(pairs, Some(p), &unreadable)))
                .collect(),
            unmatched_a: tasks(a, &|task, ran| ran && !b.contains_key(task)),
            unmatched_b: tasks(b, &|task, ran| ran && !a.contains_key(task)),
            skipped_a: tasks(a, &|_, ran| !ran),
            skipped_b: tasks(b, &|_, ran| !ran),
            unreadable,
            flips: Vec::new(),
        })
    }
}

fn by_task<'a>(pairs: &'a [Pair<'a>]) -> Vec<Vec<Pair<'a>>> {
    let mut tasks = BTreeMap::<_, Vec<Pair<'_>>>::new();
    for (place, pair) in pairs.iter().enumerate() {
        tasks
            .entry(pair.0.cluster.as_ref().ok_or(place))
            .or_default()
            .push(*pair);
    }
    tasks.into_values().collect()
}

fn counts(pairs: &[Pair<'_>]) -> PairCounts {
    PairCounts::of(pairs.iter().map(|(a, b)| (a.passed, b.passed)))
}

fn p_of(tasks: &[Vec<Pair<'_>>]) -> f64 {
    match tasks.iter().all(|pairs| pairs.len() == 1) {
        true => counts(&tasks.concat()).mcnemar(),
        false => sign_flip_p(&Vec::from_iter(tasks.iter().map(|pairs| counts(pairs)))),
    }
}

impl Group {
    fn of(
        pairs: &[Pair<'_>],
        p_holm: Option<f64>,
        unreadable: &BTreeMap<&'static str, String>,
    ) -> Self {
        let (all, tasks) = (counts(pairs), by_task(pairs));
        let gap = |name: &'static str| {
            let gap = |(a, b): &Pair<'_>| match (a.amounts.get(name)?, b.amounts.get(name)?) {
                (Amount::Known(a), Amount::Known(b)) => Some(b - a),
                _ => None,
            };
            let gaps = tasks
                .iter()
                .map(|pairs| Vec::from_iter(pairs.iter().filter_map(gap)));
            let gaps: Vec<Vec<f64>> = gaps.filter(|gaps| !gaps.is_empty()).collect();
            let is_known = !gaps.is_empty() && !unreadable.contains_key(name);
            is_known.then(|| Gap {
                name,
                pairs: gaps.iter().map(Vec::len).sum(),
                difference: bootstrap_mean(&gaps, 0),
            })
        };
        let passed = |side: fn(&Pair<'_>) -> bool| {
            Rate::clustered(
                tasks
                    .iter()
                    .map(|pairs| (pairs.iter().filter(|pair| side(pair)).count(), pairs.len())),
            )
        };
        let p = p_of(&tasks);
        Self {
            pairs: pairs.len(),
            tasks: tasks.len(),
            only_a: all.only_a,
            only_b: all.only_b,
            p,
            p_holm,
            conclusion: match all.only_b > all.only_a {
                _ if p_holm.unwrap_or(p) > ALPHA => "not detected",
                true => "B passes more",
                false => "A passes more",
            },
            difference: clustered_difference(&Vec::from_iter(
                tasks.iter().map(|pairs| counts(pairs)),
            )),
            passed_a: passed(|pair| pair.0.passed),
            passed_b: passed(|pair| pair.1.passed),
            amounts: AMOUNTS.iter().filter_map(|(name, _)| gap(name)).collect(),
        }
    }
}
