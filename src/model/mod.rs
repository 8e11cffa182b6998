//! The `Model` seam: one request in, one reply out.

mod budget;
mod caller;
mod connect;
#[cfg_attr(not(feature = "smolvlm"), path = "embedded/absent.rs")]
mod embedded;
mod hosted;

use std::time::Duration;

pub use budget::Budget;
pub use caller::{CallError, Caller};
pub use connect::{Transport, connect, revision};
use optotype_image::Encoded;
use serde_json::Value;

use crate::schema::reply::{Reply, ToolCall};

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
        let turn = Turn::User {
            results: Vec::new(),
            text: question,
            image: Some(image),
        };
        Self {
            turns: vec![turn],
            max_tokens,
            ..Self::default()
        }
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
                text.len()
                    + results
                        .iter()
                        .map(|result| result.text.len())
                        .sum::<usize>()
            }
            Turn::Assistant { text, raw } => {
                raw.as_ref().map_or(text.len(), |raw| raw.to_string().len())
            }
        });
        let tools = self
            .tools
            .iter()
            .map(|tool| tool.description.len() + tool.parameters.to_string().len());
        turns.chain(tools).sum::<usize>() + self.system.as_ref().map_or(0, String::len)
    }
}

#[derive(Clone, Debug)]
pub enum Turn {
    /// `results` answer the tool calls of the turn before.
    User {
        results: Vec<ToolResult>,
        text: String,
        image: Option<Encoded>,
    },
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

#[derive(Clone, Debug)]
pub struct ToolResult {
    pub call: ToolCall,
    pub text: String,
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
