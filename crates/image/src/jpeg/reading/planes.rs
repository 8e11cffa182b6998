//! The samples of each component, for the latest two bands of tiles.

use super::bits::{Bits, Scan};
use super::flat::{FlatCode, Streak, busy_runs};
use super::inverse::flat_level;
use super::layout::Layout;
use super::plane::{Plane, RING};
use crate::vectors::Vectors;

pub(super) struct Planes<'a> {
    layout: &'a Layout<'a>,
    scan: &'a Scan,
    bits: Bits<'a>,
    planes: Vec<Plane>,
    flat_code: Option<FlatCode>,
    /// One for each column of tiles.
    streaks: Vec<Streak>,
    /// Outside these, the rows that the latest band completed are as the rows above them.
    pub busy_runs: Vec<usize>,
    bands: usize,
    intervals: usize,
    tiles_to_restart: usize,
}

impl<'a> Planes<'a> {
    pub fn new(layout: &'a Layout<'a>, scan: &'a Scan) -> Self {
        let tiles_across = (layout.size.width as usize).div_ceil(layout.tile()[0]);
        let planes = layout
            .components
            .iter()
            .map(|component| Plane::new(tiles_across * component.blocks[0]));
        Self {
            layout,
            scan,
            bits: Bits::default(),
            planes: planes.collect(),
            flat_code: FlatCode::of(layout),
            streaks: vec![Streak::default(); tiles_across],
            busy_runs: Vec::new(),
            bands: 0,
            intervals: 0,
            tiles_to_restart: 0,
        }
    }

    pub fn rows_decoded(&self) -> usize {
        self.bands * self.layout.tile()[1]
    }

    pub fn is_whole(&self) -> bool {
        self.rows_decoded() >= self.layout.size.height as usize
    }

    /// A row of a component's own samples.
    #[inline(always)]
    pub fn row(&self, component: usize, row: usize) -> &[u8] {
        &self.row_with_margins(component, row)[1..]
    }

    /// The same, with a margin of one sample on each side.
    #[inline(always)]
    pub fn row_with_margins(&self, component: usize, row: usize) -> &[u8] {
        self.planes[component].row_with_margins(row)
    }

    #[inline(always)]
    pub fn decode_band(&mut self, vectors: impl Vectors) -> Option<()> {
        // A copy can stay in registers.
        let mut bits = self.bits;
        for tile in 0..self.streaks.len() {
            if self.tiles_to_restart == 0 {
                bits = self.restart(bits)?;
            }
            self.tiles_to_restart -= 1;
            if self.flat_code.is_some_and(|code| code.take_from(&mut bits)) {
                self.add_flat_tile(tile);
                continue;
            }
            self.streaks[tile].bands = 0;
            for (component, plane) in self.layout.components.iter().zip(&mut self.planes) {
                let [across, down] = component.blocks;
                for block_row in self.bands * down..(self.bands + 1) * down {
                    for column in tile * across..(tile + 1) * across {
                        let top = plane.top_of(block_row, column);
                        plane.decode_block(vectors, &mut bits, component, top)?;
                    }
                }
            }
        }
        self.bits = bits;
        self.fill_margins();
        self.busy_runs = busy_runs(&self.streaks, self.layout);
        self.bands += 1;
        let is_garbled = bits.has_overrun() || self.is_whole() && bits.ends_badly();
        (!is_garbled).then_some(())
    }

    #[inline(always)]
    fn add_flat_tile(&mut self, tile: usize) {
        let mut levels = [0; 3];
        for (level, plane) in levels.iter_mut().zip(&self.planes) {
            *level = flat_level(plane.dc);
        }
        self.streaks[tile].add(levels);
        let ring_has_it = self.streaks[tile].bands > RING / 8;
        if ring_has_it {
            return;
        }
        for (component, plane) in self.layout.components.iter().zip(&mut self.planes) {
            let [across, down] = component.blocks;
            for block_row in self.bands * down..(self.bands + 1) * down {
                for column in tile * across..(tile + 1) * across {
                    plane.fill_block(plane.top_of(block_row, column));
                }
            }
        }
    }

    /// Only chroma that is halved across needs margins, and its bands are eight rows high.
    fn fill_margins(&mut self) {
        if self.layout.components[0].blocks[0] == 1 {
            return;
        }
        let width = (self.layout.size.width as usize).div_ceil(2);
        for plane in &mut self.planes[1..] {
            plane.fill_margins(self.bands, width);
        }
    }

    fn restart(&mut self, ended: Bits<'_>) -> Option<Bits<'a>> {
        if ended.ends_badly() {
            return None;
        }
        for plane in &mut self.planes {
            plane.dc = 0;
        }
        self.tiles_to_restart = match self.layout.restart_interval {
            0 => usize::MAX,
            tiles => tiles,
        };
        self.intervals += 1;
        self.scan.interval(self.intervals - 1)
    }
}
