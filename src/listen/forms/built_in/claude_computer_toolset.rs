//! Claude's computer toolset.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind.starts_with("computer_toolset"),
    action: |goal| match goal {
        Goal::Look => Some((Some("screenshot"), json!({}))),
        Goal::Click(at) => Some((Some("left_click"), json!({"coordinate": at.pair}))),
        _ => None,
    },
    toolset: Some("computer"),
    convention: None,
};
