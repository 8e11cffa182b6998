//! The threshold that the counts of strings show with no curve fitted.

use std::ops::RangeInclusive;

use crate::betting::AIM;
use crate::tally::Tally;

/// Where the shares read, made monotone and joined by straight lines in log size, reach the
/// criterion.
pub(super) fn counted_threshold(sizes: &[f64], charts: &[Vec<Tally>]) -> f64 {
    let share_at = |row: usize| monotone_share(charts, row, sizes.len());
    let Some(failing) = (0..sizes.len()).find(|&row| share_at(row) < AIM) else {
        return 0.0;
    };
    let Some(passing) = failing.checked_sub(1) else {
        return f64::INFINITY;
    };
    let part_of_step = (AIM - share_at(failing)) / (share_at(passing) - share_at(failing));
    sizes[failing] * (sizes[passing] / sizes[failing]).powf(part_of_step)
}

/// The share read at one of `rows` sizes, by the min-max formula of isotonic regression.
fn monotone_share(charts: &[Vec<Tally>], row: usize, rows: usize) -> f64 {
    let best_from = |first: usize| {
        (row..rows)
            .map(|last| pooled_share(charts, first..=last))
            .fold(0.0, f64::max)
    };
    (0..=row).map(best_from).fold(1.0, f64::min)
}

fn pooled_share(charts: &[Vec<Tally>], rows: RangeInclusive<usize>) -> f64 {
    let tallies = charts.iter().flat_map(|chart| &chart[rows.clone()]);
    tallies.copied().sum::<Tally>().share()
}
