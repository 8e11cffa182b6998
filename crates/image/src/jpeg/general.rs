//! Any JPEG, by the general decoder, which must not be left to fill in what a damaged one lacks.

use image::{DynamicImage, GrayImage, RgbImage};
use optotype_base::error::Result;
use optotype_base::geom::Size;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::header::next_segment;
use super::markers;
use super::reading::JpegFile;
use crate::damage::damaged;

/// Bits that are all ones, which no Huffman code is. A scan that has lost data runs into them.
const FENCE: [[u8; 2]; 32] = [[markers::PREFIX, 0]; _];

/// `size` is what its header says, and has been checked.
pub(crate) fn decode_any_jpeg(file: &[u8], size: Size) -> Result<RgbImage> {
    // Our own reader notices more damage, in the files that it can read.
    let is_sound = JpegFile::parse(file).map(|usual| usual.is_sound());
    if is_sound == Some(false) {
        return Err(damaged("the JPEG's data does not fit its size"));
    }
    let options = DecoderOptions::default()
        .set_strict_mode(is_sound.is_none())
        .set_max_width(size.width as usize)
        .set_max_height(size.height as usize);
    let tidied = for_strict_decoder(file).ok_or_else(|| damaged("the JPEG has no end marker"))?;
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&tidied), options);
    decoder.decode_headers().map_err(damaged)?;
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    if is_grey {
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::Luma));
    }
    let levels = decoder.decode().map_err(damaged)?;
    let image = if is_grey {
        let grey = GrayImage::from_raw(size.width, size.height, levels);
        grey.map(|grey| DynamicImage::from(grey).into_rgb8())
    } else {
        RgbImage::from_raw(size.width, size.height, levels)
    };
    image.ok_or_else(|| damaged("the JPEG's data does not fit its size"))
}

/// The file, changed in two ways that leave a sound one's pixels as they are.
///
/// Some cameras leave bytes between segments, which the strict decoder refuses, so they go. It
/// reads zeros past the end of a progressive scan, so each gets a [`FENCE`].
fn for_strict_decoder(file: &[u8]) -> Option<Vec<u8>> {
    let (start_of_image, mut rest) = file.split_at_checked(2)?;
    let mut made = start_of_image.to_vec();
    let mut is_progressive = false;
    let mut is_in_scan = false;
    loop {
        let segment = next_segment(&mut rest)?;
        if is_in_scan {
            made.extend_from_slice(segment.passed_over);
            if is_progressive {
                made.extend_from_slice(FENCE.as_flattened());
            }
        }
        made.extend_from_slice(segment.whole);
        if segment.marker == markers::END_OF_IMAGE {
            return Some(made);
        }
        is_progressive |= segment.marker == markers::PROGRESSIVE_FRAME;
        is_in_scan = segment.marker == markers::START_OF_SCAN;
    }
}
