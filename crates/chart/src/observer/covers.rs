//! Gathers the cells that differ from the chart into regions, and describes those that hide it.

use std::collections::BTreeMap;

use image::{GrayImage, Luma};
use imageproc::distance_transform::Norm;
use imageproc::morphology::{dilate, open};
use imageproc::region_labelling::{Connectivity, connected_components};
use optotype_base::finding::{Finding, finding};
use optotype_base::geom::{Delivered, MapsRects, OnScreen, Rect};

use super::blank::{THINNEST_PT, hex};
use super::comparison::{Comparison, Placed, contrast_kept};
use super::tone::median;
use crate::screen::Screen;

/// A pointer, a click's ripple or a few badges take less, in square points and in square pixels.
const LEAST_AREA: (f64, f64) = (5000.0, 2500.0);
/// A cover goes unseen over a block of its own colour. A block is at most this share of the chart.
const WIDEST_GAP: f64 = 1.0 / 30.0;
/// The share of its bounds in which a cover differs. Words, rings and scattered badges fill less.
const LEAST_FILL_ON_PAPER: f64 = 0.6;
const LEAST_FILL_ON_A_BACKDROP: f64 = 0.35;
/// A region that takes this share of the view is a cover, whatever its shape.
const LARGE_SHARE: f64 = 0.2;
/// Under a tint that leaves this share of the contrast, the page can still be read.
const READABLE_CONTRAST: f32 = 0.4;
/// In levels. A cover is of one colour if most of it is this near to that.
const SAME_COLOUR: f32 = 16.0;
const MOST_DESCRIBED: usize = 3;

finding! {
    /// Part of the page is not in the image: something lies over it, or it was left black. The
    /// message gives each region's place and colour. A pointer, a scrollbar, a tint, and outlines
    /// with small badges do not count.
    pub Covered(regions: Vec<String>, is_black: bool) = "covered", Fault at Capture;
    message("Part of the page is covered: {}.", regions.join(", and "));
    fix("{}", if is_black {
        "Capture the screen and not the window, once the page is painted. \
         Video, and windows that are protected or masked, come out black."
    } else {
        "Hide or move what lies there, such as the agent's own panel, while capturing and clicking."
    });
}

pub struct Cover {
    pub bounds: Rect<Delivered>,
    /// Those in which it differs from the chart.
    pub cells: Vec<Rect<Delivered>>,
    /// `None` if it has several.
    colour: Option<[u8; 3]>,
}

/// Whether enough differs for there to be a cover.
pub fn may_have_any(comparison: &Comparison, placed: &Placed<'_>) -> bool {
    is_large(comparison.differing(), comparison, placed)
}

fn is_large(cells: usize, comparison: &Comparison, placed: &Placed<'_>) -> bool {
    let (points, pixels) = LEAST_AREA;
    let [across, down] = placed.px_per_pt;
    cells as f64 * comparison.side.powi(2) >= pixels.max(points * across * down)
}

/// The largest first. On plain paper, a cover shows all over or not at all.
pub fn find(comparison: &Comparison, placed: &Placed<'_>, is_on_paper: bool) -> Vec<Cover> {
    if !may_have_any(comparison, placed) {
        return Vec::new();
    }
    let least_fill = if is_on_paper {
        LEAST_FILL_ON_PAPER
    } else {
        LEAST_FILL_ON_A_BACKDROP
    };
    // A region is measured in whole cells, which may add one.
    let thinnest = THINNEST_PT * placed.px_per_pt[0].min(placed.px_per_pt[1]) + comparison.side;
    let hides_the_page = |cover: &Cover| {
        let count = cover.cells.len() as f64;
        let fill = count / comparison.within(cover.bounds).count() as f64;
        let kept = contrast_kept(comparison.within(cover.bounds).filter(|cell| cell.differs));
        cover.bounds.width().min(cover.bounds.height()) > thinnest
            && (fill >= least_fill || count >= LARGE_SHARE * comparison.cells.len() as f64)
            && kept.is_none_or(|kept| kept < READABLE_CONTRAST * comparison.tone.contrast)
    };
    let mut regions = regions(comparison, placed);
    regions.retain(|region| is_large(region.len(), comparison, placed));
    regions.sort_by_key(|region| std::cmp::Reverse(region.len()));
    let covers = regions
        .iter()
        .map(|region| Cover::of(region, comparison, placed));
    covers.filter(hides_the_page).collect()
}

/// The cells of each. Lines are left out, and what lies close together is one region.
fn regions(comparison: &Comparison, placed: &Placed<'_>) -> Vec<Vec<usize>> {
    let inner = clear_of_scrollbars(placed);
    let counts = |index: usize| {
        comparison.cells[index].differs && inner.contains(comparison.bounds_of(index).centre())
    };
    let levels = (0..comparison.cells.len()).map(|index| 255 * u8::from(counts(index)));
    let [columns, rows] = [comparison.columns, comparison.rows].map(|count| count as u32);
    let differing = GrayImage::from_raw(columns, rows, levels.collect()).expect("a level a cell");
    let solid = open(&differing, Norm::LInf, 1);
    let widest_gap = WIDEST_GAP * placed.whole.width().max(placed.whole.height());
    let reach = (widest_gap / 2.0 / comparison.side).ceil() as u8;
    let joined = dilate(&solid, Norm::LInf, reach);
    let labels = connected_components(&joined, Connectivity::Four, Luma([0]));
    let mut regions: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (index, (&label, &level)) in labels.iter().zip(solid.iter()).enumerate() {
        if level > 0 {
            regions.entry(label).or_default().push(index);
        }
    }
    regions.into_values().collect()
}

fn clear_of_scrollbars(placed: &Placed<'_>) -> Rect<Delivered> {
    let mut inner = placed.in_view;
    inner.right -= THINNEST_PT * placed.px_per_pt[0];
    inner.bottom -= THINNEST_PT * placed.px_per_pt[1];
    inner
}

impl Cover {
    fn of(region: &[usize], comparison: &Comparison, placed: &Placed<'_>) -> Self {
        let cells = Vec::from_iter(region.iter().map(|&index| comparison.bounds_of(index)));
        let colours = region.iter().map(|&index| comparison.cells[index].arrived);
        let usual = [0, 1, 2]
            .map(|channel| median(&mut Vec::from_iter(colours.clone().map(|it| it[channel]))));
        let is_usual = |colour: &[f32; 3]| {
            (0..3).all(|channel| (colour[channel] - usual[channel]).abs() < SAME_COLOUR)
        };
        let is_of_one_colour = 2 * colours.filter(is_usual).count() > region.len();
        let mut bounds = cells.iter().fold(cells[0], |all, cell| all.union(cell));
        let (inner, view) = (clear_of_scrollbars(placed), placed.in_view);
        // One that reaches a scrollbar's place is taken to go on to the edge.
        if bounds.right + comparison.side > inner.right {
            bounds.right = view.right;
        }
        if bounds.bottom + comparison.side > inner.bottom {
            bounds.bottom = view.bottom;
        }
        Self {
            bounds,
            cells,
            colour: is_of_one_colour.then(|| usual.map(|level| level.round() as u8)),
        }
    }

    fn is_black(&self) -> bool {
        let is_dark = |level: &u8| f32::from(*level) < SAME_COLOUR;
        self.colour.is_some_and(|colour| colour.iter().all(is_dark))
    }

    fn described(&self, placed: &Placed<'_>, screen: Screen) -> String {
        let to_page = screen.to_pixels().then(&placed.map).inverse();
        let area = to_page.apply_rect(&self.bounds);
        let look = match self.colour {
            _ if self.is_black() => "is black".into(),
            Some(colour) => format!("is mostly {}", hex(colour)),
            None => "shows something else".into(),
        };
        format!(
            "{:.0}x{:.0} pt from ({:.0}, {:.0}), {}, {look}",
            area.width(),
            area.height(),
            area.left.abs(),
            area.top.abs(),
            whereabouts(area, screen)
        )
    }
}

fn whereabouts(area: Rect<OnScreen>, screen: Screen) -> String {
    let [width, height] = screen.points();
    let third = |at: f64, side: f64| ((3.0 * at / side) as usize).min(2);
    let down = ["top", "", "bottom"][third(area.centre().y, height)];
    let across = ["left", "", "right"][third(area.centre().x, width)];
    match format!("{down} {across}").trim() {
        "" => "in the middle".into(),
        place => format!("at the {place}"),
    }
}

pub fn finding(covers: &[Cover], placed: &Placed<'_>, screen: Screen) -> Option<Finding> {
    let is_black = covers.first()?.is_black();
    let largest = covers.iter().take(MOST_DESCRIBED);
    let mut regions = Vec::from_iter(largest.map(|cover| cover.described(placed, screen)));
    if covers.len() > MOST_DESCRIBED {
        regions.push(format!("{} more", covers.len() - MOST_DESCRIBED));
    }
    Some(Covered(regions, is_black).raise())
}
