//! Reads a safetensors file one tensor at a time, so that the file and the model are never both in
//! memory.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use candle_core::{DType, Device, Result, Tensor, bail};
use safetensors::tensor::Metadata;

use crate::error::Computed;
use crate::linear::Linear;

/// A damaged file may claim any length.
const LONGEST_HEADER: u64 = 100 << 20;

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
        let header_length = u64::from_le_bytes(length).min(LONGEST_HEADER);
        let header = BufReader::new((&file).take(header_length));
        let metadata: Metadata = serde_json::from_reader(header)?;
        let data_start = 8 + header_length;
        if data_start + metadata.data_len() as u64 > file.metadata()?.len() {
            return Err("the weights are truncated".into());
        }
        Ok(Self {
            file,
            data_start,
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
    pub fn linear(&self, name: &str) -> Result<Linear> {
        let bias_name = format!("{name}.bias");
        let bias = match self.metadata.info(&bias_name) {
            Some(_) => Some(self.tensor(&bias_name)?),
            None => None,
        };
        let weights = self.tensor(&format!("{name}.weight"))?.flatten_from(1)?;
        Linear::new(&weights, bias)
    }
}
