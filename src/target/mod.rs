//! Stimuli with known answers: a spec and a seed in, pixels or a page out.

mod backdrop;
mod chart;
pub(crate) mod code;
pub(crate) mod font;
pub(crate) mod frames;
pub(crate) mod layout;
pub(crate) mod page;
pub(crate) mod panel;
pub(crate) mod raster;
mod spec;

pub use chart::{Chart, Line, Marker};
pub use spec::Spec;

pub(crate) const DEFAULT_NEED_PT: f64 = 11.0;
