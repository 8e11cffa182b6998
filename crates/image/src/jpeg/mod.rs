//! Reading and writing the kinds of JPEG that screenshots are.

mod blocks;
mod general;
mod header;
mod huffman;
mod markers;
mod quantisation;
mod reading;
mod tokens;
mod writer;

pub(crate) use general::decode_any_jpeg;
pub(crate) use header::JpegHeader;
pub(crate) use reading::{JpegFile, JpegRows};
pub(crate) use writer::JpegWriter;
