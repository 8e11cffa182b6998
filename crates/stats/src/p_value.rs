//! Adjusting p-values, and writing them.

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
        ..0.000_01 => format!("{p:.1e}"),
        ..0.01 => {
            let decimals = (1.0 - p.log10().floor()) as usize;
            format!("{p:.decimals$}")
        }
        _ => format!("{p:.4}"),
    }
}
