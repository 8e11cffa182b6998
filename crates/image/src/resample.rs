//! Resizes rows as they arrive: down first, then across.
//!
//! Screenshots are mostly flat, and a blend of equal values is that value, so both passes copy wherever all their taps
//! agree. The pass across turns eight rows on their side, which makes it the same loop as the pass down.

use super::Filter;
use super::vectors::{Block, TwoWeights, Vectors, with_vectors};
use super::weights::{Taps, along_axis};
use super::window::Window;
use optotype_base::geom::Size;

const STRIP: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub struct Resize {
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

pub struct Resampler {
    pub resize: Resize,
    down: Vec<Taps>,
    across: Vec<Span>,
    rows_made: usize,
    /// The distinct rows of one blend, by slot, each with the weight of all its copies.
    distinct: Vec<(usize, i32)>,
    /// Rows that have been through the first pass.
    strip: [Vec<Block>; STRIP],
    columns: Vec<Block>,
    /// For each column, where the run of equal columns that it is in began.
    run_starts: Vec<usize>,
    /// The result, in RGB.
    pub pixels: Vec<u8>,
}

impl Resampler {
    pub fn new(resize: Resize) -> Self {
        let Resize { from, to, filter } = resize;
        let paired = |two: &[i32]| TwoWeights::new([two[0], two.get(1).copied().unwrap_or(0)]);
        let span = |taps: &Taps| Span {
            first: taps.first,
            last: taps.end() - 1,
            weights: taps.weights.chunks(2).map(paired).collect(),
        };
        // Room for an odd span's last, weightless tap, and for reading a whole block at a row's last pixel.
        let groups = (from.width as usize).div_ceil(STRIP) + 1;
        Self {
            down: along_axis(from.height, to.height, filter),
            across: along_axis(from.width, to.width, filter)
                .iter()
                .map(span)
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

    /// Starts another image, and says how many of its rows are needed at a time.
    pub fn start(&mut self) -> usize {
        self.rows_made = 0;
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
        while self.can_advance(window) {
            with_vectors!(window.instructions, |vectors| self
                .blend_down(vectors, window));
            self.rows_made += 1;
            if self.rows_made.is_multiple_of(STRIP) || self.rows_made == self.down.len() {
                with_vectors!(window.instructions, |vectors| self
                    .turn_strip(vectors, window.channels));
                with_vectors!(window.instructions, |vectors| self.blend_across(vectors));
            }
        }
    }

    #[inline(always)]
    fn blend_down(&mut self, vectors: impl Vectors, window: &Window) {
        let (taps, made) = (
            &self.down[self.rows_made],
            &mut self.strip[self.rows_made % STRIP],
        );
        self.distinct.clear();
        for (row, &weight) in (taps.first..).zip(&taps.weights) {
            match self.distinct.last_mut() {
                Some((slot, total)) if *slot == window.slot_of(row) => *total += weight,
                _ => self.distinct.push((window.slot_of(row), weight)),
            }
        }
        let top = window.slot(self.distinct[0].0);
        if self.distinct.len() == 1 {
            return made[..top.len()].copy_from_slice(top);
        }
        let pair = |two: &[(usize, i32)]| {
            let (a, b) = (two[0], two.get(1).copied().unwrap_or((two[0].0, 0)));
            (
                window.slot(a.0),
                window.slot(b.0),
                TwoWeights::new([a.1, b.1]),
            )
        };
        let pairs: Vec<_> = self.distinct.chunks(2).map(pair).collect();
        for (index, ((block, top), &changed_at)) in
            made.iter_mut().zip(top).zip(&window.changed_at).enumerate()
        {
            *block = if changed_at as usize <= taps.first {
                *top
            } else {
                vectors.blend(
                    pairs
                        .iter()
                        .map(|&(a, b, weights)| (&a[index], &b[index], weights)),
                )
            };
        }
    }

    #[inline(always)]
    fn turn_strip(&mut self, vectors: impl Vectors, channels: usize) {
        for (group, columns) in self
            .columns
            .as_chunks_mut::<STRIP>()
            .0
            .iter_mut()
            .enumerate()
        {
            let mut square = [[0; _]; STRIP];
            for (pixels, row) in square.iter_mut().zip(&self.strip) {
                let bytes = row.as_flattened()[group * STRIP * channels..]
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
        for (column, (two, run_start)) in
            (1..).zip(self.columns.windows(2).zip(&mut self.run_starts[1..]))
        {
            start = if two[0] == two[1] { start } else { column };
            *run_start = start;
        }
    }

    #[inline(always)]
    fn blend_across(&mut self, vectors: impl Vectors) {
        let (stride, top) = (self.across.len() * 3, (self.rows_made - 1) / STRIP * STRIP);
        let rows = &mut self.pixels[top * stride..self.rows_made * stride];
        for (group, spans) in self.across.chunks(STRIP).enumerate() {
            let mut square = [[0; _]; STRIP];
            for (column, span) in square.iter_mut().zip(spans) {
                *column = if self.run_starts[span.last] <= span.first {
                    self.columns[span.first]
                } else {
                    let sources = self.columns[span.first..].as_chunks::<2>().0.iter();
                    vectors.blend(
                        sources
                            .zip(&span.weights)
                            .map(|([a, b], &weights)| (a, b, weights)),
                    )
                };
            }
            for (row, pixels) in vectors
                .transpose(&square)
                .iter()
                .take(self.rows_made - top)
                .enumerate()
            {
                let (place, rgb) = (
                    &mut rows[row * stride + group * STRIP * 3..],
                    vectors.narrow(pixels),
                );
                if spans.len() == STRIP {
                    place[..rgb.len()].copy_from_slice(&rgb);
                } else {
                    place[..spans.len() * 3].copy_from_slice(&rgb[..spans.len() * 3]);
                }
            }
        }
    }
}
