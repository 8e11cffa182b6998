//! Which model is asked, and with what settings.

use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::{keywords, stored_as_text};
use serde::{Deserialize, Serialize};

use super::generation;
use super::queue::QueuePlace;
pub use crate::api::settings::{Detail, MediaResolution, OpenAiApi};
use crate::api::vendor::Vendor;
use crate::api::vendors;
use crate::editions::Edition;

keywords! {
    /// The long edge at which the embedded model cuts an image into tiles.
    pub enum Tiling {
        /// The next multiple of 512.
        Delivered = "delivered",
        /// Always 2048, as the model's own processor does.
        Enlarged = "enlarged" | "2048",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ModelName {
    None,
    #[default]
    Smol500,
    Smol256,
    Hosted(&'static Vendor, String),
    /// An agent that fetches its questions from a folder.
    Examinee(QueuePlace),
}

impl FromStr for ModelName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let trimmed = text.trim();
        let (kind, dir) = trimmed.split_once(':').unwrap_or((trimmed, ""));
        if kind.eq_ignore_ascii_case("exam") {
            return Ok(Self::Examinee(QueuePlace::at(dir)));
        }
        if let Some((vendor, name)) = trimmed.split_once('/')
            && let Some(vendor) = vendors::named(vendor)
            && !name.is_empty()
        {
            return Ok(Self::Hosted(vendor, name.to_owned()));
        }
        match trimmed.to_lowercase().as_str() {
            "none" => Ok(Self::None),
            "smolvlm" | "smolvlm-500m" => Ok(Self::Smol500),
            "smolvlm-256m" => Ok(Self::Smol256),
            _ => reject!(
                "unknown model `{text}`; use smolvlm, smolvlm-256m, none, exam:DIR, {}",
                vendors::spellings()
            ),
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Smol500 => f.write_str("smolvlm"),
            Self::Smol256 => f.write_str("smolvlm-256m"),
            Self::Hosted(vendor, name) => write!(f, "{vendor}/{name}"),
            Self::Examinee(_) => f.write_str("exam"),
        }
    }
}

stored_as_text!(ModelName);

impl ModelName {
    /// For a sentence, where `exam` would name nobody.
    pub fn in_words(&self) -> String {
        match self {
            Self::Examinee(_) => "an examinee".into(),
            named => named.to_string(),
        }
    }

    pub fn vendor(&self) -> Option<&'static Vendor> {
        match self {
            Self::Hosted(vendor, _) => Some(vendor),
            Self::None | Self::Smol500 | Self::Smol256 | Self::Examinee(_) => None,
        }
    }

    pub fn queue(&self) -> Option<&QueuePlace> {
        match self {
            Self::Examinee(place) => Some(place),
            _ => None,
        }
    }

    /// Where an embedded model's weights are on Hugging Face.
    pub fn repository(&self) -> Option<&'static str> {
        match self {
            Self::Smol500 => Some("HuggingFaceTB/SmolVLM2-500M-Video-Instruct"),
            Self::Smol256 => Some("HuggingFaceTB/SmolVLM-256M-Instruct"),
            Self::None | Self::Hosted(..) | Self::Examinee(_) => None,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<OpenAiApi>,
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

    pub fn is_examinee(&self) -> bool {
        self.name.queue().is_some()
    }

    /// [`Self::checked`] writes the cap out, so the default here is only for a model that is
    /// never asked.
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

    /// Refuses a setting that this model would ignore, and writes out the defaults that a record
    /// must state.
    pub fn checked(mut self, edition: Edition) -> Result<Self> {
        for (setting, owner) in self.settings_given() {
            if !owner.includes(&self.name) {
                reject!(
                    "`{setting}` is a setting of {}, not of {}; remove it",
                    owner.in_words(),
                    self.name
                );
            }
        }
        if self.is_examinee() && self.max_tokens.is_some() {
            reject!("an examinee's replies cannot be capped; remove `max-tokens`");
        }
        let is_out_of_range = |temperature: f64| !(0.0..=2.0).contains(&temperature);
        if self.max_tokens == Some(0) || self.temperature.is_some_and(is_out_of_range) {
            reject!("`max-tokens` must be at least 1, and `temperature` from 0 to 2");
        }
        if self.temperature.is_some()
            && edition.wire.checks_temperature
            && generation::refuses_temperature(&self.name.to_string())
        {
            reject!("{} takes no `temperature`; remove it", self.name);
        }
        if Family::Embedded.includes(&self.name) {
            self.tiling.get_or_insert(Tiling::Delivered);
        }
        let is_capped = self.name != ModelName::None && !self.is_examinee();
        self.max_tokens = is_capped.then(|| self.max_tokens_in(edition));
        Ok(self)
    }

    /// Each setting that is given and that only some models take, with those models.
    fn settings_given(&self) -> Vec<(&'static str, Family)> {
        let mut given = Vec::new();
        if self.tiling.is_some() {
            given.push(("tiling", Family::Embedded));
        }
        if self.detail.is_some() {
            given.push(("detail", Family::Taking("detail")));
        }
        if self.api.is_some() {
            given.push(("api", Family::Taking("api")));
        }
        if self.reasoning_effort.is_some() {
            given.push(("reasoning-effort", Family::Hosted));
        }
        if self.media_resolution.is_some() {
            given.push(("media-resolution", Family::Taking("media-resolution")));
        }
        if self.temperature.is_some() {
            given.push(("temperature", Family::Hosted));
        }
        given
    }
}

/// The models that share a setting.
#[derive(Clone, Copy)]
enum Family {
    Embedded,
    /// Those of the vendors that list this setting.
    Taking(&'static str),
    Hosted,
}

impl Family {
    fn includes(self, model: &ModelName) -> bool {
        match self {
            Self::Embedded => model.repository().is_some(),
            Self::Taking(setting) => model.vendor().is_some_and(|it| it.takes(setting)),
            Self::Hosted => model.vendor().is_some(),
        }
    }

    fn in_words(self) -> String {
        match self {
            Self::Embedded => "the embedded model".into(),
            Self::Taking(setting) => format!("{} models", vendors::taking(setting)),
            Self::Hosted => "hosted models".into(),
        }
    }
}
