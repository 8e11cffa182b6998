//! The threshold fit, on charts made by hand.

use super::support::SIZES;
use crate::{Tally, ThresholdFit};

/// A chart with one string of each size.
fn chart(is_read: impl Fn(f64) -> bool) -> Vec<Tally> {
    let tally = |size: f64| Tally {
        read: u32::from(is_read(size)),
        missed: u32::from(!is_read(size)),
    };
    SIZES.map(tally).to_vec()
}

fn fit_copies(chart: &[Tally], copies: usize) -> ThresholdFit {
    ThresholdFit::new(&SIZES, &vec![chart.to_vec(); copies]).unwrap()
}

#[test]
fn a_size_that_was_missed_too_often_is_never_vouched_for() {
    let mut charts = vec![chart(|size| size > 13.0); 3];
    charts.resize(20, chart(|_| true));
    let fit = ThresholdFit::new(&SIZES, &charts).unwrap();
    assert!(fit.threshold().interval[1].is_none_or(|high| high > 13.0));
}

#[test]
fn thresholds_off_the_ladder_have_open_ends() {
    let all_read = fit_copies(&chart(|_| true), 5).threshold();
    assert_eq!(all_read.size, Some(6.0));
    assert_eq!(all_read.interval[0], None);

    let none_read = fit_copies(&chart(|_| false), 5).threshold();
    assert_eq!(none_read.size, None);
    assert_eq!(none_read.interval, [Some(26.0), None]);
}

#[test]
fn the_forecast_number_of_charts_settles_the_question() {
    let chart = chart(|size| size >= 11.0);
    let is_settled =
        |fit: &ThresholdFit| fit.threshold().interval[1].is_some_and(|high| high <= 12.0);

    let from_two = fit_copies(&chart, 2);
    assert!(!is_settled(&from_two));
    let forecast = from_two.charts_to_settle(12.0).unwrap();
    assert!(is_settled(&fit_copies(&chart, forecast)));
}
