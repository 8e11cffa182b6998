//! What most of the crate's functions return.

use serde::{Deserialize, Serialize};

/// A value and its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub interval: [f64; 2],
}
