//! The smallest size read 90% of the time, from a logistic curve in log size with a lapse rate.
//!
//! The curve is fitted on a grid, which cannot fail to converge when the data separate perfectly, as they often do.

use super::{Z_95, design_effect, jackknife_error, t_critical};

const CRITERION: f64 = 0.9;
/// Candidate midpoints are this far apart in log size.
const STEP: f64 = 0.02;
const WIDTHS: [f64; 9] = [0.03, 0.045, 0.065, 0.09, 0.12, 0.16, 0.22, 0.3, 0.45];
const LAPSES: [f64; 14] = [
    0.001, 0.01, 0.02, 0.035, 0.05, 0.065, 0.08, 0.09, 0.097, 0.11, 0.15, 0.25, 0.4, 0.6,
];
const MOST_CHARTS_FORECAST: usize = 500;

/// One chart's strings of one size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub read: u32,
    pub missed: u32,
}

#[derive(Clone, Copy, Debug)]
struct Curve {
    midpoint: f64,
    width: f64,
    lapse: f64,
}

impl Curve {
    fn chance(&self, log_size: f64) -> f64 {
        (1.0 - self.lapse) / (1.0 + ((self.midpoint - log_size) / self.width).exp())
    }

    /// In log size; infinite if lapses alone keep the curve under the criterion.
    fn threshold(&self) -> f64 {
        let headroom = 1.0 - self.lapse - CRITERION;
        if headroom > 0.0 {
            self.midpoint + self.width * (CRITERION / headroom).ln()
        } else {
            f64::INFINITY
        }
    }

    /// Breaks ties towards a usual steepness. It is worth about one observation, and no interval uses it.
    fn log_prior(&self) -> f64 {
        -0.5 * ((self.width / 0.1).ln() / 0.8).powi(2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// `None` if the ladder's largest size does not reach it; the smallest size if it lies below the ladder.
    pub size: Option<f64>,
    /// `None` for an end that lies off the ladder.
    pub interval: [Option<f64>; 2],
    pub lapse: f64,
    /// The size at which half of the unlapsed strings are read.
    pub midpoint: f64,
    /// The logistic's scale, in log size.
    pub width: f64,
}

pub struct ThresholdFit {
    /// The smallest and largest size, as given.
    ladder: [f64; 2],
    charts: usize,
    curves: Vec<Curve>,
    log_likelihood: Vec<f64>,
    best: Curve,
    /// Of the log threshold, from leaving out one chart at a time.
    standard_error: f64,
    /// How many lapses count as one, when they come a chart at a time, as from a reader who stops early.
    lapse_effect: f64,
    all_read: bool,
    /// The log size from which the counts themselves, with no curve fitted, meet the criterion.
    counted: f64,
}

impl ThresholdFit {
    /// Each chart has one tally for each of `sizes`, which are largest first. `None` without data.
    pub fn new(sizes: &[f64], charts: &[Vec<Tally>]) -> Option<Self> {
        charts.first()?;
        let ladder = [
            sizes.iter().copied().reduce(f64::min)?,
            sizes.iter().copied().reduce(f64::max)?,
        ];
        let (low, high) = (ladder[0].ln() - 1.0, ladder[1].ln() + 0.5);
        let midpoints = (0..=((high - low) / STEP) as u32).map(|step| low + f64::from(step) * STEP);
        let curves: Vec<Curve> = midpoints
            .flat_map(|midpoint| {
                WIDTHS.into_iter().flat_map(move |width| {
                    LAPSES.map(|lapse| Curve {
                        midpoint,
                        width,
                        lapse,
                    })
                })
            })
            .collect();

        let mut by_chart = vec![vec![0.0; curves.len()]; charts.len()];
        for (row, size) in sizes.iter().enumerate() {
            let logs: Vec<(f64, f64)> = curves
                .iter()
                .map(|curve| curve.chance(size.ln()).max(1e-4))
                .map(|p| (p.ln(), (1.0 - p).ln()))
                .collect();
            for (sums, chart) in by_chart.iter_mut().zip(charts) {
                let (read, missed) = (f64::from(chart[row].read), f64::from(chart[row].missed));
                sums.iter_mut()
                    .zip(&logs)
                    .for_each(|(sum, log)| *sum += read * log.0 + missed * log.1);
            }
        }
        let log_likelihood: Vec<f64> = (0..curves.len())
            .map(|curve| by_chart.iter().map(|chart| chart[curve]).sum())
            .collect();
        let scores: Vec<f64> = log_likelihood
            .iter()
            .zip(&curves)
            .map(|(fit, curve)| fit + curve.log_prior())
            .collect();
        let best_without = |chart: Option<&Vec<f64>>| {
            let score = |curve: usize| scores[curve] - chart.map_or(0.0, |chart| chart[curve]);
            curves[(0..curves.len())
                .max_by(|&a, &b| score(a).total_cmp(&score(b)))
                .unwrap_or(0)]
        };
        let on_grid = |curve: Curve| curve.threshold().clamp(ladder[0].ln() - STEP, high);
        let without: Vec<f64> = by_chart
            .iter()
            .map(|chart| on_grid(best_without(Some(chart))))
            .collect();
        let best = best_without(None);
        let all_read = charts.iter().flatten().all(|tally| tally.missed == 0);
        let legible = |chart: &Vec<Tally>| {
            let tallies = sizes
                .iter()
                .zip(chart)
                .filter(|(size, _)| size.ln() >= best.threshold());
            tallies.fold((0, 0), |(k, n), (_, tally)| {
                (
                    k + tally.read as usize,
                    n + (tally.read + tally.missed) as usize,
                )
            })
        };
        let lapse_effect =
            design_effect(&charts.iter().map(legible).collect::<Vec<_>>()).unwrap_or(1.0);
        Some(Self {
            ladder,
            charts: charts.len(),
            curves,
            log_likelihood,
            best,
            standard_error: jackknife_error(&without),
            lapse_effect,
            all_read,
            counted: counted_threshold(sizes, charts).ln(),
        })
    }

    pub fn threshold(&self) -> Threshold {
        let [smallest, largest] = self.ladder;
        let size = if self.all_read {
            smallest
        } else {
            self.best.threshold().exp().max(smallest)
        };
        let [low, high] = self.interval_at(self.charts);
        Threshold {
            size: (size <= largest).then_some(size),
            interval: [
                (low > smallest).then_some(low.min(largest)),
                (high <= largest).then_some(high.max(smallest)),
            ],
            lapse: self.best.lapse,
            midpoint: self.best.midpoint.exp(),
            width: self.best.width,
        }
    }

    /// About how many charts like these would put the whole interval at or under `need`.
    pub fn charts_to_settle(&self, need: f64) -> Option<usize> {
        let more = |count: &usize| {
            Some(count + 1 + count / 10).filter(|&count| count <= MOST_CHARTS_FORECAST)
        };
        std::iter::successors(more(&self.charts), more)
            .find(|&count| self.interval_at(count)[1] <= need)
    }

    /// The interval if the same results had come from `charts` charts.
    ///
    /// It joins two: the profile likelihood's, which knows how little a few strings can show, and the jackknife's,
    /// which knows that the strings of one chart succeed and fail together. A smooth curve can pass over a plateau
    /// just under the criterion, so the upper end never falls short of where the counts reach it.
    fn interval_at(&self, charts: usize) -> [f64; 2] {
        if charts < 2 {
            return [0.0, f64::INFINITY];
        }
        let weight = charts as f64 / self.charts as f64;
        let peak = self.log_likelihood.iter().copied().fold(f64::MIN, f64::max);
        // A few charts can all come out well by luck, and then the jackknife sees nothing; so the cutoff is widened,
        // by enough to keep the simulated coverage for a reader who sometimes stops early.
        let cutoff = Z_95 * Z_95 * self.lapse_effect * (1.0 + 7.0 / (charts * charts) as f64);
        let plausible = self
            .curves
            .iter()
            .zip(&self.log_likelihood)
            .filter(|&(_, fit)| 2.0 * weight * (peak - fit) <= cutoff);
        let reach = t_critical(0.05, charts - 1) * self.standard_error / weight.sqrt();
        let centre = self.best.threshold();
        let ends = plausible
            .map(|(curve, _)| curve.threshold())
            .chain([centre - reach, centre + reach]);
        ends.fold([f64::INFINITY, self.counted], |[low, high], end| {
            [low.min(end), high.max(end)]
        })
        .map(f64::exp)
    }
}

/// Where the shares read, made monotone and joined by straight lines in log size, reach the criterion.
fn counted_threshold(sizes: &[f64], charts: &[Vec<Tally>]) -> f64 {
    let pooled = |rows: std::ops::RangeInclusive<usize>| {
        let tallies = || charts.iter().flat_map(|chart| &chart[rows.clone()]);
        f64::from(tallies().map(|tally| tally.read).sum::<u32>())
            / f64::from(
                tallies()
                    .map(|tally| tally.read + tally.missed)
                    .sum::<u32>(),
            )
    };
    // Isotonic regression, by its min-max formula.
    let share = |row: usize| {
        (0..=row)
            .map(|first| {
                (row..sizes.len())
                    .map(|last| pooled(first..=last))
                    .fold(0.0, f64::max)
            })
            .fold(1.0, f64::min)
    };
    match (0..sizes.len()).find(|&row| share(row) < CRITERION) {
        None => 0.0,
        Some(0) => f64::INFINITY,
        Some(row) => {
            sizes[row]
                * (sizes[row - 1] / sizes[row])
                    .powf((CRITERION - share(row)) / (share(row - 1) - share(row)))
        }
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::median;
    use optotype_base::seeded::Draws;

    const SIZES: [f64; 7] = [26.0, 20.0, 16.0, 13.0, 11.0, 8.0, 6.0];

    /// A reader whose midpoint moves from chart to chart, who omits strings at random, and who sometimes stops early.
    #[derive(Clone, Copy, Debug)]
    struct Reader {
        midpoint: f64,
        width: f64,
        chart_effect: f64,
        omits: f64,
        stops_early: f64,
    }

    impl Reader {
        fn chance(&self, size: f64, shift: f64) -> f64 {
            (1.0 - self.omits) / (1.0 + (self.midpoint * shift.exp() / size).powf(1.0 / self.width))
        }

        fn chart(&self, draws: &mut Draws) -> Vec<Tally> {
            let shift = self.chart_effect * draws.normal();
            let stopped = draws.between(0.0, 1.0) < self.stops_early;
            let tally = |size: f64| {
                let strings = if size == 11.0 { 3 } else { 1 };
                let chance = if stopped && size < 15.0 {
                    0.0
                } else {
                    self.chance(size, shift)
                };
                let read = (0..strings)
                    .filter(|_| draws.between(0.0, 1.0) < chance)
                    .count() as u32;
                Tally {
                    read,
                    missed: strings - read,
                }
            };
            SIZES.map(tally).to_vec()
        }

        /// By numerical integration over the chart effect, with no curve fitted.
        fn truth(&self) -> f64 {
            let shifts = (-40..=40)
                .map(|step| f64::from(step) / 10.0)
                .map(|z| (z * self.chart_effect, (-z * z / 2.0).exp()));
            let total: f64 = shifts.clone().map(|(_, weight)| weight).sum();
            let accuracy = |size: f64| {
                let reached = if size < 15.0 {
                    1.0 - self.stops_early
                } else {
                    1.0
                };
                reached
                    * shifts
                        .clone()
                        .map(|(shift, weight)| weight * self.chance(size, shift))
                        .sum::<f64>()
                    / total
            };
            (600..2600)
                .map(|step| f64::from(step) / 100.0)
                .find(|&size| accuracy(size) >= 0.9)
                .unwrap()
        }
    }

    /// How many of 200 intervals cover the truth, and the ratio of each one's ends.
    fn simulate(reader: Reader, charts: usize) -> (usize, Vec<f64>) {
        let interval = |seed| {
            let mut draws = Draws::new(seed, "simulation");
            let data: Vec<_> = (0..charts).map(|_| reader.chart(&mut draws)).collect();
            let [low, high] = ThresholdFit::new(&SIZES, &data)
                .unwrap()
                .threshold()
                .interval;
            (low.unwrap_or(1e-3), high.unwrap_or(1e3))
        };
        let (truth, intervals) = (
            reader.truth(),
            (0..200).into_par_iter().map(interval).collect::<Vec<_>>(),
        );
        let covered = intervals
            .iter()
            .filter(|(low, high)| (*low..=*high).contains(&truth))
            .count();
        let spans: Vec<f64> = intervals.iter().map(|(low, high)| high / low).collect();
        println!(
            "{reader:?}, {charts} charts: truth {truth}, covered {covered}/200, median span {:.2}",
            median(&spans).unwrap()
        );
        (covered, spans)
    }

    #[test]
    fn intervals_cover_the_truth_and_narrow_with_twenty_charts() {
        let mut spans = Vec::new();
        for reader in [
            Reader {
                midpoint: 8.0,
                width: 0.08,
                chart_effect: 0.1,
                omits: 0.02,
                stops_early: 0.0,
            },
            Reader {
                midpoint: 7.0,
                width: 0.06,
                chart_effect: 0.1,
                omits: 0.01,
                stops_early: 0.02,
            },
            Reader {
                midpoint: 13.0,
                width: 0.08,
                chart_effect: 0.08,
                omits: 0.01,
                stops_early: 0.0,
            },
        ] {
            let (few, many) = (simulate(reader, 3), simulate(reader, 20));
            assert!(few.0 >= 180 && many.0 >= 180);
            spans.extend(many.1);
        }
        println!("median span at 20 charts: {:.2}", median(&spans).unwrap());
        assert!(median(&spans).unwrap() <= 1.4);
    }

    #[test]
    fn three_lucky_charts_do_not_vouch_for_a_reader_who_often_stops_early() {
        let reader = Reader {
            midpoint: 6.5,
            width: 0.06,
            chart_effect: 0.05,
            omits: 0.0,
            stops_early: 0.15,
        };
        assert!(simulate(reader, 3).0 >= 180);
        // A known limit, stated in the manual: this plateau at 85% is not the curve that is fitted.
        assert!(simulate(reader, 20).0 >= 170);
    }

    #[test]
    fn a_size_that_was_missed_too_often_is_never_vouched_for() {
        let chart = |index: usize| {
            SIZES
                .map(|size| size > 13.0 || index >= 3)
                .map(|read| Tally {
                    read: read.into(),
                    missed: (!read).into(),
                })
        };
        let fit = ThresholdFit::new(
            &SIZES,
            &(0..20)
                .map(|index| chart(index).to_vec())
                .collect::<Vec<_>>(),
        )
        .unwrap();
        assert!(fit.threshold().interval[1].is_none_or(|high| high > 13.0));
    }

    #[test]
    fn thresholds_off_the_ladder_have_open_ends() {
        let fit = |read, missed| {
            ThresholdFit::new(&SIZES, &vec![vec![Tally { read, missed }; 7]; 5])
                .unwrap()
                .threshold()
        };
        let (all, none) = (fit(1, 0), fit(0, 1));
        assert_eq!((all.size, all.interval[0]), (Some(6.0), None));
        assert_eq!((none.size, none.interval), (None, [Some(26.0), None]));
    }

    #[test]
    fn the_forecast_number_of_charts_settles_the_question() {
        let chart = SIZES
            .map(|size| Tally {
                read: u32::from(size >= 11.0),
                missed: u32::from(size < 11.0),
            })
            .to_vec();
        let fit = |count| ThresholdFit::new(&SIZES, &vec![chart.clone(); count]).unwrap();
        let settled = |count| fit(count).threshold().interval[1].is_some_and(|high| high <= 12.0);
        assert!(!settled(2) && settled(fit(2).charts_to_settle(12.0).unwrap()));
    }
}
