//! Claude's first computer tool, whose click takes no point.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind == "computer_20241022",
    action: |goal| match goal {
        Goal::Look => Some((None, json!({"action": "screenshot"}))),
        Goal::Move(at) => Some((None, json!({"action": "mouse_move", "coordinate": at.pair}))),
        Goal::Press => Some((None, json!({"action": "left_click"}))),
        _ => None,
    },
    toolset: None,
    convention: None,
};
