//! The `Model` seam: one request in, one reply out.

mod budget;
mod caller;
mod choice;
#[cfg_attr(not(feature = "smolvlm"), path = "embedded/absent.rs")]
mod embedded;
mod hosted;
pub mod provider;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use budget::{Budget, Limits, Prices};
pub use caller::{Attempt, CallError, Caller};
pub use choice::{Detail, MediaResolution, ModelName, ModelSpec, Tiling, Transport};

use optotype_image::Encoded;
use optotype_base::keywords;

pub trait Model: Send + Sync {
    /// Makes one attempt. Retries, budgets and logging are the [`Caller`]'s.
    fn ask(&self, request: &Request) -> Result<Reply, Failure>;

    /// What pins its weights, where that can be known before asking.
    fn revision(&self) -> Option<String> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub system: Option<String>,
    pub turns: Vec<Turn>,
    pub tools: Vec<Tool>,
    /// Binds only a model whose decoding we control.
    #[cfg_attr(not(feature = "smolvlm"), allow(dead_code))]
    pub grammar: Option<optotype_base::grammar::Grammar>,
    pub max_tokens: u32,
}

impl Request {
    pub fn about(image: Encoded, question: String, max_tokens: u32) -> Self {
        let turn = Turn::User { results: Vec::new(), text: question, image: Some(image) };
        Self { turns: vec![turn], max_tokens, ..Self::default() }
    }

    pub fn images(&self) -> impl Iterator<Item = &Encoded> {
        self.turns.iter().filter_map(|turn| match turn {
            Turn::User { image, .. } => image.as_ref(),
            Turn::Assistant { .. } => None,
        })
    }

    /// The length of all its text, which no tokenizer's count exceeds.
    fn text_bytes(&self) -> usize {
        let turns = self.turns.iter().map(|turn| match turn {
            Turn::User { results, text, .. } => {
                text.len() + results.iter().map(|result| result.text.len()).sum::<usize>()
            }
            Turn::Assistant { text, raw } => raw.as_ref().map_or(text.len(), |raw| raw.to_string().len()),
        });
        let tools = self.tools.iter().map(|tool| tool.description.len() + tool.parameters.to_string().len());
        turns.chain(tools).sum::<usize>() + self.system.as_ref().map_or(0, String::len)
    }
}

#[derive(Clone, Debug)]
pub enum Turn {
    /// `results` answer the tool calls of the turn before.
    User { results: Vec<ToolResult>, text: String, image: Option<Encoded> },
    /// `raw` is the API's own message, echoed untouched for the sake of thinking blocks and signatures.
    Assistant { text: String, raw: Option<Value> },
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: Option<String>,
    pub name: String,
    /// A string if the model's arguments were not valid JSON.
    pub arguments: Value,
}

#[derive(Clone, Debug)]
pub struct ToolResult {
    pub call: ToolCall,
    pub text: String,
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
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: Option<u64>,
    /// Thinking included.
    pub output_tokens: Option<u64>,
    pub usd: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    pub stop: Stop,
    /// The model that the API says answered.
    pub model: Option<String>,
    pub usage: Usage,
    pub seconds: f64,
    /// The assistant's message as the API gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw: Option<Value>,
}

/// An attempt that brought no answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub message: String,
    pub next: Next,
    /// The model may have run, so the attempt may be billed.
    pub maybe_billed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// Try again, after the server's own delay if it named one.
    Retry(Option<Duration>),
    /// This request will never work, but others may.
    Skip,
    /// No request will work.
    Halt,
}
