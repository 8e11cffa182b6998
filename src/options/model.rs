//! Which model is asked, and with what settings.

use clap::Args;
use optotype_base::error::{Result, reject};

use crate::editions::Edition;
use crate::model::Transport;
use crate::model::spec::{Detail, MediaResolution, ModelName, ModelSpec, OpenAiApi, Tiling};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Model")]
pub struct ModelChoice {
    #[arg(id = "model", long, value_name = "MODEL", help = format!(
        "smolvlm (embedded; the default), smolvlm-256m, none, exam:DIR (an agent answers), {}",
        crate::api::vendors::spellings()
    ))]
    pub name: Option<ModelName>,
    /// The embedded model's tiling: delivered, or enlarged to 2048 as its own processor does
    /// [default: delivered]
    #[arg(long)]
    pub tiling: Option<Tiling>,
    /// OpenAI's image detail: auto, low, high or original
    #[arg(long)]
    pub detail: Option<Detail>,
    /// Gemini's media resolution: low, medium, high or ultra_high
    #[arg(long, value_name = "LEVEL")]
    pub media_resolution: Option<MediaResolution>,
    /// How hard a hosted model thinks, in its vendor's words, such as low or high
    #[arg(long, value_name = "EFFORT")]
    pub reasoning_effort: Option<String>,
    /// Sent only if given, since many models refuse it
    #[arg(long)]
    pub temperature: Option<f64>,
    /// The cap on a reply, thinking included [default: 4096; 256 for the embedded model]
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u32>,
    /// Which of OpenAI's APIs to use: chat or responses [default: whichever the model needs]
    #[arg(long)]
    pub api: Option<OpenAiApi>,
}

impl ModelChoice {
    pub fn spec(&self, edition: Edition) -> Result<ModelSpec> {
        self.over(&ModelSpec::default(), edition)
    }

    /// `base` with these choices laid over it. Naming another model starts from its defaults.
    pub fn over(&self, base: &ModelSpec, edition: Edition) -> Result<ModelSpec> {
        let base = match &self.name {
            Some(name) if *name != base.name => ModelSpec::named(name.clone()),
            _ => base.clone(),
        };
        let spec = ModelSpec {
            name: self.name.clone().unwrap_or(base.name),
            tiling: self.tiling.or(base.tiling),
            detail: self.detail.or(base.detail),
            media_resolution: self.media_resolution.or(base.media_resolution),
            reasoning_effort: self.reasoning_effort.clone().or(base.reasoning_effort),
            temperature: self.temperature.or(base.temperature),
            max_tokens: self.max_tokens.or(base.max_tokens),
            api: self.api.or(base.api),
        };
        spec.checked(edition)
    }
}

/// Refuses a way of reaching a model that none of the run's models would use.
pub fn check_transport(transport: &Transport, models: &[&ModelSpec]) -> Result<()> {
    let has_hosted = models.iter().any(|model| model.is_hosted());
    if transport.base_url.is_some() && !has_hosted {
        reject!("--base-url moves a hosted model; name one, as in --model openai/NAME");
    }
    if !transport.headers.is_empty() && !has_hosted {
        reject!("--header is sent to a hosted model; name one, as in --model openai/NAME");
    }
    let mut vendors = Vec::from_iter(models.iter().filter_map(|model| model.name.vendor()));
    vendors.dedup();
    if let [first, second, ..] = vendors[..]
        && transport.base_url.is_none()
        && let Some(header) = transport.headers.iter().find(|header| header.is_key())
    {
        reject!(
            "the key in --header `{}` would go to the servers of both {first} and {second}; \
             put each vendor's key in its own variable, or name one server with --base-url",
            header.name
        );
    }
    let has_embedded = models.iter().any(|model| model.name.repository().is_some());
    if transport.weights.is_some() && !has_embedded {
        reject!("--weights is for the embedded model; remove it, or use --model smolvlm");
    }
    Ok(())
}
