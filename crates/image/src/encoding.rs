//! Image files as they are sent, and the general encoders that make them.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat, RgbImage};
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use optotype_base::error::{Result, reject};
use optotype_base::files::sha256;
use optotype_base::geom::Size;

use crate::decoding::open;
use crate::pixels::size_of_image;
use crate::settings::Chroma;

/// The exact bytes of an image as sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    pub bytes: Arc<[u8]>,
    pub media_type: &'static str,
    pub size: Size,
}

impl Encoded {
    pub(crate) fn new(bytes: Vec<u8>, format: ImageFormat, size: Size) -> Self {
        Self {
            bytes: bytes.into(),
            media_type: format.to_mime_type(),
            size,
        }
    }

    /// Reads the type and size from the bytes, without decoding the pixels.
    pub fn sniff(bytes: Vec<u8>) -> Result<Self> {
        let (format, size) = open(&bytes).map(|file| (file.format, file.size))?;
        Ok(Self::new(bytes, format, size))
    }

    /// The name it is stored under: its hash and its type.
    pub fn file_name(&self) -> String {
        let subtype = self.media_type.trim_start_matches("image/");
        format!("{}.{subtype}", sha256(&self.bytes))
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }
}

pub fn encode_png(pixels: &RgbImage) -> Encoded {
    write_png(pixels, size_of_image(pixels), CompressionType::Default)
}

/// For a file that is used once and not kept.
pub fn encode_png_quickly(pixels: &RgbImage) -> Encoded {
    write_png(pixels, size_of_image(pixels), CompressionType::Fast)
}

pub(crate) fn write_png(rgb: &[u8], size: Size, compression: CompressionType) -> Encoded {
    let mut bytes = Vec::new();
    PngEncoder::new_with_quality(&mut bytes, compression, FilterType::Up)
        .write_image(rgb, size.width, size.height, ExtendedColorType::Rgb8)
        .expect("RGB pixels encode into memory");
    Encoded::new(bytes, ImageFormat::Png, size)
}

pub(crate) fn write_webp(rgb: &[u8], size: Size) -> Result<Encoded> {
    let mut bytes = Vec::new();
    let encoder = WebPEncoder::new_lossless(&mut bytes);
    match encoder.write_image(rgb, size.width, size.height, ExtendedColorType::Rgb8) {
        Ok(()) => Ok(Encoded::new(bytes, ImageFormat::WebP, size)),
        Err(cause) => reject!("WebP cannot hold this image ({cause}); use PNG or a smaller size"),
    }
}

pub(crate) fn write_jpeg(rgb: &[u8], size: Size, quality: u8, chroma: Chroma) -> Result<Encoded> {
    let subsampling = match chroma {
        Chroma::Quarter => Subsampling::S420,
        Chroma::Half => Subsampling::S422,
        Chroma::Full => Subsampling::S444,
    };
    let compressed = libjpeg_turbo_rs::compress_optimized(
        rgb,
        size.width as usize,
        size.height as usize,
        PixelFormat::Rgb,
        quality,
        subsampling,
    );
    match compressed {
        Ok(bytes) => Ok(Encoded::new(bytes, ImageFormat::Jpeg, size)),
        Err(cause) => reject!("JPEG cannot hold this image ({cause}); use PNG or a smaller size"),
    }
}
