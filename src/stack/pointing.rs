//! The units and the order in which a model gives a point.

use optotype_base::geom::{Delivered, Point, Size, Transform};
use optotype_base::keywords;
use serde::{Deserialize, Serialize};

keywords! {
    pub enum Convention {
        Pixels = "pixels",
        Thousand = "0-1000",
        Hundred = "0-100",
        Unit = "0-1",
        Ambiguous = "ambiguous",
    }
}

impl Convention {
    /// Those that a reply can be in.
    pub const UNITS: [Self; 4] = [Self::Pixels, Self::Thousand, Self::Hundred, Self::Unit];

    pub fn range(self) -> Option<f64> {
        match self {
            Self::Thousand => Some(1000.0),
            Self::Hundred => Some(100.0),
            Self::Unit => Some(1.0),
            Self::Pixels | Self::Ambiguous => None,
        }
    }

    /// Sent pixels per unit of the reply, on each axis.
    pub fn unit(self, sent: Size) -> [f64; 2] {
        match self.range() {
            Some(range) => sent.sides().map(|side| side / range),
            None => [1.0; 2],
        }
    }
}

keywords! {
    pub enum Order {
        Xy = "xy",
        Yx = "yx",
    }
}

impl Order {
    pub fn to_xy(self, [first, second]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Xy => [first, second],
            Self::Yx => [second, first],
        }
    }
}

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
