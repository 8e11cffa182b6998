//! What a setting's screenshots cost an agent, which sends each one again while it keeps it.

use serde::Serialize;

use crate::calibrate::rows::{Setup, Terms};

pub const STEPS: f64 = 1000.0;

/// For 1,000 steps whose history is full. The agent's text and the replies come on top, and are
/// the same at every setting.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct StepCost {
    /// The screenshots in each request.
    pub keep_images: usize,
    pub tokens: u64,
    pub usd: Option<f64>,
    /// The tokens come from what the API reported, and not from a rule.
    pub is_measured: bool,
}

impl StepCost {
    pub fn of(image_tokens: f64, is_measured: bool, setup: &Setup, terms: &Terms) -> Self {
        let usual = setup.edition.defaults.agent.keep_images;
        let keep_images = terms.keep_images.unwrap_or(usual);
        let tokens = (STEPS * keep_images as f64 * image_tokens).round() as u64;
        Self {
            keep_images,
            tokens,
            usd: terms.prices.map(|prices| prices.of_tokens(tokens, 0)),
            is_measured,
        }
    }
}
