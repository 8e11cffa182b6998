//! Writes a place as an agent expects it.

use optotype_base::error::{Result, reject};
use optotype_base::geom::{Delivered, Point, Size};
use optotype_chart::target::Marker;
use serde_json::{Value, json};

use super::forms::{Template, WrittenPoint, asked_units};
use super::named_model::{NamedModels, StoodFor, UnitsFrom};
use crate::api::request::Request;
use crate::stack::pointing::{Convention, Order};

/// Half the side of the box that stands for a marker, as a share of the image's shorter side.
const HALF_BOX: f64 = 0.015;

/// What the user has said about the answers. What is `None` is taken from each request, or
/// else from the model that it names.
pub struct Pointer {
    models: NamedModels,
    convention: Option<Convention>,
    order: Option<Order>,
    /// How many it asks for in one conversation, unless the user names the markers.
    pub clicks: usize,
    pub template: Option<Template>,
}

impl Pointer {
    pub fn new(
        models: NamedModels,
        convention: Option<Convention>,
        order: Option<Order>,
        clicks: usize,
        template: Option<Template>,
    ) -> Result<Self> {
        if convention == Some(Convention::Ambiguous) {
            reject!("--convention must be pixels, 0-1000, 0-100 or 0-1");
        }
        Ok(Self {
            models,
            convention,
            order,
            clicks,
            template,
        })
    }

    /// How the request's model would point in its latest image, which has this size.
    pub fn units_for(&self, request: &Request, sent: Size) -> StoodFor {
        let mut model = self.models.stand_for(request, sent);
        let (convention, order) = asked_units(request);
        for (given, from) in [
            (convention, UnitsFrom::Request),
            (self.convention, UnitsFrom::Flag),
        ] {
            if let Some(given) = given {
                (model.convention, model.units_from) = (given, from);
            }
        }
        model.order = self.order.or(order).unwrap_or(model.order);
        model
    }
}

impl StoodFor {
    /// Every marker's label and point, for an agent that has no way to click.
    pub fn list(&self, markers: &[&Marker<Delivered>]) -> String {
        let entry = |marker: &&Marker<Delivered>| json!({"label": marker.label, "point": self.write(&marker.label, marker.at).pair});
        Value::from_iter(markers.iter().map(entry)).to_string()
    }

    pub fn write(&self, label: &str, at: Point<Delivered>) -> WrittenPoint {
        let image = self.sent;
        let [unit_across, unit_down] = self.sight().unit(self.convention, image);
        let x = self.rounded(at.x / unit_across);
        let y = self.rounded(at.y / unit_down);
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
            label: label.to_owned(),
            x,
            y,
            pair,
            sides,
            corners,
        }
    }

    fn steps_a_unit(&self) -> f64 {
        match self.convention {
            Convention::Unit => 1e4,
            Convention::Hundred => 100.0,
            _ => 1.0,
        }
    }

    fn rounded(&self, value: f64) -> f64 {
        (value * self.steps_a_unit()).round() / self.steps_a_unit()
    }

    fn number(&self, value: f64) -> Value {
        if self.steps_a_unit() == 1.0 {
            json!(value.round() as i64)
        } else {
            json!(self.rounded(value))
        }
    }
}
