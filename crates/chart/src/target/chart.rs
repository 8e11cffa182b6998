//! One chart: its layout, its answers, and the marks that draw it.

use image::RgbImage;
use optotype_base::error::Result;
use optotype_base::geom::{Captured, MapsRects, Point, Rect, Transform};
use optotype_base::seeded::Draws;
use optotype_image::encode_png;
use serde::{Deserialize, Serialize};

use super::code::{COLUMNS, Cells, Identity, Layout, QUIET_CELLS};
use super::font::{Font, HALF_CAP_HEIGHT, Weight};
use super::layout::{Frame, HALO, Slot, ladder};
use super::marker::Marker;
use super::raster::{Mark, blocks, paint};
use super::spec::{Spec, checked_size};
use super::{backdrop, page, swatches, tiles};
use crate::screen::Screen;

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

/// One string of the ladder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Line {
    /// What it says.
    pub text: String,
    /// Its em size, in points.
    pub pt: f64,
}

/// A ladder of random strings, lettered markers, and a code that names the chart.
#[derive(Clone, Debug)]
pub struct Chart {
    pub identity: Identity,
    pub spec: Spec,
    pub frame: Frame,
    pub slots: Vec<Slot>,
    pub lines: Vec<Line>,
}

impl Chart {
    /// The chart for a seed. Its ladder has several strings at `need_pt`.
    pub fn new(spec: &Spec, screen: Screen, seed: u64, need_pt: f64) -> Result<Self> {
        Self::in_layout(Layout::First, spec, screen, seed, need_pt)
    }

    pub fn in_layout(
        layout: Layout,
        spec: &Spec,
        screen: Screen,
        seed: u64,
        need_pt: f64,
    ) -> Result<Self> {
        let identity = Identity {
            layout,
            spec_id: spec.id,
            seed,
            screen,
            need_pt: checked_size(need_pt, "--need")?,
        };
        Self::of(spec, identity)
    }

    /// The chart that a code names.
    pub fn of(spec: &Spec, identity: Identity) -> Result<Self> {
        let slots = ladder(spec, &identity)?;
        let lines = random_lines(spec, &slots, identity.seed);
        Ok(Self {
            frame: Frame::new(&identity),
            spec: spec.clone(),
            identity,
            slots,
            lines,
        })
    }

    /// The markers, in the chart's pixels.
    pub fn markers(&self) -> &[Marker<Captured>] {
        &self.frame.markers
    }

    /// The ladder, from the top.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The chart as a PNG file.
    pub fn png(&self) -> Vec<u8> {
        encode_png(&self.pixels()).bytes.to_vec()
    }

    pub fn pixels(&self) -> RgbImage {
        self.painted_on(self.backdrop())
    }

    /// The same on average, and far quicker to draw.
    pub fn pixels_without_grain(&self) -> RgbImage {
        let Identity { screen, seed, .. } = self.identity;
        if !self.spec.busy {
            return self.pixels();
        }
        self.painted_on(Some(backdrop::without_grain(screen.pixels(), seed)))
    }

    fn painted_on(&self, backdrop: Option<RgbImage>) -> RgbImage {
        let size = self.identity.screen.pixels();
        let paper = || blocks(size, size.long_edge(), |_, _| self.spec.paper.0);
        let mut canvas = backdrop.unwrap_or_else(paper);
        paint(&mut canvas, &self.marks(&Font::inter(Weight::Bold)));
        canvas
    }

    /// The chart as a page that a browser draws with its own text engine.
    pub fn page(&self) -> String {
        let backdrop = self.backdrop().map(|pixels| encode_png(&pixels));
        let label_font = Font::inter(Weight::Bold);
        let marks = self.marks(&label_font);
        page::html(
            self.identity.screen,
            self.spec.paper.0,
            backdrop.as_ref(),
            &marks,
        )
    }

    fn backdrop(&self) -> Option<RgbImage> {
        let Identity { screen, seed, .. } = self.identity;
        if self.spec.busy {
            return Some(backdrop::busy(screen.pixels(), seed));
        }
        (self.identity.layout == Layout::Diagnostic).then(|| swatches::draw(screen.pixels()))
    }

    /// Everything that is drawn, from the back to the front.
    fn marks<'a>(&'a self, label_font: &'a Font) -> Vec<Mark<'a>> {
        let mut marks = self.ladder_marks();
        marks.extend(self.code_marks());
        for marker in self.markers() {
            marks.extend(marker_marks(marker, self.frame.radius, label_font));
        }
        marks
    }

    fn ladder_marks(&self) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        if self.spec.busy {
            // The text keeps its stated contrast on a card of its own.
            for slot in &self.slots {
                marks.push(Mark::Box {
                    rect: slot.bounds.grown(0.5 * slot.em),
                    colour: self.spec.paper.0,
                });
            }
        }
        for (slot, line) in self.slots.iter().zip(&self.lines) {
            marks.push(Mark::Text {
                text: &line.text,
                font: &self.spec.font,
                em: slot.em,
                origin: slot.origin,
                colour: self.spec.ink.0,
            });
        }
        marks
    }

    fn code_marks(&self) -> Vec<Mark<'_>> {
        let mut marks = grid_marks(&self.identity.cells(), COLUMNS, &self.frame.code);
        for (number, tile) in self.frame.tiles.iter().enumerate() {
            let cells = tiles::cells(&self.identity, number, self.spec.busy);
            marks.extend(grid_marks(&cells, tiles::SIDE, tile));
        }
        marks
    }
}

/// The dark cells of a code, on its white surround.
fn grid_marks(
    cells: &[bool],
    columns: usize,
    place: &Transform<Cells, Captured>,
) -> Vec<Mark<'static>> {
    let grid = Rect::new(0.0, 0.0, columns as f64, (cells.len() / columns) as f64);
    let mut marks = vec![Mark::Box {
        rect: place.apply_rect(&grid.grown(QUIET_CELLS)),
        colour: WHITE,
    }];
    for (index, &dark) in cells.iter().enumerate() {
        if dark {
            let column = (index % columns) as f64;
            let row = (index / columns) as f64;
            let cell = Rect::new(column, row, column + 1.0, row + 1.0);
            marks.push(Mark::Box {
                rect: place.apply_rect(&cell),
                colour: BLACK,
            });
        }
    }
    marks
}

fn random_lines(spec: &Spec, slots: &[Slot], seed: u64) -> Vec<Line> {
    let mut draws = Draws::new(seed, "strings");
    let mut lines: Vec<Line> = Vec::new();
    while let Some(slot) = slots.get(lines.len()) {
        let text = random_string(spec, &mut draws);
        // With two strings one slip apart, a misreading of one could pass for the other.
        let distinct = lines
            .iter()
            .all(|line| strsim::levenshtein(&line.text, &text) >= 2);
        if distinct {
            lines.push(Line { text, pt: slot.pt });
        }
    }
    lines
}

fn random_string(spec: &Spec, draws: &mut Draws) -> String {
    if !spec.pairs_r_with_n {
        return draws.string(&spec.characters, spec.length);
    }
    const PIECES: [&str; 7] = ["0", "O", "1", "l", "I", "rn", "m"];
    let mut text = String::new();
    while text.len() < spec.length {
        let piece = PIECES[draws.below(PIECES.len())];
        if text.len() + piece.len() <= spec.length {
            text += piece;
        }
    }
    text
}

fn marker_marks<'a>(marker: &'a Marker<Captured>, radius: f64, font: &'a Font) -> [Mark<'a>; 3] {
    let centre = marker.at;
    let em = 1.1 * radius;
    let left = centre.x - font.width(&marker.label, em) / 2.0;
    let baseline = (centre.y + HALF_CAP_HEIGHT * em).round();
    let halo = Mark::Disc {
        centre,
        radius: HALO * radius,
        colour: WHITE,
    };
    let disc = Mark::Disc {
        centre,
        radius,
        colour: BLACK,
    };
    let letter = Mark::Text {
        text: &marker.label,
        font,
        em,
        origin: Point::new(left, baseline),
        colour: WHITE,
    };
    [halo, disc, letter]
}
