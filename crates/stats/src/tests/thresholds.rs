//! The threshold fit, on charts made by hand.

use super::support::{SIZES, assert_all_close};
use crate::{Rate, Tally, Threshold, ThresholdFit, held_to_calls};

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

fn of_a_model(charts: &[Vec<Tally>]) -> Threshold {
    let fitted = ThresholdFit::new(&SIZES, charts).unwrap().threshold();
    held_to_calls(fitted, &SIZES, charts, 11.0)
}

#[test]
fn a_models_upper_end_closes_only_once_failing_calls_are_ruled_out() {
    let clean = chart(|size| size >= 11.0);
    // 0.9 to the power of 36 is the first that is under 0.025.
    assert_eq!(of_a_model(&vec![clean.clone(); 35]).interval[1], None);
    assert_eq!(of_a_model(&vec![clean; 36]).interval[1], Some(11.0));
}

#[test]
fn misses_at_the_needed_size_are_not_outvoted_by_the_smaller_sizes() {
    let mut charts = vec![chart(|size| size != 11.0); 4];
    charts.resize(20, chart(|_| true));
    assert_eq!(of_a_model(&charts).size, Some(13.0));
}

/// The expected ends are SciPy's `binomtest(k, n).proportion_ci()`.
#[test]
fn calls_that_read_all_or_nothing_get_the_exact_binomial_interval() {
    let calls = |clean: usize, blank: usize| {
        let mut calls = vec![Tally { read: 9, missed: 0 }; clean];
        calls.resize(clean + blank, Tally { read: 0, missed: 9 });
        Rate::by_call(calls).interval
    };
    assert_all_close(&calls(17, 3), &[0.62107, 0.96793], 1e-4);
    assert_all_close(&calls(4, 0), &[0.39764, 1.0], 1e-4);
    assert_all_close(&calls(0, 4), &[0.0, 0.60236], 1e-4);
}
