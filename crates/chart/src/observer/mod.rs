//! The pixel observer: what an image alone says about the chart in it.
//! It is a reference, not a model.

mod blank;
mod code;
mod colours;
mod comparison;
mod copies;
mod covers;
mod disc;
pub mod findings;
mod ink;
mod inspection;
mod ladder;
mod levels;
mod markers;
mod means;
mod outline;
mod shapes;
mod shear;
mod surface;
#[cfg(test)]
mod tests;
mod tone;

pub use self::findings::geometry;
pub use self::inspection::{
    ChartCode, Inspection, LineReading, foreign_pixels, inspect, line_reading, read_ladder,
};
