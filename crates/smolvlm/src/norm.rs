//! Layer norm, and RMS norm.

use rayon::prelude::*;

use crate::matrix::{Matrix, Row, WIDTH};

/// Less work on rows than this is not worth handing to another thread.
const FEWEST_ROWS_TO_SHARE: usize = 128;

pub struct Norm {
    pub gains: Vec<Row>,
    /// Only layer norm has one, and only it takes off the mean.
    pub bias: Option<Vec<Row>>,
    pub epsilon: f32,
}

struct Spread {
    centre: f32,
    scale: f32,
}

impl Norm {
    pub fn forward(&self, input: &Matrix) -> Matrix {
        let spreads: Vec<Spread> = (0..input.tokens())
            .into_par_iter()
            .with_min_len(FEWEST_ROWS_TO_SHARE.div_ceil(input.strips.len()))
            .map(|token| self.spread(input, token))
            .collect();
        let strips = (input.strips.par_iter().enumerate())
            .with_min_len(FEWEST_ROWS_TO_SHARE.div_ceil(input.tokens()))
            .map(|(index, strip)| self.strip(index, strip, &spreads))
            .collect();
        Matrix { strips }
    }

    fn spread(&self, input: &Matrix, token: usize) -> Spread {
        let centre = match self.bias {
            Some(_) => mean(input, token, |x| x),
            None => 0.0,
        };
        let variance = mean(input, token, |x| (x - centre) * (x - centre));
        Spread {
            centre,
            scale: (variance + self.epsilon).sqrt().recip(),
        }
    }

    fn strip(&self, index: usize, strip: &[Row], spreads: &[Spread]) -> Vec<Row> {
        let bias = self.bias.as_ref().map_or(Row::ZERO, |bias| bias[index]);
        let gains = self.gains[index];
        let mut normed = strip.to_vec();
        for (row, &Spread { centre, scale }) in normed.iter_mut().zip(spreads) {
            row.join(&gains, |x, gain| (x - centre) * scale * gain);
            row.join(&bias, |x, bias| x + bias);
        }
        normed
    }
}

fn mean(input: &Matrix, token: usize, term: impl Fn(f32) -> f32) -> f32 {
    let mut sums = Row::ZERO;
    for strip in &input.strips {
        sums.join(&strip[token], |sum, x| sum + term(x));
    }
    sums.reduce(|a, b| a + b) / (input.strips.len() * WIDTH) as f32
}
