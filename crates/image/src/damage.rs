//! Signs of damage that the general decoders pass over, filling in what is missing.

use libjpeg_turbo_rs::{Decoder, JpegError, ScalingFactor};
use optotype_base::error::{Error, Result};

use crate::jpeg::JpegRows;

/// A RIFF chunk's name and length.
const CHUNK_HEADER_BYTES: usize = 8;

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!(
        "the image is truncated or damaged ({cause}); save or copy it again"
    ))
}

/// Reads every segment and scan with a strict decoder.
pub(crate) fn check_jpeg(file: &[u8]) -> Result<()> {
    match JpegRows::open(file).and_then(|jpeg| jpeg.is_sound()) {
        Some(true) => Ok(()),
        Some(false) => Err(damaged("the JPEG's data does not fit its size")),
        None => check_unusual_jpeg(file),
    }
}

fn check_unusual_jpeg(file: &[u8]) -> Result<()> {
    let read = Decoder::new(file).and_then(|mut decoder| {
        // The pixels are not wanted, so as few as possible are made.
        decoder.set_scale(ScalingFactor::try_new(1, 8)?);
        decoder.decode_image()
    });
    match read {
        // A rare kind of JPEG is not a damaged one.
        Ok(_) | Err(JpegError::Unsupported(_)) => Ok(()),
        Err(cause) => Err(damaged(cause)),
    }
}

/// Holds the file, and each chunk in it, to its stated length. Bytes may follow the file.
pub(crate) fn check_webp(file: &[u8]) -> Result<()> {
    let too_short = || damaged("the WebP is shorter than it says");
    let (body, _) = split_chunk(file).ok_or_else(too_short)?;
    let mut rest = body.strip_prefix(b"WEBP").ok_or_else(too_short)?;
    while rest.len() >= CHUNK_HEADER_BYTES {
        (_, rest) = split_chunk(rest).ok_or_else(too_short)?;
    }
    Ok(())
}

/// The first chunk's data, and what follows it.
fn split_chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.get(4..)?.split_first_chunk()?;
    let (data, after) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    // Data of an odd length is padded by a byte.
    Some((data, after.get(data.len() % 2..).unwrap_or_default()))
}
