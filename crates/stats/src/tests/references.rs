//! Expected values are from SciPy 1.18 and statsmodels 0.15.

use super::support::{assert_all_close, assert_close};
use crate::rate::wilson;
use crate::*;

fn discordant(only_a: usize, only_b: usize) -> PairCounts {
    PairCounts {
        only_a,
        only_b,
        ..PairCounts::default()
    }
}

#[test]
fn mcnemar_matches_statsmodels_and_the_sign_flip_test_reduces_to_it() {
    for (only_a, only_b, p) in [
        (12, 0, 0.000_488_281),
        (5, 0, 0.0625),
        (11, 1, 0.006_347_656),
        (7, 15, 0.133_800_507),
        (4, 4, 1.0),
        (130, 171, 0.020_980_662),
        (0, 0, 1.0),
    ] {
        assert_close(discordant(only_a, only_b).mcnemar(), p, 1e-9);

        let mut one_pair_a_task = vec![discordant(1, 0); only_a];
        one_pair_a_task.extend(vec![discordant(0, 1); only_b]);
        assert_close(sign_flip_p(&one_pair_a_task), p, 1e-9);
    }
}

#[test]
fn a_p_value_is_written_with_at_least_two_figures() {
    assert_eq!(written_p(0.000_488_281), "0.00049");
    assert_eq!(written_p(0.0625), "0.0625");
    assert_eq!(written_p(1.9e-9), "1.9e-9");
}

#[test]
fn repeats_are_tested_by_task_as_scipys_permutation_test_does() {
    let leads_of_b: [isize; 9] = [3, 1, -1, 2, 2, 0, -2, 3, 1];
    let tasks = leads_of_b.map(|lead| discordant((-lead).max(0) as usize, lead.max(0) as usize));
    assert_close(sign_flip_p(&tasks), 0.171_875, 1e-12);
}

#[test]
fn twenty_repeats_of_one_lucky_task_are_one_tasks_evidence() {
    let tasks =
        [(false, true), (true, true), (false, false)].map(|pair| PairCounts::of([pair; 20]));
    assert_eq!(sign_flip_p(&tasks), 1.0);
    assert!(clustered_difference(&tasks).unwrap().interval[0] < 0.0);

    let rate = Rate::clustered([(20, 20), (0, 20), (20, 20)]);
    assert_all_close(&rate.interval, &wilson(2.0, 3.0), 1e-12);
}

#[test]
fn wilsons_interval_matches_its_reference() {
    assert_all_close(&wilson(0.0, 10.0), &[0.0, 0.277_532_8], 1e-7);
    assert_all_close(&wilson(3.0, 10.0), &[0.107_791_3, 0.603_221_9], 1e-7);
    assert_all_close(&wilson(29.0, 30.0), &[0.833_296_1, 0.994_091_4], 1e-7);
}

#[test]
fn holms_adjustment_matches_its_reference() {
    let adjusted = holm(&[0.01, 0.04, 0.03, 0.005, 0.6]);
    assert_all_close(&adjusted, &[0.04, 0.09, 0.09, 0.025, 0.6], 1e-12);
}

#[test]
fn critical_values_of_t_match_their_reference() {
    assert_close(t_critical(0.05, 2), 4.302_652_7, 1e-6);
    assert_close(t_critical(0.05, 19), 2.093_024_1, 1e-6);
}

#[test]
fn a_fitted_line_matches_scipy() {
    let points = [(1.0, 2.1), (2.0, 3.9), (4.0, 8.4), (7.0, 13.8), (9.0, 18.3)];
    let line = Line::through(points).unwrap();
    assert_close(line.slope, 2.011_061_9, 1e-6);
    assert_close(line.intercept, 0.049_115, 1e-6);
    assert_close(line.slope_error(), 0.043_319_9, 1e-6);
    assert_close(line.intercept_error(), 0.238_062_6, 1e-6);
}

#[test]
fn intervals_of_quantiles_match_scipy() {
    let values: Vec<f64> = (0..54).map(f64::from).collect();
    assert_eq!(quantile_interval(&values, 0.5), [Some(19.0), Some(34.0)]);
    assert_eq!(quantile_interval(&values, 0.95), [Some(47.0), None]);
}

#[test]
fn the_bootstrap_matches_scipy() {
    let gaps = [1.0, 4.0, 2.0, 8.0, 5.0, 7.0, 3.0, 9.0, -2.0, 6.0, 12.0, 0.0];
    let tasks = gaps.map(|gap| vec![gap]);
    // SciPy's percentile interval at the expanded level of 97.85%. 4,000 resamples leave an error
    // of about 0.1.
    let estimate = estimate_mean(&tasks, 1).unwrap();
    assert_all_close(&estimate.interval, &[2.08, 7.17], 0.2);
    assert!(estimate_mean(&tasks[..4], 1).is_none());
}
