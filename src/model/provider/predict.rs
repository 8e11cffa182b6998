//! What a rule predicts for an image of a given size.

use optotype_base::geom::Size;
use optotype_image::{ImagePath, smolvlm_sizes, within_claudes_limits};
use serde::Serialize;

use super::rule::{Resize, Rule};
use super::sizes;
use super::sizes::{CLAUDE_PATCH, OPENAI_PATCH, ROUNDING_NOISE, patches};

const OPENAI_TILE: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// `None` where the provider does not say.
    pub delivered: Option<Size>,
    pub tokens: u64,
}

impl Prediction {
    fn of(delivered: Size, tokens: u64) -> Self {
        Self {
            delivered: Some(delivered),
            tokens,
        }
    }
}

/// With no rule to go by: the smallest models spend 64 tokens on an image.
pub const FEWEST_IMAGE_TOKENS: u64 = 32;

impl Resize {
    pub fn predict(self, sent: Size) -> Prediction {
        match self {
            Resize::Claude {
                max_edge,
                max_tokens,
            } => {
                let size =
                    within_claudes_limits(sent, max_edge.get().into(), max_tokens.get().into());
                Prediction::of(size, patches(size, CLAUDE_PATCH))
            }
            Resize::Patches {
                max_edge,
                max_patches,
                multiplier,
            } => {
                let mut size = sizes::within_edge(sent, max_edge.get());
                if let Some(budget) = max_patches {
                    size = sizes::within_patches(size, budget.get());
                }
                let tokens = patches(size, OPENAI_PATCH) as f64 * multiplier;
                Prediction::of(size, (tokens - ROUNDING_NOISE).ceil() as u64)
            }
            Resize::Tiles {
                base_tokens,
                tile_tokens,
            } => {
                let size = sizes::before_tiling(sent);
                let for_tiles = u64::from(tile_tokens) * patches(size, OPENAI_TILE);
                Prediction::of(size, u64::from(base_tokens) + for_tiles)
            }
            Resize::Flat { max_edge, tokens } => Prediction {
                delivered: max_edge.map(|edge| sizes::within_edge(sent, edge.get())),
                tokens: tokens.into(),
            },
            Resize::GeminiTiles { tile_tokens } => Prediction {
                delivered: None,
                tokens: sizes::gemini_tiles(sent) * u64::from(tile_tokens),
            },
            Resize::Smart {
                factor,
                min_pixels,
                max_pixels,
            } => {
                let factor = factor.get();
                let size =
                    sizes::smart_resize(sent, factor.into(), min_pixels.into(), max_pixels.into());
                Prediction::of(size, patches(size, factor.into()))
            }
            Resize::FillGrid { factor, max_tokens } => {
                let factor = factor.get();
                let size = sizes::fill_grid(sent, factor.into(), max_tokens.get().into());
                Prediction::of(size, patches(size, factor.into()))
            }
            Resize::Smolvlm {
                max_edge,
                tile,
                tile_tokens,
                enlarge,
            } => {
                let tile = tile.get().into();
                let [_, grid] = smolvlm_sizes(sent, max_edge.get().into(), tile, enlarge);
                let tiles = patches(grid, tile);
                // An image that is cut up is also shown whole, as one more tile.
                let overview = u64::from(tiles > 1);
                Prediction::of(grid, (tiles + overview) * u64::from(tile_tokens))
            }
        }
    }
}

impl Rule {
    pub fn predict(&self, sent: Size) -> Prediction {
        self.resize.predict(sent)
    }

    /// The fewest input tokens that a request could report if this image had arrived.
    pub fn fewest_tokens(&self, sent: Size) -> u64 {
        match self.resize {
            // Some models report one tile whatever the size.
            Resize::GeminiTiles { tile_tokens } => u64::from(tile_tokens) * 3 / 4,
            Resize::Flat { tokens, .. } => u64::from(tokens) / 2,
            // A server that does not enlarge a small image has still delivered it.
            Resize::FillGrid { factor, .. } => {
                let as_sent = patches(sent, factor.get().into());
                as_sent.min(self.predict(sent).tokens) * 3 / 4
            }
            _ => self.predict(sent).tokens * 3 / 4,
        }
    }

    /// The largest image of this screen that the provider leaves alone, and the max edge that
    /// gives it, if one does.
    pub fn largest_untouched(&self, screen: Size) -> Option<(Size, Option<u32>)> {
        if matches!(
            self.resize,
            Resize::Smart { .. } | Resize::FillGrid { .. } | Resize::Smolvlm { .. }
        ) {
            // These snap each side to a grid, which no single max edge does.
            let size = self.predict(screen).delivered?;
            return self.leaves_alone(size).then_some((size, None));
        }
        for edge in (1..=screen.long_edge()).rev() {
            let path = ImagePath::default().with_max_edge(Some(edge));
            let size = path.output_size(screen);
            if self.leaves_alone(size) {
                return Some((size, Some(edge)));
            }
        }
        None
    }

    fn leaves_alone(&self, size: Size) -> bool {
        self.predict(size).delivered == Some(size)
    }
}
