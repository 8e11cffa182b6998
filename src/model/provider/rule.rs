//! A provider's rule, as it is written and stored.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    /// Absent for a rule that is only ever chosen by name.
    pub(super) models: Option<String>,
    /// The values of `detail`, `media_resolution` or `tiling` that it is for; empty for all.
    #[serde(default)]
    pub(super) settings: Vec<String>,
    pub date: String,
    pub source: String,
    pub resize: Resize,
    #[serde(default)]
    pub limits: ImageLimits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImageLimits {
    pub max_side: Option<u32>,
    pub max_bytes: Option<usize>,
    pub max_patches: Option<u64>,
    pub max_images: Option<u32>,
    /// With more images than this in a request, `many_images_max_side` applies.
    pub many_images: Option<u32>,
    pub many_images_max_side: Option<u32>,
}

type Positive = std::num::NonZeroU16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Resize {
    Claude {
        max_edge: Positive,
        max_tokens: Positive,
    },
    Patches {
        max_edge: Positive,
        max_patches: Option<Positive>,
        multiplier: f64,
    },
    Tiles {
        base_tokens: u32,
        tile_tokens: u32,
    },
    Flat {
        max_edge: Option<Positive>,
        tokens: u32,
    },
    GeminiTiles {
        tile_tokens: u32,
    },
    #[serde(rename = "smart-resize")]
    Smart {
        factor: Positive,
        min_pixels: u32,
        max_pixels: u32,
    },
    FillGrid {
        factor: Positive,
        max_tokens: Positive,
    },
    Smolvlm {
        max_edge: Positive,
        tile: Positive,
        tile_tokens: u32,
        enlarge: bool,
    },
}
