//! Decodes a scan to luma and chroma, one row of tiles at a time.

use super::bits::Bits;
use super::block;
use super::file::JpegFile;
use super::flat::{FlatCode, FlatColour, find_busy_runs};
use super::grid::Grid;
use crate::vectors::Vectors;

#[derive(Default)]
pub(crate) struct Band {
    pub(super) number: usize,
    /// Laid out as the grid says.
    pub(super) samples: Vec<u8>,
    /// For each tile. One that is to be the same colour when the band is next filled is left alone.
    flat_colours: Vec<FlatColour>,
    /// Outside these, the rows that this band completes are as the rows above them.
    pub(super) busy_runs: Vec<usize>,
}

/// The derived one would not reuse the buffers.
impl Clone for Band {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.number = source.number;
        self.samples.clone_from(&source.samples);
        self.flat_colours.clone_from(&source.flat_colours);
        self.busy_runs.clone_from(&source.busy_runs);
    }
}

pub(super) struct BandDecoder<'a> {
    file: &'a JpegFile<'a>,
    grid: &'a Grid,
    bits: Bits<'a>,
    flat_code: Option<FlatCode>,
    /// The first coefficient of each component's latest block.
    dc: [i16; 3],
    flat_colours_above: Vec<FlatColour>,
    bands: usize,
    intervals: usize,
    tiles_to_restart: usize,
}

impl<'a> BandDecoder<'a> {
    pub fn new(file: &'a JpegFile<'a>, grid: &'a Grid) -> Self {
        Self {
            file,
            grid,
            bits: Bits::default(),
            flat_code: FlatCode::of(file),
            dc: [0; _],
            flat_colours_above: vec![None; grid.tiles_across],
            bands: 0,
            intervals: 0,
            tiles_to_restart: 0,
        }
    }

    /// `None` after the last band, or if the data does not fit.
    #[inline(always)]
    pub fn fill(&mut self, vectors: impl Vectors, band: &mut Band) -> Option<()> {
        let grid = self.grid;
        if self.bands == grid.bands {
            return None;
        }
        band.samples.resize(grid.band_bytes, 0);
        band.flat_colours.resize(grid.tiles_across, None);
        self.decode_tiles(vectors, band)?;
        grid.fill_margins(&mut band.samples);
        let above = &mut self.flat_colours_above;
        find_busy_runs(above, &band.flat_colours, grid, &mut band.busy_runs);
        above.copy_from_slice(&band.flat_colours);
        band.number = self.bands;
        self.bands += 1;
        let is_last = self.bands == grid.bands;
        let is_garbled = self.bits.has_overrun() || is_last && self.bits.ends_badly();
        (!is_garbled).then_some(())
    }

    #[inline(always)]
    fn decode_tiles(&mut self, vectors: impl Vectors, band: &mut Band) -> Option<()> {
        // A copy can stay in registers.
        let mut bits = self.bits;
        let mut latest_colour = None;
        for (tile, held) in band.flat_colours.iter_mut().enumerate() {
            if self.tiles_to_restart == 0 {
                bits = self.restart(bits)?;
                latest_colour = None;
            }
            self.tiles_to_restart -= 1;
            if self.flat_code.is_some_and(|code| code.take_from(&mut bits)) {
                let colour = *latest_colour.get_or_insert_with(|| self.flat_colour());
                if held.replace(colour) != Some(colour) {
                    for block in &self.grid.blocks {
                        let samples = &mut band.samples[block.first + tile * block.step..];
                        block::fill(block, samples, colour[block.component]);
                    }
                }
                continue;
            }
            *held = None;
            latest_colour = None;
            for block in &self.grid.blocks {
                let component = &self.file.components[block.component];
                let dc = &mut self.dc[block.component];
                let samples = &mut band.samples[block.first + tile * block.step..];
                block::decode(vectors, &mut bits, component, dc, block, samples)?;
            }
        }
        self.bits = bits;
        Some(())
    }

    /// That of a flat tile which follows the latest blocks.
    #[inline(always)]
    fn flat_colour(&self) -> [u8; 3] {
        let mut levels = [0; 3];
        for (place, component) in self.file.components.iter().enumerate() {
            levels[place] = component.steps.flat_level(self.dc[place]);
        }
        levels
    }

    fn restart(&mut self, ended: Bits<'_>) -> Option<Bits<'a>> {
        if ended.ends_badly() {
            return None;
        }
        self.dc = [0; _];
        self.tiles_to_restart = match self.file.restart_interval {
            0 => usize::MAX,
            tiles => tiles,
        };
        self.intervals += 1;
        self.file.scan.interval(self.intervals - 1)
    }
}
