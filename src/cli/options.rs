//! Groups of flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use optotype_image::{Chroma, Filter, Format, ImagePath};

use crate::model::Transport;
use crate::run::options::ChartChoice;
use crate::schema::cost::{Limits, Prices};
use crate::schema::model::{Detail, MediaResolution, ModelName, ModelSpec, Tiling};
use crate::schema::provider::ProviderRules;

#[derive(Args)]
#[command(next_help_heading = "Charts")]
pub struct ChartFlags {
    /// A preset, or points and scale as in 440x956@3 [default: a server's or a phone's own; else iphone-17-pro-max]
    #[arg(long)]
    pub screen: Option<String>,
    /// A built-in chart spec, or a TOML file [default: digits]
    #[arg(long)]
    spec: Option<String>,
    /// Chooses the strings and positions [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// The text size that must be readable, in points; when given, calibrate exits 1 unless a setting meets it [default: 11]
    #[arg(long, value_name = "PT")]
    pub need: Option<f64>,
}

impl ChartFlags {
    pub fn choice(&self) -> ChartChoice {
        ChartChoice {
            screen: self.screen.clone(),
            spec: self.spec.clone(),
            seed: self.seed,
            need_pt: self.need,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Path")]
pub struct PathFlags {
    /// The preset that the other flags start from: phoneshell or lossless
    #[arg(long, default_value = "phoneshell", value_name = "PRESET")]
    path: String,
    /// Limits on the longer side, in pixels
    #[arg(long, value_delimiter = ',', value_name = "PX")]
    max_edge: Vec<u32>,
    /// Limits on the width, in pixels
    #[arg(long, value_delimiter = ',', value_name = "PX")]
    max_width: Vec<u32>,
    /// Limits on width x height, in pixels
    #[arg(long, value_delimiter = ',', value_name = "PX")]
    max_area: Vec<u32>,
    /// JPEG qualities, from 1 to 100 [default: 70]
    #[arg(long, value_delimiter = ',')]
    quality: Vec<u8>,
    /// lanczos, bicubic, bilinear, box or nearest
    #[arg(long, value_delimiter = ',')]
    pub filter: Vec<Filter>,
    /// jpeg, png or webp (lossless)
    #[arg(long)]
    pub format: Option<Format>,
    /// 4:2:0, 4:2:2 or 4:4:4
    #[arg(long)]
    chroma: Option<Chroma>,
}

impl PathFlags {
    pub fn limits_size(&self) -> bool {
        !(self.max_edge.is_empty() && self.max_width.is_empty() && self.max_area.is_empty())
    }

    /// Whether a flag is given that only our own resizer and encoder can honour.
    pub fn shapes_encoding(&self) -> bool {
        !self.filter.is_empty() || self.chroma.is_some()
    }

    pub fn sets_format(&self) -> bool {
        !self.quality.is_empty() || self.format.is_some()
    }

    /// Whether any flag asks for something to be done to the image.
    pub fn is_given(&self) -> bool {
        self.limits_size() || self.shapes_encoding() || self.sets_format()
    }

    pub fn one(&self, usual_edge: &[u32]) -> anyhow::Result<ImagePath> {
        let settings = self.settings(usual_edge)?;
        ensure!(
            settings.len() == 1,
            "this command works at one setting; give each path flag one value"
        );
        Ok(settings[0])
    }

    /// Every combination of the listed values. `usual_edges` apply when no size limit is given.
    pub fn settings(&self, usual_edges: &[u32]) -> anyhow::Result<Vec<ImagePath>> {
        let mut base = crate::editions::Edition::newest().path_preset(&self.path)?;
        base.format = self.format.unwrap_or(base.format);
        base.chroma = self.chroma.unwrap_or(base.chroma);
        ensure!(
            base.format == Format::Jpeg || self.quality.is_empty() && self.chroma.is_none(),
            "only JPEG has a --quality or --chroma; remove them, or use --format jpeg"
        );
        let mut settings = vec![base];
        sweep(&mut settings, &self.filter, |path, filter| {
            path.filter = filter
        })?;
        sweep(
            &mut settings,
            if self.limits_size() {
                &self.max_edge
            } else {
                usual_edges
            },
            |path, edge| path.max_edge = Some(edge),
        )?;
        sweep(&mut settings, &self.max_width, |path, width| {
            path.max_width = Some(width)
        })?;
        sweep(&mut settings, &self.max_area, |path, area| {
            path.max_area = Some(area)
        })?;
        sweep(&mut settings, &self.quality, |path, quality| {
            path.quality = quality
        })?;
        settings.iter().try_for_each(ImagePath::validate)?;
        Ok(settings)
    }
}

fn sweep<T: Copy + PartialEq>(
    settings: &mut Vec<ImagePath>,
    values: &[T],
    set: fn(&mut ImagePath, T),
) -> anyhow::Result<()> {
    ensure!(
        settings.len() * values.len() <= 64,
        "that is more than 64 settings; sweep fewer at a time"
    );
    let distinct = || {
        values
            .iter()
            .enumerate()
            .filter(|&(index, value)| !values[..index].contains(value))
    };
    let with = |mut path: ImagePath, value: T| {
        set(&mut path, value);
        path
    };
    if !values.is_empty() {
        *settings = settings
            .iter()
            .flat_map(|&path| distinct().map(move |(_, &value)| with(path, value)))
            .collect();
    }
    Ok(())
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// smolvlm (embedded; the default), smolvlm-256m, none, openai/NAME, anthropic/NAME, gemini/NAME or openrouter/NAME
    #[arg(long)]
    pub model: Option<ModelName>,
    /// The embedded model's tiling: delivered, or enlarged to 2048 as its own processor does [default: delivered]
    #[arg(long)]
    tiling: Option<Tiling>,
    /// OpenAI's image detail: auto, low, high or original
    #[arg(long)]
    detail: Option<Detail>,
    /// Gemini's media resolution: low, medium, high or ultra_high
    #[arg(long, value_name = "LEVEL")]
    media_resolution: Option<MediaResolution>,
    /// OpenAI's reasoning effort, such as none or low
    #[arg(long, value_name = "EFFORT")]
    reasoning_effort: Option<String>,
    /// Sent only if given, since many models refuse it
    #[arg(long)]
    temperature: Option<f64>,
    /// The cap on a reply, thinking included [default: 4096; 256 for the embedded model]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
}

impl ModelFlags {
    /// `base` with these flags laid over it. Naming a model starts from that model's defaults.
    pub fn over(&self, base: &ModelSpec) -> optotype_base::error::Result<ModelSpec> {
        let base = self
            .model
            .clone()
            .filter(|name| *name != base.name)
            .map_or_else(|| base.clone(), ModelSpec::named);
        let spec = ModelSpec {
            tiling: self.tiling.or(base.tiling),
            detail: self.detail.or(base.detail),
            media_resolution: self.media_resolution.or(base.media_resolution),
            reasoning_effort: self.reasoning_effort.clone().or(base.reasoning_effort),
            temperature: self.temperature.or(base.temperature),
            max_tokens: self.max_tokens.or(base.max_tokens),
            name: base.name,
        };
        spec.checked(crate::editions::Edition::newest())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reaching the model")]
pub struct TransportFlags {
    /// Another server for the model's API, as in http://127.0.0.1:8000/v1; it needs no key
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// A folder with the embedded model's config.json, tokenizer.json and model.safetensors
    #[arg(long, value_name = "DIR")]
    weights: Option<PathBuf>,
    /// Seconds to wait for one reply
    #[arg(long, default_value_t = 180.0, value_name = "SECONDS")]
    timeout: f64,
    /// Requests for one call before giving up on it
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=20))]
    attempts: u32,
}

impl TransportFlags {
    pub fn transport<'a>(
        &self,
        models: impl IntoIterator<Item = &'a ModelSpec> + Clone,
    ) -> anyhow::Result<Transport> {
        ensure!(
            (0.01..=86_400.0).contains(&self.timeout),
            "--timeout must be from 0.01 to 86400 seconds"
        );
        let (hosted, embedded) = (
            models.clone().into_iter().any(ModelSpec::is_hosted),
            models
                .into_iter()
                .any(|model| model.name.repository().is_some()),
        );
        ensure!(
            self.base_url.is_none() || hosted,
            "--base-url moves a hosted model; name one, as in --model openai/NAME"
        );
        ensure!(
            self.weights.is_none() || embedded,
            "--weights is for the embedded model; remove it, or use --model smolvlm"
        );
        Ok(Transport {
            base_url: self.base_url.clone(),
            weights: self.weights.clone(),
            timeout: Duration::from_secs_f64(self.timeout),
            attempts: self.attempts,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Cost")]
pub struct CostFlags {
    /// Stop before the run's requests, retries included, exceed this
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// Stop before the run's cost could exceed this; needs prices
    #[arg(long, value_name = "USD")]
    max_usd: Option<f64>,
    /// Dollars per million input tokens
    #[arg(long, requires = "price_out", value_name = "USD")]
    price_in: Option<f64>,
    /// Dollars per million output tokens
    #[arg(long, requires = "price_in", value_name = "USD")]
    price_out: Option<f64>,
    /// A TOML file of provider rules, tried before the built-in ones
    #[arg(long, value_name = "FILE")]
    providers: Option<PathBuf>,
}

impl CostFlags {
    pub fn limits(&self) -> Limits {
        Limits {
            max_calls: self.max_calls,
            max_usd: self.max_usd,
        }
    }

    pub fn prices(&self) -> Option<Prices> {
        Some(Prices {
            input: self.price_in?,
            output: self.price_out?,
        })
    }

    pub fn rules(&self) -> optotype_base::error::Result<ProviderRules> {
        ProviderRules::load(self.providers.as_deref())
    }
}

impl PathFlags {
    pub fn choice(&self) -> crate::run::options::PathChoice {
        crate::run::options::PathChoice {
            preset: Some(self.path.clone()),
            max_edge: self.max_edge.clone(),
            max_width: self.max_width.clone(),
            max_area: self.max_area.clone(),
            quality: self.quality.clone(),
            filter: self.filter.clone(),
            format: self.format,
            chroma: self.chroma,
        }
    }
}

impl ModelFlags {
    pub fn choice(&self) -> crate::run::options::ModelChoice {
        crate::run::options::ModelChoice {
            name: self.model.clone(),
            tiling: self.tiling,
            detail: self.detail,
            media_resolution: self.media_resolution,
            reasoning_effort: self.reasoning_effort.clone(),
            temperature: self.temperature,
            max_tokens: self.max_tokens,
        }
    }
}

impl TransportFlags {
    pub fn options(&self) -> anyhow::Result<Transport> {
        ensure!(
            (0.01..=86_400.0).contains(&self.timeout),
            "--timeout must be from 0.01 to 86400 seconds"
        );
        Ok(Transport {
            base_url: self.base_url.clone(),
            weights: self.weights.clone(),
            timeout: Duration::from_secs_f64(self.timeout),
            attempts: self.attempts,
        })
    }
}

impl CostFlags {
    pub fn options(&self) -> anyhow::Result<crate::run::options::CostOptions> {
        Ok(crate::run::options::CostOptions {
            limits: self.limits(),
            prices: self.prices(),
            providers: self.rules()?,
        })
    }
}
