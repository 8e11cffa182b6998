//! Calls and their tokens, as a dry run predicts them.

use std::ops::AddAssign;

use optotype_base::geom::Size;

use super::provider::{Prediction, Rule, rough_tokens};

const CHARACTERS_PER_TOKEN: u64 = 4;

pub fn text_tokens(characters: usize) -> u64 {
    characters as u64 / CHARACTERS_PER_TOKEN
}

/// With no rule, the tokens are a rough guess.
pub fn predict_image(sent: Size, rule: Option<&Rule>) -> Prediction {
    match rule {
        Some(rule) => rule.predict(sent),
        None => Prediction {
            delivered: None,
            tokens: rough_tokens(sent),
        },
    }
}

/// Some calls, and their tokens.
#[derive(Clone, Copy, Default)]
pub struct Volume {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Volume {
    pub fn of_call(input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            calls: 1,
            input_tokens,
            output_tokens,
        }
    }

    pub fn times(self, count: usize) -> Self {
        let times = |each: u64| each.saturating_mul(count as u64);
        Self {
            calls: times(self.calls),
            input_tokens: times(self.input_tokens),
            output_tokens: times(self.output_tokens),
        }
    }

    pub fn capped_at(self, calls: u64) -> Self {
        let calls = calls.min(self.calls);
        let scaled = |tokens: u64| (tokens * calls).div_ceil(self.calls.max(1));
        Self {
            calls,
            input_tokens: scaled(self.input_tokens),
            output_tokens: scaled(self.output_tokens),
        }
    }
}

impl AddAssign for Volume {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}
