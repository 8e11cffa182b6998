//! Holds a fitted threshold to what a model's calls can show.
//!
//! A model may fail a whole call at once, which no run of clean calls shorter than 36 rules out.
//! A curve through the strings cannot see that, so here each call counts once.

use super::fit::Threshold;
use crate::betting::AIM;
use crate::rate::Rate;
use crate::tally::Tally;

/// Each chart has one tally for each of `sizes`, which are largest first.
pub fn held_to_calls(
    fitted: Threshold,
    sizes: &[f64],
    charts: &[Vec<Tally>],
    need: f64,
) -> Threshold {
    let smallest_first: Vec<(f64, Rate)> = (0..sizes.len())
        .rev()
        .map(|row| {
            (
                sizes[row],
                Rate::by_call(charts.iter().map(|chart| chart[row])),
            )
        })
        .collect();
    if let [(size, rate)] = smallest_first[..] {
        return of_one_size(fitted, size, rate);
    }
    let smallest_where = |holds: &dyn Fn(f64, &Rate) -> bool| {
        let found = smallest_first
            .iter()
            .find(|(size, rate)| holds(*size, rate));
        found.map(|&(size, _)| size)
    };

    // What was read at the needed size is never outvoted by the other sizes.
    let misses_need = smallest_first
        .iter()
        .any(|(size, rate)| *size == need && !meets_aim(rate));
    let size = match fitted.size {
        Some(size) if size <= need && misses_need => {
            smallest_where(&|size, rate| size > need && meets_aim(rate))
        }
        size => size,
    };
    let [low, fitted_high] = fitted.interval;
    let high = fitted_high.zip(size).and_then(|(high, estimate)| {
        smallest_where(&|size, rate| size >= high.max(estimate) && rate.interval[0] >= AIM)
    });
    Threshold {
        size,
        interval: [low, high],
        ..fitted
    }
}

/// One size gives no curve, only a side.
fn of_one_size(fitted: Threshold, size: f64, rate: Rate) -> Threshold {
    let [least_share, most_share] = rate.interval;
    Threshold {
        size: meets_aim(&rate).then_some(size),
        interval: [
            (most_share < AIM).then_some(size),
            (least_share >= AIM).then_some(size),
        ],
        ..fitted
    }
}

fn meets_aim(rate: &Rate) -> bool {
    rate.value.is_some_and(|share| share >= AIM)
}
