//! Reading a JPEG's header, and writing the kind of JPEG that is most often sent.

mod blocks;
mod header;
mod huffman;
mod markers;
mod quantisation;
mod tokens;
mod writer;

pub(crate) use header::JpegHeader;
pub(crate) use writer::JpegWriter;
