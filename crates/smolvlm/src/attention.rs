//! Grouped-query attention, a few rows at a time so that their scores stay in cache.

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor, bail};
use rayon::prelude::*;

use crate::kernels::{floats, rows_per_task, softmax};
use crate::linear::Linear;
use crate::panels::Panels;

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

/// Splits (tokens, heads x width) into (heads, tokens, width).
pub fn split_heads(values: &Tensor, heads: usize) -> Result<Tensor> {
    values
        .reshape((values.dim(0)?, heads, ()))?
        .transpose(0, 1)?
        .contiguous()
}

/// From (heads, tokens, width) to (tokens, heads x width).
pub fn attend(
    queries: &Tensor,
    keys: &Tensor,
    values: &Tensor,
    visible: Visible,
) -> Result<Tensor> {
    queries
        .apply_op3_no_bwd(keys, values, &Attention { visible })?
        .transpose(0, 1)?
        .reshape((queries.dim(1)?, ()))
}

struct Attention {
    visible: Visible,
}

impl CustomOp3 for Attention {
    fn name(&self) -> &'static str {
        "attention"
    }

    fn cpu_fwd(
        &self,
        queries: &CpuStorage,
        of_queries: &Layout,
        keys: &CpuStorage,
        of_keys: &Layout,
        values: &CpuStorage,
        of_values: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (heads, tokens, width) = of_queries.shape().dims3()?;
        let (groups, seen, key_width) = of_keys.shape().dims3()?;
        if of_keys.shape() != of_values.shape()
            || key_width != width
            || !heads.is_multiple_of(groups)
        {
            bail!("queries, keys and values do not fit together");
        }
        let queries = floats(queries, of_queries)?;
        let keys = floats(keys, of_keys)?;
        let values = floats(values, of_values)?;

        let group_length = heads / groups * tokens * width;
        let mut mixed = vec![0.0; queries.len()];
        mixed
            .par_chunks_mut(group_length)
            .enumerate()
            .for_each(|(index, mixed)| {
                let own = index * seen * width..(index + 1) * seen * width;
                let group = Group {
                    keys: Panels::by_output(&keys[own.clone()], width, seen),
                    values: Panels::by_input(&values[own], seen, width),
                    tokens,
                    visible: self.visible,
                };
                group.mix(&queries[index * group_length..][..group_length], mixed);
            });
        Ok((CpuStorage::F32(mixed), of_queries.shape().clone()))
    }
}

/// The heads that share one set of keys and values. Its queries have a row for each head and token.
struct Group {
    keys: Panels,
    values: Panels,
    tokens: usize,
    visible: Visible,
}

impl Group {
    fn mix(&self, queries: &[f32], mixed: &mut [f32]) {
        let width = self.keys.inputs;
        let rows = rows_per_task(queries.len() / width);
        mixed
            .par_chunks_mut(rows * width)
            .enumerate()
            .for_each(|(task, mixed)| {
                let first_row = task * rows;
                let queries = &queries[first_row * width..][..mixed.len()];
                self.mix_rows(queries, first_row, mixed);
            });
    }

    fn mix_rows(&self, queries: &[f32], first_row: usize, mixed: &mut [f32]) {
        let width = self.keys.inputs;
        let seen = self.keys.outputs;
        let scale = (width as f32).sqrt().recip();
        let mut scores = vec![0.0; queries.len() / width * seen];
        self.keys.add_product(queries, 0, &mut scores);
        for (row, scores) in (first_row..).zip(scores.chunks_mut(seen)) {
            let visible = match self.visible {
                Visible::All => seen,
                Visible::ItselfAndEarlier => seen - self.tokens + row % self.tokens + 1,
            };
            softmax(&mut scores[..visible], scale);
            scores[visible..].fill(0.0);
        }
        self.values.add_product(&scores, 0, mixed);
    }
}
