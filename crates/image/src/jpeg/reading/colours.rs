//! From luma and chroma to RGB, with libjpeg's interpolation and rounding.

use std::array::from_fn;

use super::bands::Band;
use super::flat::RUN;
use super::grid::{Grid, Sampling};
use crate::vectors::{Block, EvensAndOdds, Vectors};
use crate::window::PatchedRow;

/// A run's chroma where it is halved: sixteen samples, and a neighbour on each side.
const HALVED_RUN: usize = RUN / 2 + 2;
const NEUTRAL: u16 = 128;

/// Paints the rows that a band completes.
pub(super) struct Colourist<'a> {
    pub grid: &'a Grid,
    pub band: &'a Band,
    /// The first band has none, and needs none.
    pub band_above: &'a Band,
}

/// The rows of Cb or Cr that one row of the image is made from, with their margins.
struct ChromaRows<'a> {
    near: &'a [u8],
    far: &'a [u8],
    /// Where these two agree, the image's row has the chroma of the one above it.
    compared: [&'a [u8]; 2],
}

impl<'a> Colourist<'a> {
    /// Paints the runs of a row that may differ from the row above.
    #[inline(always)]
    pub fn paint(&self, vectors: impl Vectors, row: usize, made: &mut PatchedRow<'_>) {
        // The usual sampling gets a copy of the loop in which it is a constant.
        match self.grid.sampling {
            Sampling::HalvedBothWays => self.paint_as(vectors, Sampling::HalvedBothWays, row, made),
            other => self.paint_as(vectors, other, row, made),
        }
    }

    #[inline(always)]
    fn paint_as(
        &self,
        vectors: impl Vectors,
        sampling: Sampling,
        row: usize,
        made: &mut PatchedRow<'_>,
    ) {
        let (luma, _) = self.row_with_margins(0, row)[1..].as_chunks::<RUN>();
        let (luma_above, _) =
            self.row_with_margins(0, row.saturating_sub(1))[1..].as_chunks::<RUN>();
        let blue = self.chroma_rows(1, row);
        let red = self.chroma_rows(2, row);
        for &run in &self.band.busy_runs {
            let is_as_above = row > 0
                && luma[run] == luma_above[run]
                && blue.is_as_above(sampling, run)
                && red.is_as_above(sampling, run);
            if is_as_above {
                continue;
            }
            let chroma = [
                blue.interpolate(sampling, run),
                red.interpolate(sampling, run),
            ];
            let blocks: [Block; 3] = pulp::cast(vectors.paint(&luma[run], chroma));
            made.put(vectors, run * blocks.len(), blocks);
        }
    }

    #[inline(always)]
    fn row_with_margins(&self, component: usize, row: usize) -> &'a [u8] {
        let plane = &self.grid.planes[component];
        let (band, row) = match row.checked_sub(self.band.number * plane.rows) {
            Some(row) => (self.band, row),
            None => (self.band_above, row % plane.rows),
        };
        &band.samples[plane.first + row * plane.stride - 1..][..plane.stride]
    }

    #[inline(always)]
    fn chroma_rows(&self, component: usize, row: usize) -> ChromaRows<'a> {
        let last_row = (self.grid.size.height as usize - 1) / 2;
        let (near, far) = match self.grid.sampling {
            Sampling::HalvedBothWays => match row % 2 {
                0 => (row / 2, (row / 2).saturating_sub(1)),
                _ => (row / 2, (row / 2 + 1).min(last_row)),
            },
            _ => (row, row),
        };
        let at = |row: usize| match self.grid.sampling {
            Sampling::Grey => &[],
            _ => self.row_with_margins(component, row),
        };
        ChromaRows {
            near: at(near),
            far: at(far),
            compared: [at(near.max(far)), at(near.saturating_sub(1))],
        }
    }
}

impl ChromaRows<'_> {
    #[inline(always)]
    fn is_as_above(&self, sampling: Sampling, run: usize) -> bool {
        let [lower, upper] = self.compared;
        match sampling {
            Sampling::Grey => true,
            Sampling::Full => whole_run(lower, run) == whole_run(upper, run),
            _ => halved_run(lower, run) == halved_run(upper, run),
        }
    }

    /// A run's chroma, with a sample for each pixel.
    #[inline(always)]
    fn interpolate(&self, sampling: Sampling, run: usize) -> EvensAndOdds {
        // The rounding alternates, so that it favours neither direction.
        let [to_left, to_right] = match sampling {
            Sampling::Grey => return [[NEUTRAL; _]; 2],
            Sampling::Full => {
                let pairs: [[u8; 2]; RUN / 2] = pulp::cast(*whole_run(self.near, run));
                let pairs = pairs.map(u16::from_le_bytes);
                return [pairs.map(|pair| pair & 255), pairs.map(|pair| pair >> 8)];
            }
            Sampling::RepeatedAcross => {
                let near = halved_run(self.near, run);
                return [from_fn(|place| near[place + 1].into()); 2];
            }
            Sampling::HalvedAcross => [4, 8],
            Sampling::HalvedBothWays => [8, 7],
        };
        let near = halved_run(self.near, run);
        let far = halved_run(self.far, run);
        let own = mix(near, far, 1);
        [
            blend(own, mix(near, far, 0), to_left),
            blend(own, mix(near, far, 2), to_right),
        ]
    }
}

type HalfRun = [u16; RUN / 2];

/// Three parts of `near` to one of `far`, from the sample `first` on.
#[inline(always)]
fn mix(near: &[u8; HALVED_RUN], far: &[u8; HALVED_RUN], first: usize) -> HalfRun {
    let mut mixed = [0; _];
    for (mixed, (&near, &far)) in mixed
        .iter_mut()
        .zip(near[first..].iter().zip(&far[first..]))
    {
        *mixed = 3 * u16::from(near) + u16::from(far);
    }
    mixed
}

/// Three parts of a mix to one of its neighbour's, as a level.
#[inline(always)]
fn blend(mut own: HalfRun, neighbours: HalfRun, rounding: u16) -> HalfRun {
    for (own, neighbour) in own.iter_mut().zip(neighbours) {
        *own = (3 * *own + neighbour + rounding) >> 4;
    }
    own
}

#[inline(always)]
fn halved_run(chroma: &[u8], run: usize) -> &[u8; HALVED_RUN] {
    chroma[run * RUN / 2..].first_chunk().expect("it has room")
}

#[inline(always)]
fn whole_run(chroma: &[u8], run: usize) -> &[u8; RUN] {
    chroma[run * RUN + 1..].first_chunk().expect("it has room")
}
