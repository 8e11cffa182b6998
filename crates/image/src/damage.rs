//! Signs of damage that the general decoders pass over, filling in what is missing.

use optotype_base::error::{Error, Result};

/// A RIFF chunk's name and length.
const CHUNK_HEADER_BYTES: usize = 8;

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!(
        "the image is truncated or damaged ({cause}); save or copy it again"
    ))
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
