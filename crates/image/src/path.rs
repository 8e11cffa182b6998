//! The path under test: a size rule, a filter and an encoding.

use std::fmt;
use std::time::Instant;

use image::RgbImage;
use image::codecs::png::CompressionType;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use serde::{Deserialize, Serialize};

use super::codec::{Encoded, ImageInfo, write_png, write_webp};
use super::{Shrinker, Shrunk};
use optotype_base::error::{Result, reject};
use optotype_base::geom::Size;
use optotype_base::keywords;

keywords! {
    /// The resampling filter.
    #[non_exhaustive]
    pub enum Filter {
        /// Lanczos with three lobes.
        Lanczos = "lanczos" | "lanczos3",
        /// Catmull-Rom, as Pillow's bicubic.
        Bicubic = "bicubic",
        /// A triangle as wide as the reduction.
        Bilinear = "bilinear",
        /// The mean of the covered pixels.
        Box = "box" | "area",
        /// No filtering.
        Nearest = "nearest",
    }
}

keywords! {
    /// The file format that is sent.
    #[non_exhaustive]
    pub enum Format {
        /// Baseline JPEG with optimised Huffman tables.
        Jpeg = "jpeg" | "jpg",
        /// Lossless.
        Png = "png",
        /// Lossless when we write it.
        WebP = "webp",
    }
}

impl Format {
    #[doc(hidden)]
    pub fn extension(self) -> &'static str {
        match self {
            Self::Jpeg => "jpg",
            Self::Png => "png",
            Self::WebP => "webp",
        }
    }
}

keywords! {
    /// JPEG chroma subsampling.
    #[non_exhaustive]
    pub enum Chroma {
        /// Half the colour resolution in both directions.
        Quarter = "4:2:0" | "420",
        /// Half the colour resolution across.
        Half = "4:2:2" | "422",
        /// Full colour resolution.
        Full = "4:4:4" | "444",
    }
}

/// What is done to a screenshot before a model sees it. The default is phoneshell's, with no size limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ImagePath {
    /// The limit on the longer side, in pixels.
    pub max_edge: Option<u32>,
    /// The limit on the width, in pixels.
    pub max_width: Option<u32>,
    /// The limit on width x height, in pixels.
    pub max_area: Option<u32>,
    /// The resampling filter.
    pub filter: Filter,
    /// The file format.
    pub format: Format,
    /// JPEG quality, from 1 to 100.
    pub quality: u8,
    /// JPEG chroma subsampling.
    pub chroma: Chroma,
}

impl Default for ImagePath {
    fn default() -> Self {
        Self {
            max_edge: None,
            max_width: None,
            max_area: None,
            filter: Filter::Lanczos,
            format: Format::Jpeg,
            quality: 70,
            chroma: Chroma::Quarter,
        }
    }
}

impl ImagePath {
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        for (name, limit) in [
            ("edge", self.max_edge),
            ("width", self.max_width),
            ("area", self.max_area),
        ] {
            if limit == Some(0) {
                reject!("a max {name} of 0 leaves no image; give a number of pixels, such as 1024");
            }
        }
        if !(1..=100).contains(&self.quality) {
            reject!(
                "JPEG quality {} is out of range; use 1 to 100",
                self.quality
            );
        }
        Ok(())
    }

    /// The size that a screenshot of `source` pixels comes out at. It is never enlarged.
    pub fn output_size(&self, source: Size) -> Size {
        let [width, height] = source.sides();
        let ratios = [
            self.max_edge
                .map(|edge| f64::from(edge) / width.max(height)),
            self.max_width.map(|limit| f64::from(limit) / width),
            self.max_area
                .map(|area| (f64::from(area) / (width * height)).sqrt()),
        ];
        let ratio = ratios.into_iter().flatten().fold(1.0, f64::min);
        // Truncating in floating point is phoneshell's rule, and why 2868 at 1536 gives 1535.
        [width, height]
            .map(|side| ((side * ratio) as u32).max(1))
            .into()
    }

    /// Pushes a PNG, JPEG or WebP file through the path. For many files, a [`Shrinker`] is faster.
    pub fn shrink(&self, file: &[u8]) -> Result<Shrunk> {
        Shrinker::new().shrink(self, file)
    }

    #[doc(hidden)]
    pub fn deliver(&self, pixels: &RgbImage) -> Result<Shrunk> {
        Ok(Shrinker::new()
            .sweep_pixels(&[*self], pixels, Instant::now())?
            .remove(0))
    }

    pub(super) fn encode(&self, rgb: &[u8], size: Size) -> Result<Encoded> {
        let subsampling = match (self.format, self.chroma) {
            (Format::Png, _) => return Ok(write_png(rgb, size, CompressionType::Default)),
            (Format::WebP, _) => return write_webp(rgb, size),
            (_, Chroma::Quarter) => Subsampling::S420,
            (_, Chroma::Half) => Subsampling::S422,
            (_, Chroma::Full) => Subsampling::S444,
        };
        let (width, height) = (size.width as usize, size.height as usize);
        match libjpeg_turbo_rs::compress_optimized(
            rgb,
            width,
            height,
            PixelFormat::Rgb,
            self.quality,
            subsampling,
        ) {
            Ok(bytes) => Ok(Encoded {
                bytes: bytes.into(),
                media_type: "image/jpeg",
                size,
            }),
            Err(cause) => {
                reject!("JPEG cannot hold this image ({cause}); use PNG or a smaller size")
            }
        }
    }

    #[doc(hidden)]
    pub fn without_size_limits(self) -> Self {
        Self {
            max_edge: None,
            max_width: None,
            max_area: None,
            ..self
        }
    }

    #[doc(hidden)]
    pub fn with_max_edge(self, max_edge: Option<u32>) -> Self {
        Self { max_edge, ..self }
    }

    #[doc(hidden)]
    pub fn limits_size(&self) -> bool {
        self.max_edge.or(self.max_width).or(self.max_area).is_some()
    }

    /// This path's size rule, with the encoding that another program was seen to use.
    #[doc(hidden)]
    pub fn encoded_as(self, seen: &ImageInfo) -> Self {
        Self {
            format: seen
                .media_type
                .trim_start_matches("image/")
                .parse()
                .unwrap_or(self.format),
            quality: seen.quality.unwrap_or(self.quality),
            chroma: seen
                .chroma
                .as_ref()
                .and_then(|chroma| chroma.parse().ok())
                .unwrap_or(self.chroma),
            ..self
        }
    }

    /// Whether an image of this size is within the limits, but for a side that was rounded up.
    #[doc(hidden)]
    pub fn allows(&self, size: Size) -> bool {
        let trimmed = Size::new(size.width.max(2) - 1, size.height.max(2) - 1);
        self.output_size(trimmed) == trimmed
    }

    /// The size rule alone, as in `max edge 512`.
    #[doc(hidden)]
    pub fn size_rule(&self) -> String {
        let limits = [
            ("edge", self.max_edge),
            ("width", self.max_width),
            ("area", self.max_area),
        ];
        let named: Vec<String> = limits
            .iter()
            .filter_map(|(name, limit)| Some(format!("max {name} {}", (*limit)?)))
            .collect();
        if named.is_empty() {
            "full size".into()
        } else {
            named.join(", ")
        }
    }

    /// The encoding alone, as in `JPEG 70`.
    #[doc(hidden)]
    pub fn encoding(&self) -> String {
        match self.format {
            Format::Jpeg => format!("JPEG {}", self.quality),
            Format::Png => "PNG".into(),
            Format::WebP => "WebP".into(),
        }
    }
}

impl fmt::Display for ImagePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.size_rule(), self.encoding())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_default_path_is_phoneshells_to_the_pixel() {
        let path = ImagePath::default();
        for (edge, size) in [
            (512, [235, 512]),
            (1024, [471, 1024]),
            (1536, [706, 1535]),
            (4000, [1320, 2868]),
        ] {
            assert_eq!(
                ImagePath {
                    max_edge: Some(edge),
                    ..path
                }
                .output_size(Size::new(1320, 2868)),
                size.into()
            );
        }
    }

    proptest! {
        #[test]
        fn every_limit_holds_and_nothing_is_enlarged(
            width in 200..6000u32, height in 200..6000u32, edge in 64..4000u32, wide in 64..4000u32, area in 9999..9_000_000u32,
        ) {
            let path = ImagePath { max_edge: Some(edge), max_width: Some(wide), max_area: Some(area), ..ImagePath::default() };
            let size = path.output_size(Size::new(width, height));
            prop_assert!(size.long_edge() <= edge && size.width <= wide.min(width) && size.area() <= area.into());
        }
    }
}
