//! Which model is asked, and with what settings.

use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::{keywords, stored_as_text};
use serde::{Deserialize, Serialize};

use crate::editions::Edition;

keywords! {
    pub enum Vendor {
        OpenAi = "openai",
        Anthropic = "anthropic",
        Gemini = "gemini",
        OpenRouter = "openrouter",
    }
}

keywords! {
    /// The long edge at which the embedded model cuts an image into tiles.
    pub enum Tiling {
        /// The next multiple of 512.
        Delivered = "delivered",
        /// Always 2048, as the model's own processor does.
        Enlarged = "enlarged" | "2048",
    }
}

keywords! {
    pub enum Detail {
        Auto = "auto",
        Low = "low",
        High = "high",
        Original = "original",
    }
}

keywords! {
    pub enum MediaResolution {
        Low = "low",
        Medium = "medium",
        High = "high",
        UltraHigh = "ultra_high" | "ultra-high",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ModelName {
    None,
    #[default]
    Smol500,
    Smol256,
    Hosted(Vendor, String),
}

impl FromStr for ModelName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hosted = text
            .trim()
            .split_once('/')
            .and_then(|(vendor, name)| Some((vendor.parse().ok()?, name)));
        Ok(match (text.trim().to_lowercase().as_str(), hosted) {
            ("none", _) => Self::None,
            ("smolvlm" | "smolvlm-500m", _) => Self::Smol500,
            ("smolvlm-256m", _) => Self::Smol256,
            (_, Some((vendor, name))) if !name.is_empty() => Self::Hosted(vendor, name.to_owned()),
            _ => reject!(
                "unknown model `{text}`; use smolvlm, smolvlm-256m, none, openai/NAME, anthropic/NAME, gemini/NAME or openrouter/NAME"
            ),
        })
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Smol500 => f.write_str("smolvlm"),
            Self::Smol256 => f.write_str("smolvlm-256m"),
            Self::Hosted(vendor, name) => write!(f, "{vendor}/{name}"),
        }
    }
}

stored_as_text!(ModelName);

impl ModelName {
    /// Where an embedded model's weights are on Hugging Face.
    pub fn repository(&self) -> Option<&'static str> {
        match self {
            Self::Smol500 => Some("HuggingFaceTB/SmolVLM2-500M-Video-Instruct"),
            Self::Smol256 => Some("HuggingFaceTB/SmolVLM-256M-Instruct"),
            Self::None | Self::Hosted(..) => None,
        }
    }
}

/// Everything about a model that can change its answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    pub name: ModelName,
    pub tiling: Option<Tiling>,
    pub detail: Option<Detail>,
    pub media_resolution: Option<MediaResolution>,
    pub reasoning_effort: Option<String>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
}

impl ModelSpec {
    pub fn named(name: ModelName) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    pub fn is_hosted(&self) -> bool {
        matches!(self.name, ModelName::Hosted(..))
    }

    /// [`Self::checked`] writes the cap out, so the default here is only for a model that is never asked.
    pub fn max_tokens(&self) -> u32 {
        self.max_tokens_in(Edition::FIRST)
    }

    fn max_tokens_in(&self, edition: Edition) -> u32 {
        let defaults = edition.defaults;
        let usual = if self.is_hosted() {
            defaults.hosted_max_tokens
        } else {
            defaults.embedded_max_tokens
        };
        self.max_tokens.unwrap_or(usual)
    }

    /// Refuses a setting that this model would ignore, and writes out the defaults that a record must state.
    pub fn checked(mut self, edition: Edition) -> Result<Self> {
        let vendor = if let ModelName::Hosted(vendor, _) = self.name {
            Some(vendor)
        } else {
            None
        };
        let (embedded, chat) = (
            self.name.repository().is_some(),
            matches!(vendor, Some(Vendor::OpenAi | Vendor::OpenRouter)),
        );
        for (setting, given, applies, owner) in [
            (
                "tiling",
                self.tiling.is_some(),
                embedded,
                "the embedded model",
            ),
            (
                "detail",
                self.detail.is_some(),
                chat,
                "openai/ and openrouter/ models",
            ),
            (
                "reasoning-effort",
                self.reasoning_effort.is_some(),
                chat,
                "openai/ and openrouter/ models",
            ),
            (
                "media-resolution",
                self.media_resolution.is_some(),
                vendor == Some(Vendor::Gemini),
                "gemini/ models",
            ),
            (
                "temperature",
                self.temperature.is_some(),
                vendor.is_some(),
                "hosted models",
            ),
        ] {
            if given && !applies {
                reject!(
                    "`{setting}` is a setting of {owner}, not of {}; remove it",
                    self.name
                );
            }
        }
        if self.max_tokens == Some(0)
            || self
                .temperature
                .is_some_and(|value| !(0.0..=2.0).contains(&value))
        {
            reject!("`max-tokens` must be at least 1, and `temperature` from 0 to 2");
        }
        self.tiling = self.tiling.or(embedded.then_some(Tiling::Delivered));
        self.max_tokens = (self.name != ModelName::None).then(|| self.max_tokens_in(edition));
        Ok(self)
    }
}
