//! What the pixel observer made of the images at one setting.

use optotype_chart::screen::Screen;
use optotype_stats::median;
use serde::Serialize;

use crate::calibrate::rows::{ImageRow, Setup};
use crate::stack::reading::{Reader, Reading, score_lines};

#[derive(Serialize)]
pub struct Observed {
    pub reading: Option<Reading>,
    pub markers_found: usize,
    pub markers_drawn: usize,
    /// From where the path's own scale puts a marker to where it was found.
    pub marker_error: Option<MarkerError>,
}

impl Observed {
    pub(super) fn of(images: &[&ImageRow], setup: &Setup, px_per_pt: f64) -> Self {
        let errors_px: Vec<f64> = images
            .iter()
            .flat_map(|image| marker_errors_px(image, setup.screen))
            .collect();
        // A chart that could not be located says nothing about its text.
        let located: Vec<_> = images
            .iter()
            .map(|image| image.observed_lines())
            .filter(|lines| lines.iter().any(|line| line.read.is_some()))
            .map(score_lines)
            .collect();
        Self {
            reading: Reading::of(&located, px_per_pt, setup.need_pt, Reader::PixelObserver),
            markers_found: errors_px.len(),
            markers_drawn: images.iter().map(|image| image.markers.len()).sum(),
            marker_error: MarkerError::of(&errors_px, px_per_pt),
        }
    }
}

#[derive(Serialize)]
pub struct MarkerError {
    pub median_px: f64,
    pub max_px: f64,
    pub max_pt: f64,
}

impl MarkerError {
    fn of(errors_px: &[f64], px_per_pt: f64) -> Option<Self> {
        let max_px = errors_px.iter().copied().fold(0.0, f64::max);
        Some(Self {
            median_px: median(errors_px)?,
            max_px,
            max_pt: max_px / px_per_pt,
        })
    }
}

/// For each marker that was found, its distance from where an agent would take it to be.
fn marker_errors_px(image: &ImageRow, screen: Screen) -> Vec<f64> {
    let assumed_to_image = image.assumed_mapping_to(screen).inverse();
    let mut errors = Vec::new();
    for found in &image.found {
        let Some(drawn) = image
            .markers
            .iter()
            .find(|drawn| drawn.label == found.label)
        else {
            continue;
        };
        let expected = match image.to_screen {
            Some(measured) => measured.then(&assumed_to_image).apply(drawn.at),
            None => drawn.at,
        };
        errors.push(expected.distance(found.at));
    }
    errors
}
