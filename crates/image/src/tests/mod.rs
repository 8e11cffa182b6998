//! The fast path against plain ones: the `png` crate's encoder, the general JPEG codec, and each
//! sum worked out in full.

mod jpeg_reading;
mod jpeg_writing;
mod overlapping;
mod png_reading;
mod resizing;
mod support;
mod transparency;
