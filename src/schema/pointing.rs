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
        self.range()
            .map_or([1.0; 2], |range| sent.sides().map(|side| side / range))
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
        if self == Self::Xy {
            [first, second]
        } else {
            [second, first]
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
        let ([x, y], unit) = (self.order.to_xy(said), self.convention.unit(sent));
        Transform::<(), Delivered>::per_axis(
            [0, 1].map(|axis| unit[axis] * self.correction[axis]),
            self.offset,
        )
        .apply(Point::new(x, y))
    }
}
