//! Decode, resize and encode: pixels in, the bytes a model is sent out.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod codec;
mod jpeg;
mod path;
mod png_rows;
mod resample;
mod shrinker;
mod tiling;
mod unfilter;
mod vectors;
mod weights;
mod window;

pub use codec::ImageInfo;
pub use codec::{Encoded, MAX_FILE_BYTES, decode, decode_upright, encode_png, encode_png_quickly};
pub use path::{Chroma, Filter, Format, ImagePath};
pub use png_rows::SIGNATURE as PNG_SIGNATURE;
pub use shrinker::{Shrinker, Shrunk, StageTimes};
pub use tiling::smolvlm_sizes;

#[cfg(test)]
mod tests;
