//! Gemini's computer tool.

use serde_json::json;

use super::tool::BuiltIn;
use crate::api::request::field;
use crate::listen::forms::goal::Goal;
use crate::stack::pointing::Convention;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| field(tool.whole, "computer_use").is_object(),
    action: |goal| match goal {
        Goal::Look => Some((Some("open_web_browser"), json!({}))),
        Goal::Open(url) => Some((Some("navigate"), json!({"url": url}))),
        Goal::Click(at) => Some((Some("click_at"), json!({"x": at.x, "y": at.y}))),
        _ => None,
    },
    toolset: None,
    convention: Some(Convention::Thousand),
};
