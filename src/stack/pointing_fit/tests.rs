use optotype_base::geom::{Point, Transform};
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;
use optotype_chart::target::Layout;
use optotype_chart::target::code::Identity;
use optotype_chart::target::layout::Frame;
use rayon::prelude::*;

use super::sample::Sample;
use super::*;
use crate::stack::pointing::{Convention, Order};

const DESKTOP: &str = "1920x1080@1";

/// Three real marker layouts, answered by `say`.
fn measure(
    screen: &str,
    seed: u64,
    say: impl FnMut(f64, f64, &mut Draws) -> [f64; 2],
) -> Option<Pointing> {
    let screen: Screen = screen.parse().unwrap();
    let to_screen = Transform::resizing(screen.pixels().sides(), screen.points());
    Pointing::of(&points(screen, seed, say), screen.pixels(), to_screen, 0.05)
}

fn points(
    screen: Screen,
    seed: u64,
    mut say: impl FnMut(f64, f64, &mut Draws) -> [f64; 2],
) -> PointsGiven {
    let mut draws = Draws::new(seed, "noise");
    let mut given = PointsGiven::default();
    for chart in 0..3 {
        let identity = Identity {
            layout: Layout::First,
            spec_id: 0,
            seed: 3 * seed + chart as u64,
            screen,
            need_pt: 11.0,
        };
        given.asked_by_chart.insert(chart, 18);
        for marker in Frame::new(&identity).markers {
            given.samples.push(Sample {
                chart,
                truth: Point::new(marker.at.x, marker.at.y),
                said: say(marker.at.x, marker.at.y, &mut draws),
            });
        }
    }
    given
}

fn noisy(gain: [f64; 2]) -> impl Fn(f64, f64, &mut Draws) -> [f64; 2] {
    move |x, y, draws| {
        let said_x = x * gain[0] + 3.0 * draws.normal();
        let said_y = y * gain[1] + 3.0 * draws.normal();
        [said_x.round(), said_y.round()]
    }
}

/// Counts over as many runs with no error as with each of two 2% gain errors.
#[derive(Debug)]
struct Simulation {
    false_alarms: usize,
    intervals_covering: usize,
    found_across: usize,
    found_down: usize,
}

impl Simulation {
    fn of(runs: u64) -> Self {
        let with_gain = |gain| -> Vec<Pointing> {
            (0..runs)
                .into_par_iter()
                .map(|seed| measure(DESKTOP, seed, noisy(gain)).unwrap())
                .collect()
        };
        let found = |gain| with_gain(gain).iter().filter(|run| run.gain_is_off).count();
        let clean = with_gain([1.0, 1.0]);
        Self {
            false_alarms: clean.iter().filter(|run| alarms(run)).count(),
            intervals_covering: clean.iter().filter(|run| covers_one(run)).count(),
            found_across: found([1.02, 1.0]),
            found_down: found([1.0, 0.98]),
        }
    }
}

fn alarms(run: &Pointing) -> bool {
    run.gain_is_off || run.offset_is_off || run.convention != Convention::Pixels
}

fn covers_one(run: &Pointing) -> bool {
    let [low, high] = run.correction_interval[1];
    (low..=high).contains(&1.0)
}

#[test]
fn a_two_percent_gain_error_is_found_and_clean_runs_rarely_alarm() {
    // At a true rate of 5%, more than 6 of 40 comes up about 3 times in 1,000.
    let counts = Simulation::of(40);
    assert!(counts.false_alarms <= 6, "{counts:?}");
    assert!(counts.intervals_covering >= 34, "{counts:?}");
    assert!(counts.found_across >= 38, "{counts:?}");
    assert!(counts.found_down >= 38, "{counts:?}");
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_a_two_percent_gain_error_is_found_and_clean_runs_rarely_alarm() {
    let counts = Simulation::of(1000);
    println!("of 1000: {counts:?}");
    assert!(counts.false_alarms <= 66, "{counts:?}");
    assert!(counts.intervals_covering >= 930, "{counts:?}");
    assert!(counts.found_across >= 950, "{counts:?}");
    assert!(counts.found_down >= 950, "{counts:?}");
}

/// `unit` is the pixels in one unit of the reply.
fn with_every_third_point_wild(seed: u64, unit: [f64; 2], order: Order) -> Pointing {
    let mut count = 0;
    let run = measure(DESKTOP, seed, |x, y, draws| {
        count += 1;
        let [x, y] = if count % 3 == 0 {
            [draws.between(0.0, 2500.0), draws.between(0.0, 1080.0)]
        } else {
            noisy([1.0; 2])(x, y, draws)
        };
        match order {
            Order::Xy => [x / unit[0], y / unit[1]],
            Order::Yx => [y / unit[1], x / unit[0]],
        }
    });
    run.unwrap()
}

#[test]
fn every_convention_is_recovered_in_both_orders_with_a_third_of_the_points_wild() {
    let conventions = [
        ("pixels", [1.0, 1.0]),
        ("0-1000", [1.92, 1.08]),
        ("0-100", [19.2, 10.8]),
        ("0-1", [1920.0, 1080.0]),
    ];
    for (seed, (name, unit)) in (0..40).zip(conventions.into_iter().cycle()) {
        let order = if seed % 8 < 4 { Order::Xy } else { Order::Yx };
        let run = with_every_third_point_wild(seed, unit, order);
        assert_eq!(run.convention.to_string(), name);
        assert_eq!(run.order, order);
        assert!(!run.gain_is_off, "{run:?}");
        for gain in run.correction {
            assert!((gain - 1.0).abs() < 0.006, "{run:?}");
        }
        assert!((17..=19).contains(&run.wild), "{run:?}");
    }
}

#[test]
fn a_crop_is_an_offset_and_the_formula_undoes_it() {
    let run = measure("960x540@2", 1, |x, y, _| [y - 57.0, x - 85.0]).unwrap();
    assert!(run.offset_is_off);
    assert!(!run.gain_is_off);
    assert_eq!(
        run.formula,
        "tap_pt = (reply[1] * 0.5000 + 42.5, reply[0] * 0.5000 + 28.5)"
    );
    assert_eq!(run.raw.hit_rate.k, 0);
    assert_eq!(run.corrected.hit_rate.k, 54);
    assert!((run.raw.median_pt - 42.5f64.hypot(28.5)).abs() < 1e-6);
}

#[test]
fn a_square_of_about_1000_pixels_is_ambiguous_unless_the_range_decides() {
    for (screen, gain, convention) in [
        ("1000x1000@1", 1.0, Convention::Ambiguous),
        ("1024x1024@1", 1000.0 / 1024.0, Convention::Ambiguous),
        ("1075x1075@1", 1.0, Convention::Pixels),
    ] {
        let run = measure(screen, 1, noisy([gain; 2])).unwrap();
        assert_eq!(run.convention, convention, "{screen}");
        assert!(!run.gain_is_off, "{screen}");
    }
}

#[test]
fn guesses_get_no_correction() {
    for seed in 0..200 {
        let run = measure(DESKTOP, seed, |_, _, draws| {
            [draws.between(0.0, 1000.0), draws.between(0.0, 1000.0)]
        });
        assert!(run.is_none(), "seed {seed}");
    }
    assert!(measure(DESKTOP, 0, |_, _, _| [500.0, 500.0]).is_none());
    assert!(measure(DESKTOP, 0, |x, _, _| [x, 500.0]).is_none());
}

/// How many of 30 runs are said to mix their units, when this share of points is given by `other`.
fn runs_called_mixed(share: f64, other: fn(f64, f64, &mut Draws) -> [f64; 2]) -> usize {
    let screen: Screen = DESKTOP.parse().unwrap();
    let is_mixed = |&seed: &u64| {
        let given = points(screen, seed, |x, y, draws| {
            let [x, y] = noisy([1.0; 2])(x, y, draws);
            match (draws.below(100) as f64) < 100.0 * share {
                true => other(x, y, draws),
                false => [x, y],
            }
        });
        MixedUnits::of(&given.samples, screen.pixels()).is_some()
    };
    (0..30).filter(is_mixed).count()
}

#[test]
fn units_that_change_between_replies_or_axes_are_found() {
    assert_eq!(runs_called_mixed(0.33, |x, y, _| [x / 1.92, y / 1.08]), 30);
    assert_eq!(runs_called_mixed(0.5, |x, y, _| [y, x]), 30);
    // A gain that has no name needs ten strays, and points near the corner hardly stray.
    assert!(runs_called_mixed(0.4, |x, y, _| [0.7 * x, 0.7 * y]) >= 27);
    assert_eq!(runs_called_mixed(1.0, |x, y, _| [x / 1.92, y]), 30);
}

#[test]
fn one_kind_of_unit_is_not_called_mixed_however_many_points_are_wild() {
    let anywhere = |_, _, draws: &mut Draws| [1920, 1080].map(|side| draws.below(side) as f64);
    for share in [0.0, 0.1, 0.3, 1.0] {
        assert_eq!(runs_called_mixed(share, anywhere), 0, "{share}");
    }
    assert_eq!(
        runs_called_mixed(0.3, |x, _, draws| [x, draws.below(1080) as f64]),
        0
    );
    assert_eq!(
        runs_called_mixed(1.0, |x, y, draws| [
            x + 25.0 * draws.normal(),
            y + 25.0 * draws.normal()
        ]),
        0
    );
    assert_eq!(runs_called_mixed(1.0, |x, y, _| [0.758 * x, 0.758 * y]), 0);
    assert_eq!(runs_called_mixed(1.0, |x, y, _| [x / 1.92, y / 1.08]), 0);
}
