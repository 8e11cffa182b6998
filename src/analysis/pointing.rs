//! Coordinate error: the convention a model answers in, and the correction that turns its reply into a tap.

use optotype_base::geom::{Delivered, OnScreen, Point, Size, Transform};
use optotype_stats::{Rate, quantile, quantile_interval};
use serde::Serialize;

pub use super::pointing_fit::{FEWEST_POINTS, Sample};
use crate::analysis::pointing_fit::{Fit, fit};
use crate::schema::pointing::{Convention, Order};

/// How near 1 both gains must come for a convention to be named.
const NEAR_ONE: f64 = 0.08;
/// How far past its range a convention's replies may stray.
const RANGE_SLACK: f64 = 1.02;
/// Smaller errors are rounding, or 999 against 1000, and are never called faults.
const LEAST_GAIN_ERROR: f64 = 0.005;
const LEAST_OFFSET_PX: f64 = 2.0;
const TARGET_PT: f64 = 44.0;

/// Distances from tap to marker, in points, over every point given, wild ones included.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Misses {
    pub median_pt: f64,
    pub median_interval: [Option<f64>; 2],
    pub p95_pt: f64,
    pub p95_interval: [Option<f64>; 2],
    /// Of the markers asked for, those tapped within a 44 pt square.
    pub hit_rate: Rate,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pointing {
    pub convention: Convention,
    pub order: Order,
    pub correction: [f64; 2],
    pub correction_interval: [[f64; 2]; 2],
    pub offset: [f64; 2],
    pub offset_interval: [[f64; 2]; 2],
    pub points: usize,
    pub wild: usize,
    /// With the reply converted by its convention and order only.
    pub raw: Misses,
    pub corrected: Misses,
    pub formula: String,
    #[serde(skip)]
    pub gain_is_off: bool,
    #[serde(skip)]
    pub offset_is_off: bool,
    /// Each marker, and where the uncorrected reply fell.
    #[serde(skip)]
    pub arrows: Vec<(usize, Point<Delivered>, Point<Delivered>)>,
}

fn convention(fit: &Fit, sent: Size) -> Convention {
    let largest = fit
        .inliers
        .iter()
        .flat_map(|sample| sample.said)
        .fold(0.0, f64::max);
    let mut fitting = [
        Convention::Pixels,
        Convention::Thousand,
        Convention::Hundred,
        Convention::Unit,
    ]
    .into_iter()
    .filter(|convention| {
        let near_one = fit
            .axes
            .iter()
            .zip(convention.unit(sent))
            .all(|(axis, unit)| (axis.gain / unit - 1.0).abs() <= NEAR_ONE);
        near_one
            && convention
                .range()
                .is_none_or(|range| largest <= range * RANGE_SLACK)
    });
    match (fitting.next(), fitting.next()) {
        (Some(_), Some(_)) => Convention::Ambiguous,
        (only, _) => only.unwrap_or(Convention::Pixels),
    }
}

impl Pointing {
    /// `asked` is the number of markers asked for in each chart that got a reply. `alarm_rate` is the chance allowed
    /// of calling a clean path faulty. `None` if the model cannot point.
    pub fn of(
        samples: &[Sample],
        asked: &[(usize, usize)],
        sent: Size,
        to_screen: Transform<Delivered, OnScreen>,
        alarm_rate: f64,
    ) -> Option<Self> {
        let fit = fit(samples, sent)?;
        let convention = convention(&fit, sent);
        let unit = convention.unit(sent);
        let (gain, offset) = (
            fit.axes.map(|axis| axis.gain),
            fit.axes.map(|axis| axis.offset),
        );

        let (uncorrected, corrected) = (
            Transform::<(), Delivered>::per_axis(unit, [0.0; 2]),
            Transform::per_axis(gain, offset),
        );
        let said = |sample: &Sample| {
            Point::new(sample.said_xy(fit.order)[0], sample.said_xy(fit.order)[1])
        };
        let misses = |map: &Transform<(), Delivered>| {
            let taps = samples.iter().map(|sample| {
                (
                    sample.chart,
                    to_screen.apply(sample.truth),
                    map.then(&to_screen).apply(said(sample)),
                )
            });
            summarise(&taps.collect::<Vec<_>>(), asked)
        };

        // Two gains and two offsets are tested.
        let (shown, alarm) = (fit.reach(0.05), fit.reach(alarm_rate / 4.0));
        let gain_is_off_for = |unit: [f64; 2]| {
            fit.axes.iter().zip(unit).any(|(axis, unit)| {
                (axis.gain - unit).abs() > (alarm * axis.gain_error).max(LEAST_GAIN_ERROR * unit)
            })
        };
        let may_be_thousand = convention == Convention::Ambiguous
            && !gain_is_off_for(Convention::Thousand.unit(sent));
        Some(Self {
            convention,
            order: fit.order,
            correction: [0, 1].map(|axis| gain[axis] / unit[axis]),
            correction_interval: [0, 1].map(|axis| {
                [-shown, shown]
                    .map(|side| (gain[axis] + side * fit.axes[axis].gain_error) / unit[axis])
            }),
            offset,
            offset_interval: fit
                .axes
                .map(|axis| [-shown, shown].map(|side| axis.offset + side * axis.offset_error)),
            points: samples.len(),
            wild: samples.len() - fit.inliers.len(),
            raw: misses(&uncorrected)?,
            corrected: misses(&corrected)?,
            formula: formula(&corrected.then(&to_screen), fit.order),
            gain_is_off: gain_is_off_for(unit) && !may_be_thousand,
            offset_is_off: fit
                .axes
                .iter()
                .any(|axis| axis.offset.abs() > (alarm * axis.offset_error).max(LEAST_OFFSET_PX)),
            arrows: samples
                .iter()
                .map(|sample| (sample.chart, sample.truth, uncorrected.apply(said(sample))))
                .collect(),
        })
    }
}

fn summarise(
    taps: &[(usize, Point<OnScreen>, Point<OnScreen>)],
    asked: &[(usize, usize)],
) -> Option<Misses> {
    let distances: Vec<f64> = taps
        .iter()
        .map(|&(_, marker, tap)| marker.distance(tap))
        .collect();
    let hits = |chart: usize| {
        taps.iter()
            .filter(|(of, marker, tap)| {
                *of == chart
                    && (marker.x - tap.x).abs().max((marker.y - tap.y).abs()) <= TARGET_PT / 2.0
            })
            .count()
    };
    Some(Misses {
        median_pt: quantile(&distances, 0.5)?,
        median_interval: quantile_interval(&distances, 0.5),
        p95_pt: quantile(&distances, 0.95)?,
        p95_interval: quantile_interval(&distances, 0.95),
        hit_rate: Rate::clustered(asked.iter().map(|&(chart, count)| (hits(chart), count))),
    })
}

fn formula(to_tap: &Transform<(), OnScreen>, order: Order) -> String {
    let [[x_gain, x_by_y, x_offset], [y_by_x, y_gain, y_offset]] = to_tap.matrix();
    let term = |index: usize, gain: f64, offset: f64| {
        format!(
            "reply[{index}] * {gain:.4} {} {:.1}",
            if offset <= -0.05 { '-' } else { '+' },
            offset.abs()
        )
    };
    let first = usize::from(order == Order::Yx);
    if x_by_y != 0.0 {
        // A quarter turn swaps the axes.
        return format!(
            "tap_pt = ({}, {})",
            term(1 - first, x_by_y, x_offset),
            term(first, y_by_x, y_offset)
        );
    }
    format!(
        "tap_pt = ({}, {})",
        term(first, x_gain, x_offset),
        term(1 - first, y_gain, y_offset)
    )
}

#[cfg(test)]
mod tests {
    use optotype_base::seeded::Draws;
    use optotype_chart::target::code::Identity;
    use optotype_chart::target::layout::Frame;
    use rayon::prelude::*;

    use super::*;

    /// Three real marker layouts, answered by `say`.
    fn measure(
        screen: &str,
        seed: u64,
        mut say: impl FnMut(f64, f64, &mut Draws) -> [f64; 2],
    ) -> Option<Pointing> {
        let (screen, mut draws) = (screen.parse().unwrap(), Draws::new(seed, "noise"));
        let mut samples = Vec::new();
        for chart in 0..3 {
            for marker in Frame::new(&Identity {
                layout: optotype_chart::target::Layout::First,
                spec_id: 0,
                seed: 3 * seed + chart as u64,
                screen,
                need_pt: 11.0,
            })
            .markers
            {
                samples.push(Sample {
                    chart,
                    truth: Point::new(marker.at.x, marker.at.y),
                    said: say(marker.at.x, marker.at.y, &mut draws),
                });
            }
        }
        Pointing::of(
            &samples,
            &[(0, 18), (1, 18), (2, 18)],
            screen.pixels(),
            Transform::resizing(screen.pixels().sides(), screen.points()),
            0.05,
        )
    }

    fn noisy(gain: [f64; 2]) -> impl Fn(f64, f64, &mut Draws) -> [f64; 2] + Copy + Sync {
        move |x, y, draws| {
            [
                (x * gain[0] + 3.0 * draws.normal()).round(),
                (y * gain[1] + 3.0 * draws.normal()).round(),
            ]
        }
    }

    #[test]
    fn a_two_percent_gain_error_is_found_and_clean_runs_rarely_alarm() {
        let runs = |gain| {
            (0..1000)
                .into_par_iter()
                .map(|seed| measure("1920x1080@1", seed, noisy(gain)).unwrap())
                .collect::<Vec<_>>()
        };
        let clean = runs([1.0, 1.0]);
        let alarms = clean
            .iter()
            .filter(|run| {
                run.gain_is_off || run.offset_is_off || run.convention != Convention::Pixels
            })
            .count();
        let covered = clean
            .iter()
            .filter(|run| {
                (run.correction_interval[1][0]..=run.correction_interval[1][1]).contains(&1.0)
            })
            .count();
        let found = [[1.02, 1.0], [1.0, 0.98]]
            .map(|gain| runs(gain).iter().filter(|run| run.gain_is_off).count());
        println!(
            "of 1000: {alarms} false alarms, {covered} intervals cover, {found:?} gain errors found"
        );
        assert!(alarms <= 66 && covered >= 930 && found.iter().all(|&count| count >= 950));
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
            let (order, mut count) = (if seed % 8 < 4 { Order::Xy } else { Order::Yx }, 0);
            let run = measure("1920x1080@1", seed, |x, y, draws| {
                count += 1;
                let [x, y] = if count % 3 == 0 {
                    [draws.between(0.0, 2500.0), draws.between(0.0, 1080.0)]
                } else {
                    noisy([1.0; 2])(x, y, draws)
                };
                if order == Order::Xy {
                    [x / unit[0], y / unit[1]]
                } else {
                    [y / unit[1], x / unit[0]]
                }
            });
            let run = run.unwrap();
            assert_eq!(
                (
                    run.convention.to_string().as_str(),
                    run.order,
                    run.gain_is_off
                ),
                (name, order, false)
            );
            assert!(
                run.correction.iter().all(|gain| (gain - 1.0).abs() < 0.006)
                    && (17..=19).contains(&run.wild),
                "{run:?}"
            );
        }
    }

    #[test]
    fn a_crop_is_an_offset_and_the_formula_undoes_it() {
        let run = measure("960x540@2", 1, |x, y, _| [y - 57.0, x - 85.0]).unwrap();
        assert!(run.offset_is_off && !run.gain_is_off);
        assert_eq!(
            run.formula,
            "tap_pt = (reply[1] * 0.5000 + 42.5, reply[0] * 0.5000 + 28.5)"
        );
        assert_eq!((run.raw.hit_rate.k, run.corrected.hit_rate.k), (0, 54));
        assert!((run.raw.median_pt - 42.5f64.hypot(28.5)).abs() < 1e-6);
    }

    #[test]
    fn a_square_of_about_1000_pixels_is_ambiguous_unless_the_range_decides() {
        let named = |screen, gain| {
            measure(screen, 1, noisy([gain; 2])).map(|run| (run.convention, run.gain_is_off))
        };
        assert_eq!(
            named("1000x1000@1", 1.0),
            Some((Convention::Ambiguous, false))
        );
        assert_eq!(
            named("1024x1024@1", 1000.0 / 1024.0),
            Some((Convention::Ambiguous, false))
        );
        assert_eq!(named("1075x1075@1", 1.0), Some((Convention::Pixels, false)));
    }

    #[test]
    fn guesses_get_no_correction() {
        for seed in 0..200 {
            assert!(
                measure("1920x1080@1", seed, |_, _, draws| [
                    draws.between(0.0, 1000.0),
                    draws.between(0.0, 1000.0)
                ])
                .is_none()
            );
        }
        assert!(measure("1920x1080@1", 0, |_, _, _| [500.0, 500.0]).is_none());
        assert!(measure("1920x1080@1", 0, |x, _, _| [x, 500.0]).is_none());
    }
}
