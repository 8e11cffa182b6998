//! The path under test: a size rule, a filter and an encoding.

use std::fmt;

use image::codecs::png::CompressionType;
use optotype_base::error::{Result, reject};
use optotype_base::geom::Size;
use serde::{Deserialize, Serialize};

use crate::decoding::ImageInfo;
use crate::encoding::{Encoded, write_jpeg, write_png, write_webp};
use crate::fit::{Fit, Limits};
use crate::settings::{Chroma, Filter, Format, PassOrder};

/// What is done to a screenshot before a model sees it. The default has no size limit, and gives
/// the bytes of Pillow 13's `resize(size, LANCZOS)` and `save(quality=70, optimize=True)`, once
/// whatever is transparent has been laid over white.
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
    /// How the size is fitted to the limits.
    #[serde(skip_serializing_if = "is_usual")]
    pub fit: Fit,
    /// The order of the filter's passes. `None` is Pillow 13's, or in a stored run its edition's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<PassOrder>,
    /// Gives the bytes of editions 1 to 3, which go down first and use the general codecs.
    #[serde(skip)]
    pub(crate) as_first_released: bool,
    /// Decodes a JPEG at full size even for [`Fit::Thumbnail`], as editions 4 and 5 do.
    #[serde(skip)]
    pub(crate) never_drafts: bool,
    /// Shows the colours beneath transparent pixels, as Pillow's `convert("RGB")` does.
    #[serde(skip)]
    pub drops_alpha: bool,
}

fn is_usual(fit: &Fit) -> bool {
    *fit == Fit::default()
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
            fit: Fit::default(),
            order: None,
            as_first_released: false,
            never_drafts: false,
            drops_alpha: false,
        }
    }
}

impl ImagePath {
    /// Refuses a limit of 0, or a quality that is out of range.
    pub fn validate(&self) -> Result<()> {
        for (name, limit) in self.named_limits() {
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

    fn named_limits(&self) -> [(&'static str, Option<u32>); 3] {
        [
            ("edge", self.max_edge),
            ("width", self.max_width),
            ("area", self.max_area),
        ]
    }

    /// The size that a screenshot of `source` pixels comes out at. Only a [`Fit`] that says so
    /// enlarges it.
    pub fn output_size(&self, source: Size) -> Size {
        self.fit.size(source, self.limits())
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            edge: self.max_edge,
            width: self.max_width,
            area: self.max_area,
        }
    }

    pub(crate) fn pass_order(&self) -> PassOrder {
        match self.order {
            Some(chosen) => chosen,
            None if self.as_first_released => PassOrder::DownFirst,
            None => PassOrder::Pillow13,
        }
    }

    /// Encodes pixels with the general encoder of this path's format.
    pub(crate) fn encode(&self, rgb: &[u8], size: Size) -> Result<Encoded> {
        match self.format {
            Format::Jpeg => write_jpeg(rgb, size, self.quality, self.chroma),
            Format::Png => Ok(write_png(rgb, size, CompressionType::Default)),
            Format::WebP => write_webp(rgb, size),
        }
    }

    /// This path with no max edge, width or area.
    pub fn without_size_limits(self) -> Self {
        Self {
            max_edge: None,
            max_width: None,
            max_area: None,
            ..self
        }
    }

    /// This path with another max edge.
    pub fn with_max_edge(self, max_edge: Option<u32>) -> Self {
        Self { max_edge, ..self }
    }

    /// Whether it has any rule for the size.
    pub fn limits_size(&self) -> bool {
        let limit = self.max_edge.or(self.max_width).or(self.max_area);
        limit.is_some() || self.fit.has_own_limit()
    }

    /// Whether an image of this size is within the limits, but for a side that was rounded up.
    pub fn allows(&self, size: Size) -> bool {
        let trimmed = Size::new(size.width.max(2) - 1, size.height.max(2) - 1);
        let fitted = self.output_size(trimmed);
        self.output_size(size) == size
            || (fitted.width >= trimmed.width && fitted.height >= trimmed.height)
    }
}

impl fmt::Display for ImagePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.size_rule(), self.encoding())
    }
}

impl ImageInfo {
    /// Its format and quality, as in `JPEG 70`.
    pub fn encoding(&self) -> String {
        ImagePath::default().encoded_as(self).encoding()
    }
}

/// What our own crates need of a path, beyond its public interface.
pub trait PathInternals {
    /// This preset, treating transparency as its real stack does. Only Qwen's lays it over white.
    fn like_its_stack(self) -> Self;
    /// This path's size rule, with the encoding that another program was seen to use.
    fn encoded_as(self, seen: &ImageInfo) -> Self;
    /// The size rule alone, as in `max edge 512`.
    fn size_rule(&self) -> String;
    /// The encoding alone, as in `JPEG 70`.
    fn encoding(&self) -> String;
    /// Gives the bytes of editions 1 to 3.
    fn first_released(self) -> Self;
    /// Decodes every JPEG at full size, as editions before 6 do.
    fn without_drafts(self) -> Self;
}

impl PathInternals for ImagePath {
    fn like_its_stack(self) -> Self {
        Self {
            drops_alpha: !matches!(self.fit, Fit::Qwen2 | Fit::Qwen3),
            ..self
        }
    }

    fn encoded_as(self, seen: &ImageInfo) -> Self {
        let format = seen.media_type.trim_start_matches("image/").parse();
        let chroma = seen.chroma.as_ref().and_then(|chroma| chroma.parse().ok());
        Self {
            format: format.unwrap_or(self.format),
            quality: seen.quality.unwrap_or(self.quality),
            chroma: chroma.unwrap_or(self.chroma),
            ..self
        }
    }

    fn size_rule(&self) -> String {
        let mut named = Vec::new();
        if self.fit.has_own_limit() {
            named.push(format!("{}'s size", self.fit));
        }
        for (name, limit) in self.named_limits() {
            if let Some(pixels) = limit {
                named.push(format!("max {name} {pixels}"));
            }
        }
        if named.is_empty() {
            "full size".into()
        } else {
            named.join(", ")
        }
    }

    fn encoding(&self) -> String {
        match self.format {
            Format::Jpeg => format!("JPEG {}", self.quality),
            Format::Png => "PNG".into(),
            Format::WebP => "WebP".into(),
        }
    }

    fn first_released(self) -> Self {
        Self {
            as_first_released: true,
            ..self
        }
    }

    fn without_drafts(self) -> Self {
        Self {
            never_drafts: true,
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_default_path_is_phoneshells_to_the_pixel() {
        let phone = Size::new(1320, 2868);
        for (edge, size) in [
            (512, [235, 512]),
            (1024, [471, 1024]),
            (1536, [706, 1535]),
            (4000, [1320, 2868]),
        ] {
            let path = ImagePath::default().with_max_edge(Some(edge));
            assert_eq!(path.output_size(phone), size.into());
        }
    }

    proptest! {
        #[test]
        fn every_limit_holds_and_nothing_is_enlarged(
            width in 200..6000u32,
            height in 200..6000u32,
            max_edge in 64..4000u32,
            max_width in 64..4000u32,
            max_area in 9999..9_000_000u32,
        ) {
            let path = ImagePath {
                max_edge: Some(max_edge),
                max_width: Some(max_width),
                max_area: Some(max_area),
                ..ImagePath::default()
            };
            let size = path.output_size(Size::new(width, height));
            prop_assert!(size.long_edge() <= max_edge);
            prop_assert!(size.width <= max_width.min(width));
            prop_assert!(size.area() <= max_area.into());
        }
    }
}
