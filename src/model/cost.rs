//! Prices, and limits on calls and dollars.

use optotype_base::error::{Result, reject};
use serde::{Deserialize, Serialize};

use super::cache_rates;
use super::reply::Usage;
use super::spec::ModelName;

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
}

impl Prices {
    pub const FREE: Self = Self {
        input: 0.0,
        output: 0.0,
    };

    pub fn of_tokens(&self, input: u64, output: u64) -> f64 {
        (input as f64 * self.input + output as f64 * self.output) / 1e6
    }

    /// With what was read from a cache, or written to one, at its own rate. The first of the
    /// model's `names` that is known decides, and with none a read costs as much as other input.
    pub fn of_call<'a>(
        &self,
        usage: &Usage,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<f64> {
        let input = usage.input_tokens?;
        let read = usage.cached_tokens.unwrap_or(0).min(input);
        let written = usage.cache_write_tokens.unwrap_or(0).min(input - read);
        let for_an_hour = usage.hour_cache_write_tokens.unwrap_or(0).min(written);
        let read_rate = names.into_iter().find_map(cache_rates::read).unwrap_or(1.0);
        let charged = (input - read - written) as f64
            + read as f64 * read_rate
            + (written - for_an_hour) as f64 * cache_rates::WRITE
            + for_an_hour as f64 * cache_rates::WRITE_FOR_AN_HOUR;
        Some((charged * self.input + usage.output_tokens? as f64 * self.output) / 1e6)
    }

    /// As if all input were written to a cache.
    pub fn at_worst(self) -> Self {
        Self {
            input: self.input * cache_rates::WRITE,
            ..self
        }
    }

    /// For a prediction, which counts on no read from a cache.
    pub fn expected_for(self, model: &ModelName) -> Self {
        if cache_rates::writes_unasked(&model.to_string()) {
            self.at_worst()
        } else {
            self
        }
    }
}

/// Totals for a run folder, earlier starts included. Every request counts as a call, retries too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub max_calls: Option<u64>,
    pub max_usd: Option<f64>,
}

impl Limits {
    pub fn of_dollars(max_usd: Option<f64>) -> Self {
        Self {
            max_calls: None,
            max_usd,
        }
    }

    pub fn check(&self, prices: Option<Prices>) -> Result<()> {
        let amounts = [
            self.max_usd,
            prices.map(|prices| prices.input),
            prices.map(|prices| prices.output),
        ];
        let mut given = amounts.into_iter().flatten();
        if given.any(|amount| !amount.is_finite() || amount < 0.0) {
            reject!("prices and dollar limits must be numbers from 0 up");
        }
        if self.max_usd.is_some() && prices.is_none() {
            reject!(
                "the price of this model is unknown, so a dollar limit (--max-usd) cannot be \
                 enforced; give --price-in and --price-out, in dollars per million tokens"
            );
        }
        Ok(())
    }
}
