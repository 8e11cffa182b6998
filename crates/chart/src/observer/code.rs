//! Reads a chart's code from an image, in any of the eight upright orientations.

use std::collections::BTreeMap;

use image::GrayImage;
use optotype_base::error::Result;
use optotype_base::geom::{Captured, Delivered, MapsRects, Point, Rect, Transform};

use super::levels::{Levels, sample};
use super::outline::{framed_boxes, sharpen};
use crate::target::cipher::Cipher;
use crate::target::code::{CIPHER, COLUMNS, Identity, Layout, ROWS};
use crate::target::layout::{Cells, Frame};
use crate::target::tiles::{self, TileCode};

/// Every combination of this many least certain cells is tried against the checksum.
const DOUBTFUL_CELLS: usize = 6;
/// In grey levels, between a typical dark cell and a typical light one.
const LEAST_CONTRAST: f64 = 24.0;
/// A tile is square, and no path stretches by more than this.
const MOST_STRETCH: f64 = 4.0;
/// A code that is larger or smaller by more than this factor is in a preview, and is no copy.
const SAME_SIZE: f64 = 1.25;

/// A point of the chart, and where it is in the image.
#[derive(Clone, Copy)]
pub struct Match {
    pub drawn: Point<Captured>,
    pub found: Point<Delivered>,
}

pub struct FoundCode {
    pub identity: Identity,
    pub frame: Frame,
    /// By the first code that was read.
    pub rough_map: Transform<Captured, Delivered>,
    /// Two corners of each code that was read.
    pub corners: Vec<Match>,
    pub levels: Levels,
    /// Each place of the code that is in the image most often.
    pub copies: Vec<Rect<Delivered>>,
}

/// A code's contents, and where it lies.
struct Reading<T> {
    says: T,
    outline: Rect<Delivered>,
    placement: Transform<Cells, Delivered>,
    levels: Levels,
}

pub fn find(grey: &GrayImage) -> Result<Option<FoundCode>> {
    // The later cuts are for a dimmed or washed-out chart.
    for cut in [128, 64, 192, 32] {
        let boxes = framed_boxes(grey, cut);
        let read_main = |&outline: &Rect<Delivered>| {
            read(grey, sharpen(grey, outline), &CIPHER, Identity::from_bits)
        };
        let main = boxes.iter().find_map(read_main);
        let mut found = main.map(FoundCode::of_main_code).transpose()?;
        if let Some(found) = &mut found {
            let first = found.copies[0];
            let alike = boxes.iter().filter(|other| is_same_size(other, &first));
            let is_its = |other: &Reading<Result<Identity>>| {
                other
                    .says
                    .as_ref()
                    .is_ok_and(|says| *says == found.identity)
            };
            let copies = alike.filter_map(read_main).filter(is_its);
            found.copies = copies.map(|copy| copy.outline).collect();
        }
        let may_have_tiles = |found: &FoundCode| found.identity.layout == Layout::Diagnostic;
        if found.as_ref().is_none_or(may_have_tiles) {
            found = with_tiles(found, &read_tiles(grey, &boxes));
        }
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

fn is_same_size(one: &Rect<Delivered>, other: &Rect<Delivered>) -> bool {
    let ratios = [one.width() / other.width(), one.height() / other.height()];
    let is_near_one = |ratio: &f64| (1.0 / SAME_SIZE..SAME_SIZE).contains(ratio);
    ratios.iter().all(is_near_one)
}

fn read_tiles(grey: &GrayImage, boxes: &[Rect<Delivered>]) -> Vec<Reading<TileCode>> {
    let is_squarish = |outline: &&Rect<Delivered>| {
        (1.0 / MOST_STRETCH..MOST_STRETCH).contains(&(outline.width() / outline.height()))
    };
    let outlines = boxes.iter().filter(is_squarish);
    outlines
        .filter_map(|&outline| {
            read(
                grey,
                sharpen(grey, outline),
                &tiles::CIPHER,
                TileCode::from_bits,
            )
        })
        .collect()
}

/// Adds the tiles of the chart that was found, or else of the one that has the most in view.
fn with_tiles(found: Option<FoundCode>, readings: &[Reading<TileCode>]) -> Option<FoundCode> {
    let company = |tile: &&Reading<TileCode>| {
        let others = readings.iter();
        others
            .filter(|other| other.says.seed == tile.says.seed)
            .count()
    };
    // The largest come first, and the last of equals is taken.
    let best = || readings.iter().rev().max_by_key(company);
    let mut found = found.or_else(|| FoundCode::of_tile(best()?))?;
    let mut places: BTreeMap<usize, Vec<Rect<Delivered>>> = BTreeMap::new();
    for tile in readings {
        let TileCode { seed, screen, .. } = tile.says;
        if (seed, screen) == (found.identity.seed, found.identity.screen)
            && let Some(drawn) = found.frame.tiles.get(tile.says.number)
            && is_same_size(
                &tile.outline,
                &found.rough_map.apply_rect(&tiles::bounds(drawn, 0.0)),
            )
        {
            let corners = matched(tiles::corners(), drawn, &tile.placement);
            found.corners.extend(corners);
            places
                .entry(tile.says.number)
                .or_default()
                .push(tile.outline);
        }
    }
    for copies in places.into_values() {
        if copies.len() > found.copies.len() {
            found.copies = copies;
        }
    }
    Some(found)
}

fn matched(
    corners: [Point<Cells>; 2],
    drawn: &Transform<Cells, Captured>,
    found: &Transform<Cells, Delivered>,
) -> [Match; 2] {
    corners.map(|corner| Match {
        drawn: drawn.apply(corner),
        found: found.apply(corner),
    })
}

impl FoundCode {
    /// The error is for a code that this release cannot use.
    fn of_main_code(reading: Reading<Result<Identity>>) -> Result<Self> {
        let identity = reading.says?;
        let frame = Frame::new(&identity);
        let corners = [
            Point::new(0.0, 0.0),
            Point::new(COLUMNS as f64, ROWS as f64),
        ];
        Ok(Self {
            identity,
            rough_map: frame.code.inverse().then(&reading.placement),
            corners: matched(corners, &frame.code, &reading.placement).into(),
            levels: reading.levels,
            copies: vec![reading.outline],
            frame,
        })
    }

    fn of_tile(reading: &Reading<TileCode>) -> Option<Self> {
        let identity = reading.says.identity();
        let frame = Frame::new(&identity);
        let drawn = frame.tiles.get(reading.says.number)?;
        Some(Self {
            identity,
            rough_map: drawn.inverse().then(&reading.placement),
            corners: Vec::new(),
            copies: Vec::new(),
            levels: reading.levels,
            frame,
        })
    }
}

fn orientations(
    outline: Rect<Delivered>,
    [columns, rows]: [f64; 2],
) -> impl Iterator<Item = Transform<Cells, Delivered>> {
    (0..8).map(move |variant| {
        let from_left = variant & 1 == 0;
        let from_top = variant & 2 == 0;
        let lying = variant & 4 == 0;
        let (x, width) = if from_left {
            (outline.left, outline.width())
        } else {
            (outline.right, -outline.width())
        };
        let (y, height) = if from_top {
            (outline.top, outline.height())
        } else {
            (outline.bottom, -outline.height())
        };
        Transform::from_matrix(if lying {
            [[width / columns, 0.0, x], [0.0, height / rows, y]]
        } else {
            [[0.0, width / rows, x], [height / columns, 0.0, y]]
        })
    })
}

/// `None` if no such code fills the outline. `parse` gives `None` for bits whose checksum fails.
fn read<T, const FIELDS: usize>(
    grey: &GrayImage,
    outline: Rect<Delivered>,
    cipher: &Cipher<FIELDS>,
    parse: fn(&[bool]) -> Option<T>,
) -> Option<Reading<T>> {
    let grid = [cipher.columns as f64, cipher.rows as f64];
    orientations(outline, grid).find_map(|placement| {
        let mut cells = Vec::new();
        for (column, row) in cipher.data_cells() {
            let centre = placement.apply(Point::new(column as f64 + 0.5, row as f64 + 0.5));
            cells.push(sample(grey, centre.x, centre.y)?);
        }
        let levels = typical_levels(&cells);
        if levels.white - levels.black < LEAST_CONTRAST {
            return None;
        }
        let margins = cells.iter().map(|&level| levels.darkness(level) - 0.5);
        Some(Reading {
            says: decode(&Vec::from_iter(margins), parse)?,
            outline,
            placement,
            levels,
        })
    })
}

/// About half the cells are dark, so the quartiles are a typical black and white.
fn typical_levels(cells: &[f64]) -> Levels {
    let mut sorted = cells.to_vec();
    sorted.sort_by(f64::total_cmp);
    Levels {
        black: sorted[cells.len() / 4],
        white: sorted[3 * cells.len() / 4],
    }
}

/// A cell's margin is positive if it is dark, and near zero if that is in doubt.
fn decode<T>(margins: &[f64], parse: fn(&[bool]) -> Option<T>) -> Option<T> {
    let mut doubtful: Vec<usize> = (0..margins.len()).collect();
    doubtful.sort_by(|&a, &b| margins[a].abs().total_cmp(&margins[b].abs()));
    doubtful.truncate(DOUBTFUL_CELLS);
    let mut bits: Vec<bool> = margins.iter().map(|&margin| margin > 0.0).collect();
    (0..1u32 << DOUBTFUL_CELLS).find_map(|flips| {
        for (place, &bit) in doubtful.iter().enumerate() {
            bits[bit] = (margins[bit] > 0.0) ^ (flips >> place & 1 == 1);
        }
        parse(&bits)
    })
}
