//! The units and the order in which a model gives a point.

use optotype_base::geom::{Delivered, Point, Size, Transform};
use serde::{Deserialize, Serialize};

pub use crate::model::provider::{Convention, Order};

/// A fit from `calibrate`, in the keys of its JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClickCorrection {
    pub convention: Convention,
    pub order: Order,
    pub correction: [f64; 2],
    pub offset: [f64; 2],
}

impl ClickCorrection {
    pub fn apply(&self, said: [f64; 2], sent: Size) -> Point<Delivered> {
        let [x, y] = self.order.to_xy(said);
        let unit = self.convention.unit(sent);
        let gain = [0, 1].map(|axis| unit[axis] * self.correction[axis]);
        let to_image = Transform::<(), Delivered>::per_axis(gain, self.offset);
        to_image.apply(Point::new(x, y))
    }
}
