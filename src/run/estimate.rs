//! What a `calibrate` run would send and cost, worked out without a request.

use optotype_base::geom::Size;
use optotype_image::ImagePath;
use serde::Serialize;

use crate::schema::calibration::{Measure, Question, Setup, Terms};
use crate::schema::provider::{Prediction, rough_tokens};

const CHARACTERS_PER_TOKEN: u64 = 4;
/// Replies with no thinking: a dozen strings, or one JSON object for each marker.
const READING_REPLY_TOKENS: u64 = 60;
const TOKENS_PER_MARKER: u64 = 20;

#[derive(Serialize)]
pub struct DryRun {
    pub dry_run: bool,
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` when the price is unknown.
    pub usd: Option<f64>,
    /// If every reply used its whole token cap.
    pub usd_at_most: Option<f64>,
    /// `None` when no rule is known, and image tokens are a rough guess.
    pub provider_rule: Option<String>,
    pub largest_untouched: Option<Size>,
    pub settings: Vec<PlannedSetting>,
}

#[derive(Serialize)]
pub struct PlannedSetting {
    #[serde(flatten)]
    pub path: ImagePath,
    pub sent: Size,
    pub predicted: Prediction,
}

impl DryRun {
    pub fn of(setup: &Setup, terms: &Terms) -> Self {
        let plan = |&path: &ImagePath| {
            let sent = path.output_size(setup.screen.pixels());
            let predicted = terms.rule.as_ref().map_or(
                Prediction {
                    delivered: None,
                    tokens: rough_tokens(sent),
                },
                |rule| rule.predict(sent),
            );
            PlannedSetting {
                path,
                sent,
                predicted,
            }
        };
        let settings: Vec<PlannedSetting> = setup.settings.iter().map(plan).collect();
        let total = |tokens: &dyn Fn(&PlannedSetting, &Question) -> u64| {
            setup.charts as u64
                * settings
                    .iter()
                    .flat_map(|setting| {
                        setup
                            .questions
                            .iter()
                            .map(|question| tokens(setting, question))
                    })
                    .sum::<u64>()
        };
        let calls = total(&|_, _| 1);
        let input_tokens = total(&|setting, question| {
            setting.predicted.tokens + question.prompt.len() as u64 / CHARACTERS_PER_TOKEN
        });
        let cap = u64::from(setup.model.max_tokens());
        let output_tokens = total(&|_, question| match question.measure {
            Measure::Reading => READING_REPLY_TOKENS.min(cap),
            Measure::Pointing => (TOKENS_PER_MARKER * question.labels.len() as u64).min(cap),
        });
        Self {
            dry_run: true,
            calls,
            input_tokens,
            output_tokens,
            usd: terms
                .prices
                .map(|prices| prices.of_tokens(input_tokens, output_tokens)),
            usd_at_most: terms
                .prices
                .map(|prices| prices.of_tokens(input_tokens, calls * cap)),
            provider_rule: terms.rule.as_ref().map(|rule| rule.name.clone()),
            largest_untouched: terms
                .rule
                .as_ref()
                .and_then(|rule| Some(rule.largest_untouched(setup.screen.pixels())?.0)),
            settings,
        }
    }
}
