//! The choices that a path offers.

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

impl Filter {
    /// Every filter.
    pub const ALL: &[Self] = &[
        Self::Lanczos,
        Self::Bicubic,
        Self::Bilinear,
        Self::Box,
        Self::Nearest,
    ];
}

keywords! {
    /// Which of the filter's two passes comes first. It can move a pixel by tens of levels.
    #[non_exhaustive]
    pub enum PassOrder {
        /// Across first, unless more than twice as many rows as columns are removed.
        Pillow13 = "pillow-13",
        /// As in Pillow 12.
        AcrossFirst = "across-first",
        /// As in editions 1 to 3.
        DownFirst = "down-first",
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
    /// A file's usual extension.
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
