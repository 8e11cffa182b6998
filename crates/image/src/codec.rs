//! Image files in and out, with the checks that keep a damaged one from being misread.

use std::io::Cursor;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader, RgbImage,
};
use serde::{Deserialize, Serialize};

use super::jpeg::header::JpegHeader;
use optotype_base::error::{Error, Result, reject};
use optotype_base::files::{MEGABYTE, sha256};
use optotype_base::geom::Size;

const MAX_PIXELS: u64 = 100_000_000;
/// The most that JPEG can hold.
const MAX_SIDE: u32 = 65_500;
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

impl ImageInfo {
    /// As in `JPEG 70`.
    #[doc(hidden)]
    pub fn encoding(&self) -> String {
        super::ImagePath::default().encoded_as(self).encoding()
    }
}

/// The exact bytes of an image as sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    pub bytes: Arc<[u8]>,
    pub media_type: &'static str,
    pub size: Size,
}

impl Encoded {
    /// Reads the type and size from the bytes, without decoding the pixels.
    pub fn sniff(bytes: Vec<u8>) -> Result<Self> {
        let (format, size) = open(&bytes).map(|(format, size, _)| (format, size))?;
        Ok(Self {
            bytes: bytes.into(),
            media_type: format.to_mime_type(),
            size,
        })
    }

    /// The name it is stored under: its hash and its type.
    pub fn file_name(&self) -> String {
        format!(
            "{}.{}",
            sha256(&self.bytes),
            self.media_type.trim_start_matches("image/")
        )
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!(
        "the image is truncated or damaged ({cause}); save or copy it again"
    ))
}

pub(super) fn check_size(size: Size) -> Result<Size> {
    if size.area() > MAX_PIXELS || size.long_edge() > MAX_SIDE || size.area() == 0 {
        reject!(
            "the image is {size}, outside the limit of 100 megapixels and 1 to 65,500 a side; use a smaller one"
        );
    }
    Ok(size)
}

fn open(bytes: &[u8]) -> Result<(ImageFormat, Size, impl ImageDecoder)> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) =
        image::guess_format(bytes)
    else {
        reject!("not a PNG, JPEG or WebP image; convert it to one of those");
    };
    // The PNG decoder reads on to the pixel data before it tells the size.
    if let (ImageFormat::Png, Some(&[a, b, c, d, e, f, g, h])) = (format, bytes.get(16..24)) {
        check_size(Size::new(
            u32::from_be_bytes([a, b, c, d]),
            u32::from_be_bytes([e, f, g, h]),
        ))?;
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    Ok((format, check_size(Size::new(width, height))?, decoder))
}

/// Decodes a PNG, JPEG or WebP. Alpha and the low byte of 16-bit colour are dropped, as Pillow drops them.
pub fn decode(bytes: &[u8]) -> Result<(RgbImage, ImageInfo)> {
    let (format, size, decoder) = open(bytes)?;
    // The JPEG decoder fills in whatever is missing, so the file's end is checked here.
    let header = (format == ImageFormat::Jpeg)
        .then(|| JpegHeader::parse(bytes).ok_or_else(|| damaged("the JPEG has no end marker")))
        .transpose()?;
    let pixels = match DynamicImage::from_decoder(decoder).map_err(damaged)? {
        deep if deep.color().bytes_per_pixel() == 2 * deep.color().channel_count() => {
            let high_bytes = deep
                .into_rgb16()
                .iter()
                .map(|level| (level >> 8) as u8)
                .collect();
            RgbImage::from_raw(size.width, size.height, high_bytes)
                .expect("the size is the decoder's own")
        }
        shallow => shallow.into_rgb8(),
    };
    let quality = header.as_ref().and_then(JpegHeader::quality);
    let info = ImageInfo {
        size,
        media_type: format.to_mime_type().to_owned(),
        quality: quality.map(|(quality, _)| quality),
        quality_exact: quality.map(|(_, exact)| exact),
        chroma: header.as_ref().map(JpegHeader::chroma),
        bytes: bytes.len(),
    };
    Ok((pixels, info))
}

/// Decodes a file, and turns it as a JPEG's or a WebP's EXIF orientation says.
pub fn decode_upright(bytes: &[u8]) -> Result<RgbImage> {
    let (format, _, mut decoder) = open(bytes)?;
    let mut pixels = DynamicImage::from(decode(bytes)?.0);
    if format != ImageFormat::Png {
        pixels.apply_orientation(decoder.orientation().map_err(damaged)?);
    }
    Ok(pixels.into_rgb8())
}

pub(super) fn write_png(rgb: &[u8], size: Size, compression: CompressionType) -> Encoded {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, compression, FilterType::Up);
    encoder
        .write_image(rgb, size.width, size.height, ExtendedColorType::Rgb8)
        .expect("RGB pixels encode into memory");
    Encoded {
        bytes: bytes.into(),
        media_type: "image/png",
        size,
    }
}

pub(super) fn write_webp(rgb: &[u8], size: Size) -> Result<Encoded> {
    let mut bytes = Vec::new();
    match WebPEncoder::new_lossless(&mut bytes).write_image(
        rgb,
        size.width,
        size.height,
        ExtendedColorType::Rgb8,
    ) {
        Ok(()) => Ok(Encoded {
            bytes: bytes.into(),
            media_type: "image/webp",
            size,
        }),
        Err(cause) => reject!("WebP cannot hold this image ({cause}); use PNG or a smaller size"),
    }
}

pub fn encode_png(pixels: &RgbImage) -> Encoded {
    write_png(
        pixels,
        Size::new(pixels.width(), pixels.height()),
        CompressionType::Default,
    )
}

/// For a file that is used once and not kept.
pub fn encode_png_quickly(pixels: &RgbImage) -> Encoded {
    write_png(
        pixels,
        Size::new(pixels.width(), pixels.height()),
        CompressionType::Fast,
    )
}
