//! What a model may call at one step.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::action::ToolName;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub tools: Vec<ToolName>,
    /// All that `open_url` may be given. If it is empty, any address may be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<String>,
    /// The model is shown no element's id, so no tool takes one.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub without_ids: bool,
}

impl Offer {
    /// These tools, each with all that it can take.
    pub fn of(tools: &[ToolName]) -> Self {
        Self {
            tools: tools.to_vec(),
            ..Self::default()
        }
    }
}
