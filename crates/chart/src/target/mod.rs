//! Stimuli with known answers: a spec and a seed in, pixels or a page out.

mod backdrop;
mod chart;
pub mod cipher;
pub mod code;
pub mod colour;
pub mod font;
pub mod frames;
pub mod layout;
mod likeness;
mod marker;
pub mod page;
pub mod panel;
pub mod raster;
mod spec;
pub mod swatches;
pub mod tiles;

pub use chart::{Chart, Line};
pub use code::Layout;
pub use marker::Marker;
pub use spec::Spec;

pub const DEFAULT_NEED_PT: f64 = 11.0;
