//! Decode, resize and encode: pixels in, the bytes a model is sent out.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod cores;
mod damage;
mod decoding;
mod encoder;
mod encoding;
mod exif;
mod fit;
mod inflate;
mod jpeg;
#[cfg(target_arch = "aarch64")]
mod neon;
mod path;
mod pixels;
mod png_rows;
mod png_writing;
mod relay;
mod resample;
mod resizers;
mod rows;
mod settings;
mod shrinker;
mod shrunk;
mod slots;
mod stages;
mod strips;
mod tiling;
mod transparency;
mod unfilter;
mod vectors;
mod window;

pub use decoding::{
    Decoded, ImageInfo, MAX_FILE_BYTES, decode, decode_as_stored, decode_upright, upright_size,
};
pub use encoding::{Encoded, encode_png, encode_png_quickly};
pub use fit::{Fit, within_claudes_limits};
pub use path::{ImagePath, PathInternals};
pub use pixels::{PixelOrder, Pixels};
pub use png_rows::SIGNATURE as PNG_SIGNATURE;
pub use settings::{Chroma, Filter, Format, PassOrder};
pub use shrinker::{Shrinker, sweep_pixels};
pub use shrunk::{Shrunk, StageTimes};
pub use tiling::smolvlm_sizes;
pub use transparency::{Flattened, Transparent};

#[cfg(test)]
mod tests;
