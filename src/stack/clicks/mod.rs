//! Clicks on our page: where to aim them, and how their landings are judged.

mod aim;
mod backdrop;
pub mod findings;
mod judge;
mod landings;
mod of_a_model;
mod round_trip;
mod sight;

use optotype_base::geom::{OnScreen, Point};
use serde::Serialize;

pub use self::backdrop::{Backdrop, Picture, redrawn};
pub use self::findings::Clicker;
pub use self::landings::{Frame, Landing, Landings};
pub use self::of_a_model::Judged;
pub use self::round_trip::RoundTrip;
pub use self::sight::Sight;

/// The units that a click tool takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolUnits {}

/// One that was sent to a tool.
#[derive(Clone, Debug, Serialize)]
pub struct Click {
    /// `None` for a probe, which is aimed at nothing.
    pub marker: Option<String>,
    /// Whether it was mapped from the image first, because it would have left the page.
    pub converted: bool,
    pub sent: Point<ToolUnits>,
    pub intended: Option<Point<OnScreen>>,
    pub landed: Option<Point<OnScreen>>,
    pub refusal: Option<String>,
}
