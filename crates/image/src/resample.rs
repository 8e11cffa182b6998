//! Resizes rows as they arrive: down first, then across.
//!
//! Screenshots are mostly flat, and a blend of equal values is that value, so both passes copy
//! wherever all their taps agree. The pass across turns eight rows on their side, which makes it
//! the same loop as the pass down.

use optotype_base::geom::Size;

use crate::settings::Filter;
use crate::vectors::{Block, TwoWeights, Vectors, with_vectors};
use crate::weights::{Taps, along_axis};
use crate::window::Window;

/// The rows that go through the pass across together.
const STRIP: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Resize {
    pub from: Size,
    pub to: Size,
    pub filter: Filter,
}

/// The columns that make one resized column.
struct Span {
    first: usize,
    last: usize,
    weights: Vec<TwoWeights>,
}

impl Span {
    fn of(taps: &Taps) -> Self {
        let weights = taps.weights.chunks(2).map(|two| {
            let second = two.get(1).copied().unwrap_or(0);
            TwoWeights::new([two[0], second])
        });
        Self {
            first: taps.first,
            last: taps.end() - 1,
            weights: weights.collect(),
        }
    }
}

/// A row of the window, with the weight of all its copies in one blend.
#[derive(Clone, Copy)]
struct WeightedRow {
    slot: usize,
    weight: i32,
}

/// Two rows that are blended in one step.
struct RowPair<'a> {
    upper: &'a [Block],
    lower: &'a [Block],
    weights: TwoWeights,
}

impl<'a> RowPair<'a> {
    /// A row that is alone is paired with a weightless copy of itself.
    #[inline(always)]
    fn of(rows: &[WeightedRow], window: &'a Window) -> Self {
        let upper = rows[0];
        let weightless = WeightedRow { weight: 0, ..upper };
        let lower = rows.get(1).copied().unwrap_or(weightless);
        Self {
            upper: window.slot(upper.slot),
            lower: window.slot(lower.slot),
            weights: TwoWeights::new([upper.weight, lower.weight]),
        }
    }
}

pub(crate) struct Resampler {
    pub resize: Resize,
    down: Vec<Taps>,
    across: Vec<Span>,
    rows_made: usize,
    /// The distinct rows of one blend.
    distinct: Vec<WeightedRow>,
    /// Rows that have been through the first pass.
    strip: [Vec<Block>; STRIP],
    /// The strip, turned on its side.
    columns: Vec<Block>,
    /// For each column, where the run of equal columns that it is in began.
    run_starts: Vec<usize>,
    /// The result, in RGB.
    pub pixels: Vec<u8>,
}

impl Resampler {
    pub fn new(resize: Resize) -> Self {
        let Resize { from, to, filter } = resize;
        // Room for an odd span's last, weightless tap, and for reading a whole block at a row's
        // last pixel.
        let groups = (from.width as usize).div_ceil(STRIP) + 1;
        Self {
            down: along_axis(from.height, to.height, filter),
            across: along_axis(from.width, to.width, filter)
                .iter()
                .map(Span::of)
                .collect(),
            rows_made: 0,
            distinct: Vec::new(),
            strip: std::array::from_fn(|_| vec![[0; _]; groups]),
            columns: vec![[0; _]; groups * STRIP],
            run_starts: vec![0; groups * STRIP],
            pixels: vec![0; to.area() as usize * 3],
            resize,
        }
    }

    /// Starts another image.
    pub fn restart(&mut self) {
        self.rows_made = 0;
    }

    /// How many of the source's rows are needed at a time.
    pub fn rows_needed(&self) -> usize {
        self.down
            .iter()
            .map(|taps| taps.weights.len())
            .max()
            .unwrap_or(1)
    }

    pub fn can_advance(&self, window: &Window) -> bool {
        self.down
            .get(self.rows_made)
            .is_some_and(|taps| taps.end() <= window.rows_seen())
    }

    /// Makes every row whose sources have arrived.
    pub fn advance(&mut self, window: &Window) {
        let instructions = window.instructions;
        let channels = window.channels;
        while self.can_advance(window) {
            with_vectors!(instructions, |vectors| self.blend_down(vectors, window));
            self.rows_made += 1;
            if self.rows_made.is_multiple_of(STRIP) || self.rows_made == self.down.len() {
                with_vectors!(instructions, |vectors| self.turn_strip(vectors, channels));
                with_vectors!(instructions, |vectors| self.blend_across(vectors));
            }
        }
    }

    /// Makes the strip's next row.
    #[inline(always)]
    fn blend_down(&mut self, vectors: impl Vectors, window: &Window) {
        let taps = &self.down[self.rows_made];
        let made = &mut self.strip[self.rows_made % STRIP];
        merge_equal_rows(taps, window, &mut self.distinct);
        let top = window.slot(self.distinct[0].slot);
        if self.distinct.len() == 1 {
            made[..top.len()].copy_from_slice(top);
            return;
        }
        let pairs: Vec<RowPair<'_>> = self
            .distinct
            .chunks(2)
            .map(|rows| RowPair::of(rows, window))
            .collect();
        let blocks = made.iter_mut().zip(top).zip(&window.changed_at);
        for (index, ((block, top), &changed_at)) in blocks.enumerate() {
            let all_taps_agree = changed_at as usize <= taps.first;
            *block = if all_taps_agree {
                *top
            } else {
                let sources = pairs
                    .iter()
                    .map(|pair| (&pair.upper[index], &pair.lower[index], pair.weights));
                vectors.blend(sources)
            };
        }
    }

    /// Turns the strip into columns, and finds the runs of equal ones.
    #[inline(always)]
    fn turn_strip(&mut self, vectors: impl Vectors, channels: usize) {
        let (groups, _) = self.columns.as_chunks_mut::<STRIP>();
        for (group, columns) in groups.iter_mut().enumerate() {
            let offset = group * STRIP * channels;
            let mut square = [[0; _]; STRIP];
            for (pixels, row) in square.iter_mut().zip(&self.strip) {
                let bytes = row.as_flattened()[offset..]
                    .first_chunk()
                    .expect("rows have room");
                *pixels = if channels == 3 {
                    vectors.widen(bytes)
                } else {
                    *bytes
                };
            }
            *columns = vectors.transpose(&square);
        }
        let mut start = 0;
        let neighbours = self.columns.windows(2).zip(&mut self.run_starts[1..]);
        for (column, (two, run_start)) in (1..).zip(neighbours) {
            start = if two[0] == two[1] { start } else { column };
            *run_start = start;
        }
    }

    /// Blends the strip's columns, and turns them back into rows of the result.
    #[inline(always)]
    fn blend_across(&mut self, vectors: impl Vectors) {
        let stride = self.across.len() * 3;
        let top = (self.rows_made - 1) / STRIP * STRIP;
        let strip_height = self.rows_made - top;
        let rows = &mut self.pixels[top * stride..self.rows_made * stride];
        for (group, spans) in self.across.chunks(STRIP).enumerate() {
            let mut square = [[0; _]; STRIP];
            for (column, span) in square.iter_mut().zip(spans) {
                let all_taps_agree = self.run_starts[span.last] <= span.first;
                *column = if all_taps_agree {
                    self.columns[span.first]
                } else {
                    let (pairs, _) = self.columns[span.first..].as_chunks::<2>();
                    let sources = pairs
                        .iter()
                        .zip(&span.weights)
                        .map(|([left, right], &weights)| (left, right, weights));
                    vectors.blend(sources)
                };
            }
            let upright = vectors.transpose(&square);
            for (row, pixels) in upright.iter().take(strip_height).enumerate() {
                let place = &mut rows[row * stride + group * STRIP * 3..];
                let rgb = vectors.narrow(pixels);
                // A copy of a fixed length is faster, and only the last group can be short.
                if spans.len() == STRIP {
                    place[..rgb.len()].copy_from_slice(&rgb);
                } else {
                    place[..spans.len() * 3].copy_from_slice(&rgb[..spans.len() * 3]);
                }
            }
        }
    }
}

/// Lists in `distinct` the rows that `taps` blend, with neighbours that are equal made one.
#[inline(always)]
fn merge_equal_rows(taps: &Taps, window: &Window, distinct: &mut Vec<WeightedRow>) {
    distinct.clear();
    for (row, &weight) in (taps.first..).zip(&taps.weights) {
        let slot = window.slot_of(row);
        match distinct.last_mut() {
            Some(last) if last.slot == slot => last.weight += weight,
            _ => distinct.push(WeightedRow { slot, weight }),
        }
    }
}
