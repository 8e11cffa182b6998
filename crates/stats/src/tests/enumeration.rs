//! Power and coverage, against sums over every table that an experiment could give.

use super::support::assert_close;
use crate::{PairCounts, mcnemar_power, pairs_for_power};

/// Numbers of pairs, each with the pass rates of A and B.
const EXPERIMENTS: [(usize, [f64; 2]); 5] = [
    (10, [0.3, 0.8]),
    (20, [0.3, 0.8]),
    (30, [0.5, 0.5]),
    (30, [0.9, 0.7]),
    (15, [0.1, 0.9]),
];

fn factorial(n: usize) -> f64 {
    (1..=n).map(|factor| factor as f64).product()
}

fn every_table(pairs: usize) -> Vec<PairCounts> {
    let mut tables = Vec::new();
    for both in 0..=pairs {
        for only_a in 0..=pairs - both {
            for only_b in 0..=pairs - both - only_a {
                let neither = pairs - both - only_a - only_b;
                tables.push(PairCounts {
                    both,
                    only_a,
                    only_b,
                    neither,
                });
            }
        }
    }
    tables
}

/// The multinomial chance of a table, when the arms pass independently at these rates.
fn chance_of_table(table: &PairCounts, [rate_a, rate_b]: [f64; 2]) -> f64 {
    let cell = |count: usize, chance: f64| chance.powi(count as i32) / factorial(count);
    let cells = cell(table.both, rate_a * rate_b)
        * cell(table.only_a, rate_a * (1.0 - rate_b))
        * cell(table.only_b, (1.0 - rate_a) * rate_b)
        * cell(table.neither, (1.0 - rate_a) * (1.0 - rate_b));
    factorial(table.pairs()) * cells
}

fn chance_that(pairs: usize, rates: [f64; 2], holds: impl Fn(&PairCounts) -> bool) -> f64 {
    every_table(pairs)
        .into_iter()
        .filter(holds)
        .map(|table| chance_of_table(&table, rates))
        .sum()
}

#[test]
fn power_agrees_with_enumeration() {
    for (pairs, rates) in EXPERIMENTS {
        let rejects = chance_that(pairs, rates, |table| table.mcnemar() <= 0.05);
        assert_close(mcnemar_power(rates, pairs, 0.05), rejects, 1e-9);
    }
    assert_eq!(pairs_for_power([0.3, 0.8], 0.05, 0.8, 100), Some(19));
}

#[test]
fn the_paired_interval_covers_the_true_difference_as_often_as_it_says() {
    for (pairs, rates) in EXPERIMENTS {
        let truth = rates[1] - rates[0];
        let coverage = chance_that(pairs, rates, |table| {
            let [low, high] = table.difference().unwrap().interval;
            (low..=high).contains(&truth)
        });
        assert!(
            (0.93..0.99).contains(&coverage),
            "{pairs} {rates:?}: {coverage}"
        );
    }
}
