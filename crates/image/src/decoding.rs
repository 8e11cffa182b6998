//! Reading image files, with the checks that keep a damaged one from being misread.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage, RgbaImage};
use optotype_base::error::{Result, reject};
use optotype_base::files::MEGABYTE;
use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use serde::{Deserialize, Serialize};

use crate::damage::{check_webp, damaged};
use crate::exif::orientation_in;
use crate::jpeg::{JpegHeader, decode_any_jpeg};
use crate::pixels::{Pixels, check_size};
use crate::png_rows::{exif_of, size_in_header};
use crate::transparency::{self, Flattened, FourthBytes};

/// Where the data of a PNG's first chunk starts: after the signature, a length and a name.
const PNG_HEADER_START: usize = 16;
pub const MAX_FILE_BYTES: u64 = 512 * MEGABYTE;

/// What an image file says about itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImageInfo {
    /// Its size in pixels.
    pub size: Size,
    /// Its media type, sniffed from the bytes.
    #[serde(rename = "type")]
    pub media_type: String,
    /// The libjpeg quality whose tables are nearest to a JPEG's.
    pub quality: Option<u8>,
    /// Whether the tables are exactly that quality's.
    pub quality_exact: Option<bool>,
    /// A JPEG's chroma subsampling, such as `4:2:0`, or `grey`.
    pub chroma: Option<String>,
    /// The length of the file.
    pub bytes: usize,
}

/// A file's pixels, without their alpha.
pub struct Decoded {
    pub pixels: RgbImage,
    pub info: ImageInfo,
    /// Names the transparent pixels that turned black, if any did.
    pub transparency: Option<Finding>,
    /// Names transparent pixels of any colour, for a file that is sent on with its alpha.
    pub see_through: Option<Finding>,
}

/// A file whose header has been read, but not its pixels.
pub(crate) struct OpenFile<D> {
    pub format: ImageFormat,
    pub size: Size,
    decoder: D,
}

pub(crate) fn open(bytes: &[u8]) -> Result<OpenFile<impl ImageDecoder>> {
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => format,
        _ => reject!("not a PNG, JPEG or WebP image; convert it to one of those"),
    };
    // The PNG decoder reads on to the pixel data before it tells the size.
    if format == ImageFormat::Png
        && let Some(size) = bytes.get(PNG_HEADER_START..).and_then(size_in_header)
    {
        check_size(size)?;
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let size = Size::new(width, height);
    check_size(size)?;
    Ok(OpenFile {
        format,
        size,
        decoder,
    })
}

/// Decodes a PNG, JPEG or WebP, and lays it over white. Its EXIF orientation is not applied.
pub fn decode(bytes: &[u8]) -> Result<(RgbImage, ImageInfo)> {
    let (image, info) = read(bytes)?;
    Ok((transparency::flattened(image, false).pixels, info))
}

/// Decodes a file to be examined: its alpha is dropped, and its EXIF orientation is not applied.
pub fn decode_as_stored(bytes: &[u8]) -> Result<Decoded> {
    let (image, info) = read(bytes)?;
    let rgba = image.as_rgba8().map(Pixels::of_rgba);
    let transparent = rgba.filter(|&rgba| !FourthBytes::of(rgba).are_opaque());
    Ok(Decoded {
        transparency: transparent.and_then(transparency::blackened),
        see_through: transparent.and_then(transparency::see_through),
        pixels: image.into_rgb8(),
        info,
    })
}

/// Decodes a file, turns it as its EXIF orientation says, and lays it over white or drops its alpha.
pub fn decode_upright(bytes: &[u8], drops_alpha: bool) -> Result<Flattened> {
    let (mut image, _) = read(bytes)?;
    image.apply_orientation(orientation_of(bytes)?);
    Ok(transparency::flattened(image, drops_alpha))
}

/// The size that [`decode_upright`] gives, without decoding the pixels.
pub fn upright_size(bytes: &[u8]) -> Result<Size> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let stored = open(bytes)?.size;
    Ok(match orientation_of(bytes)? {
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => {
            Size::new(stored.height, stored.width)
        }
        _ => stored,
    })
}

/// The pixels are in 8-bit RGB, or RGBA if the file has transparency of any kind.
fn read(bytes: &[u8]) -> Result<(DynamicImage, ImageInfo)> {
    let file = open(bytes)?;
    let mut info = ImageInfo {
        size: file.size,
        media_type: file.format.to_mime_type().to_owned(),
        quality: None,
        quality_exact: None,
        chroma: None,
        bytes: bytes.len(),
    };
    if file.format == ImageFormat::Jpeg {
        // The JPEG decoder fills in whatever is missing, so the file's end is checked here.
        let header =
            JpegHeader::parse(bytes).ok_or_else(|| damaged("the JPEG has no end marker"))?;
        if let Some(quality) = header.quality() {
            info.quality = Some(quality.nearest);
            info.quality_exact = Some(quality.is_exact);
        }
        info.chroma = Some(header.chroma());
        return Ok((decode_any_jpeg(bytes, file.size)?.into(), info));
    }
    if file.format == ImageFormat::WebP {
        check_webp(bytes)?;
    }
    let decoded = DynamicImage::from_decoder(file.decoder).map_err(damaged)?;
    Ok((in_8_bits(decoded), info))
}

/// Drops the low byte of 16-bit colour, as Pillow does.
fn in_8_bits(image: DynamicImage) -> DynamicImage {
    let colour = image.color();
    let is_16_bit = colour.bytes_per_pixel() == 2 * colour.channel_count();
    let (width, height) = (image.width(), image.height());
    let high_bytes = |deep: &[u16]| deep.iter().map(|level| (level >> 8) as u8).collect();
    match (is_16_bit, colour.has_alpha()) {
        (false, false) => image.into_rgb8().into(),
        (false, true) => image.into_rgba8().into(),
        (true, false) => RgbImage::from_raw(width, height, high_bytes(&image.into_rgb16()))
            .expect("the size is unchanged")
            .into(),
        (true, true) => RgbaImage::from_raw(width, height, high_bytes(&image.into_rgba16()))
            .expect("the size is unchanged")
            .into(),
    }
}

fn orientation_of(bytes: &[u8]) -> Result<Orientation> {
    let mut file = open(bytes)?;
    // The PNG decoder does not look for EXIF data after the pixels.
    let exif = if file.format == ImageFormat::Png {
        exif_of(bytes).map(<[u8]>::to_vec)
    } else {
        file.decoder.exif_metadata().map_err(damaged)?
    };
    Ok(orientation_in(&exif.unwrap_or_default()))
}
