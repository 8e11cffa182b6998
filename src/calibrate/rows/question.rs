//! What a model is asked about an image.

use optotype_base::keywords;
use serde::{Deserialize, Serialize};

keywords! {
    pub enum Measure {
        Reading = "reading",
        Pointing = "pointing",
        /// Whether a switch or a checkbox of a user's page is on.
        States = "states",
        /// The number on a box that is drawn round a target of a user's page.
        Boxes = "boxes",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub measure: Measure,
    pub prompt: String,
    /// The markers that a pointing question asks for.
    pub labels: Vec<String>,
    /// Sets of characters that a reading need not tell apart, since the font draws them alike.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alike: Vec<String>,
}

impl Question {
    pub fn new(measure: Measure, prompt: String) -> Self {
        Self {
            measure,
            prompt,
            labels: Vec::new(),
            alike: Vec::new(),
        }
    }
}
