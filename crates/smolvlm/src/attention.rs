//! Grouped-query attention, a few rows at a time so that their scores stay in cache.

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor, bail};
use rayon::prelude::*;

use super::kernels::{floats, rows_per_task, softmax};
use super::panels::Panels;

/// Splits (tokens, heads x width) into (heads, tokens, width).
pub fn split_heads(values: &Tensor, heads: usize) -> Result<Tensor> {
    values
        .reshape((values.dim(0)?, heads, ()))?
        .transpose(0, 1)?
        .contiguous()
}

/// From (heads, tokens, width) to (tokens, heads x width).
pub fn attend(queries: &Tensor, keys: &Tensor, values: &Tensor, causal: bool) -> Result<Tensor> {
    queries
        .apply_op3_no_bwd(keys, values, &Attention { causal })?
        .transpose(0, 1)?
        .reshape((queries.dim(1)?, ()))
}

struct Attention {
    causal: bool,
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
        let ((heads, tokens, width), (groups, seen, key_width)) =
            (of_queries.shape().dims3()?, of_keys.shape().dims3()?);
        if of_keys.shape() != of_values.shape()
            || key_width != width
            || !heads.is_multiple_of(groups)
        {
            bail!("queries, keys and values do not fit together");
        }
        let (queries, keys, values) = (
            floats(queries, of_queries)?,
            floats(keys, of_keys)?,
            floats(values, of_values)?,
        );
        let (scale, group_rows) = ((width as f32).sqrt().recip(), heads / groups * tokens);
        let (rows, mut mixed) = (rows_per_task(group_rows), vec![0.0; queries.len()]);
        mixed
            .par_chunks_mut(group_rows * width)
            .enumerate()
            .for_each(|(group, mixed)| {
                let own = group * seen * width..(group + 1) * seen * width;
                let keys = Panels::new(&keys[own.clone()], [width, seen], [1, width]);
                let values = Panels::new(&values[own], [seen, width], [width, 1]);
                mixed
                    .par_chunks_mut(rows * width)
                    .enumerate()
                    .for_each(|(task, mixed)| {
                        let mut scores = vec![0.0; mixed.len() / width * seen];
                        keys.add_product(
                            &queries[(group * group_rows + task * rows) * width..][..mixed.len()],
                            0,
                            &mut scores,
                        );
                        for (row, scores) in (task * rows..).zip(scores.chunks_mut(seen)) {
                            let visible = if self.causal {
                                seen - tokens + row % tokens + 1
                            } else {
                                seen
                            };
                            softmax(&mut scores[..visible], scale);
                            scores[visible..].fill(0.0);
                        }
                        values.add_product(&scores, 0, mixed);
                    });
            });
        Ok((CpuStorage::F32(mixed), of_queries.shape().clone()))
    }
}
