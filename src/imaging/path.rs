//! The path under test: a size rule, a filter and an encoding.

use std::collections::BTreeMap;
use std::fmt;

use fast_image_resize as fir;
use image::RgbImage;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use serde::{Deserialize, Serialize};

use super::codec::{Encoded, decode, encode_png};
use crate::error::{Error, Result, reject};
use crate::geom::{Captured, Delivered, Size, Transform};
use crate::keyword::keywords;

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

/// A screenshot after the path.
#[derive(Clone, Debug)]
pub struct Shrunk {
    pub(crate) image: Encoded,
    transform: Transform<Captured, Delivered>,
}

impl Shrunk {
    /// The encoded file.
    pub fn bytes(&self) -> &[u8] {
        &self.image.bytes
    }

    /// Its size in pixels.
    pub fn size(&self) -> Size {
        self.image.size
    }

    /// The map from the screenshot's pixels to its pixels.
    pub fn transform(&self) -> Transform<Captured, Delivered> {
        self.transform
    }
}

impl ImagePath {
    pub(crate) fn presets() -> BTreeMap<String, Self> {
        #[derive(Deserialize)]
        struct Presets {
            paths: BTreeMap<String, ImagePath>,
        }
        toml::from_str::<Presets>(include_str!("../../calibration/paths.toml")).expect("built-in presets parse").paths
    }

    pub(crate) fn preset(name: &str) -> Result<Self> {
        let presets = Self::presets();
        match presets.get(&name.to_lowercase()) {
            Some(path) => Ok(*path),
            None => reject!(
                "unknown path preset `{name}`; use one of: {}",
                presets.into_keys().collect::<Vec<_>>().join(", ")
            ),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        for (name, limit) in [("edge", self.max_edge), ("width", self.max_width), ("area", self.max_area)] {
            if limit == Some(0) {
                reject!("a max {name} of 0 leaves no image; give a number of pixels, such as 1024");
            }
        }
        if !(1..=100).contains(&self.quality) {
            reject!("JPEG quality {} is out of range; use 1 to 100", self.quality);
        }
        Ok(())
    }

    /// The size that a screenshot of `source` pixels comes out at. It is never enlarged.
    pub fn output_size(&self, source: Size) -> Size {
        let [width, height] = source.sides();
        let ratios = [
            self.max_edge.map(|edge| f64::from(edge) / width.max(height)),
            self.max_width.map(|limit| f64::from(limit) / width),
            self.max_area.map(|area| (f64::from(area) / (width * height)).sqrt()),
        ];
        let ratio = ratios.into_iter().flatten().fold(1.0, f64::min);
        // Truncating in floating point is phoneshell's rule, and why 2868 at 1536 gives 1535.
        [width, height].map(|side| ((side * ratio) as u32).max(1)).into()
    }

    /// Pushes a PNG, JPEG or WebP file through the path.
    pub fn shrink(&self, file: &[u8]) -> Result<Shrunk> {
        self.deliver(&decode(file)?.0)
    }

    pub(crate) fn deliver(&self, pixels: &RgbImage) -> Result<Shrunk> {
        self.validate()?;
        let source = Size::new(pixels.width(), pixels.height());
        let size = self.output_size(source);
        let small = resize(pixels, size, self.filter);
        let image = match self.format {
            Format::Png => encode_png(&small),
            Format::Jpeg => Encoded { bytes: self.encode_jpeg(&small)?.into(), media_type: "image/jpeg", size },
        };
        Ok(Shrunk { image, transform: Transform::resizing(source.sides(), size.sides()) })
    }

    fn encode_jpeg(&self, pixels: &RgbImage) -> Result<Vec<u8>> {
        let subsampling = match self.chroma {
            Chroma::Quarter => Subsampling::S420,
            Chroma::Half => Subsampling::S422,
            Chroma::Full => Subsampling::S444,
        };
        let (width, height) = (pixels.width() as usize, pixels.height() as usize);
        libjpeg_turbo_rs::compress_optimized(pixels, width, height, PixelFormat::Rgb, self.quality, subsampling)
            .map_err(|cause| Error::Input(format!("JPEG cannot hold this image ({cause}); use PNG or a smaller size")))
    }

    /// The size rule alone, as in `max edge 512`.
    pub(crate) fn size_rule(&self) -> String {
        let limits = [("edge", self.max_edge), ("width", self.max_width), ("area", self.max_area)];
        let named: Vec<String> =
            limits.iter().filter_map(|(name, limit)| Some(format!("max {name} {}", (*limit)?))).collect();
        if named.is_empty() { "full size".into() } else { named.join(", ") }
    }

    /// The encoding alone, as in `JPEG 70`.
    pub(crate) fn encoding(&self) -> String {
        match self.format {
            Format::Jpeg => format!("JPEG {}", self.quality),
            Format::Png => "PNG".into(),
        }
    }
}

impl fmt::Display for ImagePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.size_rule(), self.encoding())
    }
}

pub(crate) fn resize(pixels: &RgbImage, size: Size, filter: Filter) -> RgbImage {
    let algorithm = match filter {
        Filter::Lanczos => fir::ResizeAlg::Convolution(fir::FilterType::Lanczos3),
        Filter::Bicubic => fir::ResizeAlg::Convolution(fir::FilterType::CatmullRom),
        Filter::Bilinear => fir::ResizeAlg::Convolution(fir::FilterType::Bilinear),
        Filter::Box => fir::ResizeAlg::Convolution(fir::FilterType::Box),
        Filter::Nearest => fir::ResizeAlg::Nearest,
    };
    let kind = fir::PixelType::U8x3;
    let source =
        fir::images::ImageRef::new(pixels.width(), pixels.height(), pixels, kind).expect("RGB buffer is whole");
    let mut target = fir::images::Image::new(size.width, size.height, kind);
    (fir::Resizer::new().resize(&source, &mut target, &fir::ResizeOptions::new().resize_alg(algorithm)))
        .expect("both images are RGB");
    RgbImage::from_raw(size.width, size.height, target.into_vec()).expect("RGB buffer is whole")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_default_path_is_phoneshells_to_the_pixel() {
        let path = ImagePath::preset("phoneshell").unwrap();
        assert_eq!(path, ImagePath::default());
        for (edge, size) in [(512, [235, 512]), (1024, [471, 1024]), (1536, [706, 1535]), (4000, [1320, 2868])] {
            assert_eq!(ImagePath { max_edge: Some(edge), ..path }.output_size(Size::new(1320, 2868)), size.into());
        }
    }

    #[test]
    fn lanczos_agrees_with_a_slow_independent_resizer() {
        let wave = |t: u32, period: f32| (128.0 + 80.0 * (t as f32 / period).sin()) as u8;
        let pixels = RgbImage::from_fn(330, 717, |x, y| image::Rgb([wave(x, 3.0), wave(y, 4.0), wave(x + y, 5.0)]));
        let fast = resize(&pixels, Size::new(117, 256), Filter::Lanczos);
        let slow = image::imageops::resize(&pixels, 117, 256, image::imageops::Lanczos3);
        // Rounding between the passes costs a level; a shift of a tenth of a pixel would cost seven.
        assert!(fast.iter().zip(slow.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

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
