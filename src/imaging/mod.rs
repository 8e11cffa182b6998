//! Decode, resize and encode: pixels in, the bytes a model is sent out.

mod codec;
mod jpeg_header;
mod path;

pub use codec::ImageInfo;
pub(crate) use codec::{Encoded, MAX_FILE_BYTES, decode, encode_png};
#[cfg(feature = "smolvlm")]
pub(crate) use path::resize;
pub use path::{Chroma, Filter, Format, ImagePath, Shrunk};
