//! Gemini's computer tool, as models before 3.5 use it.

use optotype_base::pattern;
use serde_json::json;

use super::gemini_computer;
use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;
use crate::stack::pointing::Convention;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| {
        let is_later = pattern!(r"gemini-(3\.[5-9]|[4-9]|\d\d|[a-z-]+latest)").is_match(tool.model);
        (gemini_computer::TOOL.is_declared)(tool) && !is_later
    },
    action: |goal| match goal {
        Goal::Look => Some((Some("open_web_browser"), json!({}))),
        Goal::Open(url) => Some((Some("navigate"), json!({"url": url}))),
        Goal::Click(at) => Some((Some("click_at"), json!({"x": at.x, "y": at.y}))),
        _ => None,
    },
    toolset: None,
    convention: Some(Convention::Thousand),
};
