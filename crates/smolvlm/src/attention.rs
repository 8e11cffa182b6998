//! One head's attention, a few queries at a time so that their scores stay in cache.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::exponential::exponentiate;
use crate::linear::Linear;
use crate::matrix::{Row, WIDTH};
use crate::product::{Block, Factor, ROWS};

const QUERIES_AT_A_TIME: usize = 8 * ROWS;
/// One over the square root of a head's width.
const SCALE: f32 = 1.0 / WIDTH.isqrt() as f32;

/// The four linear layers around one attention.
pub struct AttentionLayers {
    pub query: Linear,
    pub key: Linear,
    pub value: Linear,
    pub output: Linear,
}

/// Which tokens a token may attend to.
#[derive(Clone, Copy)]
pub enum Visible {
    All,
    ItselfAndEarlier,
}

/// One head's keys and values, in blocks of 64 tokens that are ready to multiply by.
#[derive(Default)]
pub struct Memory {
    /// A column for each token.
    keys: Vec<Block>,
    /// A row for each token.
    values: Vec<Block>,
    tokens: usize,
}

impl Memory {
    pub fn extend(&mut self, keys: &[Row], values: &[Row]) {
        let blocks = (self.tokens + keys.len()).div_ceil(WIDTH);
        for stored in [&mut self.keys, &mut self.values] {
            stored.reserve_exact(blocks - stored.len());
            stored.resize_with(blocks, || [Row::ZERO; WIDTH]);
        }
        for (key, value) in keys.iter().zip(values) {
            let block = self.tokens / WIDTH;
            let place = self.tokens % WIDTH;
            for (row, &part) in self.keys[block].iter_mut().zip(&key.0) {
                row.0[place] = part;
            }
            self.values[block][place] = *value;
            self.tokens += 1;
        }
    }

    /// Replaces the queries of the latest tokens by their mixtures of the values.
    pub fn attend(&self, queries: &mut [Row], visible: Visible) {
        let earlier = self.tokens - queries.len();
        let parts = queries.par_chunks_mut(QUERIES_AT_A_TIME).enumerate();
        parts.for_each(|(part, queries)| {
            let first = earlier + part * QUERIES_AT_A_TIME;
            self.mix(queries, |query| match visible {
                Visible::All => self.tokens,
                Visible::ItselfAndEarlier => first + query + 1,
            });
        });
    }

    fn mix(&self, queries: &mut [Row], seen_by: impl Fn(usize) -> usize) {
        let count = queries.len();
        let blocks = seen_by(count - 1).div_ceil(WIDTH);
        let mut scores = vec![Row::ZERO; blocks * count];
        for (keys, scores) in self.keys.iter().zip(scores.chunks_mut(count)) {
            keys.add_product(queries, scores);
        }
        let totals = Vec::from_iter((0..count).map(|query| {
            Arch::new().dispatch(Weighing {
                scores: &mut scores[query..],
                stride: count,
                seen: seen_by(query),
            })
        }));
        let mixed = queries;
        mixed.fill(Row::ZERO);
        for (values, weights) in self.values.iter().zip(scores.chunks(count)) {
            values.add_product(weights, mixed);
        }
        for (row, total) in mixed.iter_mut().zip(totals) {
            let share = total.recip();
            row.change(|x| x * share);
        }
    }
}

/// Softmax but for its division: turns one query's scores into weights, and gives their total.
struct Weighing<'a> {
    /// The query's are the first row, and every `stride`th after it.
    scores: &'a mut [Row],
    stride: usize,
    /// Tokens after this many get no weight.
    seen: usize,
}

impl Weighing<'_> {
    #[inline(always)]
    fn fill_unseen(&mut self, value: f32) {
        let blocks = self.scores.len().div_ceil(self.stride);
        for block in self.seen / WIDTH..blocks {
            let seen_here = self.seen.saturating_sub(block * WIDTH);
            self.scores[block * self.stride].0[seen_here..].fill(value);
        }
    }

    #[inline(always)]
    fn peak<S: Simd>(&self, simd: S) -> f32 {
        let mut peaks = self.scores[0];
        for row in self.scores.iter().step_by(self.stride) {
            let (peaks, _) = S::as_mut_simd_f32s(&mut peaks.0);
            for (peak, &score) in peaks.iter_mut().zip(S::as_simd_f32s(&row.0).0) {
                *peak = simd.max_f32s(*peak, score);
            }
        }
        peaks.reduce(f32::max)
    }
}

impl WithSimd for Weighing<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> f32 {
        self.fill_unseen(f32::MIN);
        let peak = self.peak(simd);
        for row in self.scores.iter_mut().step_by(self.stride) {
            row.change(|score| (score - peak) * SCALE);
            exponentiate(simd, row);
        }
        self.fill_unseen(0.0);
        let mut totals = Row::ZERO;
        for row in self.scores.iter().step_by(self.stride) {
            totals.join(row, |a, b| a + b);
        }
        totals.reduce(|a, b| a + b)
    }
}
