//! The turns that an API remembers, for requests that go on from an earlier answer.

use std::collections::HashMap;

use serde_json::Value;

use crate::api::answer::Answer;
use crate::api::request::Request;
use crate::api::wire::Exchange;

const MOST_CHAINED: usize = 1000;

/// Those up to each answer, by its id.
#[derive(Default)]
pub struct Chained(HashMap<String, Earlier>);

#[derive(Clone)]
struct Earlier {
    call_ids: Vec<String>,
    texts: Vec<String>,
    tools: Vec<Value>,
    instructions: String,
}

impl Chained {
    /// Puts back the turns that a request goes on from. An Anthropic thread keeps its tools too.
    pub fn restore_history(&self, request: &mut Request) {
        let id = request.continues.as_ref();
        let Some(earlier) = id.and_then(|id| self.0.get(id)).cloned() else {
            return;
        };
        request.call_ids.splice(0..0, earlier.call_ids);
        request.texts.splice(0..0, earlier.texts);
        if request.tools.is_empty() {
            request.tools = earlier.tools;
        }
        if request.instructions.is_empty() {
            request.instructions = earlier.instructions;
        }
    }

    pub fn remember(&mut self, request: Request, answer: &Answer, exchange: Exchange) {
        let Some(id) = exchange.id_to_continue() else {
            return;
        };
        let mut earlier = Earlier {
            call_ids: request.call_ids,
            texts: request.texts,
            tools: request.tools,
            instructions: request.instructions,
        };
        if let Answer::Call(call) = answer {
            earlier.call_ids.push(call.id("call", exchange.number));
        }
        if self.0.len() >= MOST_CHAINED {
            self.0.clear();
        }
        self.0.insert(id, earlier);
    }
}
