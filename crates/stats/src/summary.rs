//! Means and quantiles of a sample.

use statrs::distribution::DiscreteCDF;

use crate::distributions::binomial;

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0.0;
    for value in values {
        sum += value;
        count += 1.0;
    }
    (count > 0.0).then(|| sum / count)
}

pub fn median(values: &[f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// Interpolated between order statistics, as NumPy does by default.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let sorted = sorted(values);
    let last_index = sorted.len().checked_sub(1)?;
    let place = share * last_index as f64;
    let below = sorted[place.floor() as usize];
    let above = sorted[place.ceil() as usize];
    Some(below + place.fract() * (above - below))
}

/// The order statistics that bracket a quantile. An end is `None` if the sample is too small to
/// give it.
pub fn quantile_interval(values: &[f64], share: f64) -> [Option<f64>; 2] {
    let sorted = sorted(values);
    let count_below = binomial(share, sorted.len());
    let rank_at =
        |chance: f64| (0..=sorted.len()).find(|&count| count_below.cdf(count as u64) >= chance);
    let low = rank_at(0.025).and_then(|rank| rank.checked_sub(1));
    let high = rank_at(0.975);
    [low, high].map(|index| sorted.get(index?).copied())
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}
