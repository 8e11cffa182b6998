//! Adjusting p-values, judging them, and writing them.

/// A share of a p-value that is above what rounding adds to it, and far below the step from one
/// p-value of an exact test to the next.
const ROUNDING: f64 = 1e-11;

/// Below about this a float loses its digits, so only the bound is written.
const LEAST_WRITTEN: f64 = 1e-300;

/// Whether `p` is at most `alpha`. An exact test can give `alpha` itself, and rounding must not
/// tip that.
pub fn is_significant(p: f64, alpha: f64) -> bool {
    p <= alpha * (1.0 + ROUNDING)
}

/// The two-sided p-value of a symmetric test. It is never zero, even if the tail underflows.
pub(crate) fn two_sided(one_tail: f64) -> f64 {
    (2.0 * one_tail).clamp(f64::MIN_POSITIVE, 1.0)
}

/// Holm's adjusted p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut smallest_first: Vec<usize> = (0..p_values.len()).collect();
    smallest_first.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut previous = 0.0;
    for (rank, index) in smallest_first.into_iter().enumerate() {
        let tests_left = (p_values.len() - rank) as f64;
        adjusted[index] = (p_values[index] * tests_left).clamp(previous, 1.0);
        previous = adjusted[index];
    }
    adjusted
}

/// A p-value to two significant figures, or four decimals if that is more.
pub fn written_p(p: f64) -> String {
    match p {
        ..LEAST_WRITTEN => format!("< {LEAST_WRITTEN:e}"),
        ..0.000_01 => format!("{p:.1e}"),
        ..0.01 => {
            let decimals = (1.0 - p.log10().floor()) as usize;
            format!("{p:.decimals$}")
        }
        _ => format!("{p:.4}"),
    }
}

/// A p-value in a sentence: `p = 0.0625`, or `p < 1e-300`.
pub fn stated_p(p: f64) -> String {
    let equals = if p < LEAST_WRITTEN { "" } else { "= " };
    format!("p {equals}{}", written_p(p))
}
