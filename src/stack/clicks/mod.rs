//! The clicks that were sent to a tool, and where they landed on the page.

mod backdrop;

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::{OnScreen, Point, Transform};
use optotype_stats::Line;
use serde::Serialize;

pub use self::backdrop::{Backdrop, Picture, redrawn};

/// With a smaller slope, clicks do not move along that axis.
const LEAST_SLOPE: f64 = 1e-6;

/// The units that a click tool takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolUnits {}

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

/// From the tool's units to the page, by the clicks that landed.
pub fn fit(clicks: &[Click]) -> Option<Transform<ToolUnits, OnScreen>> {
    let landings = clicks
        .iter()
        .filter_map(|click| Some((click.sent, click.landed?)));
    let across = Line::through(landings.clone().map(|(sent, landed)| (sent.x, landed.x)))?;
    let down = Line::through(landings.map(|(sent, landed)| (sent.y, landed.y)))?;
    let gains = [across.slope, down.slope];
    let offsets = [across.intercept, down.intercept];
    let moves_both_ways = across.slope.abs().min(down.slope.abs()) > LEAST_SLOPE;
    moves_both_ways.then(|| Transform::per_axis(gains, offsets))
}

pub fn lost(clicks: &[Click]) -> Option<Finding> {
    let lost: Vec<&Click> = clicks
        .iter()
        .filter(|click| click.landed.is_none())
        .collect();
    let refusal = lost.first()?.refusal.as_deref();
    let message = format!(
        "{} of {} clicks never reached the page, so no more were made; {}.",
        lost.len(),
        clicks.len(),
        refusal.unwrap_or("the tool reported no error")
    );
    let fix = "Check that the device is unlocked, that nothing covers the page, \
               and which units the tool takes. On a desktop, maximise the window.";
    Some(Finding::fault(Code::ClicksLost, Stage::Click, message, fix))
}

/// Every click landed, and yet they give no scale.
pub fn in_one_line(clicks: &[Click]) -> Option<Finding> {
    let all_landed = clicks.iter().all(|click| click.landed.is_some());
    if clicks.is_empty() || !all_landed || fit(clicks).is_some() {
        return None;
    }
    Some(Finding::fault(
        Code::ClicksScatter,
        Stage::Click,
        "Every click landed on one row or column of the page.",
        "Check the names of the tool's x and y arguments.",
    ))
}
