//! The figures, against counts by hand and against agents whose pass rates are known.

use optotype_base::seeded::Draws;

use super::*;
use crate::{PairCounts, is_significant, sign_flip_p};

/// Each task's pass rate, for agents of several kinds.
fn agents() -> Vec<(&'static str, Vec<f64>)> {
    let of = |tasks: usize, rate: fn(f64) -> f64| {
        Vec::from_iter((0..tasks).map(|task| rate((task as f64 + 0.5) / tasks as f64)))
    };
    vec![
        ("steady", of(100, |place| f64::from(place < 0.6))),
        ("coins", of(60, |_| 0.5)),
        ("even", of(50, |place| place)),
        ("strong", of(120, |place| place.powf(0.2))),
        ("few", of(30, |place| (4.0 * place - 1.5).clamp(0.0, 1.0))),
        ("many", of(500, |place| (5.0 * place - 2.0).clamp(0.0, 1.0))),
    ]
}

fn happens(chance: f64, draws: &mut Draws) -> bool {
    draws.between(0.0, 1.0) < chance
}

fn play(rates: &[f64], runs: usize, draws: &mut Draws) -> Vec<TaskResults> {
    let task = |&rate: &f64| Vec::from_iter((0..runs).map(|run| (run, happens(rate, draws))));
    rates.iter().map(task).collect()
}

fn share_of(trials: usize, mut holds: impl FnMut() -> bool) -> f64 {
    (0..trials).filter(|_| holds()).count() as f64 / trials as f64
}

fn written(tasks: &[&str]) -> Vec<TaskResults> {
    let task = |marks: &&str| marks.chars().map(|mark| mark == '1').enumerate().collect();
    tasks.iter().map(task).collect()
}

#[test]
fn two_runs_disagree_as_often_as_their_pairs_of_results_do() {
    let tasks = written(&["1100", "111", "10", "0000", "1"]);
    let repeats = Repeats::of(&tasks).unwrap();
    assert_eq!((repeats.flips().k, repeats.flips().n), (2, 4));
    // Four of six pairs, none of three, the only one, and none of six.
    assert!((repeats.disagreement().value - (4.0 / 6.0 + 1.0) / 4.0).abs() < 1e-12);
}

#[test]
fn runs_are_told_apart_by_cochrans_q() {
    let tasks = written(&["110", "110", "100", "100", "111", "010", "000"]);
    // Runs pass 5, 4 and 1, so Q = 2 (3 * 42 - 100) / (3 * 10 - 20). With two degrees of freedom
    // its tail is exp(-Q / 2). The variance of the runs' passes is 13 / 3.
    let between = Repeats::of(&tasks).unwrap().between_runs().unwrap();
    assert!((between.p - (-2.6_f64).exp()).abs() < 1e-9);
    assert!((between.gap.value - (Z_95 * (26.0_f64 / 3.0).sqrt() / 7.0)).abs() < 1e-9);
}

#[test]
fn fresh_runs_stay_within_the_chance_gap_and_its_interval_holds_the_truth() {
    let mut draws = Draws::new(0, "gap");
    for (name, rates) in agents() {
        let variance: f64 = rates.iter().map(|rate| 2.0 * rate * (1.0 - rate)).sum();
        let truth = Z_95 * variance.sqrt() / rates.len() as f64;
        for runs in [2, 7] {
            let [mut within, mut covered, mut told_apart] = [0; 3];
            for _ in 0..400 {
                let tasks = play(&rates, runs, &mut draws);
                let repeats = Repeats::of(&tasks).unwrap();
                let Estimate { value, interval } = repeats.chance_gap();
                let fresh = play(&rates, 2, &mut draws);
                let lead = |task: &TaskResults| f64::from(task[0].1) - f64::from(task[1].1);
                let gap = fresh.iter().map(lead).sum::<f64>() / rates.len() as f64;
                within += usize::from(gap.abs() <= value);
                covered += usize::from((interval[0]..=interval[1]).contains(&truth));
                told_apart += usize::from(repeats.between_runs().is_some_and(|it| it.p < 0.01));
            }
            println!("{name}, {runs} runs: {within} within, {covered} covered, {told_apart} apart");
            // Two runs of 30 tasks have about three flips to tell the noise from.
            let least = if (name, runs) == ("few", 2) { 320 } else { 360 };
            assert!(within >= least && covered >= 368 && told_apart <= 10);
            assert!(within < 396 || name == "steady");
        }
    }
}

/// Whether the paired test finds a change of this size, made to the agent's true pass rates.
fn is_found(rates: &[f64], size: f64, design: Design, draws: &mut Draws) -> bool {
    let (change, reach, runs) = design;
    let end = f64::from(change == Change::Gain);
    let room: f64 = rates.iter().map(|rate| (end - rate).abs()).sum();
    let share = (size * rates.len() as f64 / room).min(1.0);
    let tasks = rates.iter().map(|&rate| {
        let changed = match reach {
            Reach::EveryTask => rate + share * (end - rate),
            Reach::WholeTasks if happens(share, draws) => end,
            Reach::WholeTasks => rate,
        };
        PairCounts::of((0..runs).map(|_| (happens(rate, draws), happens(changed, draws))))
    });
    is_significant(sign_flip_p(&Vec::from_iter(tasks)), 0.05)
}

type Design = (Change, Reach, usize);

fn assert_found_four_times_in_five(measured_runs: usize, measurements: usize, change: Change) {
    let mut draws = Draws::new(0, "power");
    let mut powers = Vec::new();
    for (name, rates) in agents() {
        for design in [
            (change, Reach::EveryTask, 1),
            (change, Reach::EveryTask, measured_runs),
            (change, Reach::WholeTasks, measured_runs),
        ] {
            let mut found = Vec::new();
            for _ in 0..measurements {
                let tasks = play(&rates, measured_runs, &mut draws);
                let repeats = Repeats::of(&tasks).unwrap();
                if let Some(least) = repeats.detectable(design.0, design.1, design.2) {
                    let trial = || is_found(&rates, least.value, design, &mut draws);
                    found.push(share_of(50, trial));
                }
            }
            let power = crate::mean(found).unwrap();
            println!("{name}, from {measured_runs} runs, {design:?}: {power:.3}");
            powers.push(power);
        }
    }
    assert!(powers.iter().all(|power| (0.72..0.92).contains(power)));
}

#[test]
fn the_detectable_drop_is_found_about_four_times_in_five() {
    assert_found_four_times_in_five(5, 10, Change::Drop);
}

#[test]
#[ignore = "a large simulation"]
fn acceptance_every_detectable_change_is_found_about_four_times_in_five() {
    for runs in [2, 3, 7, 20] {
        for change in [Change::Drop, Change::Gain] {
            assert_found_four_times_in_five(runs, 60, change);
        }
    }
}

#[test]
fn an_agent_that_always_passes_must_lose_six_tasks_and_can_gain_none() {
    let tasks = written(&["11"; 100]);
    let repeats = Repeats::of(&tasks).unwrap();
    // At least 6 of 100 fail 80% of the time if each does with a chance of 0.078.
    let drop = repeats.detectable(Change::Drop, Reach::EveryTask, 1);
    assert!((drop.unwrap().value - 0.078).abs() < 0.001, "{drop:?}");
    assert!((repeats.detectable(Change::Gain, Reach::EveryTask, 1)).is_none());
    let five = Repeats::of(&tasks[..5]).unwrap();
    assert!(five.detectable(Change::Drop, Reach::EveryTask, 2).is_none());
}
