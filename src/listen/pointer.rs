//! Writes a marker's place as an agent expects it.

use optotype_base::error::{Result, reject};
use optotype_base::geom::{Delivered, Size};
use optotype_chart::target::Marker;
use serde_json::{Value, json};

use super::forms::{Template, WrittenPoint, asked_units};
use crate::api::request::Request;
use crate::stack::pointing::{Convention, Order};

/// Half the side of the box that stands for a marker, as a share of the image's shorter side.
const HALF_BOX: f64 = 0.015;

/// What the user has said about the answers. What is `None` is taken from each request.
pub struct Pointer {
    convention: Option<Convention>,
    order: Option<Order>,
    /// How many it asks for in one conversation, unless the user names the markers.
    pub clicks: usize,
    pub template: Option<Template>,
}

#[derive(Clone, Copy)]
pub struct Units {
    pub convention: Convention,
    order: Order,
}

impl Pointer {
    pub fn new(
        convention: Option<Convention>,
        order: Option<Order>,
        clicks: usize,
        template: Option<Template>,
    ) -> Result<Self> {
        if convention == Some(Convention::Ambiguous) {
            reject!("--convention must be pixels, 0-1000, 0-100 or 0-1");
        }
        Ok(Self {
            convention,
            order,
            clicks,
            template,
        })
    }

    pub fn units_for(&self, request: &Request) -> Units {
        self.units_or(asked_units(request))
    }

    /// Every marker's label and point, for an agent that has no way to click.
    pub fn list(&self, markers: &[&Marker<Delivered>], image: Size) -> String {
        let units = self.units_or((Convention::Pixels, Order::Xy));
        let entry = |marker: &&Marker<Delivered>| json!({"label": marker.label, "point": units.write(marker, image).pair});
        Value::from_iter(markers.iter().map(entry)).to_string()
    }

    fn units_or(&self, (convention, order): (Convention, Order)) -> Units {
        Units {
            convention: self.convention.unwrap_or(convention),
            order: self.order.unwrap_or(order),
        }
    }
}

impl Units {
    pub fn write(self, marker: &Marker<Delivered>, image: Size) -> WrittenPoint {
        let [unit_across, unit_down] = self.convention.unit(image);
        let x = self.rounded(marker.at.x / unit_across);
        let y = self.rounded(marker.at.y / unit_down);
        // The box is built round the rounded point, so that its centre is that point.
        let half = HALF_BOX * f64::from(image.short_edge());
        let across = self.rounded(half / unit_across).min(x);
        let down = self.rounded(half / unit_down).min(y);
        let sides = [x - across, y - down, x + across, y + down].map(|side| self.number(side));

        let [left, top, right, bottom] = &sides;
        let [x, y] = [x, y].map(|value| self.number(value));
        let (pair, corners) = match self.order {
            Order::Xy => (json!([x, y]), json!([left, top, right, bottom])),
            Order::Yx => (json!([y, x]), json!([top, left, bottom, right])),
        };
        WrittenPoint {
            label: marker.label.clone(),
            x,
            y,
            pair,
            sides,
            corners,
        }
    }

    fn steps_a_unit(self) -> f64 {
        match self.convention {
            Convention::Unit => 1e4,
            Convention::Hundred => 100.0,
            _ => 1.0,
        }
    }

    fn rounded(self, value: f64) -> f64 {
        (value * self.steps_a_unit()).round() / self.steps_a_unit()
    }

    fn number(self, value: f64) -> Value {
        if self.steps_a_unit() == 1.0 {
            json!(value.round() as i64)
        } else {
            json!(self.rounded(value))
        }
    }
}
