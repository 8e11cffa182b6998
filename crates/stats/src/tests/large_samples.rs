//! The intervals of samples that are too large to resample.

use optotype_base::seeded::Draws;

use super::support::assert_all_close;
use crate::{MOST_TO_RESAMPLE, estimate_mean, jackknife_mean};

#[test]
fn a_large_samples_mean_has_the_textbook_t_interval() {
    let count = 100_000;
    let tasks: Vec<Vec<f64>> = (0..count).map(|value| vec![f64::from(value)]).collect();
    // The whole numbers below n have a sample variance of n (n + 1) / 12.
    let standard_error = (f64::from(count + 1) / 12.0).sqrt();
    let margin = 1.959_988 * standard_error;
    let found = estimate_mean(&tasks, 0).unwrap();
    let expected = [49_999.5 - margin, 49_999.5 + margin];
    assert_all_close(&found.interval, &expected, 0.001);
}

#[test]
fn the_two_methods_agree_on_skewed_amounts_where_one_takes_over() {
    let mut draws = Draws::new(1, "skewed");
    let tasks: Vec<Vec<f64>> = (0..MOST_TO_RESAMPLE)
        .map(|task| vec![draws.normal().exp(); 1 + task % 3])
        .collect();
    let resampled = estimate_mean(&tasks, 0).unwrap();
    let [low, high] = resampled.interval;
    let left_out = jackknife_mean(&tasks).unwrap();
    assert_all_close(&left_out.interval, &[low, high], 0.1 * (high - low));
}

#[test]
fn an_interval_does_not_depend_on_what_was_resampled_before() {
    let estimate = |count: u32, seed| {
        let tasks = Vec::from_iter((0..count).map(|task| [f64::from(task).sqrt()]));
        estimate_mean(&tasks, seed).unwrap().interval
    };
    for (count, seed) in [(30, 0), (30, 0), (30, 1), (9, 1), (40, 1), (30, 0)] {
        let on_a_new_thread = std::thread::spawn(move || estimate(count, seed));
        assert_eq!(estimate(count, seed), on_a_new_thread.join().unwrap());
    }
}
