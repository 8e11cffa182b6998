//! Reads a safetensors file one tensor at a time, so that the file and the model are never both in memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use candle_core::{DType, Device, Result, Tensor, bail};
use safetensors::tensor::Metadata;

use super::Computed;
use super::projection::Projection;

pub struct Weights {
    file: File,
    data_start: u64,
    metadata: Metadata,
}

impl Weights {
    pub fn open(path: &Path) -> Computed<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length).min(100 << 20);
        let metadata: Metadata =
            serde_json::from_reader(std::io::BufReader::new((&file).take(length)))?;
        if 8 + length + metadata.data_len() as u64 > file.metadata()?.len() {
            return Err("the weights are truncated".into());
        }
        Ok(Self {
            file,
            data_start: 8 + length,
            metadata,
        })
    }

    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        let Some(info) = self.metadata.info(name) else {
            bail!("no tensor is named {name}")
        };
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        (&self.file).seek(SeekFrom::Start(self.data_start + start as u64))?;
        (&self.file).read_exact(&mut bytes)?;
        Tensor::from_raw_buffer(&bytes, info.dtype.try_into()?, &info.shape, &Device::Cpu)?
            .to_dtype(DType::F32)
    }

    /// A convolution whose stride is its size loads as one too.
    pub fn linear(&self, name: &str) -> Result<Projection> {
        let bias = format!("{name}.bias");
        let bias = self
            .metadata
            .info(&bias)
            .map(|_| self.tensor(&bias))
            .transpose()?;
        Projection::new(
            &self.tensor(&format!("{name}.weight"))?.flatten_from(1)?,
            bias,
        )
    }
}
