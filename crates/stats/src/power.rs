//! The chance that a paired experiment of a given size finds what is there.

use statrs::distribution::{ContinuousCDF, Discrete, DiscreteCDF, Normal};

use crate::distributions::{Z_95, binomial};
use crate::p_value::is_significant;
use crate::paired::mcnemar;

/// The exact chance that McNemar's test rejects at `alpha`, when the arms pass independently at
/// these rates.
pub fn mcnemar_power([rate_a, rate_b]: [f64; 2], pairs: usize, alpha: f64) -> f64 {
    let only_a = rate_a * (1.0 - rate_b);
    let only_b = rate_b * (1.0 - rate_a);
    let discordance = only_a + only_b;
    if discordance == 0.0 {
        return 0.0;
    }
    let discordant_pairs = binomial(discordance, pairs);
    // Splits with a minority below this reject. It only grows with the number of discordant pairs.
    let mut bound = 0;
    let mut power: f64 = 0.0;
    for count in 1..=pairs {
        while 2 * bound < count && is_significant(mcnemar(bound, count - bound), alpha) {
            bound += 1;
        }
        let rejects_for_b = chance_of_fewer(bound, only_a / discordance, count);
        let rejects_for_a = chance_of_fewer(bound, only_b / discordance, count);
        power += discordant_pairs.pmf(count as u64) * (rejects_for_b + rejects_for_a);
    }
    power.min(1.0)
}

/// The chance of fewer than `bound` successes in `trials`.
fn chance_of_fewer(bound: usize, chance: f64, trials: usize) -> f64 {
    match bound.checked_sub(1) {
        Some(most) => binomial(chance, trials).cdf(most as u64),
        None => 0.0,
    }
}

/// About the fewest pairs that give this power; `None` if `most` do not.
pub fn pairs_for_power(rates: [f64; 2], alpha: f64, power: f64, most: usize) -> Option<usize> {
    let sizes: Vec<usize> = (1..=most).collect();
    let too_small = sizes.partition_point(|&pairs| mcnemar_power(rates, pairs, alpha) < power);
    sizes.get(too_small).copied()
}

/// The chance that the interval of a difference in passes lies within `margin`, when the arms are
/// equal and a share `flips` of the pairs disagree. It is the normal approximation.
pub fn equivalence_power(flips: f64, pairs: usize, margin: f64) -> f64 {
    let standard_error = (flips / pairs as f64).sqrt();
    let room = margin / standard_error - Z_95;
    (2.0 * Normal::standard().cdf(room) - 1.0).max(0.0)
}
