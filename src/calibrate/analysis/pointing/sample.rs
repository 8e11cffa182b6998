//! The points that a model gave, each beside the marker that it was asked for.

use std::collections::BTreeMap;

use optotype_base::geom::{Delivered, Point};

use crate::calibrate::rows::Answer;
use crate::model::reply::Reply;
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
    pub fn in_answers<'a>(answers: impl Iterator<Item = Answer<'a>>) -> Self {
        let mut given = Self::default();
        for answer in answers {
            given.add(answer);
        }
        given
    }

    fn add(&mut self, answer: Answer<'_>) {
        let chart = answer.image.chart;
        let labels = &answer.question.labels;
        *self.asked_by_chart.entry(chart).or_default() += labels.len();
        let by_label = points::labelled(&text_and_arguments(answer.reply), labels);
        for marker in &answer.image.markers {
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

/// A model may point in words or by calling a tool.
pub fn text_and_arguments(reply: &Reply) -> String {
    let mut text = reply.text.clone();
    for call in &reply.calls {
        text += &format!("\n{}", call.arguments);
    }
    text
}
