//! Gemini's computer tool, from 3.5.

use serde_json::json;

use super::tool::BuiltIn;
use crate::api::request::field;
use crate::listen::forms::goal::Goal;
use crate::stack::pointing::Convention;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| {
        tool.kind == "computer_use" || field(tool.whole, "computer_use").is_object()
    },
    action: |goal| match goal {
        Goal::Look => Some((Some("take_screenshot"), json!({"intent": "Look"}))),
        Goal::Open(url) => Some((Some("navigate"), json!({"url": url, "intent": "Open"}))),
        Goal::Click(at) => Some((
            Some("click"),
            json!({"x": at.x, "y": at.y, "intent": "Click"}),
        )),
        _ => None,
    },
    toolset: None,
    convention: Some(Convention::Thousand),
};
