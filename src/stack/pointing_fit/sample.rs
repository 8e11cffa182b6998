//! The points that a model gave, each beside the marker that it was asked for.

use std::collections::BTreeMap;

use optotype_base::geom::{Delivered, Point};
use optotype_chart::target::Marker;

use crate::reply::points;
use crate::stack::pointing::Order;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub chart: usize,
    pub truth: Point<Delivered>,
    /// As written, in units and an order that are not yet known.
    pub said: [f64; 2],
}

impl Sample {
    pub fn said_xy(&self, order: Order) -> [f64; 2] {
        order.to_xy(self.said)
    }

    pub fn said_point(&self, order: Order) -> Point<()> {
        let [x, y] = self.said_xy(order);
        Point::new(x, y)
    }

    pub fn truth_xy(&self) -> [f64; 2] {
        [self.truth.x, self.truth.y]
    }
}

#[derive(Default)]
pub struct PointsGiven {
    pub samples: Vec<Sample>,
    /// The number of markers asked for in each chart that got a reply.
    pub asked_by_chart: BTreeMap<usize, usize>,
}

impl PointsGiven {
    /// Adds what a reply says of the markers that were asked for in one chart.
    pub fn add(
        &mut self,
        chart: usize,
        markers: &[Marker<Delivered>],
        asked: &[String],
        reply: &str,
    ) {
        *self.asked_by_chart.entry(chart).or_default() += asked.len();
        let by_label = points::labelled(reply, asked);
        for marker in markers {
            if let Some(&said) = by_label.get(&marker.label) {
                self.samples.push(Sample {
                    chart,
                    truth: marker.at,
                    said,
                });
            }
        }
    }
}
