//! Reads a fit as a convention and a correction, and says whether the correction is needed.

use optotype_base::geom::{Delivered, OnScreen, Point, Size, Transform};
use serde::Serialize;

use super::fit::{AxisFit, Fit};
use super::formula::formula;
use super::misses::Misses;
use super::sample::PointsGiven;
use crate::stack::pointing::{Convention, Order};

/// How near 1 both gains must come for a convention to be named.
const NEAR_ONE: f64 = 0.08;
/// How far past its range a convention's replies may stray.
const RANGE_SLACK: f64 = 1.02;
/// Smaller errors are rounding, or 999 against 1000, and are never called faults.
const LEAST_GAIN_ERROR: f64 = 0.005;
const LEAST_OFFSET_PX: f64 = 2.0;
/// Two gains and two offsets.
const TERMS_TESTED: f64 = 4.0;

#[derive(Clone, Debug, Serialize)]
pub struct Pointing {
    pub convention: Convention,
    pub order: Order,
    pub correction: [f64; 2],
    pub correction_interval: [[f64; 2]; 2],
    pub offset: [f64; 2],
    pub offset_interval: [[f64; 2]; 2],
    /// Where replies are right, in sent pixels, if their gain and offset are one zoom about it.
    pub fixed_point: Option<[f64; 2]>,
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
    /// Each marker's chart and place, and where the uncorrected reply fell.
    #[serde(skip)]
    pub arrows: Vec<(usize, Point<Delivered>, Point<Delivered>)>,
}

impl Pointing {
    /// `alarm_rate` is the chance allowed of calling a clean path faulty. `None` if the model
    /// cannot point.
    pub fn of(
        given: &PointsGiven,
        sent: Size,
        to_screen: Transform<Delivered, OnScreen>,
        alarm_rate: f64,
    ) -> Option<Self> {
        let samples = &given.samples;
        let fit = Fit::of(samples, sent)?;
        let order = fit.order;
        let convention = convention(&fit, sent);
        let unit = convention.unit(sent);
        let gain = fit.axes.map(|axis| axis.gain);
        let offset = fit.axes.map(|axis| axis.offset);
        let uncorrected = Transform::per_axis(unit, [0.0; 2]);
        let corrected = Transform::per_axis(gain, offset);

        let for_interval = fit.critical_value(0.05);
        let gain_interval = fit
            .axes
            .map(|axis| interval(axis.gain, for_interval * axis.gain_error));
        let offset_interval = fit
            .axes
            .map(|axis| interval(axis.offset, for_interval * axis.offset_error));

        let for_alarm = fit.critical_value(alarm_rate / TERMS_TESTED);
        let may_be_thousand = convention == Convention::Ambiguous
            && !gain_is_off(&fit, Convention::Thousand.unit(sent), for_alarm);

        let arrows = samples.iter().map(|sample| {
            let fell_at = uncorrected.apply(sample.said_point(order));
            (sample.chart, sample.truth, fell_at)
        });
        Some(Self {
            convention,
            order,
            correction: [0, 1].map(|axis| gain[axis] / unit[axis]),
            correction_interval: [0, 1].map(|axis| gain_interval[axis].map(|end| end / unit[axis])),
            offset,
            offset_interval,
            fixed_point: fixed_point(&fit, unit, sent, for_alarm),
            points: samples.len(),
            wild: samples.len() - fit.inliers.len(),
            raw: Misses::of(given, order, &uncorrected, &to_screen)?,
            corrected: Misses::of(given, order, &corrected, &to_screen)?,
            formula: formula(&corrected.then(&to_screen), order),
            gain_is_off: gain_is_off(&fit, unit, for_alarm) && !may_be_thousand,
            offset_is_off: fit.axes.iter().any(|axis| offset_is_off(axis, for_alarm)),
            arrows: arrows.collect(),
        })
    }

    /// With the correction only if a finding calls for it, since a fit flatters the points that
    /// it was fitted to.
    pub fn once_put_right(&self) -> &Misses {
        if self.gain_is_off || self.offset_is_off {
            &self.corrected
        } else {
            &self.raw
        }
    }
}

fn interval(value: f64, margin: f64) -> [f64; 2] {
    [value - margin, value + margin]
}

/// Replies that fit no convention are taken as pixels, with a gain to correct.
fn convention(fit: &Fit, sent: Size) -> Convention {
    let fitting: Vec<Convention> = Convention::UNITS
        .into_iter()
        .filter(|&convention| follows(fit, convention, sent))
        .collect();
    match fitting[..] {
        [] => Convention::Pixels,
        [only] => only,
        _ => Convention::Ambiguous,
    }
}

fn follows(fit: &Fit, convention: Convention, sent: Size) -> bool {
    let unit = convention.unit(sent);
    let near_one = (0..2).all(|axis| (fit.axes[axis].gain / unit[axis] - 1.0).abs() <= NEAR_ONE);
    let largest = fit
        .inliers
        .iter()
        .flat_map(|sample| sample.said)
        .fold(0.0, f64::max);
    let in_range = convention
        .range()
        .is_none_or(|range| largest <= range * RANGE_SLACK);
    near_one && in_range
}

fn gain_is_off(fit: &Fit, unit: [f64; 2], critical_value: f64) -> bool {
    (0..2).any(|axis| axis_gain_is_off(&fit.axes[axis], unit[axis], critical_value))
}

fn axis_gain_is_off(axis: &AxisFit, unit: f64, critical_value: f64) -> bool {
    let slack = (critical_value * axis.gain_error).max(LEAST_GAIN_ERROR * unit);
    (axis.gain - unit).abs() > slack
}

/// A point of the image that explains every offset. A gain with none is about the corner.
fn fixed_point(fit: &Fit, unit: [f64; 2], sent: Size, critical_value: f64) -> Option<[f64; 2]> {
    if !fit
        .axes
        .iter()
        .any(|axis| offset_is_off(axis, critical_value))
    {
        return None;
    }
    let [x, y] = [0, 1].map(|index| {
        let axis = &fit.axes[index];
        let side = sent.sides()[index];
        let has_gain = axis_gain_is_off(axis, unit[index], critical_value);
        match (has_gain, offset_is_off(axis, critical_value)) {
            (true, true) => {
                let place = axis.offset / (1.0 - axis.gain / unit[index]);
                (0.0..=side * RANGE_SLACK).contains(&place).then_some(place)
            }
            (true, false) => Some(0.0),
            // Every place on this axis is fixed.
            (false, false) => Some(side / 2.0),
            (false, true) => None,
        }
    });
    Some([x?, y?])
}

fn offset_is_off(axis: &AxisFit, critical_value: f64) -> bool {
    let slack = (critical_value * axis.offset_error).max(LEAST_OFFSET_PX);
    axis.offset.abs() > slack
}
