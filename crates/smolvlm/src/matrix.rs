//! The layout of every activation: a row for each token, cut into strips of 64 columns.
//!
//! An attention head is one strip, so nothing is transposed to split or join heads. Each strip is
//! a piece of work that a thread can own.

use rayon::prelude::*;

/// The columns in a strip, which is also the width of a head.
pub const WIDTH: usize = 64;

/// One token's part of a strip. It is aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Row(pub [f32; WIDTH]);

impl Row {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    /// Columns past the end of `values` are zero.
    pub fn padded(values: &[f32]) -> Self {
        let mut row = Self::ZERO;
        row.0[..values.len()].copy_from_slice(values);
        row
    }

    #[inline(always)]
    pub fn change(&mut self, change: impl Fn(f32) -> f32) {
        for value in &mut self.0 {
            *value = change(*value);
        }
    }

    #[inline(always)]
    pub fn join(&mut self, other: &Self, join: impl Fn(f32, f32) -> f32) {
        for (value, &other) in self.0.iter_mut().zip(&other.0) {
            *value = join(*value, other);
        }
    }

    /// Joins the columns by halves, in an order that no processor's vectors change.
    #[inline(always)]
    pub fn reduce(mut self, join: impl Fn(f32, f32) -> f32) -> f32 {
        for half in [32, 16, 8, 4, 2, 1] {
            for column in 0..half {
                self.0[column] = join(self.0[column], self.0[column + half]);
            }
        }
        self.0[0]
    }
}

pub type Strip = Vec<Row>;

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub strips: Vec<Strip>,
}

impl Matrix {
    /// From each token's values, of which there is a multiple of [`WIDTH`].
    pub fn from_tokens(tokens: &[Vec<f32>]) -> Self {
        let strip = |start: usize| {
            let row = |token: &Vec<f32>| Row::padded(&token[start..start + WIDTH]);
            tokens.iter().map(row).collect()
        };
        Self {
            strips: (0..tokens[0].len()).step_by(WIDTH).map(strip).collect(),
        }
    }

    /// Makes the strips on all the threads.
    pub fn from_strips(count: usize, strip: impl Fn(usize) -> Strip + Send + Sync) -> Self {
        Self {
            strips: (0..count).into_par_iter().map(strip).collect(),
        }
    }

    pub fn tokens(&self) -> usize {
        self.strips[0].len()
    }

    pub fn token(&self, index: usize) -> Vec<f32> {
        let rows = Vec::from_iter(self.strips.iter().map(|strip| strip[index].0));
        rows.into_flattened()
    }
}

/// glibc gives freed memory back to the system until it has seen a block this large freed, and
/// faulting each layer's strips in again takes a twentieth of the time. The block is never touched.
pub fn have_allocator_keep_freed_strips() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}
