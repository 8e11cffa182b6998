//! Providers' published rules: what each is predicted to do to an image, and what it charges for it.

use std::path::Path;

use optotype_base::error::{Error, Result, reject};
use optotype_base::format::PROVIDER_FILE;
use optotype_base::geom::Size;
use optotype_image::{ImagePath, smolvlm_sizes};
use regex::RegexBuilder;
use serde::{Deserialize, Serialize};

use crate::schema::model::ModelSpec;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    /// Absent for a rule that is only ever chosen by name.
    models: Option<String>,
    #[serde(default)]
    settings: Vec<String>,
    pub date: String,
    pub source: String,
    resize: Resize,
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
enum Resize {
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
    Smolvlm {
        max_edge: Positive,
        tile: Positive,
        tile_tokens: u32,
        enlarge: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// `None` where the provider does not say.
    pub delivered: Option<Size>,
    pub tokens: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderRules {
    #[serde(default, rename = "format")]
    _format: u32,
    pub rule: Vec<Rule>,
}

impl ProviderRules {
    /// The user's rules, if any, ahead of the built-in ones.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let mut rules: Self =
            PROVIDER_FILE.parse_toml(include_str!("../../calibration/providers.toml"))?;
        if let Some(file) = file {
            let own: Self = PROVIDER_FILE.read_toml(file)?;
            rules.rule.splice(0..0, own.rule);
        }
        Ok(rules)
    }

    pub fn named(&self, name: &str) -> Result<Rule> {
        let found = self
            .rule
            .iter()
            .find(|rule| rule.name.eq_ignore_ascii_case(name));
        found.cloned().ok_or_else(|| {
            Error::Input(format!(
                "unknown provider rule `{name}`; `optotype presets` lists them"
            ))
        })
    }

    pub fn for_model(&self, model: &ModelSpec) -> Result<Option<Rule>> {
        let setting = (model.detail.map(|detail| detail.to_string()))
            .or(model.media_resolution.map(|level| level.to_string()))
            .or(model.tiling.map(|tiling| tiling.to_string()))
            .unwrap_or_else(|| "default".into());
        for rule in &self.rule {
            let Some(pattern) = &rule.models else {
                continue;
            };
            let Ok(pattern) = RegexBuilder::new(pattern).case_insensitive(true).build() else {
                reject!(
                    "`models` of the provider rule `{}` is not a regular expression; correct it",
                    rule.name
                );
            };
            let set = rule.settings.is_empty()
                || rule
                    .settings
                    .iter()
                    .any(|listed| listed.eq_ignore_ascii_case(&setting));
            if set && pattern.is_match(&model.name.to_string()) {
                return Ok(Some(rule.clone()));
            }
        }
        Ok(None)
    }
}

/// How many squares of `side` cover an image.
pub fn patches(size: Size, side: u32) -> u64 {
    u64::from(size.width.div_ceil(side)) * u64::from(size.height.div_ceil(side))
}

/// An image's tokens where no rule is known: about one for each 28-pixel square, the densest common encoding.
pub fn rough_tokens(size: Size) -> u64 {
    patches(size, 28)
}

fn scaled(size: Size, ratio: f64, round: fn(f64) -> f64) -> Size {
    size.sides()
        .map(|side| round(side * ratio).max(1.0) as u32)
        .into()
}

fn within_edge(size: Size, edge: u16) -> Size {
    scaled(
        size,
        (f64::from(edge) / f64::from(size.long_edge())).min(1.0),
        f64::round,
    )
}

/// A product that should be whole must not lose a pixel to floating point.
fn floor(value: f64) -> f64 {
    (value + 1e-9).floor()
}

fn claude(size: Size, max_edge: u32, max_tokens: u64) -> Size {
    let aspect = f64::from(size.long_edge()) / f64::from(size.short_edge());
    let at = |long: u32| {
        size.oriented_like(
            long,
            ((f64::from(long) / aspect).round_ties_even() as u32).max(1),
        )
    };
    (1..=size.long_edge().min(max_edge))
        .rev()
        .map(at)
        .find(|&size| patches(size, 28) <= max_tokens)
        .unwrap_or(size)
}

fn within_patches(size: Size, budget: u16) -> Size {
    if patches(size, 32) <= budget.into() {
        return size;
    }
    let ratio = (1024.0 * f64::from(budget) / size.area() as f64).sqrt();
    let [across, down] = size
        .sides()
        .map(|side| side * ratio / 32.0)
        .map(|count| floor(count).max(1.0) / count);
    scaled(size, ratio * across.min(down), floor)
}

fn smart_resize(size: Size, factor: f64, min_pixels: f64, max_pixels: f64) -> Size {
    let snap = |ratio: f64, round: fn(f64) -> f64| {
        Size::from(
            size.sides()
                .map(|side| (round(side * ratio / factor).max(1.0) * factor) as u32),
        )
    };
    let (nearest, area) = (snap(1.0, f64::round_ties_even), size.area() as f64);
    match nearest.area() as f64 {
        rounded if rounded > max_pixels => snap((max_pixels / area).sqrt(), floor),
        rounded if rounded < min_pixels => snap((min_pixels / area).sqrt(), f64::ceil),
        _ => nearest,
    }
}

impl Rule {
    pub fn predict(&self, sent: Size) -> Prediction {
        let (delivered, tokens) = match self.resize {
            Resize::Claude {
                max_edge,
                max_tokens,
            } => {
                let size = claude(sent, max_edge.get().into(), max_tokens.get().into());
                (Some(size), patches(size, 28))
            }
            Resize::Patches {
                max_edge,
                max_patches,
                multiplier,
            } => {
                let size = within_edge(sent, max_edge.get());
                let size = max_patches.map_or(size, |budget| within_patches(size, budget.get()));
                (
                    Some(size),
                    (patches(size, 32) as f64 * multiplier - 1e-9).ceil() as u64,
                )
            }
            Resize::Tiles {
                base_tokens,
                tile_tokens,
            } => {
                let size = within_edge(sent, 2048);
                let size = scaled(size, (768.0 / f64::from(size.short_edge())).min(1.0), floor);
                (
                    Some(size),
                    u64::from(base_tokens) + u64::from(tile_tokens) * patches(size, 512),
                )
            }
            Resize::Flat { max_edge, tokens } => (
                max_edge.map(|edge| within_edge(sent, edge.get())),
                tokens.into(),
            ),
            Resize::GeminiTiles { tile_tokens } => {
                let tiles = if sent.long_edge() <= 384 {
                    1
                } else {
                    patches(sent, (sent.short_edge() * 2 / 3).max(1))
                };
                (None, tiles * u64::from(tile_tokens))
            }
            Resize::Smart {
                factor,
                min_pixels,
                max_pixels,
            } => {
                let size = smart_resize(
                    sent,
                    factor.get().into(),
                    min_pixels.into(),
                    max_pixels.into(),
                );
                (Some(size), patches(size, factor.get().into()))
            }
            Resize::Smolvlm {
                max_edge,
                tile,
                tile_tokens,
                enlarge,
            } => {
                let [_, grid] =
                    smolvlm_sizes(sent, max_edge.get().into(), tile.get().into(), enlarge);
                let tiles = patches(grid, tile.get().into());
                (
                    Some(grid),
                    (tiles + u64::from(tiles > 1)) * u64::from(tile_tokens),
                )
            }
        };
        Prediction { delivered, tokens }
    }

    /// The fewest input tokens that a request could report if this image had arrived.
    pub fn fewest_tokens(&self, sent: Size) -> u64 {
        match self.resize {
            // Some models report one tile whatever the size.
            Resize::GeminiTiles { tile_tokens } => u64::from(tile_tokens) * 3 / 4,
            Resize::Flat { tokens, .. } => u64::from(tokens) / 2,
            _ => self.predict(sent).tokens * 3 / 4,
        }
    }

    /// The largest image of this screen that the provider leaves alone, and the max edge that gives it, if one does.
    pub fn largest_untouched(&self, screen: Size) -> Option<(Size, Option<u32>)> {
        let untouched = |size: Size| self.predict(size).delivered == Some(size);
        if matches!(self.resize, Resize::Smart { .. } | Resize::Smolvlm { .. }) {
            // These snap each side to a grid, which no single max edge does.
            return self
                .predict(screen)
                .delivered
                .filter(|&size| untouched(size))
                .map(|size| (size, None));
        }
        let at = |edge: u32| {
            (
                ImagePath::default()
                    .with_max_edge(Some(edge))
                    .output_size(screen),
                Some(edge),
            )
        };
        (1..=screen.long_edge())
            .rev()
            .map(at)
            .find(|&(size, _)| untouched(size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_reproduce_the_published_vectors() {
        let rules = ProviderRules::load(None).unwrap();
        for (rule, sent, delivered, tokens) in [
            ("claude-standard", [200, 200], [200, 200], 64),
            ("claude-standard", [1000, 1000], [1000, 1000], 1296),
            ("claude-standard", [1092, 1092], [1092, 1092], 1521),
            ("claude-standard", [1920, 1080], [1456, 819], 1560),
            ("claude-standard", [3840, 2160], [1456, 819], 1560),
            // Anthropic's table says 1269; its stated algorithm, which rounds ties to even, gives 1270.
            ("claude-standard", [2000, 1500], [1270, 952], 1564),
            ("claude-standard", [1075, 1520], [924, 1307], 1551),
            ("claude-high-res", [1920, 1080], [1920, 1080], 2691),
            ("claude-high-res", [2000, 1500], [2000, 1500], 3888),
            ("claude-high-res", [1075, 1520], [1075, 1520], 2145),
            ("claude-high-res", [3840, 2160], [2576, 1449], 4784),
            ("claude-high-res", [2356, 1530], [2356, 1530], 4675),
            (
                "openai-patches-uncapped-high",
                [1024, 1024],
                [1024, 1024],
                1229,
            ),
            (
                "openai-patches-uncapped-high",
                [4096, 512],
                [4096, 512],
                2458,
            ),
            (
                "openai-patches-uncapped-high",
                [2048, 2048],
                [1600, 1600],
                3000,
            ),
            ("openai-patches-1536", [1800, 2400], [1056, 1408], 1452),
            ("openai-tiles-4o", [1024, 1024], [768, 768], 765),
            ("openai-tiles-4o", [2048, 4096], [768, 1536], 1105),
            ("openai-tiles-4o-low", [4096, 8192], [256, 512], 85),
            ("qwen3-vl", [768, 400], [768, 384], 288),
            ("qwen3-vl", [800, 336], [800, 320], 250),
            ("qwen3-vl", [400, 400], [384, 384], 144),
            ("qwen3-vl", [640, 240], [640, 256], 160),
            ("qwen2.5-vl", [966, 560], [952, 560], 680),
            ("qwen3-vl-ollama", [235, 512], [704, 1536], 1056),
            ("qwen2.5-vl-ollama", [1320, 2868], [1204, 2632], 4042),
            ("smolvlm", [1920, 1080], [2048, 1536], 832),
            ("smolvlm-delivered", [706, 1535], [1024, 1536], 448),
        ] {
            let expected = Prediction {
                delivered: Some(delivered.into()),
                tokens,
            };
            assert_eq!(
                rules.named(rule).unwrap().predict(sent.into()),
                expected,
                "{rule} {sent:?}"
            );
        }
        assert_eq!(
            rules
                .named("gemini-tiles")
                .unwrap()
                .predict(Size::new(960, 540)),
            Prediction {
                delivered: None,
                tokens: 1548
            }
        );
        let (size, _) = rules
            .named("claude-standard")
            .unwrap()
            .largest_untouched(Size::new(1920, 1080))
            .unwrap();
        assert_eq!(size, Size::new(1456, 819));
    }

    #[test]
    fn a_models_name_chooses_its_rule_and_an_unknown_model_has_none() {
        let rules = ProviderRules::load(None).unwrap();
        for (model, rule) in [
            ("anthropic/claude-opus-4-6", Some("claude-standard")),
            (
                "anthropic/claude-haiku-4-5-20251001",
                Some("claude-standard"),
            ),
            (
                "anthropic/claude-sonnet-4-20250514",
                Some("claude-standard"),
            ),
            (
                "openrouter/anthropic/claude-sonnet-4.5",
                Some("claude-standard"),
            ),
            ("anthropic/claude-opus-4-7", Some("claude-high-res")),
            ("anthropic/claude-sonnet-5-5", Some("claude-high-res")),
            ("openai/gpt-4o-2024-08-06", Some("openai-tiles-4o")),
            ("openai/gpt-5.4-mini", Some("openai-patches-high")),
            ("openai/gpt-6-astra", Some("openai-patches-original")),
            ("openai/Qwen/Qwen3-VL-8B-Instruct", Some("qwen3-vl")),
            (
                "openai/HuggingFaceTB/SmolVLM-256M-Instruct",
                Some("smolvlm"),
            ),
            ("gemini/gemini-3.1-pro", Some("gemini-3-high")),
            ("openai/gpt-5-nano", None),
            ("openai/my-model", None),
        ] {
            let found = rules
                .for_model(&ModelSpec::named(model.parse().unwrap()))
                .unwrap();
            assert_eq!(
                found.as_ref().map(|rule| rule.name.as_str()),
                rule,
                "{model}"
            );
        }
    }
}
