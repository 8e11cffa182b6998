//! The computer tool of OpenAI's Responses.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind.starts_with("computer") && tool.name.is_none(),
    action: |goal| match goal {
        Goal::Look => Some((None, json!({"type": "screenshot"}))),
        Goal::Click(at) => {
            let click = json!({"type": "click", "button": "left", "x": at.x, "y": at.y});
            Some((None, click))
        }
        _ => None,
    },
    toolset: None,
    convention: None,
};
