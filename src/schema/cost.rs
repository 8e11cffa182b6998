//! Prices, and limits on calls and dollars.

use optotype_base::error::{Result, reject};
use serde::{Deserialize, Serialize};

use crate::schema::reply::Usage;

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

    pub fn of_usage(&self, usage: &Usage) -> Option<f64> {
        Some(self.of_tokens(usage.input_tokens?, usage.output_tokens?))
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
