//! A linear layer and its activation, as one candle operation.

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor, bail};
use rayon::prelude::*;

use crate::kernels::{Activation, floats, rows_per_task};
use crate::panels::Panels;

pub struct Linear {
    weights: Panels,
    bias: Vec<f32>,
    activation: Option<Activation>,
}

impl Linear {
    /// `weights` is (outputs, inputs).
    pub fn new(weights: &Tensor, bias: Option<Tensor>) -> Result<Self> {
        let (outputs, inputs) = weights.dims2()?;
        let bias = match bias {
            Some(bias) => bias.to_vec1()?,
            None => vec![0.0; outputs],
        };
        if inputs == 0 || outputs == 0 || bias.len() != outputs {
            bail!("a layer's weights and bias do not fit together");
        }
        let values = weights.flatten_all()?.to_vec1()?;
        Ok(Self {
            weights: Panels::by_output(&values, inputs, outputs),
            bias,
            activation: None,
        })
    }

    pub fn then(self, activation: Activation) -> Self {
        Self {
            activation: Some(activation),
            ..self
        }
    }

    /// From (tokens, inputs) to (tokens, outputs).
    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        input.contiguous()?.apply_op1_no_bwd(self)
    }

    /// Fills a row of `output` for each row of `input`, with the outputs from `first` on.
    fn compute(&self, input: &[f32], first: usize, output: &mut [f32]) {
        let rows = input.len() / self.weights.inputs;
        let width = output.len() / rows;
        for row in output.chunks_mut(width) {
            row.copy_from_slice(&self.bias[first..first + width]);
        }
        self.weights.add_product(input, first, output);
        if let Some(activation) = self.activation {
            activation.apply(output);
        }
    }

    /// For one token, each thread takes some of the outputs.
    fn compute_sharing_outputs(&self, input: &[f32], output: &mut [f32]) {
        let share = output
            .len()
            .div_ceil(rayon::current_num_threads())
            .next_multiple_of(self.weights.panel_width());
        output
            .par_chunks_mut(share)
            .enumerate()
            .for_each(|(part, output)| self.compute(input, part * share, output));
    }

    /// For several tokens, each thread takes some of the tokens.
    fn compute_sharing_tokens(&self, input: &[f32], tokens: usize, output: &mut [f32]) {
        let rows = rows_per_task(tokens);
        input
            .par_chunks(rows * self.weights.inputs)
            .zip(output.par_chunks_mut(rows * self.weights.outputs))
            .for_each(|(input, output)| self.compute(input, 0, output));
    }
}

impl CustomOp1 for Linear {
    fn name(&self) -> &'static str {
        "linear"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let input = floats(storage, layout)?;
        let (tokens, inputs) = layout.shape().dims2()?;
        let outputs = self.weights.outputs;
        if inputs != self.weights.inputs {
            bail!(
                "a layer of {} inputs was given {inputs}",
                self.weights.inputs
            );
        }
        let mut output = vec![0.0; tokens * outputs];
        if tokens == 1 {
            self.compute_sharing_outputs(input, &mut output);
        } else {
            self.compute_sharing_tokens(input, tokens, &mut output);
        }
        Ok((CpuStorage::F32(output), (tokens, outputs).into()))
    }
}
