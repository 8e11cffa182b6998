//! How often an interval covers the truth, for simulated readers.
//!
//! With `--show-output` these print a table of docs/results.md.

use rayon::prelude::*;

use super::reader_kinds::{DEFAULT_SWEEP, KINDS, Kind, NEED_PT, NEED_ROW, Reader};
use super::support::SIZES;
use crate::{Rate, Tally, ThresholdFit, held_to_calls};

const CHART_COUNTS: [usize; 7] = [2, 3, 4, 6, 10, 20, 60];

/// Whether the intervals of the threshold, and of the share read at the needed size, cover.
fn covers(kind: Kind, charts: usize, seed: u64) -> [bool; 2] {
    let mut reader = Reader::new(kind, seed, &format!("{charts} charts"));
    let edge = DEFAULT_SWEEP[seed as usize % DEFAULT_SWEEP.len()];
    let ladders: Vec<Vec<Tally>> = (0..charts).map(|_| reader.read_ladder(edge)).collect();

    let fitted = ThresholdFit::new(&SIZES, &ladders).unwrap().threshold();
    let [low, high] = held_to_calls(fitted, &SIZES, &ladders, NEED_PT).interval;
    let thresholds = low.unwrap_or(0.0)..=high.unwrap_or(f64::INFINITY);
    let [least, most] = Rate::by_call(ladders.iter().map(|ladder| ladder[NEED_ROW])).interval;
    [
        thresholds.contains(&reader.threshold(edge)),
        (least..=most).contains(&reader.accuracy(NEED_PT, edge)),
    ]
}

fn assert_intervals_cover(chart_counts: &[usize], readers: u64) {
    for kind in KINDS {
        let mut row = format!("| {} |", kind.name);
        for &charts in chart_counts {
            let results: Vec<[bool; 2]> = (0..readers)
                .into_par_iter()
                .map(|seed| covers(kind, charts, seed))
                .collect();
            let [threshold, share] = [0, 1].map(|which| {
                let covered = results.iter().filter(|covers| covers[which]).count();
                100.0 * covered as f64 / readers as f64
            });
            row += &format!(" {threshold:.1} / {share:.1} |");
            assert!(threshold.min(share) >= 93.0, "{row}");
        }
        println!("{row}");
    }
}

#[test]
fn intervals_from_four_charts_cover_every_kind_of_reader() {
    assert_intervals_cover(&[4], 60);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_intervals_cover_every_kind_of_reader_at_any_number_of_charts() {
    assert_intervals_cover(&CHART_COUNTS, 600);
}
