//! Compares an image with the chart that it should show, in small square cells.

use std::iter::zip;

use image::RgbImage;
use optotype_base::geom::{Captured, Delivered, MapsRects, Rect, Size, Transform};

use super::levels::Levels;
use super::means::mean_colours;
use super::tone::{Colour, Shade, Span, Tone};
use crate::screen::Screen;

/// A cell is at least this many points, this many pixels, and this share of the chart's long side.
const CELL_PT: f64 = 4.0;
const CELL_PX: f64 = 3.0;
const CELL_SHARE: f64 = 1.0 / 400.0;
/// In cells. The tone is learnt from those patches of this size that follow the chart.
const PATCH: usize = 16;
const LEAST_CORRELATION: f32 = 0.8;
/// In levels. A patch that varies less follows anything.
const LEAST_VARIATION: f32 = 8.0;
/// Resizing brings this share of a neighbour's colour into a cell.
const BLEND: f32 = 0.25;
/// In levels. An edge this strong leaves more than a `TRACE` of itself in any honest image.
const STRONG_EDGE: f32 = 40.0;
const TRACE: f32 = 0.2;

#[derive(Clone, Copy)]
pub struct Cell {
    pub drawn: Colour,
    pub arrived: Colour,
    pub differs: bool,
}

/// An image, and where a chart is in it.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub pixels: &'a RgbImage,
    pub map: Transform<Captured, Delivered>,
    /// All of the chart, some of which may be outside the image.
    pub whole: Rect<Delivered>,
    pub in_view: Rect<Delivered>,
    pub px_per_pt: [f64; 2],
    pub levels: Levels,
}

impl<'a> Placed<'a> {
    pub fn new(
        pixels: &'a RgbImage,
        screen: Screen,
        map: Transform<Captured, Delivered>,
        levels: Levels,
    ) -> Self {
        let whole = map.apply_rect(&Rect::of(screen.pixels()));
        let image = Rect::of(Size::new(pixels.width(), pixels.height()));
        Self {
            pixels,
            map,
            whole,
            in_view: whole.intersection(&image).unwrap_or(image),
            px_per_pt: screen.to_pixels().then(&map).gains(),
            levels,
        }
    }
}

pub struct Comparison {
    /// Row by row.
    pub cells: Vec<Cell>,
    pub columns: usize,
    pub rows: usize,
    /// A cell's, in the image's pixels.
    pub side: f64,
    corner: [f64; 2],
    pub tone: Tone,
}

impl Comparison {
    pub fn of(placed: &Placed<'_>, drawn: &RgbImage) -> Self {
        let Placed { whole, in_view, .. } = placed;
        let by_points = CELL_PT * placed.px_per_pt[0].min(placed.px_per_pt[1]);
        let by_share = CELL_SHARE * whole.width().max(whole.height());
        let side = CELL_PX.max(by_points).max(by_share).round();
        let corner = [in_view.left.round(), in_view.top.round()];
        let mut comparison = Self {
            cells: Vec::new(),
            columns: ((in_view.right.round() - corner[0]) / side) as usize,
            rows: ((in_view.bottom.round() - corner[1]) / side) as usize,
            side,
            corner,
            tone: Tone::learnt(placed.levels, std::iter::empty()),
        };
        let to_chart = placed.map.inverse();
        let count = comparison.columns * comparison.rows;
        let bounds = (0..count).map(|index| comparison.bounds_of(index));
        let on_chart = bounds.clone().map(|bounds| to_chart.apply_rect(&bounds));
        let colours = zip(
            mean_colours(drawn, on_chart),
            mean_colours(placed.pixels, bounds),
        );
        comparison.cells = Vec::from_iter(colours.map(|(drawn, arrived)| Cell {
            drawn,
            arrived,
            differs: false,
        }));
        comparison.tone = comparison.learn_tone(placed.levels);
        comparison.mark_differences();
        comparison
    }

    pub fn bounds_of(&self, index: usize) -> Rect<Delivered> {
        let left = self.corner[0] + (index % self.columns) as f64 * self.side;
        let top = self.corner[1] + (index / self.columns) as f64 * self.side;
        Rect::new(left, top, left + self.side, top + self.side)
    }

    pub fn differing(&self) -> usize {
        self.cells.iter().filter(|cell| cell.differs).count()
    }

    /// The cells whose middles are in a part of the image.
    pub fn within(&self, area: Rect<Delivered>) -> impl Iterator<Item = &Cell> + Clone {
        let place = |at: f64, axis: usize| ((at - self.corner[axis]) / self.side).round() as usize;
        let [left, top] = [place(area.left, 0), place(area.top, 1)];
        self.block([left, top], [place(area.right, 0), place(area.bottom, 1)])
    }

    fn block(&self, from: [usize; 2], to: [usize; 2]) -> impl Iterator<Item = &Cell> + Clone {
        let [left, right] = [from[0], to[0]].map(|column| column.min(self.columns));
        let rows = from[1]..to[1].min(self.rows);
        rows.flat_map(move |row| &self.cells[row * self.columns..][left..right.max(left)])
    }

    fn learn_tone(&self, levels: Levels) -> Tone {
        let lefts = (0..self.columns).step_by(PATCH);
        let corners = (0..self.rows)
            .step_by(PATCH)
            .flat_map(|top| lefts.clone().map(move |left| [left, top]));
        let patches = corners.map(|corner| self.block(corner, corner.map(|start| start + PATCH)));
        let plain = patches.filter(|patch| contrast_kept(patch.clone()).is_some());
        Tone::learnt(levels, plain.flatten().map(|it| (it.drawn, it.arrived)))
    }

    fn mark_differences(&mut self) {
        let Self { columns, rows, .. } = *self;
        let expected = Vec::from_iter(self.cells.iter().map(|it| self.tone.expected(it.drawn)));
        let arrived = Vec::from_iter(self.cells.iter().map(|it| Shade::of(it.arrived)));
        let should_vary = variation(&expected, columns, rows);
        let varies = variation(&arrived, columns, rows);
        for (index, cell) in self.cells.iter_mut().enumerate() {
            let slack = self.tone.slack(cell.drawn);
            let is_off = |part: usize| {
                let gap = (arrived[index].0[part] - expected[index].0[part]).abs();
                gap > slack[part] + BLEND * should_vary[index][part]
            };
            let edge = should_vary[index][0];
            let has_lost_an_edge = edge > STRONG_EDGE && varies[index][0] < TRACE * edge;
            cell.differs = has_lost_an_edge || (0..3).any(is_off);
        }
    }
}

/// For each cell, how much each part of the shade varies over it and its eight neighbours.
fn variation(shades: &[Shade], columns: usize, rows: usize) -> Vec<[f32; 3]> {
    // A square's span is that of its three columns' spans.
    let around = |place: usize, count: usize| (place.saturating_sub(1), (place + 1).min(count - 1));
    let mut variation = Vec::with_capacity(shades.len());
    for row in 0..rows {
        let (above, below) = around(row, rows);
        let down = Vec::from_iter((0..columns).map(|column| {
            let in_row = |row: usize| Span::of(shades[row * columns + column]);
            in_row(above).with(in_row(row)).with(in_row(below))
        }));
        variation.extend((0..columns).map(|column| {
            let (left, right) = around(column, columns);
            down[left].with(down[column]).with(down[right]).widths()
        }));
    }
    variation
}

/// The share of the chart's contrast that arrived in these cells, if they follow its pattern.
pub fn contrast_kept<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> Option<f32> {
    // Swapping the channels leaves their mean as it was.
    let level = |colour: Colour| colour.iter().sum::<f32>() / 3.0;
    let pairs = cells.map(|cell| [level(cell.drawn), level(cell.arrived)]);
    let count = pairs.clone().count() as f32;
    let means = [0, 1].map(|side| pairs.clone().map(|pair| pair[side]).sum::<f32>() / count);
    let [mut drawn, mut arrived, mut shared] = [0.0; 3];
    for pair in pairs {
        let [from, to] = [0, 1].map(|side| pair[side] - means[side]);
        drawn += from * from;
        arrived += to * to;
        shared += from * to;
    }
    let varies = drawn > count * LEAST_VARIATION.powi(2);
    (varies && shared > LEAST_CORRELATION * (drawn * arrived).sqrt()).then(|| shared / drawn)
}
