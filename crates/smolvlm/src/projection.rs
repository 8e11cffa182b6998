//! A linear layer and its activation, as one candle operation.

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor, bail};
use rayon::prelude::*;

use super::kernels::{Activation, floats, rows_per_task};
use super::panels::Panels;

pub struct Projection {
    weights: Panels,
    bias: Vec<f32>,
    activation: Option<Activation>,
}

impl Projection {
    /// `weights` is (outputs, inputs).
    pub fn new(weights: &Tensor, bias: Option<Tensor>) -> Result<Self> {
        let (outputs, inputs) = weights.dims2()?;
        let bias = bias.map_or_else(|| Ok(vec![0.0; outputs]), |bias| bias.to_vec1())?;
        if inputs == 0 || outputs == 0 || bias.len() != outputs {
            bail!("a layer's weights and bias do not fit together");
        }
        let weights = Panels::new(
            &weights.flatten_all()?.to_vec1()?,
            [inputs, outputs],
            [1, inputs],
        );
        Ok(Self {
            weights,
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

    fn compute(&self, input: &[f32], first: usize, output: &mut [f32]) {
        let width = output.len() / (input.len() / self.weights.inputs);
        output
            .chunks_mut(width)
            .for_each(|row| row.copy_from_slice(&self.bias[first..first + width]));
        self.weights.add_product(input, first, output);
        self.activation
            .inspect(|activation| activation.apply(output));
    }
}

impl CustomOp1 for Projection {
    fn name(&self) -> &'static str {
        "projection"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (input, (tokens, inputs), outputs) = (
            floats(storage, layout)?,
            layout.shape().dims2()?,
            self.weights.outputs,
        );
        if inputs != self.weights.inputs {
            bail!(
                "a layer of {} inputs was given {inputs}",
                self.weights.inputs
            );
        }
        let mut output = vec![0.0; tokens * outputs];
        if tokens == 1 {
            let share = outputs
                .div_ceil(rayon::current_num_threads())
                .next_multiple_of(self.weights.panel_width());
            output
                .par_chunks_mut(share)
                .enumerate()
                .for_each(|(part, output)| self.compute(input, part * share, output));
        } else {
            let rows = rows_per_task(tokens);
            let tasks = input
                .par_chunks(rows * inputs)
                .zip(output.par_chunks_mut(rows * outputs));
            tasks.for_each(|(input, output)| self.compute(input, 0, output));
        }
        Ok((CpuStorage::F32(output), (tokens, outputs).into()))
    }
}
