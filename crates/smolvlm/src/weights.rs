//! Reads a safetensors file a piece at a time, so that the file and the model are never both in
//! memory. Every shape is checked here, and nothing after loading can fail to fit.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

use crate::error::Computed;
use crate::linear::{Blocks, Linear};
use crate::matrix::{Row, WIDTH};
use crate::norm::Norm;

/// A damaged file may claim any length.
const LONGEST_HEADER: u64 = 100 << 20;

pub struct Weights {
    path: PathBuf,
    data_start: u64,
    metadata: Metadata,
}

impl Weights {
    pub fn open(path: &Path) -> Computed<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let header_length = u64::from_le_bytes(length).min(LONGEST_HEADER);
        let header = BufReader::new((&file).take(header_length));
        let metadata: Metadata = serde_json::from_reader(header)?;
        let data_start = 8 + header_length;
        if data_start + metadata.data_len() as u64 > file.metadata()?.len() {
            return Err("the weights are truncated".into());
        }
        Ok(Self {
            path: path.into(),
            data_start,
            metadata,
        })
    }

    /// A layer's outputs and inputs. A convolution whose stride is its size is such a layer too.
    pub fn shape(&self, layer: &str) -> Computed<[usize; 2]> {
        match self.info(&format!("{layer}.weight"))?.shape.as_slice() {
            shape @ [outputs, inputs @ ..] if !shape.contains(&0) => {
                Ok([*outputs, inputs.iter().product()])
            }
            _ => Err(format!("{layer} has no weights").into()),
        }
    }

    pub fn linear(&self, layer: &str, [outputs, inputs]: [usize; 2]) -> Computed<Linear> {
        if self.shape(layer)? != [outputs, inputs] {
            return Err(format!("{layer} is not {outputs} by {inputs}").into());
        }
        if !inputs.is_multiple_of(WIDTH) {
            return Err(format!("the inputs of {layer} are not a multiple of {WIDTH}").into());
        }
        let name = format!("{layer}.weight");
        let strip = |first: usize| {
            let end = outputs.min(first + WIDTH);
            let weights = self.floats(&name, first * inputs..end * inputs)?;
            Ok(Blocks::new(&weights, inputs))
        };
        let firsts = (0..outputs).into_par_iter().step_by(WIDTH);
        let bias = format!("{layer}.bias");
        let bias = self.metadata.info(&bias).map(|_| self.rows(&bias, outputs));
        Ok(Linear {
            weights: firsts.map(strip).collect::<Computed<_>>()?,
            bias: bias.transpose()?,
        })
    }

    pub fn rms_norm(&self, layer: &str, width: usize, epsilon: f32) -> Computed<Norm> {
        Ok(Norm {
            gains: self.rows(&format!("{layer}.weight"), width)?,
            bias: None,
            epsilon,
        })
    }

    pub fn layer_norm(&self, layer: &str, width: usize, epsilon: f32) -> Computed<Norm> {
        Ok(Norm {
            bias: Some(self.rows(&format!("{layer}.bias"), width)?),
            ..self.rms_norm(layer, width, epsilon)?
        })
    }

    /// A whole tensor, which must have `count` values, in the order stored.
    pub fn rows(&self, name: &str, count: usize) -> Computed<Vec<Row>> {
        if self.info(name)?.shape.iter().product::<usize>() != count {
            return Err(format!("{name} does not have {count} values").into());
        }
        let values = self.floats(name, 0..count)?;
        Ok(values.chunks(WIDTH).map(Row::padded).collect())
    }

    fn info(&self, name: &str) -> Computed<&TensorInfo> {
        let info = self.metadata.info(name);
        info.ok_or_else(|| format!("no tensor is named {name}").into())
    }

    fn floats(&self, name: &str, range: Range<usize>) -> Computed<Vec<f32>> {
        let info = self.info(name)?;
        let start = self.data_start + info.data_offsets.0 as u64;
        match info.dtype {
            Dtype::F32 => self.read(start, range, f32::from_le_bytes),
            Dtype::BF16 => self.read(start, range, |[a, b]| f32::from_le_bytes([0, 0, a, b])),
            Dtype::F16 => self.read(start, range, |it| half::f16::from_le_bytes(it).to_f32()),
            other => Err(format!("{name} holds {other}, and not F32, BF16 or F16").into()),
        }
    }

    fn read<const BYTES: usize>(
        &self,
        start: u64,
        range: Range<usize>,
        float: impl Fn([u8; BYTES]) -> f32,
    ) -> Computed<Vec<f32>> {
        // Threads that shared a handle would share its position.
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(start + (range.start * BYTES) as u64))?;
        let mut values = vec![[0; BYTES]; range.len()];
        file.read_exact(values.as_flattened_mut())?;
        Ok(values.into_iter().map(float).collect())
    }
}
