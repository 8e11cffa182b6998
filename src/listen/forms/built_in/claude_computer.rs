//! Claude's computer tool.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.name == Some("computer") && !tool.has_schema,
    action: |goal| match goal {
        Goal::Look => Some((None, json!({"action": "screenshot"}))),
        Goal::Click(at) => Some((None, json!({"action": "left_click", "coordinate": at.pair}))),
        _ => None,
    },
    toolset: None,
    convention: None,
};
