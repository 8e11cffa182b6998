//! Groups of flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use optotype_image::{Chroma, Filter, Format};

use super::{CostOptions, PathChoice};
use crate::api::header::Header;
use crate::model::Transport;
use crate::model::cost::{Limits, Prices};
use crate::model::provider::ProviderRules;

pub fn timeout(flag: &str, seconds: f64) -> anyhow::Result<Duration> {
    ensure!(
        (0.01..=86_400.0).contains(&seconds),
        "{flag} must be from 0.01 to 86400 seconds"
    );
    Ok(Duration::from_secs_f64(seconds))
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
    /// Seconds to wait for one reply [default: 180; 900 for an examinee]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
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
            timeout: timeout("--timeout", self.timeout.unwrap_or(180.0))?,
            patience: timeout("--timeout", self.timeout.unwrap_or(900.0))?,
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
