//! What is wrong with a chart's face: the parts that are not as drawn, and its colours.

use image::{GrayImage, Luma, RgbImage};
use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, Point, Rect};

use super::blank::{self, Band};
use super::colours::Arrived;
use super::comparison::{Comparison, Placed};
use super::covers::{self, Cover};
use super::tone::{Shade, Span};
use crate::target::code::Identity;
use crate::target::layout::Frame;
use crate::target::swatches::CLEAR;
use crate::target::{Chart, Layout};

/// A badge may hide one marker, and leave a plain margin where it was.
const FEWEST_LOST_MARKERS: usize = 2;
/// Bands explain a cover if they hold this share of it.
const SHARE_IN_BANDS: f64 = 0.9;
/// In levels. One pixel also carries a busy chart's grain, and JPEG's ringing.
const PIXEL_SLACK: f32 = 20.0;

pub struct Surface<'a> {
    pub placed: Placed<'a>,
    pub identity: Identity,
    pub frame: &'a Frame,
    /// `None` if its spec is unknown.
    pub chart: Option<&'a Chart>,
    /// Where markers should be, and were not found.
    pub lost_markers: Vec<Point<Delivered>>,
}

impl Surface<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let (placed, screen) = (&self.placed, self.identity.screen);
        let comparison = self.chart.map(|chart| compared(placed, chart).0);
        let is_busy = self.chart.is_none_or(|chart| chart.spec.busy);
        let has_swatches = self.identity.layout == Layout::Diagnostic && !is_busy;

        let mut bands = blank::bands(placed, self.identity.layout == Layout::Diagnostic);
        bands.retain(|band| self.hides_something(band, comparison.as_ref()));
        let mut covers = comparison.map_or(Vec::new(), |comparison| {
            covers::find(&comparison, placed, !is_busy && !has_swatches)
        });
        covers.retain(|cover| !is_explained(cover, &bands));
        // The plain margin of a banner is part of the banner.
        bands.retain(|band| !covers.iter().any(|cover| is_part_of(band, cover)));

        let mut findings = Vec::from_iter(blank::finding(&bands, placed));
        findings.extend(covers::finding(&covers, placed, screen));
        if has_swatches {
            let of_bands = bands.iter().map(|band| band.bounds);
            let hidden = Vec::from_iter(of_bands.chain(covers.iter().map(|cover| cover.bounds)));
            let colours = Arrived::measure(placed, screen.pixels(), self.frame, &hidden);
            findings.extend(colours.into_iter().flat_map(Arrived::findings));
        }
        findings
    }

    /// An ordinary chart's margin is flat too.
    fn hides_something(&self, band: &Band, comparison: Option<&Comparison>) -> bool {
        let differs = comparison.is_some_and(|comparison| {
            let cells = comparison.within(band.bounds);
            2 * cells.clone().filter(|cell| cell.differs).count() > cells.count()
        });
        let lost = self
            .lost_markers
            .iter()
            .filter(|&&at| band.bounds.contains(at));
        self.identity.layout == Layout::Diagnostic || differs || lost.count() >= FEWEST_LOST_MARKERS
    }
}

fn is_explained(cover: &Cover, bands: &[Band]) -> bool {
    let is_in_a_band = |cell: &&Rect<Delivered>| {
        bands
            .iter()
            .any(|band| band.bounds.intersection(cell).is_some())
    };
    let count = cover.cells.iter().filter(is_in_a_band).count();
    count as f64 >= SHARE_IN_BANDS * cover.cells.len() as f64
}

fn is_part_of(band: &Band, cover: &Cover) -> bool {
    cover.bounds.contains(band.bounds.centre())
}

/// With the chart as the page showed it.
fn compared(placed: &Placed<'_>, chart: &Chart) -> (Comparison, RgbImage) {
    let mut drawn = chart.pixels_without_grain();
    let comparison = Comparison::of(placed, &drawn);
    let has_clear_blocks = chart.identity.layout == Layout::Diagnostic && !chart.spec.busy;
    if !has_clear_blocks || !covers::may_have_any(&comparison, placed) {
        return (comparison, drawn);
    }
    // A capture with no background has those blocks black, which is a fault of its colours.
    let pixels = drawn.as_chunks_mut::<3>().0.iter_mut();
    pixels
        .filter(|pixel| **pixel == CLEAR)
        .for_each(|pixel| *pixel = [0; 3]);
    let on_black = Comparison::of(placed, &drawn);
    if on_black.differing() < comparison.differing() {
        return (on_black, drawn);
    }
    // Drawing it again takes no longer than a copy would have, and no more memory.
    drop(drawn);
    (comparison, chart.pixels_without_grain())
}

/// White wherever a pixel is no blend of what the chart has within a pixel of it.
pub fn foreign_pixels(placed: &Placed<'_>, chart: &Chart) -> GrayImage {
    let (Comparison { tone, .. }, drawn) = compared(placed, chart);
    let to_chart = placed.map.inverse();
    let drawn_at = |x: f64, y: f64| {
        let at: Point<Captured> = to_chart.apply(Point::new(x, y));
        let column = (at.x as u32).min(drawn.width() - 1);
        drawn[(column, (at.y as u32).min(drawn.height() - 1))]
            .0
            .map(f32::from)
    };
    GrayImage::from_fn(
        placed.pixels.width(),
        placed.pixels.height(),
        |column, row| {
            let [x, y] = [column, row].map(|place| f64::from(place) + 0.5);
            let arrived = Shade::of(placed.pixels[(column, row)].0.map(f32::from));
            let slack = tone.slack(drawn_at(x, y)).map(|slack| slack + PIXEL_SLACK);
            let is_beyond = |steps: &[f64]| {
                let near = steps.iter().flat_map(|down| {
                    steps
                        .iter()
                        .map(move |across| drawn_at(x + across, y + down))
                });
                let spans = near.map(|colour| Span::of(tone.expected(colour)));
                let Span { least, most } = spans.reduce(Span::with).expect("there is a step");
                (0..3).any(|part| {
                    let allowed = least[part] - slack[part]..=most[part] + slack[part];
                    !allowed.contains(&arrived.0[part])
                })
            };
            let is_foreign = placed.in_view.contains(Point::new(x, y))
                && is_beyond(&[0.0])
                && is_beyond(&[-1.0, 0.0, 1.0]);
            Luma([255 * u8::from(is_foreign)])
        },
    )
}
