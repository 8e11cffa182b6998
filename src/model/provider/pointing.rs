//! The units and the order in which a family of models points when it is not told how.

use optotype_base::geom::Size;
use optotype_base::keywords;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnPointing {
    /// A regular expression for the models' names.
    pub(super) models: Option<String>,
    /// One for the names of rules, whose models all point so.
    pub(super) rules: Option<String>,
    pub convention: Convention,
    #[serde(default = "across_first")]
    pub order: Order,
    pub date: String,
    pub source: String,
}

fn across_first() -> Order {
    Order::Xy
}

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
