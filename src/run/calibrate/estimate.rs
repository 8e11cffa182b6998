//! What a run would send and cost, worked out without a request.

use optotype_base::geom::Size;
use optotype_image::ImagePath;
use serde::Serialize;

use crate::schema::calibration::{Measure, Question, Setup, Terms};
use crate::schema::provider::{Prediction, Rule, rough_tokens};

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
        let rule = terms.rule.as_ref();
        let screen = setup.screen.pixels();
        let settings: Vec<PlannedSetting> = setup
            .settings
            .iter()
            .map(|&path| PlannedSetting::of(path, screen, rule))
            .collect();

        let charts = setup.charts as u64;
        let reply_cap = u64::from(setup.model.max_tokens());
        let mut calls = 0;
        let mut input_tokens = 0;
        let mut output_tokens = 0;
        for setting in &settings {
            for question in &setup.questions {
                let prompt_tokens = question.prompt.len() as u64 / CHARACTERS_PER_TOKEN;
                calls += charts;
                input_tokens += charts * (setting.predicted.tokens + prompt_tokens);
                output_tokens += charts * reply_tokens(question).min(reply_cap);
            }
        }

        let usd = |output| {
            terms
                .prices
                .map(|prices| prices.of_tokens(input_tokens, output))
        };
        let untouched = rule.and_then(|rule| rule.largest_untouched(screen));
        Self {
            dry_run: true,
            calls,
            input_tokens,
            output_tokens,
            usd: usd(output_tokens),
            usd_at_most: usd(calls * reply_cap),
            provider_rule: rule.map(|rule| rule.name.clone()),
            largest_untouched: untouched.map(|(size, _)| size),
            settings,
        }
    }
}

impl PlannedSetting {
    fn of(path: ImagePath, screen: Size, rule: Option<&Rule>) -> Self {
        let sent = path.output_size(screen);
        let predicted = match rule {
            Some(rule) => rule.predict(sent),
            None => Prediction {
                delivered: None,
                tokens: rough_tokens(sent),
            },
        };
        Self {
            path,
            sent,
            predicted,
        }
    }
}

fn reply_tokens(question: &Question) -> u64 {
    match question.measure {
        Measure::Reading => READING_REPLY_TOKENS,
        Measure::Pointing => TOKENS_PER_MARKER * question.labels.len() as u64,
    }
}
