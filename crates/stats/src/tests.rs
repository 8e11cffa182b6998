//! Expected values are from SciPy 1.18 and statsmodels 0.15, or from enumeration.

use super::*;

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert!(
        found.len() == expected.len()
            && found
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < tolerance),
        "{found:?}"
    );
}

fn discordant(only_a: usize, only_b: usize) -> PairCounts {
    PairCounts {
        only_a,
        only_b,
        ..PairCounts::default()
    }
}

#[test]
fn mcnemar_matches_statsmodels_and_the_sign_flip_test_reduces_to_it() {
    for (a, b, p) in [
        (12, 0, 0.000_488_281),
        (5, 0, 0.0625),
        (11, 1, 0.006_347_656),
        (7, 15, 0.133_800_507),
        (4, 4, 1.0),
        (130, 171, 0.020_980_662),
        (0, 0, 1.0),
    ] {
        let one_each = [vec![discordant(1, 0); a], vec![discordant(0, 1); b]].concat();
        assert_close(
            &[discordant(a, b).mcnemar(), sign_flip_p(&one_each)],
            &[p, p],
            1e-9,
        );
    }
    assert_eq!(
        [0.000_488_281, 0.0625, 1.9e-9].map(written_p),
        ["0.00049", "0.0625", "1.9e-9"]
    );
}

#[test]
fn repeats_are_tested_by_task_as_scipys_permutation_test_does() {
    let tasks = [3, 1, -1, 2, 2, 0, -2, 3, 1]
        .map(|net: isize| discordant((-net).max(0) as usize, net.max(0) as usize));
    assert_close(&[sign_flip_p(&tasks)], &[0.171_875], 1e-12);
    // Twenty repeats of one lucky task are one task's evidence.
    let lucky = [
        discordant(0, 20),
        PairCounts {
            both: 20,
            ..discordant(0, 0)
        },
        PairCounts {
            neither: 20,
            ..discordant(0, 0)
        },
    ];
    assert!(sign_flip_p(&lucky) == 1.0 && clustered_difference(&lucky).unwrap().interval[0] < 0.0);
    assert_close(
        &Rate::clustered([(20, 20), (0, 20), (20, 20)]).interval,
        &wilson(2.0, 3.0),
        1e-12,
    );
}

#[test]
fn wilson_holm_and_t_match_their_references() {
    let ends = [(0.0, 10.0), (3.0, 10.0), (29.0, 30.0)]
        .map(|(k, n)| wilson(k, n))
        .concat();
    assert_close(
        &ends,
        &[
            0.0,
            0.277_532_8,
            0.107_791_3,
            0.603_221_9,
            0.833_296_1,
            0.994_091_4,
        ],
        1e-7,
    );
    assert_close(
        &holm(&[0.01, 0.04, 0.03, 0.005, 0.6]),
        &[0.04, 0.09, 0.09, 0.025, 0.6],
        1e-12,
    );
    assert_close(
        &[t_critical(0.05, 2), t_critical(0.05, 19)],
        &[4.302_652_7, 2.093_024_1],
        1e-6,
    );
}

#[test]
fn lines_quantiles_and_the_bootstrap_match_scipy() {
    let line =
        Line::through([(1.0, 2.1), (2.0, 3.9), (4.0, 8.4), (7.0, 13.8), (9.0, 18.3)]).unwrap();
    assert_close(
        &[
            line.slope,
            line.intercept,
            line.slope_error(),
            line.intercept_error(),
        ],
        &[2.011_061_9, 0.049_115, 0.043_319_9, 0.238_062_6],
        1e-6,
    );
    let values: Vec<f64> = (0..54).map(f64::from).collect();
    assert_eq!(
        [0.5, 0.95].map(|share| quantile_interval(&values, share)),
        [[Some(19.0), Some(34.0)], [Some(47.0), None]]
    );
    let gaps = [1.0, 4.0, 2.0, 8.0, 5.0, 7.0, 3.0, 9.0, -2.0, 6.0, 12.0, 0.0].map(|gap| vec![gap]);
    // SciPy's percentile interval at the expanded level of 97.85%. 4,000 resamples leave an error of about 0.1.
    assert_close(
        &bootstrap_mean(&gaps, 1).unwrap().interval,
        &[2.08, 7.17],
        0.2,
    );
    assert!(bootstrap_mean(&gaps[..4], 1).is_none());
}

/// Every table of `pairs` pairs, with its chance when the arms pass independently.
fn tables(pairs: usize, [a, b]: [f64; 2]) -> Vec<(PairCounts, f64)> {
    let factorial = |n: usize| (1..=n).map(|k| k as f64).product::<f64>();
    let mut tables = Vec::new();
    for (both, only_a) in
        (0..=pairs).flat_map(|both| (0..=pairs - both).map(move |only_a| (both, only_a)))
    {
        for only_b in 0..=pairs - both - only_a {
            let neither = pairs - both - only_a - only_b;
            let cells = [
                (both, a * b),
                (only_a, a * (1.0 - b)),
                (only_b, (1.0 - a) * b),
                (neither, (1.0 - a) * (1.0 - b)),
            ];
            let chance = cells
                .iter()
                .map(|&(count, chance)| chance.powi(count as i32) / factorial(count))
                .product::<f64>();
            tables.push((
                PairCounts {
                    both,
                    only_a,
                    only_b,
                    neither,
                },
                factorial(pairs) * chance,
            ));
        }
    }
    tables
}

#[test]
fn power_and_the_paired_intervals_coverage_agree_with_enumeration() {
    for (pairs, rates) in [
        (10, [0.3, 0.8]),
        (20, [0.3, 0.8]),
        (30, [0.5, 0.5]),
        (30, [0.9, 0.7]),
        (15, [0.1, 0.9]),
    ] {
        let share = |holds: &dyn Fn(&PairCounts) -> bool| {
            tables(pairs, rates)
                .iter()
                .filter(|(table, _)| holds(table))
                .map(|(_, chance)| chance)
                .sum::<f64>()
        };
        assert_close(
            &[mcnemar_power(rates, pairs, 0.05)],
            &[share(&|table| table.mcnemar() <= 0.05)],
            1e-9,
        );
        let covers = |table: &PairCounts| {
            table.difference().is_some_and(
                |Estimate {
                     interval: [low, high],
                     ..
                 }| (low..=high).contains(&(rates[1] - rates[0])),
            )
        };
        assert!(
            (0.93..0.99).contains(&share(&covers)),
            "{pairs} {rates:?}: {}",
            share(&covers)
        );
    }
    assert_eq!(pairs_for_power([0.3, 0.8], 0.05, 0.8, 100), Some(19));
}
