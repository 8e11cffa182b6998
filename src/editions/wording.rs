//! The words that the agent loop says to a model.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct Wording {}
