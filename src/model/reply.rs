//! A model's reply, and the log of each request.

use optotype_base::keywords;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: Option<String>,
    pub name: String,
    /// A string if the model's arguments were not valid JSON.
    pub arguments: Value,
}

keywords! {
    #[derive(Default)]
    pub enum Stop {
        #[default]
        Complete = "complete",
        Truncated = "truncated",
        Refused = "refused",
        /// The embedded model began to repeat itself, and was stopped.
        Looped = "looped",
        /// The API could not make a call or a message of what the model wrote.
        Malformed = "malformed",
        /// It ended early, for a reason that is none of the above.
        Other = "other",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: Option<u64>,
    /// Thinking included.
    pub output_tokens: Option<u64>,
    pub usd: Option<f64>,
    /// This and the next two are parts of the input, where the API reports them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_tokens: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_tokens: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_tokens: Option<u64>,
    /// The part of those that is kept for an hour, which costs more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hour_cache_write_tokens: Option<u64>,
}

impl Usage {
    /// A server that does not keep this count may report zero.
    pub fn counted_image_tokens(&self) -> Option<u64> {
        self.image_tokens.filter(|&tokens| tokens > 0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    pub stop: Stop,
    /// The API's own word for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finish_reason: Option<String>,
    /// How many of the history's thinking blocks the model was not shown.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub thinking_dropped: usize,
    /// The model that the API says answered.
    pub model: Option<String>,
    pub usage: Usage,
    pub seconds: f64,
    /// The assistant's message as the API gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw: Option<Value>,
}

/// The words and the calls of a reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
}

impl From<Reply> for Said {
    fn from(Reply { text, calls, .. }: Reply) -> Self {
        Self { text, calls }
    }
}

impl FromIterator<Self> for Said {
    fn from_iter<Pieces: IntoIterator<Item = Self>>(pieces: Pieces) -> Self {
        let mut whole = Self::default();
        for piece in pieces {
            whole.text += &piece.text;
            whole.calls.extend(piece.calls);
        }
        whole
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A request that is about to be sent. The [`Attempt`] that ends it repeats its first three fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sent {
    pub trial: String,
    pub attempt: u32,
    pub at: String,
    /// What the budget is charged if no outcome is ever recorded.
    pub worst_usd: f64,
}

/// One request, whatever came of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub trial: String,
    pub attempt: u32,
    pub at: String,
    pub seconds: f64,
    pub error: Option<String>,
    /// What the budget was charged: the worst case, where the true cost is not known.
    pub charged_usd: f64,
}
