//! How far from their markers a model's taps would land.

use std::collections::BTreeMap;

use optotype_base::geom::{Delivered, OnScreen, Transform};
use optotype_stats::{Rate, quantile, quantile_interval};
use serde::Serialize;

use super::sample::PointsGiven;
use crate::stack::pointing::Order;

pub const TARGET_PT: f64 = 44.0;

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

impl Misses {
    /// With replies read in `order` and mapped by `to_image`. `None` with no points.
    pub(super) fn of(
        given: &PointsGiven,
        order: Order,
        to_image: &Transform<(), Delivered>,
        to_screen: &Transform<Delivered, OnScreen>,
    ) -> Option<Self> {
        let to_tap = to_image.then(to_screen);
        let mut distances = Vec::new();
        let mut hits_by_chart = BTreeMap::<usize, usize>::new();
        for sample in &given.samples {
            let marker = to_screen.apply(sample.truth);
            let tap = to_tap.apply(sample.said_point(order));
            distances.push(marker.distance(tap));
            let farther_axis = (marker.x - tap.x).abs().max((marker.y - tap.y).abs());
            if farther_axis <= TARGET_PT / 2.0 {
                *hits_by_chart.entry(sample.chart).or_default() += 1;
            }
        }
        let hits_of_asked = given.asked_by_chart.iter().map(|(chart, &asked)| {
            let hits = hits_by_chart.get(chart).copied().unwrap_or(0);
            (hits, asked)
        });
        Some(Self {
            median_pt: quantile(&distances, 0.5)?,
            median_interval: quantile_interval(&distances, 0.5),
            p95_pt: quantile(&distances, 0.95)?,
            p95_interval: quantile_interval(&distances, 0.95),
            hit_rate: Rate::clustered(hits_of_asked),
        })
    }
}
