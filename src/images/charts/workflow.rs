//! The chart that `render` draws, for the command and for the Python package.

use std::path::PathBuf;

use optotype_base::error::Result;
use optotype_base::geom::{Captured, Size};
use optotype_chart::target::{Chart, Line, Marker};
use serde::Serialize;

use crate::editions::Edition;
use crate::options::ChartChoice;

#[derive(Serialize)]
pub struct RenderedChart {
    #[serde(skip)]
    pub file: PathBuf,
    pub size: Size,
    pub seed: u64,
    pub markers: Vec<Marker<Captured>>,
    pub lines: Vec<Line>,
}

pub fn chart_to_render(choice: &ChartChoice) -> Result<Chart> {
    // Users keep rendered charts as fixtures, so a seed draws the same pixels in every release.
    let edition = Edition::FIRST;
    let screen = choice.screen()?.unwrap_or(edition.default_screen());
    choice.charts(edition)?.chart(0, screen)
}

impl RenderedChart {
    pub fn of(chart: &Chart, file: PathBuf) -> Self {
        Self {
            file,
            size: chart.identity.screen.pixels(),
            seed: chart.identity.seed,
            markers: chart.markers().to_vec(),
            lines: chart.lines().to_vec(),
        }
    }
}
