//! Groups of flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use optotype_image::{Chroma, Filter, Format};

use super::{ChartChoice, CostOptions, ModelChoice, PathChoice};
use crate::api::header::Header;
use crate::model::Transport;
use crate::model::cost::{Limits, Prices};
use crate::model::provider::ProviderRules;
use crate::model::spec::{Detail, MediaResolution, ModelName, OpenAiApi, Tiling};

pub fn timeout(flag: &str, seconds: f64) -> anyhow::Result<Duration> {
    ensure!(
        (0.01..=86_400.0).contains(&seconds),
        "{flag} must be from 0.01 to 86400 seconds"
    );
    Ok(Duration::from_secs_f64(seconds))
}

#[derive(Args)]
#[command(next_help_heading = "Charts")]
pub struct ChartFlags {
    /// A preset, or points and scale as in 440x956@3 [default: a server's or a phone's own; else
    /// iphone-17-pro-max]
    #[arg(long)]
    screen: Option<String>,
    /// A built-in chart spec, or a TOML file [default: digits]
    #[arg(long)]
    spec: Option<String>,
    /// Chooses the strings and positions [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// The text size that must be readable, in points; when given, calibrate exits 1 unless a
    /// setting meets it [default: 11]
    #[arg(long, value_name = "PT")]
    need: Option<f64>,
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

#[derive(Clone, Copy, PartialEq)]
enum MaxEdge {
    Auto,
    Pixels(u32),
}

impl MaxEdge {
    fn pixels(self) -> Option<u32> {
        match self {
            Self::Auto => None,
            Self::Pixels(pixels) => Some(pixels),
        }
    }
}

fn max_edge(text: &str) -> Result<MaxEdge, &'static str> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(MaxEdge::Auto);
    }
    text.parse()
        .map(MaxEdge::Pixels)
        .or(Err("give a number of pixels, such as 1024, or auto"))
}

#[derive(Args)]
#[command(next_help_heading = "Path")]
pub struct PathFlags {
    /// A real stack's path, which the other flags change; `optotype presets` lists them
    /// [default: pillow]
    #[arg(long, value_name = "PRESET")]
    path: Option<String>,
    /// Limits on the longer side, in pixels; or auto, for calibrate to search
    #[arg(long, value_delimiter = ',', value_name = "PX", value_parser = max_edge)]
    max_edge: Vec<MaxEdge>,
    /// Limits on the width, in pixels
    #[arg(long, value_delimiter = ',', value_name = "PX")]
    max_width: Vec<u32>,
    /// Limits on width x height, in pixels
    #[arg(long, value_delimiter = ',', value_name = "PX")]
    max_area: Vec<u32>,
    /// JPEG qualities, from 1 to 100 [default: 70, or the preset's]
    #[arg(long, value_delimiter = ',')]
    quality: Vec<u8>,
    /// lanczos, bicubic, bilinear, box or nearest
    #[arg(long, value_delimiter = ',')]
    filter: Vec<Filter>,
    /// jpeg, png or webp (lossless)
    #[arg(long)]
    format: Option<Format>,
    /// 4:2:0, 4:2:2 or 4:4:4
    #[arg(long, value_delimiter = ',')]
    chroma: Vec<Chroma>,
}

impl PathFlags {
    pub fn choice(&self) -> PathChoice {
        PathChoice {
            preset: self.path.clone(),
            max_edge: self
                .max_edge
                .iter()
                .filter_map(|edge| edge.pixels())
                .collect(),
            searches_edge: self.max_edge.contains(&MaxEdge::Auto),
            max_width: self.max_width.clone(),
            max_area: self.max_area.clone(),
            quality: self.quality.clone(),
            filter: self.filter.clone(),
            format: self.format,
            chroma: self.chroma.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// smolvlm (embedded; the default), smolvlm-256m, none, openai/NAME, anthropic/NAME,
    /// gemini/NAME, openrouter/NAME or azure/DEPLOYMENT
    #[arg(long)]
    model: Option<ModelName>,
    /// The embedded model's tiling: delivered, or enlarged to 2048 as its own processor does
    /// [default: delivered]
    #[arg(long)]
    tiling: Option<Tiling>,
    /// OpenAI's image detail: auto, low, high or original
    #[arg(long)]
    detail: Option<Detail>,
    /// Gemini's media resolution: low, medium, high or ultra_high
    #[arg(long, value_name = "LEVEL")]
    media_resolution: Option<MediaResolution>,
    /// How hard a hosted model thinks, in its vendor's words, such as low or high
    #[arg(long, value_name = "EFFORT")]
    reasoning_effort: Option<String>,
    /// Sent only if given, since many models refuse it
    #[arg(long)]
    temperature: Option<f64>,
    /// The cap on a reply, thinking included [default: 4096; 256 for the embedded model]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// Which of OpenAI's APIs to use: chat or responses [default: whichever the model needs]
    #[arg(long)]
    api: Option<OpenAiApi>,
}

impl ModelFlags {
    pub fn choice(&self) -> ModelChoice {
        ModelChoice {
            name: self.model.clone(),
            tiling: self.tiling,
            detail: self.detail,
            media_resolution: self.media_resolution,
            reasoning_effort: self.reasoning_effort.clone(),
            temperature: self.temperature,
            max_tokens: self.max_tokens,
            api: self.api,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reaching the model")]
pub struct TransportFlags {
    /// Another server for the model's API, as in http://127.0.0.1:8000/v1. Your vendor's key
    /// is not sent there; if it needs one, give --header
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Sent with every request to a hosted model, and never stored; repeat it for more
    // It is parsed later, since clap would print a value that it refuses.
    #[arg(long, value_name = "'NAME: VALUE'")]
    header: Vec<String>,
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
    pub fn options(&self) -> anyhow::Result<Transport> {
        let headers = self.header.iter();
        let headers = headers.map(|text| Header::parse(text, "--header"));
        Ok(Transport {
            base_url: self.base_url.clone(),
            headers: headers.collect::<Result<_, _>>()?,
            weights: self.weights.clone(),
            timeout: timeout("--timeout", self.timeout)?,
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
    pub fn options(&self) -> anyhow::Result<CostOptions> {
        let prices = self.price_in.zip(self.price_out);
        Ok(CostOptions {
            limits: Limits {
                max_calls: self.max_calls,
                max_usd: self.max_usd,
            },
            prices: prices.map(|(input, output)| Prices { input, output }),
            providers: ProviderRules::load(self.providers.as_deref())?,
        })
    }
}
