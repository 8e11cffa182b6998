//! The small codes that are strewn over a diagnostic chart, each of which names the chart and its
//! own place. A stored format: see docs/charts.md.

use std::sync::LazyLock;

use optotype_base::geom::{Captured, MapsRects, Point, Rect, Size, Transform};

use super::cipher::{Cipher, mask};
use super::code::{Cells, Identity, Layout, QUIET_CELLS};
use super::{DEFAULT_NEED_PT, Spec};
use crate::screen::{Screen, ScreenInternals};

/// Of the data and a solid frame one cell thick.
pub const SIDE: usize = 14;
/// Seed, width, height, scale, the tile's number, and whether the chart is busy.
pub static CIPHER: Cipher<6> = Cipher {
    columns: SIDE,
    rows: SIDE,
    field_bits: [64, 14, 14, 13, 7, 1],
    mask: LazyLock::new(|| mask("tile")),
};
const MOST_TILES: usize = 1 << 7;
/// These two are shares of the chart's unit of length.
const CELL: f64 = 1.0 / 220.0;
const GAP: f64 = 0.03;

/// Tiles wherever there is room beside what is `taken`, from the top left.
pub fn pack(size: Size, unit: f64, taken: &[Rect<Captured>]) -> Vec<Transform<Cells, Captured>> {
    let cell = (unit * CELL).round().max(2.0);
    let quiet = (QUIET_CELLS * cell).ceil();
    let side = SIDE as f64 * cell;
    // The backdrop shows all round the edge, so that a blank band there can be measured.
    let starts = |length: u32| {
        let room = f64::from(length) - side - 2.0 * (quiet + cell);
        (0..=(room / cell) as u32).map(move |step| quiet + cell * f64::from(step + 1))
    };
    let mut taken = taken.to_vec();
    let mut tiles = Vec::new();
    for top in starts(size.height) {
        for left in starts(size.width) {
            let room = Rect::new(left, top, left + side, top + side).grown(quiet);
            let is_free = taken
                .iter()
                .all(|other| other.intersection(&room).is_none());
            if is_free && tiles.len() < MOST_TILES {
                taken.push(room.grown(GAP * unit));
                tiles.push(Transform::per_axis([cell; 2], [left, top]));
            }
        }
    }
    tiles
}

pub fn bounds(tile: &Transform<Cells, Captured>, margin_cells: f64) -> Rect<Captured> {
    let cells = Rect::new(0.0, 0.0, SIDE as f64, SIDE as f64);
    tile.apply_rect(&cells.grown(margin_cells))
}

pub fn corners() -> [Point<Cells>; 2] {
    [0.0, SIDE as f64].map(|cells| Point::new(cells, cells))
}

/// Whether each cell is dark, row by row, frame included.
pub fn cells(identity: &Identity, number: usize, is_busy: bool) -> Vec<bool> {
    let size = identity.screen.pixels();
    CIPHER.cells([
        identity.seed,
        size.width.into(),
        size.height.into(),
        identity.screen.milli_scale().into(),
        number as u64,
        is_busy.into(),
    ])
}

/// What a tile says.
#[derive(Clone, Copy)]
pub struct TileCode {
    pub seed: u64,
    pub screen: Screen,
    pub number: usize,
    is_busy: bool,
}

impl TileCode {
    /// `None` if the checksum fails.
    pub fn from_bits(bits: &[bool]) -> Option<Self> {
        let [seed, width, height, scale, number, is_busy] = CIPHER.fields(bits)?;
        let size = Size::new(width as u32, height as u32);
        Some(Self {
            seed,
            screen: Screen::new(size, scale as u32).ok()?,
            number: number as usize,
            is_busy: is_busy == 1,
        })
    }

    /// A diagnostic chart has no ladder, so only its backdrop comes from its spec.
    pub fn identity(&self) -> Identity {
        let spec = Spec::load(if self.is_busy { "busy" } else { "digits" });
        Identity {
            layout: Layout::Diagnostic,
            spec_id: spec.expect("it is built in").id,
            seed: self.seed,
            screen: self.screen,
            need_pt: DEFAULT_NEED_PT,
        }
    }
}
