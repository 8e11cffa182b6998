//! P-values at and about alpha, against whole-number arithmetic.

use super::support::assert_close;
use crate::{PairCounts, holm, is_significant, mcnemar_power, sign_flip_p, stated_p, written_p};

fn choose(n: usize, k: usize) -> u128 {
    (0..k).fold(1, |ways, taken| {
        ways * (n - taken) as u128 / (taken + 1) as u128
    })
}

/// Of the `2^pairs` ways in which discordant pairs can fall, those at least as uneven as this.
fn as_uneven(only_a: usize, pairs: usize) -> u128 {
    let minority = only_a.min(pairs - only_a);
    let one_tail: u128 = (0..=minority).map(|count| choose(pairs, count)).sum();
    (2 * one_tail).min(1 << pairs)
}

fn discordant(only_a: usize, only_b: usize) -> PairCounts {
    PairCounts {
        only_a,
        only_b,
        ..PairCounts::default()
    }
}

fn one_pair_a_task(only_a: usize, only_b: usize) -> Vec<PairCounts> {
    let mut tasks = vec![discordant(1, 0); only_a];
    tasks.extend(vec![discordant(0, 1); only_b]);
    tasks
}

#[test]
fn a_p_value_is_significant_at_its_own_exact_level_and_not_just_below() {
    for pairs in 1..=110 {
        for only_a in 0..=pairs / 2 {
            let only_b = pairs - only_a;
            let exact = as_uneven(only_a, pairs) as f64 / (1_u128 << pairs) as f64;
            let mcnemar = discordant(only_a, only_b).mcnemar();
            let sign_flip = sign_flip_p(&one_pair_a_task(only_a, only_b));
            let first_of_three = holm(&[mcnemar, 1.0, 1.0])[0];
            for (p, level) in [
                (mcnemar, exact),
                (sign_flip, exact),
                (first_of_three, (3.0 * exact).min(1.0)),
            ] {
                assert!(is_significant(p, level), "{only_a} of {pairs}");
                let just_below = level * (1.0 - 1e-9);
                assert!(!is_significant(p, just_below), "{only_a} of {pairs}");
            }
        }
    }
}

/// At an alpha of one in `2^halvings`, with each rejection decided in whole numbers.
fn exact_power([rate_a, rate_b]: [f64; 2], pairs: usize, halvings: usize) -> f64 {
    let for_a = rate_a * (1.0 - rate_b);
    let for_b = rate_b * (1.0 - rate_a);
    let mut power = 0.0;
    for differing in 1..=pairs {
        for only_a in 0..=differing {
            if as_uneven(only_a, differing) << halvings <= 1 << differing {
                let ways = choose(pairs, differing) * choose(differing, only_a);
                power += ways as f64
                    * for_a.powi(only_a as i32)
                    * for_b.powi((differing - only_a) as i32)
                    * (1.0 - for_a - for_b).powi((pairs - differing) as i32);
            }
        }
    }
    power
}

#[test]
fn power_counts_the_results_whose_p_value_equals_alpha() {
    let rates = [0.2, 0.9];
    for halvings in 1..=12 {
        let alpha = 1.0 / f64::from(1 << halvings);
        for pairs in 1..=24 {
            let expected = exact_power(rates, pairs, halvings);
            assert_close(mcnemar_power(rates, pairs, alpha), expected, 1e-9);
        }
    }
}

#[test]
fn a_p_value_that_underflows_is_written_as_a_bound() {
    let mcnemar = discordant(0, 2000).mcnemar();
    let sign_flip = sign_flip_p(&one_pair_a_task(0, 2000));
    for p in [mcnemar, sign_flip, holm(&[mcnemar, 0.5])[0]] {
        assert!(p > 0.0);
        assert_eq!(written_p(p), "< 1e-300");
        assert_eq!(stated_p(p), "p < 1e-300");
    }
    assert_eq!(stated_p(0.0625), "p = 0.0625");
}
