//! How often a recommendation or an interval is right, for simulated readers.
//!
//! With `--show-output` these print the tables of docs/results.md.

use rayon::prelude::*;

use super::reader_kinds::{CLEAN, EDGES, KINDS, Kind, NEED_PT, NOISY, Reader, delivered_px};
use super::support::SIZES;
use crate::search::{Goal, Search, Standing};
use crate::sweep::{Grounds, SweptSetting, recommend};
use crate::{Rate, Tally, ThresholdFit, held_to_calls};

const READERS: u64 = 2000;
/// Past the seeds that the search was tried on while it was designed.
const FIRST_SEED: u64 = 10_000;
/// The places of 512, 1024 and 1536 among [`EDGES`].
const DEFAULT_SWEEP: [usize; 3] = [1, 5, 7];
const NEED_ROW: usize = 4;
const CHART_COUNTS: [usize; 7] = [2, 3, 4, 6, 10, 20, 60];

/// What one run picked.
struct Pick {
    calls: usize,
    edge: Option<usize>,
    is_confirmed: bool,
}

/// Means over readers.
#[derive(Default)]
struct Score {
    calls: f64,
    /// The cheapest edge at 90% or the next, or none where there is none.
    right: f64,
    /// An edge under 90%.
    not_safe: f64,
    /// An edge at or under 85%, confirmed.
    wrongly_confirmed: f64,
}

fn score(design: &str, kind: Kind, edges: &[usize], run: impl Fn(&mut Reader) -> Pick) -> Score {
    let mut score = Score::default();
    let share = |holds: bool| f64::from(holds) / READERS as f64;
    for seed in FIRST_SEED..FIRST_SEED + READERS {
        let mut reader = Reader::new(kind, seed, design);
        let pick = run(&mut reader);
        let accuracy = |edge: usize| reader.accuracy(NEED_PT, edge);
        let right_edges: Vec<usize> = edges
            .iter()
            .copied()
            .skip_while(|&edge| accuracy(edge) < 0.9)
            .take(2)
            .collect();
        score.calls += pick.calls as f64 / READERS as f64;
        let Some(edge) = pick.edge else {
            score.right += share(right_edges.is_empty());
            continue;
        };
        score.right += share(right_edges.contains(&edge) && accuracy(edge) >= 0.9);
        score.not_safe += share(accuracy(edge) < 0.9);
        score.wrongly_confirmed += share(pick.is_confirmed && accuracy(edge) <= 0.85);
    }
    println!(
        "| {design} | {} | {:.1} | {:.0}% | {:.1}% | {:.1}% |",
        kind.name,
        score.calls,
        100.0 * score.right,
        100.0 * score.not_safe,
        100.0 * score.wrongly_confirmed
    );
    score
}

fn need_px() -> Vec<f64> {
    (0..EDGES.len())
        .map(|edge| delivered_px(NEED_PT, edge))
        .collect()
}

fn search(goal: Goal, mut read: impl FnMut(usize) -> Tally) -> Pick {
    let mut search = Search::new(&need_px(), goal);
    let mut calls = 0;
    while let Some(edge) = search.next_candidate() {
        search.record(read(edge));
        calls += 1;
    }
    assert!((Search::FEWEST_CALLS..=Search::most_calls(EDGES.len(), goal)).contains(&calls));
    let pick = search.pick();
    Pick {
        calls,
        edge: pick.map(|leg| leg.candidate),
        is_confirmed: pick.is_some_and(|leg| leg.standing == Standing::Confirmed),
    }
}

/// `most_calls` are the means allowed to the clean reader and to the noisy one.
fn assert_search_holds(design: &str, goal: Goal, most_calls: [f64; 2]) {
    let edges = Vec::from_iter(0..EDGES.len());
    for kind in KINDS {
        let run = |reader: &mut Reader| search(goal, |edge| reader.read_nine_at_need(edge));
        let score = score(design, kind, &edges, run);
        assert!(score.wrongly_confirmed <= 0.05, "{kind:?}");
        if let Some(place) = [CLEAN.name, NOISY.name]
            .iter()
            .position(|&name| name == kind.name)
        {
            assert!(score.calls <= most_calls[place], "{kind:?}");
            assert!(score.not_safe <= 0.02, "{kind:?}");
            assert!(score.right >= 0.7, "{kind:?}");
        }
    }
}

#[test]
fn the_search_is_quick_and_seldom_picks_an_unsafe_edge() {
    assert_search_holds("auto", Goal::Provisional, [15.0, 30.0]);
}

#[test]
fn an_edge_below_the_certified_level_is_seldom_confirmed() {
    assert_search_holds("auto, confirmed", Goal::Confirmed, [40.0, 60.0]);
}

#[test]
fn a_reader_with_a_sharp_limit_gets_the_cheapest_edge_or_the_next_wherever_that_is() {
    for cheapest in 0..EDGES.len() {
        let read = |edge: usize| {
            let read = if edge >= cheapest { 9 } else { 0 };
            Tally {
                read,
                missed: 9 - read,
            }
        };
        let picked = search(Goal::Provisional, read).edge.unwrap();
        assert!(
            [cheapest, cheapest + 1].contains(&picked),
            "{picked} for {cheapest}"
        );
    }
}

fn sweep(reader: &mut Reader, charts: usize) -> Pick {
    let settings = DEFAULT_SWEEP.map(|edge| {
        let ladders: Vec<Vec<Tally>> = (0..charts).map(|_| reader.read_ladder(edge)).collect();
        SweptSetting {
            at_need: ladders.iter().map(|ladder| ladder[NEED_ROW]).collect(),
            next_smaller: Some(ladders.iter().map(|ladder| ladder[NEED_ROW + 1]).sum()),
        }
    });
    let recommended = recommend(&settings);
    Pick {
        calls: charts * settings.len(),
        edge: recommended.map(|(place, _)| DEFAULT_SWEEP[place]),
        is_confirmed: matches!(recommended, Some((_, Grounds::Confirmed))),
    }
}

#[test]
fn a_fixed_sweep_seldom_picks_an_unsafe_edge() {
    for charts in [3, 20, 60] {
        for kind in KINDS {
            let design = format!("{charts} charts");
            let score = score(&design, kind, &DEFAULT_SWEEP, |reader| {
                sweep(reader, charts)
            });
            assert!(score.wrongly_confirmed <= 0.05, "{kind:?}");
            if [CLEAN.name, NOISY.name].contains(&kind.name) {
                assert!(score.not_safe <= 0.04, "{kind:?}");
            }
        }
    }
}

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
