//! A linear layer, computed a strip of its outputs at a time.

use rayon::prelude::*;

use crate::matrix::{Matrix, Row, Strip, WIDTH};
use crate::product::{Block, Factor, HalvedBlock, ROWS};

/// Enough rows to repay widening each block, and few enough to stay in the second-level cache.
const MOST_ROWS: usize = 43 * ROWS;

/// The weights of one strip of outputs: a block for each strip of inputs.
pub enum Blocks {
    Halved(Vec<HalvedBlock>),
    Whole(Vec<Block>),
}

impl Blocks {
    /// From the weights of up to 64 outputs, each of which has its `inputs` together.
    pub fn new(weights: &[f32], inputs: usize) -> Self {
        let starts = (0..inputs).step_by(WIDTH);
        let block_at = |start: usize| {
            let mut block = [Row::ZERO; WIDTH];
            for (output, weights) in weights.chunks(inputs).take(WIDTH).enumerate() {
                for (row, &weight) in block.iter_mut().zip(&weights[start..start + WIDTH]) {
                    row.0[output] = weight;
                }
            }
            block
        };
        let mut halved = Vec::with_capacity(starts.len());
        for start in starts.clone() {
            match HalvedBlock::of(&block_at(start)) {
                Some(block) => halved.push(block),
                None => return Self::Whole(starts.map(block_at).collect()),
            }
        }
        Self::Halved(halved)
    }

    /// `input` is the same rows of each strip of inputs.
    fn add_product<'a>(&self, input: impl Iterator<Item = &'a [Row]>, output: &mut [Row]) {
        match self {
            Self::Whole(blocks) => {
                (input.zip(blocks)).for_each(|(rows, block)| block.add_product(rows, output));
            }
            Self::Halved(blocks) if output.len() <= ROWS => {
                (input.zip(blocks)).for_each(|(rows, block)| block.add_product(rows, output));
            }
            // Rows that take several passes share one widening.
            Self::Halved(blocks) => {
                let mut widened = [Row::ZERO; WIDTH];
                for (rows, block) in input.zip(blocks) {
                    block.widen_into(&mut widened);
                    widened.add_product(rows, output);
                }
            }
        }
    }

    fn weights_of(&self, output: usize) -> Vec<f32> {
        let column = |block: &Block| block.each_ref().map(|row| row.0[output]);
        let mut widened = [Row::ZERO; WIDTH];
        let halved_column = |block: &HalvedBlock| {
            block.widen_into(&mut widened);
            column(&widened)
        };
        match self {
            Self::Whole(blocks) => blocks.iter().flat_map(column).collect(),
            Self::Halved(blocks) => blocks.iter().flat_map(halved_column).collect(),
        }
    }
}

pub struct Linear {
    pub weights: Vec<Blocks>,
    pub bias: Option<Vec<Row>>,
}

impl Linear {
    pub fn forward(&self, input: &Matrix) -> Matrix {
        Matrix::from_strips(self.strips(), |index| self.strip(input, index))
    }

    /// Adds the outputs to `total`, as a residual connection does.
    pub fn add_to(&self, total: &mut Matrix, input: &Matrix) {
        let strips = total.strips.par_iter_mut().enumerate();
        strips.for_each(|(index, total)| {
            for (total, row) in total.iter_mut().zip(&self.strip(input, index)) {
                total.join(row, |a, b| a + b);
            }
        });
    }

    pub fn strips(&self) -> usize {
        self.weights.len()
    }

    pub fn strip(&self, input: &Matrix, index: usize) -> Strip {
        let tokens = input.tokens();
        let bias = self.bias.as_ref().map_or(Row::ZERO, |bias| bias[index]);
        let mut output = vec![bias; tokens];
        let tasks = tokens.div_ceil(MOST_ROWS);
        let rows = tokens.div_ceil(tasks).next_multiple_of(ROWS);
        let parts = output.par_chunks_mut(rows).enumerate();
        parts.for_each(|(task, output)| {
            let own = task * rows..task * rows + output.len();
            let input = input.strips.iter().map(|strip| &strip[own.clone()]);
            self.weights[index].add_product(input, output);
        });
        output
    }

    /// One output's weights. In a table of embeddings, they are a token's.
    pub fn weights_of(&self, output: usize) -> Option<Vec<f32>> {
        Some(self.weights.get(output / WIDTH)?.weights_of(output % WIDTH))
    }
}
